/* Graphs to and from MLIR modules, for a host that has MLIR itself.
 *
 * Two copies of MLIR cannot share handles, and the shared library holds a private one. So these
 * calls are only in the static library, which the host links with its own MLIR 22. */
#ifndef GRAPHFERRY_MLIR_H
#define GRAPHFERRY_MLIR_H

#include <mlir-c/IR.h>

#include "graphferry/graph.h"

typedef struct graphferry_import_options {
  bool flat; /* Plain tf ops, with no tf_executor. */
  graphferry_listener listener;
  graphferry_dialect dialect;
  GRAPHFERRY_RESERVED;
} graphferry_import_options;

/* Validates `graph` and translates it. The context gains the func dialect, and allows unregistered
 * ones from then on. On success the caller destroys `*out`, before `context`; it borrows nothing
 * from `graph`. On failure `*out` is a null module. */
GRAPHFERRY_API graphferry_status graphferry_import(MlirContext context,
                                                   const graphferry_graph *graph,
                                                   const graphferry_import_options *options,
                                                   MlirModule *out, graphferry_error *error);

/* The same for the upstream dialects alone, which the context gains: see `lower` among the write
 * options. The context keeps a copy of the weights until it is destroyed. */
GRAPHFERRY_API graphferry_status graphferry_lower(MlirContext context,
                                                  const graphferry_graph *graph,
                                                  const graphferry_listener *listener,
                                                  MlirModule *out, graphferry_error *error);

/* Verifies `module` and translates it, properties <{ }> included. Of `options`, the op files,
 * the entry and the listener apply. On success the caller destroys `*out`, which borrows nothing
 * from `module`. */
GRAPHFERRY_API graphferry_status graphferry_export(MlirModule module,
                                                   const graphferry_read_options *options,
                                                   graphferry_graph **out, graphferry_error *error);

/* Reads bytecode, or text in generic or TensorFlow's custom syntax, which MLIR's own parser cannot.
 * The context and `*out` are as for graphferry_import. */
GRAPHFERRY_API graphferry_status graphferry_module_read(MlirContext context, const void *bytes,
                                                        size_t size, MlirModule *out,
                                                        graphferry_error *error);

#endif
