/* Passes, which change a graph. One that fails leaves the graph as it was; to keep the original of
 * one that succeeds, run it on a graphferry_graph_clone. A `listener` may be NULL. */
#ifndef GRAPHFERRY_PASSES_H
#define GRAPHFERRY_PASSES_H

#include "graphferry/graph.h"

/* Gives the main function inputs and outputs, and prunes what they do not need. */
GRAPHFERRY_API graphferry_status graphferry_graph_cut(graphferry_graph *graph,
                                                      const graphferry_cut *cut,
                                                      graphferry_error *error);

/* Gives every value the shape that follows from the inputs. Writing MLIR then shows them. */
GRAPHFERRY_API graphferry_status graphferry_graph_infer_shapes(graphferry_graph *graph,
                                                               const graphferry_listener *listener,
                                                               graphferry_error *error);

/* The same, and writes the shapes of each node in its attribute _output_shapes, where the readers
 * of a GraphDef look for them. */
GRAPHFERRY_API graphferry_status graphferry_graph_record_shapes(graphferry_graph *graph,
                                                                const graphferry_listener *listener,
                                                                graphferry_error *error);

/* Simplifies the graph for inference: inlines calls, folds constants, shapes and batch norms, and
 * removes dead branches and nodes. The inputs and outputs keep their names; if the graph is not
 * cut, its outputs are the nodes that nothing reads. `listener` gets the counts before and after.
 */
GRAPHFERRY_API graphferry_status graphferry_graph_optimize(graphferry_graph *graph,
                                                           const graphferry_listener *listener,
                                                           graphferry_error *error);

/* Removes the device of every node. */
GRAPHFERRY_API graphferry_status graphferry_graph_clear_devices(graphferry_graph *graph,
                                                                const graphferry_listener *listener,
                                                                graphferry_error *error);

/* Turns loops and conditionals made of Switch and Merge into While and If. */
GRAPHFERRY_API graphferry_status graphferry_graph_functionalize(graphferry_graph *graph,
                                                                const graphferry_listener *listener,
                                                                graphferry_error *error);

/* Makes the graph one function of its inputs, with no Switch or Merge, as the flat form of MLIR has
 * it. A flat write does this to a copy; call it first to run other passes on the result. */
GRAPHFERRY_API graphferry_status graphferry_graph_flatten(graphferry_graph *graph,
                                                          const graphferry_listener *listener,
                                                          graphferry_error *error);

/* Gives the main graph the nodes that its GraphDef would have: each argument becomes a Placeholder,
 * and each result a tensor of its name. */
GRAPHFERRY_API graphferry_status graphferry_graph_make_placeholders(
    graphferry_graph *graph, const graphferry_listener *listener, graphferry_error *error);

/* Respells the graph in one canonical form, so that equal graphs are written as equal bytes. The
 * arguments of the main function become Placeholders, and debug info is dropped. */
GRAPHFERRY_API graphferry_status graphferry_graph_canonicalize(graphferry_graph *graph,
                                                               const graphferry_listener *listener,
                                                               graphferry_error *error);

#endif
