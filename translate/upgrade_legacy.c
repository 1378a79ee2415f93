/* What -tf-upgrade-legacy does: it names shared resources, and functionalizes v1 control flow. */
#include "transforms/functionalize/functionalize.h"
#include "translate/steps.h"

/* A resource without a shared_name goes by its node's name, which MLIR does not promise to keep. */
static bool share_by_name(arena *memory, const graph_function *function, graph_node *node) {
  const OpDef *def = node->info ? node->info->def : NULL;
  if (!def || !op_find_attr(def, "shared_name") ||
      attr_as_string(node_attr(node, "shared_name")).size)
    return true;
  const char *name = node->name;
  if (op_find_attr(def, "use_node_name_sharing")) {
    if (function->name) name = arena_format(memory, "%s@%s", name, function->name);
  } else if (!node_has_trait(node, TRAIT_REF_VARIABLE) && !text_equal(node->op, "BatchFunction")) {
    return true;
  }
  return name && attr_set(memory, &node->attrs, "shared_name", attr_string(memory, span_of(name)));
}

typedef struct function_namer {
  arena *memory;
  size_t counts[2]; /* Of conditionals, and of loops. */
} function_namer;

static const char *name_function(void *user, node_kind kind, size_t index, const char *usual) {
  static const char *const roles[][2] = {{"if_else_branch", "if_then_branch"}, {"body", "cond"}};
  function_namer *namer = user;
  bool is_loop = kind == NODE_WHILE;
  namer->counts[is_loop] += index == 0;
  if (kind == NODE_CASE) return usual;
  return arena_format(namer->memory, "_functionalize_%s_%zu", roles[is_loop][index],
                      namer->counts[is_loop] - 1);
}

/* TensorFlow's new functions are never stateful, and its new loops have no optional attribute. */
graphferry_status upgrade_legacy(graphferry_graph *graph, graphferry_error *error) {
  size_t first_new = graph->functions.count;
  for (size_t id = 0; id < first_new; id++) {
    const graph_function *function = graph->functions.items[id];
    for (size_t i = 0; i < function->nodes.count; i++)
      TRY_ALLOC(error, share_by_name(graph->memory, function, function->nodes.items[i]));
  }
  functionalize_options options = {.ignores_fetches = true,
                                   .keeps_dead_nodes = true,
                                   .name_function = name_function,
                                   .user = &(function_namer){.memory = graph->memory}};
  TRY(graph_functionalize(graph, options, NULL, error));
  for (size_t id = 0; id < graph->functions.count; id++) {
    graph_function *function = graph->functions.items[id];
    function->is_stateful &= id < first_new;
    for (size_t i = 0; i < function->nodes.count; i++) {
      attr_map *attrs = &function->nodes.items[i]->attrs;
      const NameAttrList *body = attr_as_func(attr_find(*attrs, "body"));
      const graph_function *callee = body ? graph_find_function(graph, body->name) : NULL;
      if (callee && callee->id >= first_new)
        TRY_ALLOC(error, attr_remove(graph->memory, attrs, "output_shapes") &&
                             attr_remove(graph->memory, attrs, "parallel_iterations"));
    }
  }
  return GRAPHFERRY_OK;
}
