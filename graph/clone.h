/* Copies of a graph. They share its weights, attributes and names, and keep those alive, so either
 * graph may be destroyed first. Each call gives NULL when memory runs out. */
#ifndef GRAPH_CLONE_H
#define GRAPH_CLONE_H

#include "graph/graph.h"

/* A copy of a resolved graph that may be changed freely. */
graphferry_graph *graph_clone(const graphferry_graph *graph);

/* The same of only some `nodes` of the main function, which this sorts, and of some `functions`, of
 * which the main one is the first. They must hold all that they use. Gradients are left out. */
graphferry_graph *graph_clone_part(const graphferry_graph *graph, node_list nodes,
                                   graph_function **functions, size_t function_count);

/* A copy that shares the nodes too, so they may not be changed through it. It has an arena and an
 * op registry of its own, and can be validated, which is all that a reader needs. */
graphferry_graph *graph_shallow_copy(const graphferry_graph *graph);

/* Has `graph`, which may be NULL, watched and destroyed with `owner`, and gives it back. `owner`
 * must not be the arena of a graph that this one was copied from: each would keep the other alive.
 */
graphferry_graph *graph_owned_by(arena *owner, graphferry_graph *graph);

/* Makes `graph` what it was when `clone` was made of it, and takes over the clone. */
void graph_roll_back(graphferry_graph *graph, graphferry_graph *clone);

#endif
