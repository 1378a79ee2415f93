#include "graphferry/mlir.h"

#include "api/load.h"
#include "exporter/exporter.h"
#include "importer/importer.h"
#include "transforms/flatten/flatten.h"

graphferry_status graphferry_import(MlirContext context, graphferry_graph *graph,
                                    const graphferry_import_options *options, MlirModule *out,
                                    graphferry_error *error) {
  *out = (MlirModule){NULL};
  TRY(graphferry_graph_validate(graph, error));
  if (options && options->flat) TRY(graph_flatten(graph, error));
  module_prepare_context(context);
  return import_graph(context, graph, &(import_options){.flat = options && options->flat}, out,
                      error);
}

static graphferry_status export_from_host(arena *scratch, MlirModule module,
                                          const graphferry_read_options *options,
                                          graphferry_graph **out, graphferry_error *error) {
  TRY(load_start(arena_create(), options, out, error));
  (*out)->format = GRAPHFERRY_FORMAT_MLIR_TEXT;
  export_options exporting = {.properties =
                                  scratch ? property_reader_create(scratch, module) : NULL};
  TRY_ALLOC(error, exporting.properties);
  TRY(export_module(module, &exporting, *out, error));
  return graphferry_graph_validate(*out, error);
}

graphferry_status graphferry_export(MlirModule module, const graphferry_read_options *options,
                                    graphferry_graph **out, graphferry_error *error) {
  arena *scratch = arena_create();
  graphferry_status status = export_from_host(scratch, module, options, out, error);
  arena_destroy(scratch);
  return load_finish(status, out);
}

graphferry_status graphferry_module_read(MlirContext context, const void *bytes, size_t size,
                                         MlirModule *out, graphferry_error *error) {
  *out = (MlirModule){NULL};
  module_prepare_context(context);
  return module_read(context, (span){bytes, size}, &(module_read_options){0}, out, error);
}
