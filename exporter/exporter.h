/* Builds the graph model from TensorFlow's IR. */
#ifndef EXPORTER_EXPORTER_H
#define EXPORTER_EXPORTER_H

#include "graph/graph.h"
#include "mlir_io/module_io.h"

typedef struct export_options {
  side_tables *tables;         /* Their weights must live as long as the graph. */
  property_reader *properties; /* Needed if the module may have any. */

  const graphferry_listener *listener; /* May be NULL. */

  const char *entry; /* The function that is the main graph. May be NULL. */

  /* The others are for translate/. */
  bool needs_main; /* Without `entry`, only @main will do, and every function is exported. */
  bool ignore_notes;
  bool trust_attributes;        /* Export them as they stand, even where types contradict them. */
  bool original_function_names; /* Name functions after their tf._original_func_name. */
  const struct export_hooks *hooks; /* See exporter/function.h. May be NULL. */
} export_options;

/* Verifies the module, and fills an empty graph from it. The main function keeps its arguments and
 * results, and values keep the module's shapes. The graph is resolved, and may have faults that
 * a GraphDef can have too. */
graphferry_status export_module(MlirModule module, const export_options *options,
                                graphferry_graph *graph, graphferry_error *error);

#endif
