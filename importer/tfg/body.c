/* The nodes of a graph or function, in the order of the file: TFG allows uses before definitions.
 */
#include "importer/tfg/tfg.h"

/* These give a null value for a node that has no op yet. */
static MlirValue data_value(const tfg_body *body, graph_edge edge) {
  if (edge.node->kind == NODE_ARGUMENT)
    return mlirBlockGetArgument(body->block, 2 * (intptr_t)edge.node->id);
  MlirOperation op = body->ops[edge.node->id];
  return op.ptr ? mlirOperationGetResult(op, edge.port) : (MlirValue){NULL};
}

static MlirValue control_value(const tfg_body *body, graph_node *node) {
  if (node->kind == NODE_ARGUMENT)
    return mlirBlockGetArgument(body->block, 2 * (intptr_t)node->id + 1);
  return data_value(body, (graph_edge){.node = node, .port = (uint32_t)node->output_count});
}

/* Leaves `im->operands` empty unless all of them are there. */
static graphferry_status collect_operands(const tfg_body *body, const graph_node *node) {
  importer *im = body->im;
  size_t data = node->inputs.count, count = data + node->controls.count;
  im->operands.count = 0;
  TRY_ALLOC(im->error, VECTOR_RESERVE(im->scratch, &im->operands, count));
  for (size_t i = 0; i < count; i++) {
    im->operands.items[i] = i < data ? data_value(body, node->inputs.items[i])
                                     : control_value(body, node->controls.items[i - data]);
    if (!im->operands.items[i].ptr) return GRAPHFERRY_OK;
  }
  im->operands.count = count;
  return GRAPHFERRY_OK;
}

graphferry_status import_tfg_body(tfg_body *body) {
  importer *im = body->im;
  const graph_function *function = im->function;
  node_list waiting = {0};
  for (size_t i = 0; i < function->nodes.count; i++) {
    graph_node *node = function->nodes.items[i];
    TRY(collect_operands(body, node));
    if (im->operands.count < node->inputs.count + node->controls.count)
      TRY_ALLOC(im->error, VECTOR_PUSH(im->scratch, &waiting, node));
    TRY_IN(im->error, build_tfg_node(body, node, false, &im->operands), NULL, node);
    mlirBlockAppendOwnedOperation(body->block, body->ops[node->id]);
  }
  for (size_t i = 0; i < waiting.count; i++) {
    TRY(collect_operands(body, waiting.items[i]));
    mlirOperationSetOperands(body->ops[waiting.items[i]->id], (intptr_t)im->operands.count,
                             im->operands.items);
  }
  size_t data = function->results.count, count = data + function->control_results.count;
  TRY_ALLOC(im->error, VECTOR_RESERVE(im->scratch, &im->operands, count));
  for (size_t i = 0; i < count; i++)
    im->operands.items[i] =
        i < data ? data_value(body, function->results.items[i].source)
                 : control_value(body, function->control_results.items[i - data].node);
  im->operands.count = count;
  return GRAPHFERRY_OK;
}
