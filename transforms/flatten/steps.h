/* The steps of flattening that have files of their own. */
#ifndef TRANSFORMS_FLATTEN_STEPS_H
#define TRANSFORMS_FLATTEN_STEPS_H

#include "graph/graph.h"

/* default_outputs.c */

/* For a main function with no results: removes the savers, initializers and training steps, which
 * would otherwise run on every call. */
graphferry_status flatten_keep_model(graphferry_graph *graph, const graphferry_listener *listener,
                                     graphferry_error *error);

/* Makes results of the outputs of its sinks. False when memory runs out. */
bool flatten_return_sinks(arena *memory, graph_function *main);

/* pin.c: keeps TensorFlow's passes from moving, merging or removing a use of a
 * ref variable, or a check of a shape. */
graphferry_status flatten_pin(graphferry_graph *graph, graphferry_error *error);

#endif
