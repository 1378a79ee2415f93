#include "transforms/entry/arg_nodes.h"

#include <stdlib.h>

#include "graph/resolve.h"

static int64_t index_of(const graph_node *node) {
  return attr_as_int(attr_find(node->attrs, "index"), -1);
}

static int compare_indexes(const void *left, const void *right) {
  const graph_node *a = *(graph_node *const *)left, *b = *(graph_node *const *)right;
  if (index_of(a) != index_of(b)) return index_of(a) < index_of(b) ? -1 : 1;
  return (a->id > b->id) - (a->id < b->id);
}

/* Takes the nodes with the trait out of the main function, and gives them in `index` order. */
static graphferry_status extract(graphferry_graph *graph, op_trait trait, bool allow_gaps,
                                 node_list *out, graphferry_error *error) {
  node_list *nodes = &graph_main(graph)->nodes;
  size_t kept = 0;
  *out = (node_list){0};
  for (size_t i = 0; i < nodes->count; i++) {
    graph_node *node = nodes->items[i];
    if (node_has_trait(node, trait))
      TRY_ALLOC(error, VECTOR_PUSH(graph->memory, out, node));
    else
      nodes->items[kept++] = node;
  }
  nodes->count = kept;
  VECTOR_SORT(out, compare_indexes);
  for (size_t i = 0; i < out->count && !allow_gaps; i++)
    if (index_of(out->items[i]) != (int64_t)i)
      return node_error(error, GRAPHFERRY_INVALID_GRAPH, NULL, out->items[i],
                        "the %zu %s nodes must have each index from 0 once", out->count,
                        out->items[i]->op);
  return GRAPHFERRY_OK;
}

static bool unmark(arena *memory, graph_node *node) {
  return attr_remove(memory, &node->attrs, "T") && attr_remove(memory, &node->attrs, "index");
}

graphferry_status entry_from_arg_nodes(graphferry_graph *graph, bool allow_gaps,
                                       graphferry_error *error) {
  graph_function *main = graph_main(graph);
  node_list returns;
  TRY(extract(graph, TRAIT_ARGUMENT, allow_gaps, &main->arguments, error));
  TRY(extract(graph, TRAIT_RETVAL, allow_gaps, &returns, error));
  for (size_t i = 0; i < main->arguments.count; i++) {
    graph_node *argument = main->arguments.items[i];
    argument->kind = NODE_ARGUMENT;
    argument->controls.count = 0;
    TRY_ALLOC(error, unmark(graph->memory, argument));
  }
  for (size_t i = 0; i < returns.count; i++) {
    graph_node *node = returns.items[i];
    TRY_ALLOC(error, unmark(graph->memory, node));
    graph_result result = {.name = node->name,
                           .source = node->inputs.items[0],
                           .attrs = node->attrs,
                           .device = node->device};
    TRY_ALLOC(error, VECTOR_PUSH(graph->memory, &main->results, result));
    node->kind = NODE_MISSING;
  }
  for (size_t i = 0; i < main->control_results.count; i++) {
    const graph_node *node = main->control_results.items[i].node;
    if (node->kind == NODE_ARGUMENT)
      return node_error(error, GRAPHFERRY_INVALID_ARGUMENT, NULL, node,
                        "it never runs, so it cannot be a control output");
    if (node->kind == NODE_MISSING)
      return node_error(error, GRAPHFERRY_INVALID_ARGUMENT, NULL, node,
                        "a result cannot be a control output too");
  }
  function_renumber(main);
  return GRAPHFERRY_OK;
}

static bool mark(arena *memory, graph_node *node, DataType dtype, size_t index) {
  return attr_set(memory, &node->attrs, "T", attr_type(memory, dtype_base(dtype))) &&
         attr_set(memory, &node->attrs, "index", attr_int(memory, (int64_t)index));
}

graphferry_status entry_to_arg_nodes(graphferry_graph *graph, graphferry_error *error) {
  graph_function *main = graph_main(graph);
  arena *memory = graph->memory;
  for (size_t i = 0; i < main->arguments.count; i++) {
    graph_node *node = main->arguments.items[i];
    node->kind = NODE_OP;
    TRY_ALLOC(error, mark(memory, node, node->outputs->dtype, i));
  }
  TRY_ALLOC(error, VECTOR_RESERVE(memory, &main->arguments, function_size(main)));
  for (size_t i = 0; i < main->nodes.count; i++)
    main->arguments.items[main->arguments.count++] = main->nodes.items[i];
  main->nodes = main->arguments;
  main->arguments = (node_list){0};
  for (size_t i = 0; i < main->results.count; i++) {
    const graph_result *result = &main->results.items[i];
    graph_node *node = graph_add_node(graph, main, result->name, "_Retval");
    TRY_ALLOC(error, node && graph_add_input(graph, node, result->source));
    node->attrs = result->attrs;
    if (result->device) node->device = result->device;
    TRY_ALLOC(error, mark(memory, node, result_dtype(result), i));
  }
  main->results.count = main->control_results.count = 0;
  return GRAPHFERRY_OK;
}
