#include "transforms/rewriter.h"

#include "graph/resolve.h"
#include "graph/signature.h"
#include "graph/tensor.h"
#include "transforms/callees.h"
#include "transforms/effects.h"

bool rewrite_require(rewriter *rewrite, bool succeeded) {
  if (!succeeded && rewrite->status == GRAPHFERRY_OK)
    rewrite->status = error_no_memory(rewrite->error);
  return rewrite->status == GRAPHFERRY_OK;
}

static bool index_function(rewriter *rewrite) {
  if (rewrite->names.memory) return true;
  rewrite->names.memory = rewrite->graph->memory;
  for (size_t i = 0; i < rewrite->function->nodes.count; i++)
    rewrite->has_loops |= rewrite->function->nodes.items[i]->kind == NODE_ENTER;
  return name_pool_reserve_nodes(&rewrite->names, rewrite->function);
}

static const OpDef *find_def(rewriter *rewrite, graph_node *node) {
  if (rewrite->status == GRAPHFERRY_OK)
    rewrite->status =
        op_registry_find(&rewrite->graph->ops, span_of(node->op), &node->info, rewrite->error);
  return rewrite->status == GRAPHFERRY_OK ? node->info->def : NULL;
}

/* Also sets the attributes that follow from the inputs. */
static bool set_inputs(arena *memory, graph_node *node, const OpDef *def, edge_list inputs) {
  node->inputs.count = 0;
  for (size_t i = 0; i < inputs.count; i++)
    if (!VECTOR_PUSH(memory, &node->inputs, inputs.items[i])) return false;
  return signature_bind_inputs(memory, node, def);
}

/* The new node waits for what the old one did, since it may read a variable in its place. In a
 * loop made of Enter nodes, a constant needs an edge that puts it in the right frame. */
static bool add_controls(rewriter *rewrite, graph_node *node) {
  const graph_node *old = rewrite->node;
  if (!node->inputs.count && old->inputs.count)
    return !rewrite->has_loops ||
           graph_add_control(rewrite->graph, node, old->inputs.items[0].node);
  for (size_t i = 0; i < old->controls.count; i++)
    if (!graph_add_control(rewrite->graph, node, old->controls.items[i])) return false;
  return true;
}

static graph_node *start_node(rewriter *rewrite, const char *op) {
  if (!rewrite_require(rewrite, index_function(rewrite))) return NULL;
  /* When TensorFlow inlines a call, it takes the names under the call's for the callee's nodes. */
  char separator = node_passes_arguments(rewrite->node) ? '_' : '/';
  const char *name =
      name_pool_take(&rewrite->names, arena_format(rewrite->graph->memory, "%s%c%s",
                                                   rewrite->node->name, separator, op));
  graph_node *node = name ? graph_add_node(rewrite->graph, rewrite->function, name, op) : NULL;
  if (!rewrite_require(rewrite, node != NULL) || !node) return NULL;
  node->device = rewrite->node->device;
  node->position = rewrite->node->position;
  return node;
}

graph_edge rewrite_emit_with(rewriter *rewrite, const char *op, const char *key,
                             const AttrValue *value, edge_list inputs) {
  arena *memory = rewrite->graph->memory;
  graph_node *node = start_node(rewrite, op);
  const OpDef *def = node ? find_def(rewrite, node) : NULL;
  if (!def) return (graph_edge){.node = rewrite->node};
  const TensorProto *tensor = attr_as_tensor(value);
  bool is_built =
      set_inputs(memory, node, def, inputs) && add_controls(rewrite, node) &&
      (!key || attr_set(memory, &node->attrs, key, value)) &&
      (!tensor || attr_set(memory, &node->attrs, "dtype", attr_type(memory, tensor->dtype)));
  if (rewrite_require(rewrite, is_built))
    rewrite->status = graph_resolve_node(rewrite->graph, rewrite->function, node, rewrite->error);
  return (graph_edge){.node = node};
}

graph_edge rewrite_emit(rewriter *rewrite, const char *op, edge_list inputs) {
  return rewrite_emit_with(rewrite, op, NULL, NULL, inputs);
}

/* `bytes` are in the graph's arena, or NULL if that had no room. */
static graph_edge emit_constant(rewriter *rewrite, DataType dtype, shape dims, const void *bytes) {
  arena *memory = rewrite->graph->memory;
  tensor_view view = {.dtype = dtype, .shape = dims};
  if (dtype == DT(STRING))
    view.strings = bytes;
  else
    view.bytes = bytes;
  (void)shape_element_count(dims, &view.count);
  view.stored = view.count;
  const TensorProto *tensor = bytes ? tensor_encode_list(memory, &view, view.count) : NULL;
  return rewrite_emit_with(rewrite, "Const", "value", attr_tensor(memory, tensor), (edge_list){0});
}

graph_edge rewrite_ints(rewriter *rewrite, const int64_t *values, shape dims) {
  uint64_t count = 0;
  (void)shape_element_count(dims, &count);
  int32_t *narrow = ARENA_ARRAY(rewrite->graph->memory, int32_t, count);
  for (size_t i = 0; narrow && i < count; i++) narrow[i] = (int32_t)values[i];
  return emit_constant(rewrite, DT(INT32), dims, narrow);
}

graph_edge rewrite_int(rewriter *rewrite, int64_t value) {
  int32_t narrow = (int32_t)value;
  return emit_constant(rewrite, DT(INT32), SCALAR_SHAPE,
                       arena_copy(rewrite->graph->memory, &narrow, sizeof narrow));
}

graph_edge rewrite_vector(rewriter *rewrite, const int64_t *values, size_t count) {
  return rewrite_ints(rewrite, values, (shape){true, 1, (int64_t[]){(int64_t)count}});
}

graph_edge rewrite_string(rewriter *rewrite, span value) {
  ProtobufCBinaryData bytes = bytes_of_span(value);
  return emit_constant(rewrite, DT(STRING), SCALAR_SHAPE,
                       arena_copy(rewrite->graph->memory, &bytes, sizeof bytes));
}

graph_edge rewrite_floats(rewriter *rewrite, const float *values, size_t count) {
  return emit_constant(rewrite, DT(FLOAT), (shape){true, 1, (int64_t[]){(int64_t)count}},
                       count ? (const void *)values : "");
}

graph_edge rewrite_number(rewriter *rewrite, double value, DataType dtype) {
  arena *memory = rewrite->graph->memory;
  if (dtype == DT(DOUBLE))
    return emit_constant(rewrite, dtype, SCALAR_SHAPE, arena_copy(memory, &value, sizeof value));
  if (dtype == DT(INT32)) return rewrite_int(rewrite, (int64_t)value);
  float narrow = (float)value;
  graph_edge number =
      emit_constant(rewrite, DT(FLOAT), SCALAR_SHAPE, arena_copy(memory, &narrow, sizeof narrow));
  if (dtype == DT(FLOAT)) return number;
  return rewrite_emit_with(rewrite, "Cast", "DstT", attr_type(memory, dtype), EDGES(number));
}

void rewrite_set(rewriter *rewrite, const char *key, const AttrValue *value) {
  rewrite_require(rewrite, attr_set(rewrite->graph->memory, &rewrite->node->attrs, key, value));
}

void rewrite_unset(rewriter *rewrite, const char *key) {
  rewrite_require(rewrite, attr_remove(rewrite->graph->memory, &rewrite->node->attrs, key));
}

/* The node's `outputs` stay as they are, so that later rewrites still see the inferred shapes. */
void rewrite_rename(rewriter *rewrite, const char *op) {
  graph_node *node = rewrite->node;
  const OpDef *old = node->info->def;
  node->op = op;
  const OpDef *def = find_def(rewrite, node);
  if (!def) return;
  for (size_t i = 0; i < old->n_attr; i++)
    if (!op_find_attr(def, old->attr[i]->name)) rewrite_unset(rewrite, old->attr[i]->name);
  if (def->n_output_arg != old->n_output_arg) rewrite_unset(rewrite, "_output_shapes");
}

bool rewrite_replace(rewriter *rewrite, const char *op, edge_list inputs) {
  rewrite_rename(rewrite, op);
  graph_node *node = rewrite->node;
  if (rewrite->status == GRAPHFERRY_OK)
    rewrite_require(rewrite, set_inputs(rewrite->graph->memory, node, node->info->def, inputs));
  return true;
}

void rewrite_wait_for(rewriter *rewrite, graph_edge value) {
  if (node_needs_identity_to_wait(value.node))
    value = rewrite_emit(rewrite, "Identity", EDGES(value));
  rewrite_require(rewrite, graph_add_control(rewrite->graph, rewrite->node, value.node));
}

void rewrite_replace_with_no_op(rewriter *rewrite) {
  for (size_t i = 0; i < rewrite->node->inputs.count; i++)
    rewrite_wait_for(rewrite, rewrite_input(rewrite, i));
  rewrite_replace(rewrite, "NoOp", (edge_list){0});
}
