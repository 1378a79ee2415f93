/* Simplifies a graph for inference. docs/passes.md says what changes and what is kept. */
#ifndef TRANSFORMS_OPTIMIZE_OPTIMIZE_H
#define TRANSFORMS_OPTIMIZE_OPTIMIZE_H

#include "graph/graph.h"

/* All take a valid, resolved graph, and leave it resolved, without inferred shapes. If the main
 * function has no results, the nodes that nothing reads are its outputs. Only the main function and
 * what it reaches are kept, so none is for a SavedModel that has an object graph. */

/* Tells `listener`, which may be NULL, how many nodes there were and are. */
graphferry_status graph_optimize(graphferry_graph *graph, const graphferry_listener *listener,
                                 graphferry_error *error);

/* The same where names only serve as locations: no node is renamed after an output, or because its
 * value changes. */
graphferry_status graph_optimize_keeping_names(graphferry_graph *graph, graphferry_error *error);

/* Only takes the live branch of each Switch, If and Case whose predicate is known, inlines calls,
 * and removes what nothing then needs. Other nodes keep their names and their places in memory. */
graphferry_status graph_remove_dead_branches(graphferry_graph *graph, graphferry_error *error);

#endif
