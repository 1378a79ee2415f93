#include "transforms/decompose/builders.h"

#include "graph/resolve.h"

enum { IDENTITY_CHAIN_LIMIT = 16 };

static void resolve_again(rewriter *rewrite, graph_node *node) {
  if (rewrite->status == GRAPHFERRY_OK)
    rewrite->status = graph_resolve_node(rewrite->graph, rewrite->function, node, rewrite->error);
}

graph_edge rewrite_copy(rewriter *rewrite) {
  const graph_node *node = rewrite->node;
  arena *memory = rewrite->graph->memory;
  graph_edge copy =
      rewrite_emit(rewrite, node->op, (edge_list){node->inputs.items, node->inputs.count});
  if (rewrite->status != GRAPHFERRY_OK) return copy;
  copy.node->attrs = node->attrs;
  rewrite_require(rewrite, attr_remove(memory, &copy.node->attrs, "_output_shapes"));
  resolve_again(rewrite, copy.node);
  return copy;
}

void rewrite_set_on(rewriter *rewrite, graph_edge of, const char *key, const AttrValue *value) {
  if (rewrite->status != GRAPHFERRY_OK) return;
  rewrite_require(rewrite, attr_set(rewrite->graph->memory, &of.node->attrs, key, value));
  resolve_again(rewrite, of.node);
}

void rewrite_forward(rewriter *rewrite, edge_list values) {
  rewrite_replace(rewrite, values.count == 1 ? "Identity" : "IdentityN", values);
  if (values.count == 1) return;
  const graph_node *node = rewrite->node;
  rewrite_set(rewrite, "T", attr_dtype_list(rewrite->graph->memory, node->outputs, values.count));
}

void rewrite_forward_copy(rewriter *rewrite, graph_edge first, graph_edge copy) {
  size_t count = rewrite->node->output_count;
  graph_edge *values = ARENA_ARRAY(rewrite->scratch, graph_edge, count);
  if (!rewrite_require(rewrite, values != NULL) || !values) return;
  for (uint32_t port = 0; port < count; port++)
    values[port] = port ? sibling_output(copy, port) : first;
  rewrite_forward(rewrite, (edge_list){values, count});
}

graph_edge rewrite_cast(rewriter *rewrite, graph_edge value, DataType dtype) {
  if (dtype_base(edge_type(value).dtype) == dtype) return value;
  const AttrValue *type = attr_type(rewrite->graph->memory, dtype);
  return rewrite_emit_with(rewrite, "Cast", "DstT", type, EDGES(value));
}

graph_edge rewrite_conjugate(rewriter *rewrite, graph_edge x) {
  const dtype_info *type = dtype_describe(rewrite_dtype(rewrite));
  return type && type->family == DTYPE_COMPLEX ? EMIT(rewrite, "Conj", x) : x;
}

/* Not by SplitV, which 1.10 refuses when a part is empty. */
graph_edge rewrite_slice(rewriter *rewrite, graph_edge value, int64_t start, int64_t end) {
  graph_edge from = INTS(rewrite, start), until = INTS(rewrite, end), step = INTS(rewrite, 1);
  return EMIT(rewrite, "StridedSlice", value, from, until, step);
}

graph_edge rewrite_item(rewriter *rewrite, graph_edge value, int64_t index) {
  graph_edge item = rewrite_slice(rewrite, value, index, index + 1);
  rewrite_set_on(rewrite, item, "shrink_axis_mask", attr_int(rewrite->graph->memory, 1));
  return item;
}

graph_edge rewrite_tail(rewriter *rewrite, graph_edge vector, graph_edge start) {
  graph_edge from = EMIT(rewrite, "Pack", start);
  return EMIT(rewrite, "Slice", vector, from, INTS(rewrite, -1));
}

graph_edge rewrite_head(rewriter *rewrite, graph_edge vector, graph_edge length) {
  graph_edge size = EMIT(rewrite, "Pack", length);
  return EMIT(rewrite, "Slice", vector, INTS(rewrite, 0), size);
}

graph_edge rewrite_concat(rewriter *rewrite, int64_t axis, edge_list values) {
  if (values.count == 1) return values.items[0];
  graph_edge *inputs = ARENA_ARRAY(rewrite->scratch, graph_edge, values.count + 1);
  if (!rewrite_require(rewrite, inputs != NULL) || !inputs) return values.items[0];
  memcpy(inputs, values.items, values.count * sizeof *inputs);
  inputs[values.count] = rewrite_int(rewrite, axis);
  return rewrite_emit(rewrite, "ConcatV2", (edge_list){inputs, values.count + 1});
}

graph_edge rewrite_flatten(rewriter *rewrite, graph_edge value) {
  shape sizes = edge_type(value).shape;
  return sizes.rank == 1 ? value : EMIT(rewrite, "Reshape", value, INTS(rewrite, -1));
}

graph_edge rewrite_range(rewriter *rewrite, graph_edge count) {
  graph_edge zero = rewrite_int(rewrite, 0);
  return EMIT(rewrite, "Range", zero, count, rewrite_int(rewrite, 1));
}

graph_edge rewrite_product(rewriter *rewrite, graph_edge vector) {
  return EMIT(rewrite, "Prod", vector, rewrite_int(rewrite, 0));
}

graph_edge rewrite_strides(rewriter *rewrite, graph_edge sizes) {
  const AttrValue *yes = attr_bool(rewrite->graph->memory, true);
  graph_edge strides = rewrite_emit_with(rewrite, "Cumprod", "exclusive", yes,
                                         EDGES(sizes, rewrite_int(rewrite, 0)));
  rewrite_set_on(rewrite, strides, "reverse", yes);
  return strides;
}

graph_edge rewrite_argsort(rewriter *rewrite, graph_edge keys) {
  keys = EMIT(rewrite, "Neg", keys);
  return sibling_output(EMIT(rewrite, "TopKV2", keys, EMIT(rewrite, "Size", keys)), 1);
}

graph_edge rewrite_where(rewriter *rewrite, graph_edge flags) {
  return rewrite_flatten(rewrite, EMIT(rewrite, "Where", flags));
}

graph_edge rewrite_reduce_keeping(rewriter *rewrite, const char *op, graph_edge value,
                                  graph_edge axes) {
  return rewrite_emit_with(rewrite, op, "keep_dims", attr_bool(rewrite->graph->memory, true),
                           EDGES(value, axes));
}

graph_edge rewrite_along_axis(rewriter *rewrite, graph_edge vector, graph_edge whole,
                              int64_t axis) {
  graph_edge later = rewrite_slice(rewrite, EMIT(rewrite, "Shape", whole), axis + 1, INT32_MAX);
  graph_edge sizes =
      rewrite_concat(rewrite, 0, EDGES(INTS(rewrite, -1), EMIT(rewrite, "OnesLike", later)));
  return EMIT(rewrite, "Reshape", vector, sizes);
}

bool rewrite_read_constant(rewriter *rewrite, graph_edge value, tensor_view *out) {
  const graph_node *source = value.node;
  for (int i = 0; i < IDENTITY_CHAIN_LIMIT && source->inputs.count; i++)
    if (node_has_trait(source, TRAIT_IDENTITY) ||
        (source->kind == NODE_ENTER && attr_as_bool(node_attr(source, "is_constant"), false)))
      source = source->inputs.items[0].node;
  const TensorProto *proto = attr_as_tensor(attr_find(source->attrs, "value"));
  if (!proto || !node_has_trait(source, TRAIT_CONSTANT)) return false;
  graphferry_status status = tensor_decode(rewrite->scratch, proto, out, NULL);
  return rewrite_require(rewrite, status != GRAPHFERRY_NO_MEMORY) && status == GRAPHFERRY_OK &&
         (out->bytes || !out->count);
}

bool rewrite_read_number(rewriter *rewrite, size_t input, double *out) {
  tensor_view view;
  if (!rewrite_read_constant(rewrite, rewrite_input(rewrite, input), &view) || !view.count ||
      dtype_describe(view.dtype)->family == DTYPE_COMPLEX || tensor_shortest_list(&view) > 1)
    return false;
  *out = tensor_number(&view, 0, 0);
  return true;
}
