/* The shapes and subtypes that attributes declare, with no inference. */
#ifndef GRAPH_DECLARED_TYPES_H
#define GRAPH_DECLARED_TYPES_H

#include "graph/graph.h"

/* Each returns false when memory runs out. */

/* Refines the outputs of a node, whose element types are set. */
bool declare_output_types(const graphferry_graph *graph, const graph_function *function,
                          graph_node *node);

/* Refines `type`, that of one output of a built-in op, by what the op's record says of it whatever
 * the inputs. TensorFlow's importer goes by this for an op without inputs, and for the others only
 * when it infers shapes. */
bool declare_recorded_type(arena *memory, const graph_node *node, size_t port, value_type *type);

/* Refines the arguments of a library function. Its _input_shapes, if any, override their own. */
bool declare_argument_types(arena *memory, const graph_function *function);

/* Refines `type`, that of a resource argument, by the handle data of the function's signature.
 * TensorFlow's importer does not. */
bool declare_handle_data(arena *memory, const graph_function *function, size_t index,
                         value_type *type);

/* The attribute that gives the shapes of the node's outputs, or NULL. TensorFlow's importer
 * heeds it only if `*tensorflow_heeds`, and otherwise loses it. */
const char *declared_shape_attr(const graph_node *node, bool *tensorflow_heeds);

#endif
