/* The functions of new If and While nodes, and the edges that cross their borders. */
#include <ctype.h>

#include "graph/resolve.h"
#include "transforms/functionalize/state.h"
#include "transforms/replace_op.h"

graphferry_status flow_count_growth(flow *f, const construct *self) {
  if ((*f->growth_left)-- > 0) return GRAPHFERRY_OK;
  return node_error(
      f->error, GRAPHFERRY_TOO_LARGE, f->function, self->node,
      "cannot be functionalized: so many values cross so many branches or levels of nesting that "
      "the result would be far larger than the graph; cut it with `outputs`");
}

/* `stem` is a node's name, whose last part says nothing about the construct: "a/cond/Merge". */
static const char *function_stem(arena *memory, const char *stem) {
  const char *slash = strrchr(stem, '/');
  char *text = arena_text(memory, (span){stem, slash ? (size_t)(slash - stem) : strlen(stem)});
  for (char *c = text; c && *c; c++)
    if (!isascii(*c) || !isalnum(*c)) *c = '_';
  return text;
}

static const char *function_name(flow *f, const construct *self, size_t index, const char *stem) {
  static const char *const roles[][2] = {{"body", "cond"}, {"false", "true"}};
  node_kind kind = !self->cond ? NODE_WHILE : self->cond->indexed ? NODE_CASE : NODE_IF;
  const char *name = kind == NODE_CASE ? arena_format(f->graph->memory, "%s_branch%zu", stem, index)
                                       : arena_format(f->graph->memory, "%s_%s", stem,
                                                      roles[kind == NODE_IF][index]);
  if (f->options.name_function) name = f->options.name_function(f->options.user, kind, index, name);
  return name_pool_take(f->function_names, name);
}

graphferry_status construct_create(flow *f, graph_node *node, conditional *cond, const char *stem,
                                   construct **out) {
  construct *self = *out = ARENA_NEW(f->scratch, construct);
  TRY_ALLOC(f->error, self && VECTOR_PUSH(f->scratch, &f->constructs, self));
  *self = (construct){.node = node, .cond = cond, .count = cond ? cond->count : 2};
  TRY_ALLOC(f->error, (self->regions = ARENA_ARRAY(f->scratch, region, self->count)) &&
                          (stem = function_stem(f->scratch, stem)));
  for (size_t i = 0; i < self->count; i++) {
    TRY(flow_count_growth(f, self));
    const char *name = function_name(f, self, i, stem);
    self->regions[i] = (region){.owner = self, .scope = cond ? &cond->branches[i] : NULL};
    TRY_ALLOC(f->error, name && (self->regions[i].function = graph_add_function(f->graph, name)));
  }
  flow_of(f, node)->construct = self;
  return GRAPHFERRY_OK;
}

graphferry_status construct_wait_for(flow *f, construct *self, graph_node *control) {
  void **slot = flow_memo(f, MEMO_WAIT, self, output_of(control, CONTROL_PORT));
  TRY_ALLOC(f->error, slot);
  if (*slot) return GRAPHFERRY_OK;
  *slot = control;
  TRY_ALLOC(f->error, graph_add_control(f->graph, self->node, control));
  return flow_count_growth(f, self);
}

graphferry_status region_add_argument(flow *f, region *self, DataType dtype, graph_node **out) {
  TRY(flow_count_growth(f, self->owner));
  value_type type = {.dtype = dtype_base(dtype)};
  TRY_ALLOC(f->error, *out = graph_add_argument(f->graph, self->function, "", type));
  return GRAPHFERRY_OK;
}

/* The dialect's If and While take no ref from their functions. */
static graphferry_status read_ref(flow *f, region *self, graph_edge *value) {
  graph_node *read = flow_add_node(f, "read", "Identity", self->scope);
  TRY_ALLOC(f->error,
            read && node_replace_with_identity(f->graph, read, *value, edge_type(*value).dtype));
  flow_of(f, read)->moved_to = self;
  *value = output_of(read, 0);
  return GRAPHFERRY_OK;
}

graphferry_status region_add_result(flow *f, region *self, graph_edge value) {
  arena *memory = f->graph->memory;
  TRY(flow_count_growth(f, self->owner));
  if (value.port == CONTROL_PORT) {
    void **slot = flow_memo(f, MEMO_RESULT, self, value);
    graph_control_result result = {.name = value.node->name, .node = value.node};
    TRY_ALLOC(f->error,
              slot && (*slot || VECTOR_PUSH(memory, &self->function->control_results, result)));
    *slot = value.node;
    return GRAPHFERRY_OK;
  }
  DataType dtype = dtype_base(flow_dtype(f, value));
  if (dtype == DT(INVALID))
    return flow_refuse(f, value.node,
                       "the type of its output %u is unknown; define its op with "
                       "`op_files`",
                       value.port);
  value.other_spelling = false;
  if (dtype_is_ref(edge_type(value).dtype)) TRY(read_ref(f, self, &value));
  TRY_ALLOC(f->error, VECTOR_PUSH(memory, &self->function->results,
                                  (graph_result){.source = value, .dtype = dtype, .device = ""}));
  return GRAPHFERRY_OK;
}

/* A bool may serve as a predicate, so it gets a real value. */
graphferry_status region_add_dummy_result(flow *f, region *self, DataType dtype) {
  arena *memory = f->graph->memory;
  graph_node *dummy;
  if (dtype == DT(BOOL)) {
    TRY_ALLOC(f->error, dummy = flow_add_flag(f, "unused", dtype, false, self->scope));
  } else {
    TRY_ALLOC(f->error,
              (dummy = flow_add_node(f, "unused", "FakeParam", self->scope)) &&
                  attr_set(memory, &dummy->attrs, "dtype", attr_type(memory, dtype)) &&
                  attr_set(memory, &dummy->attrs, "shape", attr_shape(memory, UNRANKED_SHAPE)));
    TRY(graph_resolve_node(f->graph, f->function, dummy, f->error));
  }
  flow_of(f, dummy)->moved_to = self;
  return region_add_result(f, self, output_of(dummy, 0));
}

/* No function takes a ref, but two nodes with one shared_name are one variable. Making up such a
 * name would join the variables of two imports of the graph, which their nodes' names keep apart.
 */
graphferry_status region_variable(flow *f, region *self, graph_node *variable, graph_edge *out) {
  if (!attr_as_string(node_attr(variable, "shared_name")).size)
    return flow_refuse(
        f, variable,
        "a loop or branch takes it as a ref, which a function can do only by its "
        "shared_name; give it one, freeze the graph, or leave that part out with `outputs`");
  graph_node *copy = pointer_map_get(&self->copies, variable);
  TRY_ALLOC(f->error, copy || (copy = flow_copy_node(f, variable, self)));
  *out = output_of(copy, 0);
  return GRAPHFERRY_OK;
}

graph_node *flow_enclosing_node(const flow *f, graph_node *node, const region *limit) {
  for (const region *target; (target = flow_of(f, node)->moved_to) && target != limit;)
    node = target->owner->node;
  return node;
}

static graphferry_status return_value(flow *f, region *target, graph_edge *edge) {
  construct *owner = target->owner;
  void **slot = flow_memo(f, MEMO_RESULT, target, *edge);
  TRY_ALLOC(f->error, slot);
  size_t port = *slot ? map_index_of_value(*slot) : owner->results.count;
  if (!*slot) {
    *slot = map_value_of_index(port);
    value_type type = {.dtype = dtype_base(flow_dtype(f, *edge))};
    TRY(region_add_result(f, target, *edge));
    TRY_ALLOC(f->error, VECTOR_PUSH(f->scratch, &owner->results, type));
    for (region *other = owner->regions; other < owner->regions + owner->count; other++)
      if (other != target) TRY(region_add_dummy_result(f, other, type.dtype));
  }
  *edge = output_of(owner->node, (uint32_t)port);
  return GRAPHFERRY_OK;
}

graphferry_status flow_reach(flow *f, graph_edge *edge, const region *limit) {
  if (edge->port == CONTROL_PORT) edge->node = flow_enclosing_node(f, edge->node, limit);
  for (region *target; (target = flow_of(f, edge->node)->moved_to) && target != limit;)
    TRY(return_value(f, target, edge));
  return GRAPHFERRY_OK;
}

graphferry_status region_rewire(flow *f, region *self, graph_node *node, edge_mapper *map) {
  size_t kept = 0;
  for (size_t i = 0; i < node->controls.count; i++) {
    graph_edge edge = output_of(node->controls.items[i], CONTROL_PORT);
    TRY(map(f, self, node, &edge));
    if (edge.node) node->controls.items[kept++] = edge.node;
  }
  node->controls.count = kept;
  for (size_t i = 0; i < node->inputs.count; i++) {
    TRY(map(f, self, node, &node->inputs.items[i]));
    if (!f->function->name) node->inputs.items[i].other_spelling = false;
  }
  if (flow_of(f, node)->has_effects) flow_of(f, self->owner->node)->has_effects = true;
  return GRAPHFERRY_OK;
}
