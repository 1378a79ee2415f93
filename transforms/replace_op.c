#include "transforms/replace_op.h"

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
