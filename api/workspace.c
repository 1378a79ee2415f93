#include "api/workspace.h"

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

/* `*out` lasts until workspace_close, or with the graph's `defer_cleanup` until the
 * graph's end. */
static graphferry_status workspace_open(graphferry_graph *graph, workspace **out,
                                        graphferry_error *error) {
  arena *memory = arena_create();
  workspace *space = memory ? ARENA_NEW(memory, workspace) : NULL;
  if (!space) {
    arena_destroy(memory);
    return error_no_memory(error);
  }
  *space = (workspace){memory, module_create_context(), .weights.memory = memory,
                       .ledger.memory = memory, .lasts = graph->defer_cleanup};
  if (space->lasts) TRY_ALLOC(error, arena_on_destroy(graph->memory, release, space));
  *out = space;
  return GRAPHFERRY_OK;
}

static void workspace_close(workspace *space) {
  if (!space->lasts) release(space);
}

/* Such a name shares its alias with the node that has it, which only MLIR would notice. */
static bool names_other_nodes(const graphferry_graph *graph) {
  for (size_t id = 0; id < graph->functions.count; id++) {
    const node_list *nodes = &graph->functions.items[id]->nodes;
    for (size_t i = 0; i < nodes->count; i++)
      if (nodes->items[i]->extra_fields && nodes->items[i]->extra_fields->experimental_debug_info)
        return true;
  }
  return false;
}

static graphferry_status import_and_write(workspace *space, graphferry_graph *graph,
                                          import_options importing,
                                          const module_print_options *printing, writer *out,
                                          graphferry_error *error) {
  importing.weights = &space->weights;
  if (!printing || !module_print_has_aliases(printing) || !names_other_nodes(graph)) {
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
  TRY(workspace_open(graph, &space, error));
  graphferry_status status = import_and_write(space, graph, importing, printing, out, error);
  workspace_close(space);
  return status;
}

static graphferry_status read_and_export(workspace *space, graphferry_graph *graph, span bytes,
                                         export_options exporting, graphferry_error *error) {
  ledger_hold_names(&space->ledger, space->context);
  space->weights.memory = graph->memory; /* The graph borrows the weights that are read. */
  module_read_options reading = {&space->weights, &space->ledger, 0};
  TRY(module_read(space->context, bytes, &reading, &space->module, error));
  exporting.weights = &space->weights;
  exporting.ledger = &space->ledger;
  return export_module(space->module, &exporting, graph, error);
}

graphferry_status load_module(graphferry_graph *graph, span bytes, export_options exporting,
                              graphferry_error *error) {
  workspace *space;
  TRY(workspace_open(graph, &space, error));
  graphferry_status status = read_and_export(space, graph, bytes, exporting, error);
  workspace_close(space);
  return status;
}
