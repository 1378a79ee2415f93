#include "api/workspace.h"

#include "dialect/bytecode/cost.h"

/* For the export of bytecode, beyond what its size explains: splats may be spelt out. */
enum { EXPANSION_SECONDS = 20 };

/* A context, with the memory for one pass through it. */
typedef struct workspace {
  arena *memory;
  MlirContext context;
  MlirModule module; /* Null at first. It is destroyed with the workspace. */
  weight_store weights;
  op_ledger ledger;
  bool lasts; /* Until the graph is destroyed. */
} workspace;

static void release(void *object) {
  workspace *space = object;
  if (!mlirModuleIsNull(space->module)) mlirModuleDestroy(space->module);
  mlirContextDestroy(space->context);
  arena_destroy(space->memory);
}

/* `*out` lasts until workspace_close, or with `lasts` or the graph's `defer_cleanup` until the
 * graph's end. */
static graphferry_status workspace_open(graphferry_graph *graph, bool lasts, workspace **out,
                                        graphferry_error *error) {
  arena *memory = arena_create();
  workspace *space = memory ? ARENA_NEW(memory, workspace) : NULL;
  if (!space) {
    arena_destroy(memory);
    return error_no_memory(error);
  }
  *space = (workspace){memory, module_create_context(), .weights.memory = memory,
                       .ledger.memory = memory, .lasts = lasts || graph->defer_cleanup};
  if (space->lasts) TRY_ALLOC(error, arena_on_destroy(graph->memory, release, space));
  *out = space;
  return GRAPHFERRY_OK;
}

static void workspace_close(workspace *space) {
  if (!space->lasts) release(space);
}

static graphferry_status import_and_write(workspace *space, graphferry_graph *graph,
                                          import_options importing,
                                          const module_print_options *printing, writer *out,
                                          graphferry_error *error) {
  importing.weights = &space->weights;
  if (!printing || !module_print_has_aliases(printing)) {
    ledger_hold_names(&space->ledger, space->context);
    importing.ledger = &space->ledger;
  }
  TRY(import_graph(space->context, graph, &importing, &space->module, error));
  if (!printing)
    return module_write_bytecode(space->module, &space->weights, &space->ledger, out, error);
  module_print_options options = *printing;
  options.weights = &space->weights;
  options.ledger = importing.ledger;
  return module_print(space->module, &options, out, error);
}

graphferry_status write_module(graphferry_graph *graph, import_options importing,
                               const module_print_options *printing, writer *out,
                               graphferry_error *error) {
  workspace *space;
  TRY(workspace_open(graph, false, &space, error));
  graphferry_status status = import_and_write(space, graph, importing, printing, out, error);
  workspace_close(space);
  return status;
}

static graphferry_status export_text(workspace *space, graphferry_graph *graph, span bytes,
                                     export_options exporting, graphferry_error *error) {
  ledger_hold_names(&space->ledger, space->context);
  space->weights.memory = graph->memory; /* The graph borrows the weights that are read. */
  module_read_options reading = {&space->weights, &space->ledger, 0};
  TRY(module_read(space->context, bytes, &reading, &space->module, error));
  exporting.weights = &space->weights;
  exporting.ledger = &space->ledger;
  return export_module(space->module, &exporting, graph, error);
}

static graphferry_status export_bytecode(workspace *space, graphferry_graph *graph, span bytes,
                                         export_options exporting, graphferry_error *error) {
  unsigned seconds = bytecode_time_allowance(bytes);
  listener_bytecode(&graph->listener, seconds);
  TRY(module_read(space->context, bytes, &(module_read_options){0}, &space->module, error));
  listener_bytecode(&graph->listener, seconds + EXPANSION_SECONDS);
  exporting.borrows_weights = true;
  if (bytecode_may_have_properties(bytes))
    TRY_ALLOC(error, exporting.properties = property_reader_create(space->memory, space->module));
  return export_module(space->module, &exporting, graph, error);
}

graphferry_status load_module(graphferry_graph *graph, span bytes, export_options exporting,
                              graphferry_error *error) {
  workspace *space;
  bool is_bytecode = module_is_bytecode(bytes); /* Then the weights stay in MLIR's context. */
  TRY(workspace_open(graph, is_bytecode, &space, error));
  graphferry_status status =
      (is_bytecode ? export_bytecode : export_text)(space, graph, bytes, exporting, error);
  if (is_bytecode) listener_bytecode(&graph->listener, 0);
  workspace_close(space);
  return status;
}
