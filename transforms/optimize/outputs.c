#include "transforms/optimize/outputs.h"

#include "graph/colocation.h"
#include "graph/graph_def.h"
#include "graph/order.h"
#include "graph/resolve.h"
#include "transforms/effects.h"
#include "transforms/entry/placeholders.h"
#include "transforms/replace_op.h"

static bool return_outputs(arena *memory, graph_function *main, graph_node *node) {
  for (uint32_t port = 0; port < node->output_count; port++) {
    graph_result result = {.source = {.node = node, .port = port}};
    result.name = edge_spelling(memory, main, result.source);
    if (!result.name || !VECTOR_PUSH(memory, &main->results, result)) return false;
  }
  return true;
}

/* In a function, or beside the arguments of the main one, nothing feeds it. */
static bool take_defaults(graphferry_graph *graph, graph_function *function) {
  for (size_t i = 0; i < function->nodes.count; i++) {
    graph_node *node = function->nodes.items[i];
    if (node_has_trait(node, TRAIT_INPUT) && node->inputs.count == 1 && node->output_count == 1 &&
        !node_replace_with_identity(graph, node, node->inputs.items[0], node->outputs->dtype))
      return false;
  }
  return true;
}

graphferry_status outputs_hold(optimizer *shared) {
  graphferry_graph *graph = shared->graph;
  graph_function *main = graph_main(graph);
  for (size_t id = !main->arguments.count; !shared->only_branches && id < graph->functions.count;
       id++)
    TRY_ALLOC(shared->error, take_defaults(graph, graph->functions.items[id]));
  use_index uses;
  TRY_ALLOC(shared->error, graph_index_uses(shared->memory, main, &uses));
  shared->results_are_sinks = !main->results.count && !main->control_results.count;
  bool *is_result = ARENA_ARRAY(shared->memory, bool, function_size(main));
  TRY_ALLOC(shared->error, is_result);
  for (size_t i = 0; i < main->results.count; i++)
    is_result[main->results.items[i].source.node->id] = true;
  for (size_t i = 0; i < main->nodes.count; i++) {
    graph_node *node = main->nodes.items[i];
    bool is_sink = uses.first[node->id] == uses.first[node->id + 1] && !is_result[node->id];
    bool is_root = node_has_trait(node, TRAIT_INPUT);
    if (is_sink && shared->results_are_sinks && node->output_count)
      TRY_ALLOC(shared->error, return_outputs(graph->memory, main, node));
    else if (is_sink) /* Such as the initializer of a frozen graph's tables. */
      is_root |= shared->only_branches || !node->output_count || node_is_stateful(node);
    if (is_root) TRY_ALLOC(shared->error, VECTOR_PUSH(shared->memory, &shared->roots, node));
  }
  return GRAPHFERRY_OK;
}

static span node_name_of(const graph_result *result, uint32_t *port) {
  span name;
  tensor_name_split(span_of(result->name), &name, port);
  return name;
}

/* A result whose Identity is gone gives its name to the node before that. The name of a stateful
 * node may be that of its variable or table. */
static bool name_results(optimizer *shared) {
  graph_function *main = graph_main(shared->graph);
  string_map old_names, taken;
  bool *is_named = ARENA_ARRAY(shared->memory, bool, function_size(main));
  if (!is_named || !function_index_names(shared->memory, main, &old_names) ||
      !function_index_names(shared->memory, main, &taken))
    return false;
  uint32_t port = 0;
  for (size_t i = 0; i < main->results.count; i++) {
    const graph_node *source = main->results.items[i].source.node;
    is_named[source->id] |= span_is(node_name_of(&main->results.items[i], &port), source->name);
  }
  for (size_t i = 0; i < main->results.count; i++) {
    graph_node *source = main->results.items[i].source.node;
    span name = node_name_of(&main->results.items[i], &port);
    if (is_named[source->id] || port != 0 || source->output_count != 1 ||
        source->kind == NODE_ARGUMENT || node_has_trait(source, TRAIT_INPUT) ||
        node_is_stateful(source) || string_map_get(&taken, name))
      continue;
    const char *text = arena_text(shared->graph->memory, name);
    if (!text || !string_map_put(shared->memory, &taken, span_of(text), source)) return false;
    if (name_is_legal(text)) source->name = text;
    is_named[source->id] = true;
  }
  for (size_t i = 0; i < main->nodes.count; i++)
    if (!colocation_update(shared->graph->memory, main->nodes.items[i], &old_names)) return false;
  return true;
}

graphferry_status outputs_release(optimizer *shared) {
  graph_function *main = graph_main(shared->graph);
  if (!shared->keeps_names) TRY_ALLOC(shared->error, name_results(shared));
  if (!shared->results_are_sinks) return GRAPHFERRY_OK;
  node_list arguments = main->arguments;
  main->arguments = (node_list){0}; /* So that they stay arguments. */
  function_renumber(main);
  graphferry_status status = entry_to_placeholders(shared->graph, NULL, shared->error);
  main->arguments = arguments;
  function_renumber(main);
  return status;
}
