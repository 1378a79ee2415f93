#include "transforms/flatten/flatten.h"

#include "graph/resolve.h"
#include "transforms/entry/arg_nodes.h"
#include "transforms/flatten/steps.h"
#include "transforms/functionalize/functionalize.h"
#include "transforms/functionalize/ref_reads.h"

static bool is_placeholder(const graph_node *node) {
  return (node_has_trait(node, TRAIT_PLACEHOLDER) || node_has_trait(node, TRAIT_ARGUMENT)) &&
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
  if (!main->results.count && !main->control_results.count)
    TRY(flatten_keep_model(graph, listener, error));
  TRY(graph_functionalize(graph, (functionalize_options){0}, listener, error));
  if (!graph_has_entry(graph)) TRY(entry_from_arg_nodes(graph, true, error));
  TRY_ALLOC(error, lift_placeholders(graph->memory, main));
  if (!main->results.count && !main->control_results.count)
    TRY_ALLOC(error, flatten_return_sinks(graph->memory, main));
  TRY(flatten_pin(graph, error));
  return graph_spell_out_ref_reads(graph, error);
}
