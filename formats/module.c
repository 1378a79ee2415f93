#include "formats/module.h"

#include "dialect/verify.h"
#include "exporter/saved_model/saved_model.h"
#include "importer/saved_model/saved_model.h"
#include "support/input.h"

/* A context, with the side tables for one pass through it. */
typedef struct workspace {
  MlirContext context;
  MlirModule module; /* Null at first. It is destroyed with the workspace. */
  side_tables tables;
} workspace;

static void release(void *object) {
  workspace *space = object;
  if (!mlirModuleIsNull(space->module)) mlirModuleDestroy(space->module);
  mlirContextDestroy(space->context);
}

/* It lasts as long as `memory`. NULL when that runs out. */
static workspace *workspace_create(arena *memory, arena *weight_memory) {
  workspace *space = ARENA_NEW(memory, workspace);
  if (!space) return NULL;
  space->context = module_create_context();
  space->tables = side_tables_make(space->context, memory, weight_memory);
  return arena_on_destroy(memory, release, space) ? space : NULL;
}

/* Debug info may repeat another node's name. MLIR prints one alias for both, which needs them to
 * be real locations. */
static bool names_other_nodes(const graph_node *node) {
  return node->extra_fields && node->extra_fields->experimental_debug_info;
}

graphferry_status write_module(graphferry_graph *graph, import_options importing,
                               const module_print_options *printing, writer *out,
                               graphferry_error *error) {
  workspace *space = workspace_create(graph->memory, graph->memory);
  TRY_ALLOC(error, space);
  if (printing && !(module_print_has_aliases(printing) && graph_any_node(graph, names_other_nodes)))
    importing.tables = &space->tables;
  TRY(import_graph(space->context, graph, &importing, &space->module, error));
  if (importing.exports) TRY(import_exports(graph->memory, &importing, space->module, error));
  if (!printing) return module_write_bytecode(space->module, out, error);
  module_print_options options = *printing;
  options.tables = importing.tables;
  return module_print(space->module, &options, out, error);
}

static graphferry_status read_and_export(arena *scratch, graphferry_graph *graph, span bytes,
                                         export_options exporting, const module_model *model,
                                         graphferry_error *error) {
  /* The graph borrows the weights that are read. */
  workspace *space = workspace_create(scratch, graph->memory);
  TRY_ALLOC(error, space);
  exporting.tables = &space->tables;
  module_read_options reading = {.tables = &space->tables,
                                 .unwraps_islands = true,
                                 .is_mapped = input_is_mapped(graph->memory, bytes)};
  TRY(module_read(space->context, bytes, &reading, &space->module, error));
  if (model && module_is_saved_model(space->module, model->wants_graph, exporting.entry != NULL))
    return export_saved_model(space->module, &exporting, model->folder, graph, model->out, error);
  return export_module(space->module, &exporting, graph, error);
}

graphferry_status load_module(graphferry_graph *graph, span bytes, export_options exporting,
                              const module_model *model, bool defer_cleanup,
                              graphferry_error *error) {
  if (defer_cleanup) return read_and_export(graph->memory, graph, bytes, exporting, model, error);
  SCOPED_ARENA scratch = arena_create();
  TRY_ALLOC(error, scratch);
  return read_and_export(scratch, graph, bytes, exporting, model, error);
}

static graphferry_status read_and_verify(const arena *memory, workspace *space, span bytes,
                                         side_tables *tables, graphferry_error *error) {
  module_read_options reading = {.tables = tables, .is_mapped = input_is_mapped(memory, bytes)};
  TRY(module_read(space->context, bytes, &reading, &space->module, error));
  return module_verify(space->module, tables, error);
}

graphferry_status reprint_module(arena *memory, span bytes, const module_print_options *printing,
                                 writer *out, graphferry_error *error) {
  workspace *space = workspace_create(memory, memory);
  TRY_ALLOC(error, space);
  if (printing) {
    module_print_options options = *printing;
    TRY(read_and_verify(memory, space, bytes, options.tables = &space->tables, error));
    return module_print(space->module, &options, out, error);
  }
  graphferry_status status = read_and_verify(memory, space, bytes, NULL, error);
  if (status == GRAPHFERRY_OK) return module_write_bytecode(space->module, out, error);
  if (status != GRAPHFERRY_INVALID_GRAPH) return status;
  /* MLIR's writer cannot have side tables, but only they tell on which line the fault is. */
  TRY_ALLOC(error, space = workspace_create(memory, memory));
  (void)read_and_verify(memory, space, bytes, &space->tables, error);
  return status;
}
