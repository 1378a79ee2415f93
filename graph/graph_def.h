/* GraphDef messages to the graph model and back. One after the other gives the same message. */
#ifndef GRAPH_GRAPH_DEF_H
#define GRAPH_GRAPH_DEF_H

#include "graph/graph.h"

/* Fills an empty graph from `def`, which it borrows, and resolves it. Add ops to `graph->ops`
 * first. `positions` is what text_decode gave, or NULL. */
graphferry_status graph_from_def(graphferry_graph *graph, const GraphDef *def,
                                 const pointer_map *positions, graphferry_error *error);

/* Gives an empty function the arguments, attributes and results of `def`, which it borrows. The
 * results have no sources yet. */
graphferry_status function_declare(graphferry_graph *graph, graph_function *function,
                                   const FunctionDef *def, graphferry_error *error);

/* Reads each stub of a broken function from its definition again, faults and all. */
graphferry_status graph_restore_broken_functions(graphferry_graph *graph, graphferry_error *error);

/* The message, in `memory` but borrowing from `graph`. The arguments and results of the main
 * function are left out: see entry_to_placeholders. */
graphferry_status graph_to_def(arena *memory, const graphferry_graph *graph, GraphDef **out,
                               graphferry_error *error);

/* The same for one library function, which is empty if it is a stub. NULL when memory runs out. */
FunctionDef *function_to_def(arena *memory, const graph_function *function);

/* The same for one node of `function`. False when memory runs out. */
bool node_to_def(arena *memory, const graph_function *function, const graph_node *node,
                 NodeDef *def);

/* Only the fields of a node that have no place in the graph model. */
NodeDef node_extra_fields(const graph_node *node);

/* Sets the returns of `def` to those that are no result or control result of the function. */
void function_put_stray_returns(const graph_function *function, FunctionDef *def);

/* Whether an arg_attr entry gives no argument an attribute, and so lives in `extra_fields` alone.
 */
bool arg_attr_entry_is_unused(const FunctionDef__ArgAttrEntry *entry, size_t argument_count);

/* How inputs in `function` spell an edge, such as "x:1" or "x:output:1". NULL without memory. */
const char *edge_spelling(arena *memory, const graph_function *function, graph_edge edge);

/* Splits a tensor name of the main graph, "node" or "node:1". */
void tensor_name_split(span name, span *node, uint32_t *port);
span tensor_node_name(const char *name); /* Only the node. */

#endif
