/* A function's nodes as plain ops. Their order stands for the control edges. */
#include "graph/order.h"
#include "importer/state.h"

static MlirValue value_of(MlirBlock block, const MlirOperation *ops, graph_edge edge) {
  if (edge.node->kind == NODE_ARGUMENT) return mlirBlockGetArgument(block, (intptr_t)edge.node->id);
  return mlirOperationGetResult(ops[edge.node->id], edge.port);
}

static graphferry_status append_op(importer *im, MlirBlock block, MlirOperation *ops,
                                   const graph_node *node) {
  op_parts parts;
  draft_reset(im);
  TRY(draft_node(im, node, &parts));
  TRY_ALLOC(im->error, VECTOR_RESERVE(im->scratch, &im->operands, node->inputs.count));
  for (size_t i = 0; i < node->inputs.count; i++)
    im->operands.items[i] = value_of(block, ops, node->inputs.items[i]);
  parts.operands = im->operands.items;
  parts.operand_count = node->inputs.count;
  ops[node->id] = build_op(im, &parts);
  mlirBlockAppendOwnedOperation(block, ops[node->id]);
  return GRAPHFERRY_OK;
}

graphferry_status import_flat_body(importer *im, MlirBlock block, value_list *results) {
  const graph_function *function = im->function;
  MlirOperation *ops = ARENA_ARRAY(im->scratch, MlirOperation, function_size(function));
  node_list sorted;
  TRY_ALLOC(im->error, ops && graph_sort(im->scratch, function, &sorted, NULL));
  for (size_t i = 0; i < sorted.count; i++)
    TRY_IN(im->error, append_op(im, block, ops, sorted.items[i]), NULL, sorted.items[i]);
  for (size_t i = 0; i < function->results.count; i++)
    TRY_ALLOC(im->error, VECTOR_PUSH(im->scratch, results,
                                     value_of(block, ops, function->results.items[i].source)));
  return GRAPHFERRY_OK;
}
