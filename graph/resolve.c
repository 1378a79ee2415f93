#include "graph/resolve.h"

#include <stdlib.h>

#include "graph/declared_types.h"
#include "graph/signature.h"
#include "graph/unknown_outputs.h"
#include "support/hash.h"

typedef struct kind_row {
  const char *op;
  node_kind kind;
} kind_row;

/* Sorted by op. */
static const kind_row kinds[] = {
    {"Case", NODE_CASE},
    {"ControlTrigger", NODE_CONTROL_TRIGGER},
    {"Enter", NODE_ENTER},
    {"Exit", NODE_EXIT},
    {"If", NODE_IF},
    {"LoopCond", NODE_LOOP_COND},
    {"Merge", NODE_MERGE},
    {"NextIteration", NODE_NEXT_ITERATION},
    {"RefEnter", NODE_ENTER},
    {"RefExit", NODE_EXIT},
    {"RefMerge", NODE_MERGE},
    {"RefNextIteration", NODE_NEXT_ITERATION},
    {"RefSwitch", NODE_SWITCH},
    {"StatelessCase", NODE_CASE},
    {"StatelessIf", NODE_IF},
    {"StatelessWhile", NODE_WHILE},
    {"Switch", NODE_SWITCH},
    {"While", NODE_WHILE},
    {"_SwitchN", NODE_SWITCH_N},
};

static int compare_with_row(const void *op, const void *row) {
  return strcmp(op, ((const kind_row *)row)->op);
}

node_kind node_kind_of_op(const char *op) {
  const kind_row *row = bsearch(op, kinds, COUNT_OF(kinds), sizeof *kinds, compare_with_row);
  return row ? row->kind : NODE_OP;
}

DataType result_dtype(const graph_result *result) {
  if (result->dtype != DT(INVALID)) return result->dtype;
  return dtype_base(edge_type(result->source).dtype);
}

static graphferry_status bind_call_outputs(graphferry_graph *graph, graph_node *node,
                                           graphferry_error *error) {
  TRY(allocate_outputs(graph, node, node->callee->results.count, error));
  for (size_t i = 0; i < node->output_count; i++)
    node->outputs[i].dtype = result_dtype(&node->callee->results.items[i]);
  return GRAPHFERRY_OK;
}

static graphferry_status bind_outputs(graphferry_graph *graph, graph_node *node,
                                      graphferry_error *error) {
  const OpDef *def = node_binding_signature(node);
  node->outputs_unknown = node->port_names.count || (!def && !node->callee);
  if (node->outputs_unknown) return GRAPHFERRY_OK;
  if (!def) return bind_call_outputs(graph, node, error);

  size_t count = 0, length = 0;
  for (size_t i = 0; i < def->n_output_arg && !node->outputs_unknown; i++, count += length)
    node->outputs_unknown = !signature_length(def, def->output_arg[i], node->attrs, &length);
  if (node->outputs_unknown) return GRAPHFERRY_OK;
  TRY(allocate_outputs(graph, node, count, error));
  value_type *output = node->outputs;
  for (size_t i = 0; i < def->n_output_arg; i++) {
    (void)signature_length(def, def->output_arg[i], node->attrs, &length);
    for (size_t j = 0; j < length; j++)
      output++->dtype = signature_dtype(def, def->output_arg[i], node->attrs, j);
  }
  return GRAPHFERRY_OK;
}

graphferry_status graph_resolve_node(graphferry_graph *graph, const graph_function *function,
                                     graph_node *node, graphferry_error *error) {
  TRY(op_registry_find(&graph->ops, span_of(node->op), &node->info, error));
  /* A MetaGraph's op list may name the graph's own functions as ops. */
  node->callee = node_is_built_in(node) ? NULL : graph_find_function(graph, node->op);
  if (node->callee) node->info = NULL;
  node->kind = node->callee ? NODE_CALL : node_kind_of_op(node->op);
  TRY_IN(error, bind_outputs(graph, node, error), function, node);
  if (!node->outputs_unknown) TRY_ALLOC(error, declare_output_types(graph, function, node));
  return GRAPHFERRY_OK;
}

graphferry_status graph_resolve_in_turn(graphferry_graph *graph, const graph_function *function,
                                        graph_node *node, resolved_nodes *earlier,
                                        graphferry_error *error) {
  size_t place = hash_span((uintptr_t)node->attrs.entries, span_of(node->op)) % RESOLVED_SLOTS;
  const graph_node **slot = &earlier->slots[function->name != NULL][place], *cached = *slot;
  if (!cached || cached->attrs.entries != node->attrs.entries ||
      cached->attrs.count != node->attrs.count || !text_equal(cached->op, node->op) ||
      node->port_names.count) {
    TRY(graph_resolve_node(graph, function, node, error));
    if (node->info && !node->outputs_unknown) *slot = node;
    return GRAPHFERRY_OK;
  }
  node->op = cached->op;
  node->info = cached->info;
  node->callee = NULL;
  node->kind = cached->kind;
  node->outputs_unknown = false;
  TRY_IN(error, allocate_outputs(graph, node, cached->output_count, error), function, node);
  for (size_t i = 0; i < node->output_count; i++) node->outputs[i] = cached->outputs[i];
  return GRAPHFERRY_OK;
}

void function_renumber(graph_function *function) {
  for (size_t id = 0; id < function_size(function); id++) function_node(function, id)->id = id;
}

static graphferry_status resolve_body(graphferry_graph *graph, graph_function *function,
                                      resolved_nodes *earlier, graphferry_error *error) {
  function_renumber(function);
  function->has_unique_names = false;
  for (size_t i = 0; i < function->nodes.count; i++) {
    TRY(graph_resolve_in_turn(graph, function, function->nodes.items[i], earlier, error));
  }
  return resolve_unknown_outputs(graph, function, error);
}

graphferry_status graph_resolve_function(graphferry_graph *graph, graph_function *function,
                                         graphferry_error *error) {
  return resolve_body(graph, function, &(resolved_nodes){0}, error);
}

bool graph_index_functions(graphferry_graph *graph) {
  graph->functions_by_name = (string_map){0};
  for (size_t id = graph->functions.count - 1; id > 0; id--) {
    graph_function *function = graph->functions.items[id];
    if (function->id != id) function->id = id; /* Another thread may be reading it. */
    if (!string_map_put(graph->memory, &graph->functions_by_name, span_of(function->name),
                        function))
      return false;
  }
  return true;
}

graphferry_status graph_resolve(graphferry_graph *graph, graphferry_error *error) {
  resolved_nodes earlier = {0};
  TRY_ALLOC(error, graph_index_functions(graph));
  for (size_t id = 0; id < graph->functions.count; id++) {
    TRY(resolve_body(graph, graph->functions.items[id], &earlier, error));
  }
  return GRAPHFERRY_OK;
}
