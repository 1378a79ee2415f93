#include "graphferry/mlir.h"

#include "exporter/exporter.h"
#include "formats/load.h"
#include "formats/write.h"
#include "importer/importer.h"

graphferry_status graphferry_import(MlirContext context, const graphferry_graph *graph,
                                    const graphferry_import_options *options, MlirModule *out,
                                    graphferry_error *error) {
  static const graphferry_import_options defaults;
  if (!options) options = &defaults;
  *out = (MlirModule){NULL};
  module_prepare_context(context);
  import_options importing = {.flat = options->flat,
                              .tfg = options->dialect == GRAPHFERRY_DIALECT_TFG};
  graphferry_graph *copy;
  graphferry_status status = copy_for_import(graph, &importing, &options->listener, &copy, error);
  if (copy) status = arena_unwatch(copy->memory, status, error);
  if (status == GRAPHFERRY_OK) status = import_graph(context, copy, &importing, out, error);
  graph_destroy(copy);
  return status;
}

static graphferry_status export_from_host(MlirModule module, const graphferry_read_options *options,
                                          graphferry_graph **out, graphferry_error *error) {
  TRY(load_start(arena_create(), options, out, error));
  (*out)->format = GRAPHFERRY_FORMAT_MLIR_TEXT;
  SCOPED_ARENA scratch = arena_create();
  export_options exporting = {.entry = options ? options->entry : NULL,
                              .listener = options ? &options->listener : NULL,
                              .properties =
                                  scratch ? property_reader_create(scratch, module) : NULL};
  TRY_ALLOC(error, exporting.properties);
  TRY(export_module(module, &exporting, *out, error));
  return graphferry_graph_validate(*out, options ? &options->listener : NULL, error);
}

graphferry_status graphferry_export(MlirModule module, const graphferry_read_options *options,
                                    graphferry_graph **out, graphferry_error *error) {
  return load_finish(export_from_host(module, options, out, error), out, error);
}

graphferry_status graphferry_module_read(MlirContext context, const void *bytes, size_t size,
                                         MlirModule *out, graphferry_error *error) {
  *out = (MlirModule){NULL};
  module_prepare_context(context);
  return module_read(context, (span){bytes, size}, &(module_read_options){0}, out, error);
}
