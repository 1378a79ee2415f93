#include "transforms/replace_op.h"

#include "graph/resolve.h"

void node_replace_op(graph_node *node, const char *op) {
  node->op = op;
  node->attrs = (attr_map){0};
  node->inputs.count = 0;
  node->port_names.count = 0;
  node->extra_fields = NULL;
}

bool node_replace_with_identity(graphferry_graph *graph, graph_node *node, graph_edge input,
                                DataType dtype) {
  node_replace_op(node, "Identity");
  return graph_add_input(graph, node, input) &&
         attr_set(graph->memory, &node->attrs, "T", attr_type(graph->memory, dtype_base(dtype)));
}

bool node_replace_with_const(graphferry_graph *graph, graph_node *node, DataType dtype,
                             const TensorProto *value) {
  arena *memory = graph->memory;
  node_replace_op(node, "Const");
  return attr_set(memory, &node->attrs, "dtype", attr_type(memory, dtype)) &&
         (!value || attr_set(memory, &node->attrs, "value", attr_tensor(memory, value)));
}

static void redirect(const pointer_map *replaced, graph_edge *edge) {
  graph_node *argument = pointer_map_get(replaced, edge->node);
  if (argument) *edge = (graph_edge){.node = argument};
}

void function_replace_nodes(graph_function *function, const pointer_map *replaced) {
  size_t kept = 0;
  for (size_t i = 0; i < function->nodes.count; i++) {
    graph_node *node = function->nodes.items[i];
    if (pointer_map_get(replaced, node)) continue;
    function->nodes.items[kept++] = node;
    for (size_t k = 0; k < node->inputs.count; k++) redirect(replaced, &node->inputs.items[k]);
    size_t controls = 0;
    for (size_t k = 0; k < node->controls.count; k++)
      if (!pointer_map_get(replaced, node->controls.items[k]))
        node->controls.items[controls++] = node->controls.items[k];
    node->controls.count = controls;
  }
  function->nodes.count = kept;
  for (size_t i = 0; i < function->results.count; i++)
    redirect(replaced, &function->results.items[i].source);
  kept = 0;
  for (size_t i = 0; i < function->control_results.count; i++)
    if (!pointer_map_get(replaced, function->control_results.items[i].node))
      function->control_results.items[kept++] = function->control_results.items[i];
  function->control_results.count = kept;
  function_renumber(function);
}
