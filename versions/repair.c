/* Repairs what careless freezing, renaming and pruning leave behind. */
#include "versions/repair.h"

#include "graph/colocation.h"
#include "graph/graph_def.h"
#include "graph/order.h"
#include "graph/resolve.h"
#include "graph/signature.h"
#include "ops/frozen_replacements.h"
#include "transforms/rewriter.h"
#include "versions/findings.h"
#include "versions/stale_attrs.h"

static bool lost_its_variable(const graph_node *node) {
  input_cursor cursor = node_expected_inputs(node);
  DataType expected;
  size_t count = 0;
  bool is_lost = false;
  for (; input_cursor_next(&cursor, &expected); count++) {
    if (count == node->inputs.count) return false;
    DataType actual = edge_type(node->inputs.items[count]).dtype;
    if (actual == DT(INVALID)) continue;
    is_lost |= dtype_is_ref(expected) && !dtype_is_ref(actual);
    is_lost |= expected == DT(RESOURCE) && dtype_base(actual) != DT(RESOURCE);
  }
  return is_lost && count == node->inputs.count;
}

static const frozen_replacement *find_replacement(const graph_node *node) {
  if (!node->info || node->outputs_unknown || !lost_its_variable(node)) return NULL;
  if (attr_as_int(node_attr(node, "batch_dims"), 0) < 0) return NULL;
  return frozen_replacement_of(node->op);
}

static graphferry_status replace_frozen_op(rewriter *rewrite, const frozen_replacement *rule,
                                           const graphferry_listener *listener) {
  graph_node *node = rewrite->node;
  bool passes_handle = text_equal(rule->from, rule->to);
  tell_change(listener, rewrite->function, node, "%s %s, as its variable was frozen%s",
              passes_handle ? "now passes" : "became", passes_handle ? "a plain value" : rule->to,
              rule->stored ? "; it no longer stores the new value" : "");
  if (text_equal(rule->to, "NoOp")) {
    rewrite_replace_with_no_op(rewrite);
  } else if (text_equal(rule->to, "Identity")) {
    if (rule->stored) rewrite_wait_for(rewrite, rewrite_input(rewrite, 0));
    rewrite_replace(rewrite, rule->to, EDGES(rewrite_input(rewrite, node->inputs.count - 1)));
  } else if (text_equal(rule->to, "GatherV2")) {
    graph_edge axis = rewrite_int(rewrite, attr_as_int(node_attr(node, "batch_dims"), 0));
    rewrite_replace(rewrite, rule->to,
                    EDGES(rewrite_input(rewrite, 0), rewrite_input(rewrite, 1), axis));
  } else if (passes_handle || text_equal(rule->to, "Shape")) {
    rewrite_replace(rewrite, rule->to, (edge_list){node->inputs.items, node->inputs.count});
  } else {
    rewrite_rename(rewrite, rule->to);
  }
  TRY(rewrite->status);
  return graph_resolve_node(rewrite->graph, rewrite->function, node, rewrite->error);
}

static bool has_frozen_ops(const graph_function *function) {
  for (size_t id = function->arguments.count; id < function_size(function); id++) {
    if (find_replacement(function_node(function, id))) return true;
  }
  return false;
}

/* In order, since a node that stops giving a ref leaves its readers without one. */
static graphferry_status replace_frozen_ops(arena *scratch, graphferry_graph *graph,
                                            graph_function *function,
                                            const graphferry_listener *listener,
                                            graphferry_error *error) {
  rewriter rewrite = {.graph = graph, .function = function, .error = error, .scratch = scratch};
  node_list sorted;
  TRY_ALLOC(error, graph_sort(scratch, function, &sorted, NULL));
  for (size_t i = 0; i < sorted.count; i++) {
    const frozen_replacement *rule = find_replacement(rewrite.node = sorted.items[i]);
    if (rule) TRY(replace_frozen_op(&rewrite, rule, listener));
  }
  return GRAPHFERRY_OK;
}

typedef struct renaming {
  graphferry_graph *graph;
  graph_function *function;
  const graphferry_listener *listener;
  name_pool taken;
  string_map new_names;
  string_map old_names; /* This and `taken` are filled just before the first renaming. */
} renaming;

/* In the main function, the name of an argument or a result may end in a port. */
static bool repair_name(renaming *state, const graph_node *node, const char **name, bool has_port) {
  arena *memory = state->graph->memory;
  span old = span_of(*name);
  uint32_t port;
  if (has_port) tensor_name_split(old, &old, &port);
  const char *new_name = string_map_get(&state->new_names, old);
  if (!new_name) {
    const char *text = has_port ? arena_text(memory, old) : *name;
    if (!text) return false;
    bool is_reserved = *text == '_' && !state->function->name;
    if (!*text || (name_is_legal(text) && !is_reserved)) return true;
    if (!state->new_names.count &&
        (!function_index_names(memory, state->function, &state->old_names) ||
         !name_pool_reserve_nodes(&state->taken, state->function)))
      return false;
    char *legal = name_legalize(memory, old);
    if (!legal) return false;
    if (is_reserved) *legal = '.';
    for (size_t i = 0; i < old.size; i++)
      if (legal[i] == '.' && old.data[i] != '.' && i) legal[i] = '_';
    new_name = name_pool_take(&state->taken, legal);
    if (!new_name || !string_map_put(memory, &state->new_names, old, new_name)) return false;
    tell_change(state->listener, state->function, node, "renamed '%.*s' to '%s'", SPAN_FORMAT(old),
                new_name);
  }
  *name = arena_format(memory, "%s%s", new_name, *name + old.size);
  return *name != NULL;
}

static bool repair_names(graphferry_graph *graph, graph_function *function,
                         const graphferry_listener *listener) {
  renaming state = {graph, function, listener, .taken.memory = graph->memory};
  for (size_t i = 0; i < function->nodes.count; i++)
    if (!repair_name(&state, function->nodes.items[i], &function->nodes.items[i]->name, false))
      return false;
  for (size_t i = 0; !function->polymorphic && i < function->arguments.count; i++)
    if (!repair_name(&state, NULL, &function->arguments.items[i]->name, !function->name))
      return false;
  for (size_t i = 0; !function->name && i < function->results.count; i++)
    if (!repair_name(&state, NULL, &function->results.items[i].name, true)) return false;
  for (size_t i = 0; !function->name && i < function->control_results.count; i++) {
    graph_control_result *result = &function->control_results.items[i];
    if (result->name && !repair_name(&state, NULL, &result->name, false)) return false;
  }
  for (size_t id = 0; state.new_names.count && id < function_size(function); id++)
    if (!colocation_update(graph->memory, function_node(function, id), &state.old_names))
      return false;
  return true;
}

graphferry_status graph_repair(graphferry_graph *graph, const graphferry_listener *listener,
                               graphferry_error *error) {
  SCOPED_ARENA scratch = arena_create();
  TRY_ALLOC(error, scratch);
  bool replaced = false;
  for (size_t id = 0; id < graph->functions.count; id++) {
    if (!has_frozen_ops(graph->functions.items[id])) continue;
    TRY(replace_frozen_ops(scratch, graph, graph->functions.items[id], listener, error));
    replaced = true;
  }
  if (replaced) TRY(graph_resolve(graph, error));
  TRY(stale_attrs_drop(scratch, graph, listener, error));
  for (size_t id = 0; id < graph->functions.count; id++)
    TRY_ALLOC(error, repair_names(graph, graph->functions.items[id], listener));
  return GRAPHFERRY_OK;
}
