/* Builds TensorFlow's IR from the graph model. */
#ifndef IMPORTER_IMPORTER_H
#define IMPORTER_IMPORTER_H

#include "graph/graph.h"
#include "mlir_io/side_tables.h"

typedef struct import_options {
  side_tables *tables; /* They borrow names and weights from the graph. */
  bool flat;           /* Plain tf ops, with no tf_executor. */

  bool tfg; /* The TFG dialect, for a graph without arguments or results. */

  /* For write_module: the graph is that of a model, whose dialect it adds. May be NULL. */
  const struct model_exports *exports;

  /* The others are for translate/. */
  bool lossy;          /* Write no notes, and drop what needs one: TensorFlow's importer does. */
  bool entry_function; /* Write tf.entry_function even with no inputs or outputs. */
  const char *const *symbols;       /* By function id. By default, functions keep their names. */
  const GraphDebugInfo *debug_info; /* For nodes that the graph's own debug info leaves out. */
} import_options;

/* `graph` is valid and resolved, and `context` prepared. Values get the types that their nodes'
 * `outputs` have. On success the caller destroys `*out`, which has been verified. */
graphferry_status import_graph(MlirContext context, const graphferry_graph *graph,
                               const import_options *options, MlirModule *out,
                               graphferry_error *error);

#endif
