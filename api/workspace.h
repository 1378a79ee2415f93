/* An MLIR context of our own, with the memory for one pass through it. */
#ifndef API_WORKSPACE_H
#define API_WORKSPACE_H

#include "exporter/exporter.h"
#include "importer/importer.h"

typedef struct workspace {
  arena *memory;
  MlirContext context;
  MlirModule module; /* Null at first. It is destroyed with the workspace. */
  weight_store weights;
  op_ledger ledger;
  bool lasts; /* Until the graph is destroyed. */
} workspace;

/* `*out` lasts until workspace_close, or with `lasts` or the graph's `defer_cleanup` until the
 * graph's end. */
graphferry_status workspace_open(graphferry_graph *graph, bool lasts, workspace **out,
                                 graphferry_error *error);
void workspace_close(workspace *space);

/* Imports a valid graph and prints it; or writes bytecode, if `printing` is NULL. It fills in the
 * `weights` of both options. */
graphferry_status write_module(graphferry_graph *graph, import_options importing,
                               const module_print_options *printing, writer *out,
                               graphferry_error *error);

/* Writes a valid graph as a GraphDef. */
graphferry_status write_graph_def(graphferry_graph *graph, bool as_text, writer *out,
                                  graphferry_error *error);

/* Fills an empty graph from MLIR text or bytecode. It fills in the first three `exporting` options.
 */
graphferry_status load_module(graphferry_graph *graph, span bytes, export_options exporting,
                              graphferry_error *error);

#endif
