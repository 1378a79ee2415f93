/* Writing and loading a graph by way of an MLIR context of our own. */
#ifndef FORMATS_MODULE_H
#define FORMATS_MODULE_H

#include "exporter/exporter.h"
#include "graphferry/model.h"
#include "importer/importer.h"

/* Imports a valid graph and prints it; or writes bytecode, if `printing` is NULL. It fills in the
 * `tables` of both options. The module lasts as long as the graph. */
graphferry_status write_module(graphferry_graph *graph, import_options importing,
                               const module_print_options *printing, writer *out,
                               graphferry_error *error);

/* How to take a module of the tf_saved_model dialect. */
typedef struct module_model {
  const char *folder; /* Has the files that the module only names. */
  bool wants_graph;   /* See module_is_saved_model. */
  graphferry_model **out;
} module_model;

/* Fills an empty graph from MLIR text or bytecode. Of `exporting`, only the options for
 * graphferry-translate count. With `defer_cleanup` the module lasts as long as the graph. `model`
 * may be NULL. */
graphferry_status load_module(graphferry_graph *graph, span bytes, export_options exporting,
                              const module_model *model, bool defer_cleanup,
                              graphferry_error *error);

/* Reads a module, verifies it and prints it; or writes bytecode, if `printing` is NULL. */
graphferry_status reprint_module(arena *memory, span bytes, const module_print_options *printing,
                                 writer *out, graphferry_error *error);

#endif
