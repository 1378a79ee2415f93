#include "transforms/builder.h"

#include "graph/attr_items.h"
#include "graph/graph_def.h"
#include "graph/order.h"
#include "graph/resolve.h"
#include "graph/signature.h"
#include "graph/validate.h"
#include "transforms/entry/placeholders.h"
#include "transforms/shapes/output_shapes.h"

typedef struct edited_node {
  NodeDef *def; /* NULL once it is removed. */
  bool is_changed;
  attr_map given; /* By the caller, so they stand even if the inputs contradict them. */
} edited_node;

typedef struct edited_body {
  size_t function_id;
  VECTOR(edited_node *) nodes;
  string_map by_name;
} edited_body;

graphferry_status builder_create(graphferry_graph *start, graphferry_builder **out,
                                 graphferry_error *error) {
  TRY(entry_to_placeholders(start, NULL, error));
  TRY_ALLOC(error, *out = ARENA_NEW(start->memory, graphferry_builder));
  (*out)->start = start;
  return graph_to_def(start->memory, start, &(*out)->def, error);
}

static edited_node *append_node(arena *memory, edited_body *body, NodeDef *def) {
  edited_node *node = ARENA_NEW(memory, edited_node);
  if (!node || !VECTOR_PUSH(memory, &body->nodes, node) ||
      !string_map_put(memory, &body->by_name, span_of(def->name), node))
    return NULL;
  node->def = def;
  return node;
}

/* Where the message keeps the nodes of a function. */
static NodeDef ***nodes_in(GraphDef *def, size_t function_id, size_t **count) {
  FunctionDef *function = function_id ? def->library->function[function_id - 1] : NULL;
  *count = function ? &function->n_node_def : &def->n_node;
  return function ? &function->node_def : &def->node;
}

static graphferry_status find_body(graphferry_builder *builder, const char *name, edited_body **out,
                                   graphferry_error *error) {
  arena *memory = builder->start->memory;
  if ((*out = string_map_get(&builder->bodies, span_of(name ? name : "")))) return GRAPHFERRY_OK;
  const graph_function *function =
      name && *name ? graph_find_function(builder->start, name) : graph_main(builder->start);
  if (!function)
    return error_set(error, GRAPHFERRY_INVALID_ARGUMENT, "no function is named '%s'", name);
  TRY_ALLOC(error, *out = ARENA_NEW(memory, edited_body));
  (*out)->function_id = function->id;
  size_t *count;
  NodeDef **nodes = *nodes_in(builder->def, function->id, &count);
  for (size_t i = 0; i < *count; i++) TRY_ALLOC(error, append_node(memory, *out, nodes[i]));
  TRY_ALLOC(error, VECTOR_PUSH(memory, &builder->edited, *out) &&
                       string_map_put(memory, &builder->bodies,
                                      span_of(function->name ? function->name : ""), *out));
  return GRAPHFERRY_OK;
}

static graphferry_status find_node(graphferry_builder *builder, const char *function,
                                   const char *name, edited_node **out, graphferry_error *error) {
  edited_body *body;
  TRY(find_body(builder, function, &body, error));
  *out = name ? string_map_get(&body->by_name, span_of(name)) : NULL;
  if (*out && (*out)->def) return GRAPHFERRY_OK;
  return error_set(error, GRAPHFERRY_INVALID_ARGUMENT, "no node is named '%s'", name ? name : "");
}

static const OpDef *find_op(graphferry_builder *builder, const char *op) {
  const op_info *info;
  return op_registry_find(&builder->start->ops, span_of(op), &info, NULL) == GRAPHFERRY_OK && info
             ? info->def
             : NULL;
}

const OpDef *builder_op_def(graphferry_builder *builder, const graphferry_node_def *node) {
  edited_node *kept;
  if (node->op) return find_op(builder, node->op);
  return find_node(builder, node->function, node->name, &kept, NULL) == GRAPHFERRY_OK
             ? find_op(builder, kept->def->op)
             : NULL;
}

/* Keeps the text if `wanted` is NULL. */
static bool set_text(arena *memory, char **text, const char *wanted) {
  return !wanted || (*text = arena_text(memory, span_of(wanted)));
}

static bool set_inputs(arena *memory, NodeDef *def, graphferry_strings inputs) {
  if (!inputs.items) return true;
  def->n_input = inputs.count;
  def->input = ARENA_ARRAY(memory, char *, inputs.count);
  for (size_t i = 0; def->input && i < inputs.count; i++)
    if (!set_text(memory, &def->input[i], inputs.items[i])) return false;
  return def->input != NULL;
}

static bool set_op(graphferry_builder *builder, NodeDef *def, attr_map *attrs, const char *op) {
  if (!op || text_equal(op, def->op)) return true;
  const OpDef *before = find_op(builder, def->op), *after = find_op(builder, op);
  for (size_t i = 0; before && after && i < before->n_attr; i++)
    if (!op_find_attr(after, before->attr[i]->name) &&
        !attr_remove(builder->start->memory, attrs, before->attr[i]->name))
      return false;
  def->experimental_type = NULL;
  return set_text(builder->start->memory, &def->op, op);
}

static graphferry_status set_attr(arena *memory, const graphferry_attr_def *attr, attr_map *attrs,
                                  attr_map *given, graphferry_error *error) {
  const char *key = arena_text(memory, span_of(attr->key));
  TRY_ALLOC(error, key);
  if (!attr->kind && !attr->is_list) {
    TRY_ALLOC(error, attr_remove(memory, attrs, key) && attr_remove(memory, given, key));
    return GRAPHFERRY_OK;
  }
  AttrValue *value;
  TRY_AT(error, attr_from_def(memory, attr, &value, error), "attribute '%s'", key);
  TRY_ALLOC(error, attr_set(memory, attrs, key, value) && attr_set(memory, given, key, value));
  return GRAPHFERRY_OK;
}

/* Works on a copy, so that a failure changes nothing. */
static graphferry_status apply(graphferry_builder *builder, const graphferry_node_def *change,
                               edited_node *node, graphferry_error *error) {
  arena *memory = builder->start->memory;
  NodeDef *def = message_start_from(memory, node->def, &node_def__descriptor);
  TRY_ALLOC(error, def);
  attr_map attrs = {def->attr, def->n_attr}, given = node->given;
  TRY_ALLOC(error, set_text(memory, &def->name, change->name) &&
                       set_op(builder, def, &attrs, change->op) &&
                       set_text(memory, &def->device, change->device) &&
                       set_inputs(memory, def, change->inputs));
  for (size_t i = 0; i < change->attr_count; i++)
    TRY_AT(error, set_attr(memory, &change->attrs[i], &attrs, &given, error), "node '%s'",
           def->name);
  def->attr = attrs.entries;
  def->n_attr = attrs.count;
  *node = (edited_node){def, true, given};
  return GRAPHFERRY_OK;
}

graphferry_status builder_add_node(graphferry_builder *builder, const graphferry_node_def *node,
                                   graphferry_error *error) {
  if (!node->name || !node->op)
    return error_set(error, GRAPHFERRY_INVALID_ARGUMENT, "a new node needs a name and an op");
  edited_body *body;
  TRY(find_body(builder, node->function, &body, error));
  const edited_node *earlier = string_map_get(&body->by_name, span_of(node->name));
  if (earlier && earlier->def)
    return error_set(error, GRAPHFERRY_INVALID_ARGUMENT, "a node is named '%s' already",
                     node->name);
  edited_node made = {0}, *added;
  TRY(apply(builder, node, &made, error));
  TRY_ALLOC(error, added = append_node(builder->start->memory, body, made.def));
  *added = made;
  return GRAPHFERRY_OK;
}

graphferry_status builder_change_node(graphferry_builder *builder, const graphferry_node_def *node,
                                      graphferry_error *error) {
  edited_node *found;
  TRY(find_node(builder, node->function, node->name, &found, error));
  return apply(builder, node, found, error);
}

graphferry_status builder_remove_node(graphferry_builder *builder, const char *function,
                                      const char *name, graphferry_error *error) {
  edited_node *found;
  TRY(find_node(builder, function, name, &found, error));
  found->def = NULL;
  return GRAPHFERRY_OK;
}

/* Afterwards the body's nodes are those of the message, in its order. */
static bool store_nodes(arena *memory, GraphDef *def, edited_body *body) {
  size_t *count;
  NodeDef **defs = ARENA_ARRAY(memory, NodeDef *, body->nodes.count);
  if (!defs) return false;
  *nodes_in(def, body->function_id, &count) = defs;
  *count = 0;
  for (size_t i = 0; i < body->nodes.count; i++) {
    edited_node *node = body->nodes.items[i];
    if (!node->def) continue;
    body->nodes.items[*count] = node;
    defs[(*count)++] = node->def;
  }
  return true;
}

static bool derive_attrs(arena *memory, graph_node *node, attr_map given) {
  const TensorProto *value = attr_as_tensor(attr_find(node->attrs, "value"));
  if (value && node_has_trait(node, TRAIT_CONSTANT) &&
      !attr_set(memory, &node->attrs, "dtype", attr_type(memory, value->dtype)))
    return false;
  if (node->info && !signature_bind_inputs(memory, node, node->info->def)) return false;
  for (size_t i = 0; i < given.count; i++)
    if (!attr_set(memory, &node->attrs, given.entries[i]->key, given.entries[i]->value))
      return false;
  return true;
}

/* In the order of their inputs, as a node's types follow from those. */
static graphferry_status complete_nodes(graphferry_graph *graph, const edited_body *body,
                                        graphferry_error *error) {
  graph_function *function = graph->functions.items[body->function_id];
  node_list sorted;
  TRY_ALLOC(error, graph_sort(graph->memory, function, &sorted, NULL));
  for (size_t i = 0; i < sorted.count; i++) {
    graph_node *node = sorted.items[i];
    const edited_node *edited = body->nodes.items[node->id - function->arguments.count];
    if (!edited->is_changed) continue;
    TRY_ALLOC(error, derive_attrs(graph->memory, node, edited->given));
    TRY(graph_resolve_node(graph, function, node, error));
  }
  return graph_resolve_function(graph, function, error);
}

/* TensorFlow refuses a graph whose _output_shapes an edit has made wrong. */
static graphferry_status drop_stale_shapes(graphferry_graph *graph, graphferry_error *error) {
  problem_list problems = {0};
  TRY(graph_find_problems(graph->memory, graph, &problems, error));
  for (size_t i = 0; i < problems.count; i++)
    if (problems.items[i].fatal) return GRAPHFERRY_OK;
  return output_shapes_drop_unproven(graph, error);
}

graphferry_status builder_finish(graphferry_builder *builder, graphferry_graph **out,
                                 graphferry_error *error) {
  const graphferry_graph *start = builder->start;
  graphferry_graph *graph = *out = graph_create(arena_create_child(start->memory));
  TRY_ALLOC(error, graph && op_registry_copy(graph->memory, &start->ops, &graph->ops));
  graph->plugin_ops = start->plugin_ops;
  bool had_shapes = false;
  for (size_t i = 0; i < builder->edited.count; i++) {
    edited_body *body = builder->edited.items[i];
    had_shapes |= function_has_attr(start->functions.items[body->function_id], "_output_shapes");
    TRY_ALLOC(error, store_nodes(graph->memory, builder->def, body));
  }
  TRY(graph_from_def(graph, builder->def, NULL, error));
  for (size_t i = 0; i < builder->edited.count; i++)
    TRY(complete_nodes(graph, builder->edited.items[i], error));
  return had_shapes ? drop_stale_shapes(graph, error) : GRAPHFERRY_OK;
}
