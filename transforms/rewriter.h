/* Replaces one node by a few. The node stays, as the last of them, so that its name and its readers
 * need no change. The first failure sticks, and makes later calls do nothing. */
#ifndef TRANSFORMS_REWRITER_H
#define TRANSFORMS_REWRITER_H

#include "graph/names.h"

typedef struct rewriter {
  graphferry_graph *graph;
  graph_function *function;
  graph_node *node;
  graphferry_status status;
  graphferry_error *error;

  /* Facts about the function, found when first needed. */
  arena *scratch;
  name_pool names;
  bool has_loops;
} rewriter;

typedef struct edge_list {
  const graph_edge *items;
  size_t count;
} edge_list;

#define EDGES(...)                                                                                 \
  ((edge_list){(graph_edge[]){__VA_ARGS__},                                                        \
               sizeof((graph_edge[]){__VA_ARGS__}) / sizeof(graph_edge)})

static inline graph_edge rewrite_input(const rewriter *rewrite, size_t index) {
  return rewrite->node->inputs.items[index];
}

/* The node's attribute "T". */
static inline DataType rewrite_dtype(const rewriter *rewrite) {
  return attr_as_type(node_attr(rewrite->node, "T"));
}

static inline bool rewrite_is_float(const rewriter *rewrite) {
  const dtype_info *type = dtype_describe(rewrite_dtype(rewrite));
  return type && type->family == DTYPE_FLOAT;
}

static inline graph_edge sibling_output(graph_edge edge, uint32_t port) {
  return (graph_edge){.node = edge.node, .port = port};
}

/* Notes that memory ran out, unless `succeeded`. True if nothing has failed so far. */
bool rewrite_require(rewriter *rewrite, bool succeeded);

/* Adds a node and gives its first output. The attributes that give the types and number of inputs
 * are set from `inputs`. */
graph_edge rewrite_emit(rewriter *rewrite, const char *op, edge_list inputs);
graph_edge rewrite_emit_with(rewriter *rewrite, const char *op, const char *key,
                             const AttrValue *value, edge_list inputs);

/* Constants. The integers are int32. */
graph_edge rewrite_int(rewriter *rewrite, int64_t value);
graph_edge rewrite_ints(rewriter *rewrite, const int64_t *values, shape dims);
graph_edge rewrite_vector(rewriter *rewrite, const int64_t *values, size_t count);
graph_edge rewrite_string(rewriter *rewrite, span value); /* Borrows the text. */
graph_edge rewrite_floats(rewriter *rewrite, const float *values, size_t count); /* Borrows them. */
graph_edge rewrite_number(rewriter *rewrite, double value, DataType dtype);

/* Changes the node's op, and drops the attributes that the new one lacks. */
void rewrite_rename(rewriter *rewrite, const char *op);

/* The same, with new inputs. Always true, for a decomposition to return. */
bool rewrite_replace(rewriter *rewrite, const char *op, edge_list inputs);

/* Makes the node a NoOp that still waits for its inputs. */
void rewrite_replace_with_no_op(rewriter *rewrite);

/* Has the node wait for a value that it no longer reads. */
void rewrite_wait_for(rewriter *rewrite, graph_edge value);

void rewrite_set(rewriter *rewrite, const char *key, const AttrValue *value);
void rewrite_unset(rewriter *rewrite, const char *key);

#endif
