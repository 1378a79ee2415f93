/* Building a graph, or editing a copy of one, node by node. */
#ifndef GRAPHFERRY_BUILDER_H
#define GRAPHFERRY_BUILDER_H

#include "graphferry/nodes.h"

/* It copies all that it is given, and a call that fails changes nothing. One thread may use it at
 * a time. */
typedef struct graphferry_builder graphferry_builder;

typedef struct graphferry_attr_def {
  const char *key;
  graphferry_attr_kind kind; /* GRAPHFERRY_ATTR_NONE, if it is not a list, removes the attribute. */
  union {
    const int64_t *ints; /* Also for bools and types. */
    const float *floats;
    const graphferry_bytes *strings; /* Also for placeholders and the names of functions. */
    const graphferry_tensor_type *shapes;
    const graphferry_tensor *tensors;
  };
  bool is_list;
  size_t count; /* Of a list. */
} graphferry_attr_def;

typedef struct graphferry_node_def {
  const char *function; /* NULL for the main graph. */
  const char *name, *op, *device;
  graphferry_strings inputs; /* As a GraphDef spells them. They may name nodes that come later. */
  const graphferry_attr_def *attrs;
  size_t attr_count;
} graphferry_node_def;

/* Starts with nothing, at the GraphDef version of TensorFlow 2.19. Of `options`, the op definitions
 * apply. */
GRAPHFERRY_API graphferry_status graphferry_builder_create(const graphferry_read_options *options,
                                                           graphferry_builder **out,
                                                           graphferry_error *error);

/* Starts with the GraphDef that `graph` would be written as. It shares the weights, and `graph` may
 * be destroyed meanwhile. */
GRAPHFERRY_API graphferry_status graphferry_graph_edit(const graphferry_graph *graph,
                                                       graphferry_builder **out,
                                                       graphferry_error *error);

/* Appends a node. Attributes that follow from its inputs, such as T and N, and the dtype of a Const
 * may be left out. */
GRAPHFERRY_API graphferry_status graphferry_builder_add_node(graphferry_builder *builder,
                                                             const graphferry_node_def *node,
                                                             graphferry_error *error);

/* Changes the node of that name. It keeps its op, device or inputs if they are NULL here, and the
 * attributes that are not given. A new op drops those that only the old one has. */
GRAPHFERRY_API graphferry_status graphferry_builder_change_node(graphferry_builder *builder,
                                                                const graphferry_node_def *node,
                                                                graphferry_error *error);

/* Nodes that read it must be changed too, unless another node takes its name. */
GRAPHFERRY_API graphferry_status graphferry_builder_remove_node(graphferry_builder *builder,
                                                                const char *function,
                                                                const char *name,
                                                                graphferry_error *error);

/* The type that the op of `node`, given or kept, declares for an attribute, such as "list(int)".
 * NULL if it declares none. */
GRAPHFERRY_API const char *graphferry_builder_attr_type(graphferry_builder *builder,
                                                        const graphferry_node_def *node,
                                                        const char *key);

/* Gives the graph, and frees `builder` whether or not that works. Like one that is loaded, the
 * graph may have faults: see graphferry_graph_validate. */
GRAPHFERRY_API graphferry_status graphferry_builder_finish(graphferry_builder *builder,
                                                           graphferry_graph **out,
                                                           graphferry_error *error);

/* Frees `builder`, which may be NULL. */
GRAPHFERRY_API void graphferry_builder_discard(graphferry_builder *builder);

#endif
