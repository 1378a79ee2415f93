#include "transforms/flatten/flatten.h"

#include "graph/graph_def.h"
#include "graph/resolve.h"
#include "transforms/entry/arg_nodes.h"
#include "transforms/functionalize/functionalize.h"
#include "transforms/ref_reads.h"

/* Flags, by id, the nodes that something reads or waits for. NULL without memory. */
static bool *mark_used(arena *memory, const graph_function *function) {
  bool *used = ARENA_ARRAY(memory, bool, function_size(function));
  for (size_t i = 0; used && i < function->nodes.count; i++) {
    const graph_node *node = function->nodes.items[i];
    for (size_t j = 0; j < node->inputs.count; j++) used[node->inputs.items[j].node->id] = true;
    for (size_t j = 0; j < node->controls.count; j++)
      used[node->controls.items[j]->id] |= !text_equal(node->op, "NoOp");
  }
  return used;
}

/* A NoOp that only groups its inputs is no use of them: it has nothing to return in their place. */
static bool return_sinks(arena *memory, graph_function *main) {
  const bool *used = mark_used(memory, main);
  for (size_t i = 0; used && i < main->nodes.count; i++) {
    graph_node *node = main->nodes.items[i];
    for (uint32_t port = 0; !used[node->id] && port < node->output_count; port++) {
      graph_result result = {.source = {.node = node, .port = port}};
      result.name = edge_spelling(memory, main, result.source);
      if (!result.name || !VECTOR_PUSH(memory, &main->results, result)) return false;
    }
  }
  return used != NULL;
}

static bool is_placeholder(const graph_node *node) {
  return (text_equal(node->op, "Placeholder") || text_equal(node->op, "PlaceholderV2") ||
          text_equal(node->op, "_Arg")) &&
         node->output_count == 1;
}

/* To a compiler, two Placeholders of one type would be the same value. */
static bool lift_placeholders(arena *memory, graph_function *main) {
  size_t kept = 0;
  for (size_t i = 0; i < main->nodes.count; i++) {
    graph_node *node = main->nodes.items[i];
    if (!is_placeholder(node)) {
      main->nodes.items[kept++] = node;
      continue;
    }
    *node = (graph_node){.name = node->name,
                         .op = "_Arg",
                         .device = node->device,
                         .position = node->position,
                         .kind = NODE_ARGUMENT,
                         .outputs = node->outputs,
                         .output_count = 1};
    if (!VECTOR_PUSH(memory, &main->arguments, node)) return false;
  }
  main->nodes.count = kept;
  function_renumber(main);
  return true;
}

graphferry_status graph_flatten(graphferry_graph *graph, const graphferry_listener *listener,
                                graphferry_error *error) {
  graph_function *main = graph_main(graph);
  TRY(graph_functionalize(graph, FUNCTIONALIZE_FOR_FLAT, listener, error));
  TRY(graph_spell_out_ref_reads(graph, error));
  bool is_whole = !main->arguments.count && !main->results.count && !main->control_results.count;
  if (is_whole) TRY(entry_from_arg_nodes(graph, true, error));
  TRY_ALLOC(error, lift_placeholders(graph->memory, main));
  if (!main->results.count && !main->control_results.count)
    TRY_ALLOC(error, return_sinks(graph->memory, main));
  return GRAPHFERRY_OK;
}
