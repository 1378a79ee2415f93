/* Gives the new nodes their attributes, and each function its nodes and names. */
#include <stdlib.h>

#include "graph/colocation.h"
#include "graph/resolve.h"
#include "graph/signature.h"
#include "transforms/functionalize/state.h"
#include "transforms/prune.h"

bool node_gets_its_refs(const graph_node *node) {
  input_cursor cursor = node_expected_inputs(node);
  bool takes_refs = false;
  DataType wanted;
  for (size_t i = 0; i < node->inputs.count && input_cursor_next(&cursor, &wanted); i++) {
    if (!dtype_is_ref(wanted)) continue;
    if (!dtype_is_ref(edge_type(node->inputs.items[i]).dtype)) return false;
    takes_refs = true;
  }
  return takes_refs;
}

graphferry_status flow_inherit_cluster(flow *f, graph_node *node, const graph_node *model) {
  static const char *const keys[] = {"_replication_info", "_tpu_replicate",
                                     "_xla_compile_device_type", "_xla_outside_compilation"};
  for (size_t i = 0; i < COUNT_OF(keys); i++) {
    const AttrValue *value = attr_find(model->attrs, keys[i]);
    TRY_ALLOC(f->error, !value || attr_set(f->graph->memory, &node->attrs, keys[i], value));
  }
  return GRAPHFERRY_OK;
}

static AttrValue *function_attr(arena *memory, const region *part) {
  return attr_func(memory, part->function->name, (attr_map){0});
}

static AttrValue *branches_attr(arena *memory, const construct *self) {
  AttrValue *value = attr_new(memory, ATTR_KIND(LIST));
  if (!value || !(value->list->func = ARENA_ARRAY(memory, NameAttrList *, self->count)))
    return NULL;
  for (size_t i = 0; i < self->count; i++) {
    const AttrValue *branch = function_attr(memory, &self->regions[i]);
    if (!branch) return NULL;
    value->list->func[value->list->n_func++] = branch->func;
  }
  return value;
}

static AttrValue *argument_types(arena *memory, const node_list *arguments) {
  value_type *types = ARENA_ARRAY(memory, value_type, arguments->count);
  for (size_t i = 0; types && i < arguments->count; i++) types[i] = arguments->items[i]->outputs[0];
  return types ? attr_dtype_list(memory, types, arguments->count) : NULL;
}

static bool describe_construct(const flow *f, graph_node *node, const construct *self) {
  arena *memory = f->graph->memory;
  attr_map *attrs = &node->attrs;
  const region *parts = self->regions;
  const AttrValue *results = attr_dtype_list(memory, self->results.items, self->results.count);
  /* Without output_shapes, TensorFlow takes it that no shape changes between iterations. */
  if (!self->cond)
    return attr_set(memory, attrs, "T", results) &&
           attr_set(memory, attrs, "body", function_attr(memory, &parts[0])) &&
           attr_set(memory, attrs, "cond", function_attr(memory, &parts[1])) &&
           attr_set(memory, attrs, "output_shapes",
                    attr_shape_list(memory, self->results.items, self->results.count));
  if (!attr_set(memory, attrs, "Tin", argument_types(memory, &parts->function->arguments)) ||
      !attr_set(memory, attrs, "Tout", results))
    return false;
  if (self->cond->indexed) return attr_set(memory, attrs, "branches", branches_attr(memory, self));
  return attr_set(memory, attrs, "Tcond", attr_type(memory, DT(BOOL))) &&
         attr_set(memory, attrs, "else_branch", function_attr(memory, &parts[0])) &&
         attr_set(memory, attrs, "then_branch", function_attr(memory, &parts[1]));
}

static bool stays(const flow *f, const flow_node *record) {
  return !record->moved_to && record->scope == &f->root.header && !record->frame->parent &&
         record->node->kind != NODE_ARGUMENT && !node_is_switch(record->node) &&
         !record->forward.node;
}

static graphferry_status map_outside(flow *f, graph_node *node) {
  for (size_t i = 0; i < node->inputs.count; i++) TRY(flow_reach(f, &node->inputs.items[i], NULL));
  for (size_t i = 0; i < node->controls.count; i++)
    node->controls.items[i] = flow_enclosing_node(f, node->controls.items[i], NULL);
  return GRAPHFERRY_OK;
}

static int compare_positions(const void *left, const void *right) {
  const flow_node *a = *(flow_node *const *)left, *b = *(flow_node *const *)right;
  if (a->position != b->position) return a->position < b->position ? -1 : 1;
  return (a->node->id > b->node->id) - (a->node->id < b->node->id);
}

/* In a function an input names its output, as "x:y:0", which takes the op's definition. */
static graphferry_status check_output_names(const flow *f, graph_edge edge) {
  if (!edge.node->outputs_unknown || f->function->name) return GRAPHFERRY_OK;
  return flow_refuse(f, edge.node,
                     "the names of its outputs are unknown, and a function needs "
                     "them; define its op with `op_files`");
}

static graphferry_status distribute_nodes(flow *f) {
  for (size_t id = 0; id < f->nodes.count; id++)
    if (stays(f, f->nodes.items[id])) TRY(map_outside(f, f->nodes.items[id]->node));
  VECTOR_SORT(&f->nodes, compare_positions);
  f->function->nodes.count = 0;
  for (size_t i = 0; i < f->nodes.count; i++) {
    const flow_node *record = f->nodes.items[i];
    graph_node *node = record->node;
    if (!record->moved_to && !stays(f, record)) continue;
    graph_function *function = record->moved_to ? record->moved_to->function : f->function;
    TRY_ALLOC(f->error, VECTOR_PUSH(f->graph->memory, &function->nodes, node) &&
                            (!record->construct || describe_construct(f, node, record->construct)));
    if (!record->moved_to) continue;
    function->is_stateful |= record->has_effects || record->construct;
    for (size_t j = 0; j < node->inputs.count; j++)
      TRY(check_output_names(f, node->inputs.items[j]));
  }
  return GRAPHFERRY_OK;
}

static const char *take_name(const flow *f, name_pool *names, const char *wanted) {
  const char *name = name_pool_take(names, wanted);
  return name ? arena_text(f->graph->memory, span_of(name)) : NULL;
}

static graphferry_status name_signature(flow *f, graph_function *function) {
  name_pool names = {.memory = f->scratch};
  TRY_ALLOC(f->error, name_pool_reserve_nodes(&names, function));
  for (size_t i = 0; i < function->arguments.count; i++)
    TRY_ALLOC(f->error, function->arguments.items[i]->name = take_name(f, &names, "input"));
  for (size_t i = 0; i < function->results.count; i++) {
    TRY(check_output_names(f, function->results.items[i].source));
    TRY_ALLOC(f->error, function->results.items[i].name = take_name(f, &names, "output"));
  }
  return GRAPHFERRY_OK;
}

/* Refuses, rather than writes, a graph in which `source` was left out or moved elsewhere. */
static graphferry_status check_present(const flow *f, const graph_function *function,
                                       const graph_node *node, const graph_node *source) {
  if (source->id < function_size(function) && function_node(function, source->id) == source)
    return GRAPHFERRY_OK;
  return flow_refuse(f, node, "it depends on '%s' across the border of a loop or branch",
                     source->name);
}

/* Also drops repeated control edges, which arise where several nodes moved into one. */
static graphferry_status resolve_function(flow *f, graph_function *function) {
  TRY(graph_resolve_function(f->graph, function, f->error));
  const graph_node **last_reader =
      ARENA_ARRAY(f->scratch, const graph_node *, function_size(function));
  TRY_ALLOC(f->error, last_reader && colocation_drop_stale(f->graph->memory, function));
  for (size_t i = 0; i < function->nodes.count; i++) {
    graph_node *node = function->nodes.items[i];
    for (size_t j = 0; j < node->inputs.count; j++)
      TRY(check_present(f, function, node, node->inputs.items[j].node));
    size_t kept = 0;
    for (size_t j = 0; j < node->controls.count; j++) {
      graph_node *control = node->controls.items[j];
      TRY(check_present(f, function, node, control));
      if (last_reader[control->id] != node) node->controls.items[kept++] = control;
      last_reader[control->id] = node;
    }
    node->controls.count = kept;
  }
  return GRAPHFERRY_OK;
}

/* tf.cond puts an Identity named pred_id before its Switches, which nothing else reads. */
static graphferry_status drop_unused_predicates(flow *f) {
  graph_function *function = f->function;
  bool *kept = ARENA_ARRAY(f->scratch, bool, function_size(function));
  TRY_ALLOC(f->error, kept);
  for (size_t i = 0; i < function->nodes.count; i++) {
    const graph_node *node = function->nodes.items[i];
    kept[node->id] =
        !node_has_trait(node, TRAIT_IDENTITY) || !span_ends_with(span_of(node->name), "/pred_id");
  }
  return graph_prune_keeping(f->graph, function, kept, f->error);
}

graphferry_status flow_finish(flow *f) {
  TRY(distribute_nodes(f));
  for (size_t i = 0; i < f->constructs.count; i++) {
    const construct *made = f->constructs.items[i];
    for (size_t j = 0; j < made->count; j++) {
      TRY(name_signature(f, made->regions[j].function));
      TRY(resolve_function(f, made->regions[j].function));
    }
  }
  TRY(resolve_function(f, f->function));
  for (size_t i = 0; i < f->nodes.count; i++) {
    const flow_node *record = f->nodes.items[i];
    bool is_kept = record->moved_to || stays(f, record);
    if (is_kept && record->takes_refs && !node_gets_its_refs(record->node))
      return flow_refuse(f, record->node,
                         "it needs a ref from across a loop or branch, and which "
                         "variable that is cannot be told; use resource variables");
  }
  return f->options.keeps_dead_nodes ? GRAPHFERRY_OK : drop_unused_predicates(f);
}
