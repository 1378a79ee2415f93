/* The _output_shapes attribute. TensorFlow refuses a graph that contradicts it,
 * checks fed values against it, and optimizes functions for the shapes that they declare. */
#ifndef TRANSFORMS_SHAPES_OUTPUT_SHAPES_H
#define TRANSFORMS_SHAPES_OUTPUT_SHAPES_H

#include "graph/graph.h"

/* Infers the shapes of a valid, resolved graph, and gives each node its own. A custom op, of which
 * nothing is known, keeps any that it has. */
graphferry_status output_shapes_record(graphferry_graph *graph, graphferry_error *error);

/* Of the shapes that nodes, the arguments of library functions and the results of If, Case and
 * While declare, these keep only those that inference confirms, or that it does not contradict. The
 * graph is resolved, with no fatal problem. */
graphferry_status output_shapes_drop_unproven(graphferry_graph *graph, graphferry_error *error);
graphferry_status output_shapes_drop_contradicted(graphferry_graph *graph, graphferry_error *error);

/* For when the inputs get other shapes: drops every shape that was derived from the old ones, of
 * nodes, of the arguments of library functions and of the results of If, Case and While. */
graphferry_status output_shapes_drop_all(graphferry_graph *graph, graphferry_error *error);

#endif
