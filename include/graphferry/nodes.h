/* Walking a graph: its functions, nodes, edges and attributes. Nothing here copies or changes it.
 * What these calls give is valid until the graph is destroyed or a pass is run on it. An index past
 * the last item gives NULL or zero. */
#ifndef GRAPHFERRY_NODES_H
#define GRAPHFERRY_NODES_H

#include "graphferry/graph.h"
#include "graphferry/tensor.h"

typedef struct graphferry_function graphferry_function;
typedef struct graphferry_node graphferry_node;
typedef struct graphferry_attr graphferry_attr;

/* One output of a node. In a graph with faults, an input that names nothing leads to a node that
 * has that name, and whose op is "". */
typedef struct graphferry_edge {
  const graphferry_node *node;
  uint32_t port;
} graphferry_edge;

/* The attributes of a node or function, sorted by key. */
typedef struct graphferry_attrs {
  const void *entries;
  size_t count;
} graphferry_attrs;

/* Function 0 is the main graph, and the library follows. */
GRAPHFERRY_API size_t graphferry_graph_function_count(const graphferry_graph *graph);
GRAPHFERRY_API const graphferry_function *graphferry_graph_function(const graphferry_graph *graph,
                                                                    size_t index);
GRAPHFERRY_API const graphferry_function *
graphferry_graph_find_function(const graphferry_graph *graph, const char *name);

/* NULL for the main graph. */
GRAPHFERRY_API const char *graphferry_function_name(const graphferry_function *function);
GRAPHFERRY_API graphferry_attrs graphferry_function_attrs(const graphferry_function *function);

/* In the order of the file. */
GRAPHFERRY_API size_t graphferry_function_node_count(const graphferry_function *function);
GRAPHFERRY_API const graphferry_node *graphferry_function_node(const graphferry_function *function,
                                                               size_t index);

/* This scans the nodes, and then the arguments. */
GRAPHFERRY_API const graphferry_node *
graphferry_function_find_node(const graphferry_function *function, const char *name);

/* An argument is a node whose op is "_Arg". The main graph has arguments and results only if it is
 * cut or frozen, or comes from MLIR: see graphferry_graph_make_placeholders. `name` may be NULL. */
GRAPHFERRY_API const graphferry_node *
graphferry_function_argument(const graphferry_function *function, size_t index);
GRAPHFERRY_API graphferry_edge graphferry_function_result(const graphferry_function *function,
                                                          size_t index, const char **name);
GRAPHFERRY_API const graphferry_node *
graphferry_function_control_result(const graphferry_function *function, size_t index,
                                   const char **name);

GRAPHFERRY_API const char *graphferry_node_name(const graphferry_node *node);
GRAPHFERRY_API const char *graphferry_node_op(const graphferry_node *node);
GRAPHFERRY_API const char *graphferry_node_device(const graphferry_node *node);

GRAPHFERRY_API size_t graphferry_node_input_count(const graphferry_node *node);
GRAPHFERRY_API graphferry_edge graphferry_node_input(const graphferry_node *node, size_t index);
GRAPHFERRY_API size_t graphferry_node_control_count(const graphferry_node *node);
GRAPHFERRY_API const graphferry_node *graphferry_node_control(const graphferry_node *node,
                                                              size_t index);

/* Gives `sink` the inputs of a node of `function` as a GraphDef spells them, such as "split:1" and
 * "^init", in one call each. */
GRAPHFERRY_API graphferry_status graphferry_node_spell_inputs(const graphferry_function *function,
                                                              const graphferry_node *node,
                                                              graphferry_sink sink);

/* A shape is what the node declares, or what graphferry_graph_infer_shapes found. */
GRAPHFERRY_API size_t graphferry_node_output_count(const graphferry_node *node);
GRAPHFERRY_API graphferry_tensor_type graphferry_edge_type(graphferry_edge edge);

/* Those that the node spells. */
GRAPHFERRY_API graphferry_attrs graphferry_node_attrs(const graphferry_node *node);

/* The attribute as spelt, else the op's default, else NULL. */
GRAPHFERRY_API const graphferry_attr *graphferry_node_attr(const graphferry_node *node,
                                                           const char *key);

GRAPHFERRY_API const char *graphferry_attrs_key(graphferry_attrs attrs, size_t index);
GRAPHFERRY_API const graphferry_attr *graphferry_attrs_find(graphferry_attrs attrs,
                                                            const char *key);

typedef enum graphferry_attr_kind {
  GRAPHFERRY_ATTR_NONE, /* No value, or an empty list. */
  GRAPHFERRY_ATTR_STRING,
  GRAPHFERRY_ATTR_INT,
  GRAPHFERRY_ATTR_FLOAT,
  GRAPHFERRY_ATTR_BOOL,
  GRAPHFERRY_ATTR_TYPE,
  GRAPHFERRY_ATTR_SHAPE,
  GRAPHFERRY_ATTR_TENSOR,
  GRAPHFERRY_ATTR_FUNCTION,
  GRAPHFERRY_ATTR_PLACEHOLDER, /* In a function: the name of the attribute that gives the value. */
} graphferry_attr_kind;

/* An attribute has items of one kind: one item, unless it is a list. `attr` may be NULL in all the
 * calls below, and an item of another kind gives NULL or zero. */
GRAPHFERRY_API graphferry_attr_kind graphferry_attr_kind_of(const graphferry_attr *attr);
GRAPHFERRY_API bool graphferry_attr_is_list(const graphferry_attr *attr);
GRAPHFERRY_API size_t graphferry_attr_count(const graphferry_attr *attr);

/* Of an int, a bool or a type. */
GRAPHFERRY_API int64_t graphferry_attr_int(const graphferry_attr *attr, size_t index);
GRAPHFERRY_API float graphferry_attr_float(const graphferry_attr *attr, size_t index);

/* Of a string or a placeholder. It does not end in a NUL. */
GRAPHFERRY_API graphferry_bytes graphferry_attr_string(const graphferry_attr *attr, size_t index);

/* Fills `dims` and gives the rank, which is -1 if it is unknown or past the limit. */
GRAPHFERRY_API int graphferry_attr_shape(const graphferry_attr *attr, size_t index,
                                         int64_t dims[GRAPHFERRY_RANK_LIMIT]);

/* The function's name. Unless NULL, `attrs` gets the attributes that it is called with. */
GRAPHFERRY_API const char *graphferry_attr_function(const graphferry_attr *attr, size_t index,
                                                    graphferry_attrs *attrs);

/* Views a tensor of `graph`, in place unless the file lists narrow elements as int32. The view
 * keeps its elements alive, whatever becomes of the graph, until the caller destroys it. */
GRAPHFERRY_API graphferry_status graphferry_attr_tensor(const graphferry_graph *graph,
                                                        const graphferry_attr *attr, size_t index,
                                                        graphferry_tensor **out,
                                                        graphferry_error *error);
GRAPHFERRY_API void graphferry_tensor_destroy(graphferry_tensor *tensor);

#endif
