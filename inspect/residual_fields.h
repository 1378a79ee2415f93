/* The residual fields are what remains of a message once the parts that the graph model holds, and
 * the spelling that `options` ignores, are taken out. Comparing them leaves no field unchecked. */
#ifndef INSPECT_RESIDUAL_FIELDS_H
#define INSPECT_RESIDUAL_FIELDS_H

#include "graph/graph.h"
#include "graphferry/inspect.h"

NodeDef node_residual(const graph_node *node, const graphferry_diff_options *options);

/* These give NULL when memory runs out. */
const FunctionDef *function_residual(arena *memory, const graph_function *function,
                                     const graphferry_diff_options *options);
GraphDef *graph_residual(arena *memory, const graphferry_graph *graph,
                         const graphferry_diff_options *options);

/* The graph's versions, zeroed if it has none, with bad_consumers sorted and each there once. */
VersionDef *normal_versions(arena *memory, const graphferry_graph *graph);

/* Drops the entries of arg_attr that are there but empty. False when memory runs out. */
bool drop_empty_arg_attrs(arena *memory, FunctionDef *def);

#endif
