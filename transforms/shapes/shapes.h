/* Shape inference. */
#ifndef TRANSFORMS_SHAPES_SHAPES_H
#define TRANSFORMS_SHAPES_SHAPES_H

#include "graph/graph.h"

/* Refines the `outputs` of the arguments and nodes of a valid, resolved graph. It changes nothing
 * else, so the graph is written as it was read. On a contradiction it changes nothing at all. */
graphferry_status shapes_infer(graphferry_graph *graph, graphferry_error *error);

/* The same, but it infers what TensorFlow's importer does and no more. `trusts_output_shapes` takes
 * each _output_shapes as true, as -tf-enable-unconditionally-use-set-output-shapes does. */
graphferry_status shapes_infer_like_tensorflow(graphferry_graph *graph, bool trusts_output_shapes,
                                               graphferry_error *error);

/* Receives a node whose shapes cannot be right. `reason` gives both shapes. */
typedef graphferry_status shape_fault_visitor(void *user, graph_function *function,
                                              graph_node *node, const char *reason);

/* Visits each node of a resolved graph whose _output_shapes contradicts what its op and inputs
 * give. A contradiction between ops is no failure here, and `outputs` are left as they were. */
graphferry_status shapes_find_stale_output_shapes(graphferry_graph *graph,
                                                  shape_fault_visitor *visit, void *user,
                                                  graphferry_error *error);

/* Visits each node of a resolved graph whose inputs TensorFlow's own inference would find unfit for
 * it. What follows from such a node is unknown. `outputs` are left as they were. */
graphferry_status shapes_find_contradictions(graphferry_graph *graph, shape_fault_visitor *visit,
                                             void *user, graphferry_error *error);

#endif
