/* _output_shapes hints after a change. TensorFlow refuses a graph whose hints contradict it, and
 * holds fed values to hints that are merely too exact. */
#ifndef TRANSFORMS_SHAPES_OUTPUT_SHAPES_H
#define TRANSFORMS_SHAPES_OUTPUT_SHAPES_H

#include "graph/graph.h"

/* Keeps only the hints that inference confirms. The graph is resolved, with no fatal problem. */
graphferry_status output_shapes_drop_unproven(graphferry_graph *graph, graphferry_error *error);

/* False when memory runs out. */
bool output_shapes_drop_all(graphferry_graph *graph, graph_function *function);

#endif
