/* Adds nodes to a model that is being assembled. */
#include "graph/tensor.h"
#include "models/exports/assembler.h"
#include "models/variables.h"
#include "transforms/copy.h"
#include "transforms/replace_op.h"

static const char *take_name(assembler *build, const char *wanted) {
  return name_pool_take(&build->names, name_for_new_node(build->memory, span_of(wanted)));
}

graph_node *assembler_add(assembler *build, graph_function *function, const char *name,
                          const char *op) {
  if (name && function == build->main) name = take_name(build, name);
  graph_node *node = name ? graph_add_node(build->graph, function, name, op) : NULL;
  return assembler_require(build, node) ? node : &build->dummy;
}

void assembler_input(assembler *build, graph_node *node, graph_node *from, uint32_t port) {
  assembler_require(build,
                    graph_add_input(build->graph, node, (graph_edge){.node = from, .port = port}));
}

void assembler_control(assembler *build, graph_node *node, graph_node *control) {
  assembler_require(build, !control || graph_add_control(build->graph, node, control));
}

void assembler_set(assembler *build, graph_node *node, const char *key, const AttrValue *value) {
  assembler_require(build, attr_set(build->memory, &node->attrs, key, value));
}

const char *assembler_tensor(assembler *build, const graph_node *node, uint32_t port) {
  const char *name = arena_format(build->memory, "%s:%u", node->name, port);
  return assembler_require(build, name) ? name : "";
}

graph_node *assembler_add_strings(assembler *build, const char *name, name_list strings,
                                  bool is_scalar) {
  graph_node *node = assembler_add(build, build->main, name, "Const");
  ProtobufCBinaryData *items = ARENA_ARRAY(build->memory, ProtobufCBinaryData, strings.count);
  if (!assembler_require(build, items)) return node;
  for (size_t i = 0; i < strings.count; i++) items[i] = bytes_of_span(span_of(strings.items[i]));
  shape dims = {true, !is_scalar, &(int64_t){(int64_t)strings.count}};
  tensor_view view = {DT(STRING), dims, strings.count, strings.count, NULL, items};
  const TensorProto *value = tensor_encode_list(build->memory, &view, strings.count);
  assembler_require(build, value && node_replace_with_const(build->graph, node, DT(STRING), value));
  return node;
}

const char *assembler_checkpoint_key(assembler *build, const model_global *global) {
  const char *key = arena_format(build->memory, "%s%s", global->symbol,
                                 build->has_objects ? "/.ATTRIBUTES/VARIABLE_VALUE" : "");
  return assembler_require(build, key) ? key : "";
}

/* Two copies of one v1 loop may not share a frame. `renamed` is for one copy. */
static void rename_frame(assembler *build, inlining *shared, string_map *renamed,
                         graph_node *enter) {
  span old = attr_as_string(node_attr(enter, "frame_name"));
  const char *name = string_map_get(renamed, old);
  if (!name) name = name_pool_take(&shared->frames, arena_text(build->memory, old));
  if (assembler_require(build, name && string_map_put(build->memory, renamed, old, name)))
    assembler_set(build, enter, "frame_name", attr_string(build->memory, span_of(name)));
}

/* The key of a resource that only its name and attributes make, or else NULL. */
static const char *shared_key(assembler *build, const graph_node *node) {
  if (!node_makes_resource(node) || node->inputs.count || node->controls.count ||
      !attr_as_string(node_attr(node, "shared_name")).size)
    return NULL;
  const char *key = resource_key(build->memory, node);
  if (key) key = arena_format(build->memory, "%s %s", node->op, key);
  return assembler_require(build, key) ? key : NULL;
}

static void settle_copy(assembler *build, inlining *shared, string_map *frames, graph_node *copy) {
  if (node_has_trait(copy, TRAIT_TEMPORARY_VARIABLE) &&
      !attr_as_string(node_attr(copy, "var_name")).size)
    assembler_set(build, copy, "var_name", attr_string(build->memory, span_of(copy->name)));
  if (copy->kind == NODE_ENTER) rename_frame(build, shared, frames, copy);
  const char *key = shared_key(build, copy);
  const char *name = take_name(build, copy->name);
  if (!assembler_require(build, name && attr_remove(build->memory, &copy->attrs, "_class"))) return;
  copy->name = name;
  copy->port_names.count = 0;
  if (key)
    assembler_require(build, string_map_put(build->memory, &shared->resources, span_of(key), copy));
}

graph_node **assembler_inline(assembler *build, inlining *shared, const graph_function *function,
                              graph_node *const *arguments, graph_node **done) {
  graph_node **copies = ARENA_ARRAY(build->memory, graph_node *, function_size(function));
  *done = NULL;
  if (!assembler_require(build, copies)) return NULL;
  for (size_t id = 0; id < function_size(function); id++) {
    const char *key =
        id < function->arguments.count ? NULL : shared_key(build, function_node(function, id));
    if (id < function->arguments.count) copies[id] = arguments[id];
    if (key) copies[id] = string_map_get(&shared->resources, span_of(key));
  }
  size_t first = build->main->nodes.count;
  if (!assembler_require(build, function_copy_nodes(build->graph, function, build->main, copies)))
    return NULL;
  string_map frames = {0};
  for (size_t i = first; i < build->main->nodes.count; i++)
    settle_copy(build, shared, &frames, build->main->nodes.items[i]);
  for (size_t i = 0; i < function->control_results.count; i++) {
    if (!*done)
      *done = assembler_add(build, build->main,
                            arena_format(build->memory, "%s/done", function->name), "NoOp");
    assembler_control(build, *done, copies[function->control_results.items[i].node->id]);
  }
  return build->failed ? NULL : copies;
}
