/* Making and changing nodes, with the records that go with them. */
#include "graph/resolve.h"
#include "graph/tensor.h"
#include "transforms/functionalize/state.h"

void **flow_memo(flow *f, memo_topic topic, const void *owner, graph_edge edge) {
  const uintptr_t key[] = {topic, (uintptr_t)owner, (uintptr_t)edge.node, edge.port};
  return string_map_slot_copying(f->scratch, &f->memo, (span){(const char *)key, sizeof key});
}

bool flow_track(flow *f, graph_node *node) {
  flow_node *record = ARENA_NEW(f->scratch, flow_node);
  if (!record) return false;
  *record = (flow_node){
      .node = node, .frame = &f->root, .scope = &f->root.header, .origin = output_of(node, 0)};
  return VECTOR_PUSH(f->scratch, &f->nodes, record);
}

static graph_node *add_tracked(flow *f, const char *name, const char *op, scope *where) {
  graph_node *node = graph_add_node(f->graph, f->function, name, op);
  if (!node || !flow_track(f, node)) return NULL;
  flow_node *record = flow_of(f, node);
  record->scope = where;
  record->position = ++f->clock;
  record->needed = true;
  return node;
}

graph_node *flow_add_node(flow *f, const char *name, const char *op, scope *where) {
  name = name_pool_take(&f->node_names, name);
  return add_tracked(f, name ? arena_text(f->graph->memory, span_of(name)) : NULL, op, where);
}

graph_node *flow_add_flag(flow *f, const char *name, DataType dtype, int32_t value, scope *where) {
  arena *memory = f->graph->memory;
  bool truth = value != 0;
  tensor_view scalar = {.dtype = dtype, .shape = SCALAR_SHAPE, .count = 1, .stored = 1};
  scalar.bytes = dtype == DT(BOOL) ? arena_copy(memory, &truth, sizeof truth)
                                   : arena_copy(memory, &value, sizeof value);
  graph_node *node = scalar.bytes ? flow_add_node(f, name, "Const", where) : NULL;
  bool made = node && attr_set(memory, &node->attrs, "dtype", attr_type(memory, dtype)) &&
              attr_set(memory, &node->attrs, "value",
                       attr_tensor(memory, tensor_encode_list(memory, &scalar, 1))) &&
              graph_resolve_node(f->graph, f->function, node, f->error) == GRAPHFERRY_OK;
  return made ? node : NULL;
}

graph_node *flow_copy_node(flow *f, const graph_node *original, region *target) {
  graph_node *copy = add_tracked(f, original->name, original->op, target->scope);
  if (!copy) return NULL;
  size_t id = copy->id;
  *copy = *original;
  copy->id = id;
  copy->inputs.items = arena_copy(f->graph->memory, original->inputs.items,
                                  original->inputs.count * sizeof(graph_edge));
  copy->controls.items = arena_copy(f->graph->memory, original->controls.items,
                                    original->controls.count * sizeof(graph_node *));
  copy->inputs.capacity = copy->inputs.count;
  copy->controls.capacity = copy->controls.count;
  flow_node *record = flow_of(f, copy);
  *record = *flow_of(f, original);
  record->node = copy;
  record->moved_to = target;
  bool made = copy->inputs.items && copy->controls.items &&
              pointer_map_put(f->scratch, &target->copies, original, copy);
  return made ? copy : NULL;
}

/* What tools attached to a node, apart from the shapes of outputs that it no longer has. */
static bool is_annotation(const char *key) {
  return *key == '_' && !text_equal(key, "_output_shapes");
}

graphferry_status flow_make_pass_through(flow *f, graph_node *node, graph_edge value) {
  arena *memory = f->graph->memory;
  node->inputs.count = 0;
  TRY_ALLOC(f->error, attr_filter(memory, &node->attrs, is_annotation));
  if (value.port == CONTROL_PORT) {
    node->op = "NoOp";
    TRY_ALLOC(f->error, !value.node || graph_add_control(f->graph, node, value.node));
  } else {
    DataType dtype = dtype_base(flow_dtype(f, value));
    flow_of(f, node)->variable = flow_variable(f, value);
    node->op = flow_of(f, node)->variable ? "RefIdentity" : "Identity";
    TRY_ALLOC(f->error, graph_add_input(f->graph, node, value) &&
                            attr_set(memory, &node->attrs, "T", attr_type(memory, dtype)));
  }
  TRY(flow_note_effects(f, node));
  return graph_resolve_node(f->graph, f->function, node, f->error);
}

graphferry_status flow_add_pass_through(flow *f, const char *name, graph_edge value,
                                        graph_node **out) {
  TRY_ALLOC(f->error, *out = flow_add_node(f, name, "NoOp", scope_of(f, value)));
  flow_of(f, *out)->is_shared = flow_of(f, value.node)->is_shared;
  return flow_make_pass_through(f, *out, value);
}

DataType flow_dtype(const flow *f, graph_edge edge) {
  const construct *made =
      edge.node->kind == NODE_ARGUMENT ? NULL : flow_of(f, edge.node)->construct;
  if (made) return made->results.items[edge.port].dtype;
  DataType dtype = edge_type(edge).dtype;
  if (dtype == DT(INVALID) && node_is_switch(edge.node))
    dtype = dtype_base(edge_type(edge.node->inputs.items[0]).dtype);
  return dtype;
}

graph_node *flow_variable(const flow *f, graph_edge edge) {
  bool is_ref = edge.port != CONTROL_PORT && dtype_is_ref(edge_type(edge).dtype);
  return is_ref ? flow_of(f, edge.node)->variable : NULL;
}
