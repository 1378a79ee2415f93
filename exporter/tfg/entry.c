/* A tfg.func in place of the tfg.graph. It is copied, as other functions may call it. */
#include "exporter/tfg/tfg.h"
#include "graph/colocation.h"
#include "graph/resolve.h"
#include "transforms/copy.h"
#include "transforms/prune.h"

static bool copy_function(graphferry_graph *graph, const graph_function *from,
                          graph_function *main) {
  graph_node **copies = ARENA_ARRAY(graph->memory, graph_node *, function_size(from));
  for (size_t i = 0; copies && i < from->arguments.count; i++) {
    const graph_node *argument = from->arguments.items[i];
    if (!(copies[i] = graph_add_argument(graph, main, argument->name, argument->outputs[0])))
      return false;
  }
  if (!copies || !function_copy_nodes(graph, from, main, copies)) return false;
  for (size_t i = 0; i < from->results.count; i++) {
    graph_result result = from->results.items[i];
    result.source =
        (graph_edge){.node = copies[result.source.node->id], .port = result.source.port};
    if (!VECTOR_PUSH(graph->memory, &main->results, result)) return false;
  }
  for (size_t i = 0; i < from->control_results.count; i++) {
    graph_node *node = copies[from->control_results.items[i].node->id];
    if (!VECTOR_PUSH(graph->memory, &main->control_results,
                     (graph_control_result){.name = node->name, .node = node}))
      return false;
  }
  return true;
}

graphferry_status copy_entry_to_main(exporter *ex) {
  graphferry_graph *graph = ex->graph;
  const char *name = ex->options->entry + (*ex->options->entry == '@');
  const graph_function *function = graph_find_function(graph, name);
  if (!function)
    return error_set(ex->error, GRAPHFERRY_INVALID_ARGUMENT,
                     "`entry` names '%s', but no tfg.func has that name", name);
  if (pointer_map_get(&ex->from_def, function))
    return error_set(ex->error, GRAPHFERRY_INVALID_ARGUMENT,
                     "`entry` names '%s', which is generic or broken", name);
  TRY_ALLOC(ex->error, copy_function(graph, function, graph_main(graph)));
  function_renumber(graph_main(graph));
  /* TensorFlow refuses a stale _class in the main graph, though not in a function. */
  TRY_ALLOC(ex->error, colocation_drop_stale(ex->memory, graph_main(graph)));
  return graph_prune_library(graph, ex->error);
}
