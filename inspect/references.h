/* Where graphs name their functions, and the part of such a name that is no counter. */
#ifndef INSPECT_REFERENCES_H
#define INSPECT_REFERENCES_H

#include "graph/graph.h"

/* "while_body" for "while_body_12", and "while_body_grad" for "while_body_12_grad_34". NULL
 * without memory. */
const char *function_stem(arena *memory, const char *name);

/* The node's name, but without the counter if it is one of the unused arguments that TensorFlow
 * names after a loop's function, as in "cond_12___redundant_placeholder0". NULL without memory. */
const char *node_stem(arena *memory, const graph_function *function, const graph_node *node);

/* Whether the attribute is one of the strings in which TensorFlow notes a function's name. Nothing
 * is called through these, and the function is often gone. */
bool attr_notes_function(const char *key, const AttrValue *value);

typedef struct function_reference {
  span name;
  bool is_note; /* See attr_notes_function. */
} function_reference;

typedef VECTOR(function_reference) reference_list;

/* These append in an order that spelling does not affect, and return false without memory. */
bool attrs_references(arena *memory, attr_map attrs, reference_list *out);
bool node_references(arena *memory, const graph_node *node, reference_list *out);

/* The library function of that name, or NULL. */
static inline graph_function *referenced_function(const graphferry_graph *graph, span name) {
  return string_map_get(&graph->functions_by_name, name);
}

static inline attr_map attrs_of_func(const NameAttrList *function) {
  return (attr_map){function->attr, function->n_attr};
}

static inline size_t registered_gradient_count(const graphferry_graph *graph) {
  return graph->extra_fields && graph->extra_fields->library
             ? graph->extra_fields->library->n_registered_gradients
             : 0;
}

/* In a function, a node's unknown outputs are numbered as they come, and only their names count. */
static inline const char *edge_port_name(graph_edge edge) {
  return edge.port < edge.node->port_names.count ? edge.node->port_names.items[edge.port] : NULL;
}

#endif
