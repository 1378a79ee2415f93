#include "versions/node_context.h"

#include "graph/signature.h"
#include "versions/node_rules.h"

void trail_add(node_context *context, const void *rewrite) {
  rewrite_trail step = {rewrite, context->trail};
  context->trail = arena_copy(context->rewrite->scratch, &step, sizeof step);
  rewrite_require(context->rewrite, context->trail != NULL);
}

bool trail_has(const rewrite_trail *trail, const void *rewrite) {
  while (trail && trail->rewrite != rewrite) trail = trail->earlier;
  return trail != NULL;
}

static void mark_read(uint8_t *ports, graph_edge edge) {
  if (edge.node->kind != NODE_MISSING)
    ports[edge.node->id] |= 1U << (edge.port < 7 ? edge.port : 7);
}

uint8_t *function_read_ports(arena *memory, const graph_function *function) {
  uint8_t *ports = ARENA_ARRAY(memory, uint8_t, function_size(function));
  for (size_t i = 0; ports && i < function->nodes.count; i++) {
    const graph_node *node = function->nodes.items[i];
    for (size_t j = 0; j < node->inputs.count; j++) mark_read(ports, node->inputs.items[j]);
  }
  for (size_t i = 0; ports && i < function->results.count; i++)
    if (function->results.items[i].source.node) mark_read(ports, function->results.items[i].source);
  return ports;
}

bool node_is_well_formed(const graph_node *node) {
  if (!node_is_built_in(node) || node->outputs_unknown) return false;
  const OpDef *def = node->info->def;
  for (size_t i = 0; i < node->inputs.count; i++)
    if (!dtype_describe(edge_type(node->inputs.items[i]).dtype)) return false;
  for (size_t i = 0; i < node->output_count; i++)
    if (!dtype_describe(node->outputs[i].dtype)) return false;
  for (size_t i = 0; i < def->n_input_arg; i++)
    if (signature_unbound_attr(def, def->input_arg[i], node->attrs)) return false;
  size_t expected;
  return count_op_inputs(def, node->attrs, &expected) && expected == node->inputs.count;
}

bool node_is_off_cpu(const graph_node *node) {
  return *node->device && (strcasestr(node->device, "gpu") || strcasestr(node->device, "tpu"));
}
