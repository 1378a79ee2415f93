/* The ops of a tf_executor.graph as nodes and edges. The module has been verified. */
#include "exporter/body.h"

graphferry_status refuse_op(const exporter *ex, MlirOperation op, const char *reason) {
  error_describe(ex->error, "'%.*s' cannot be exported: %s", SPAN_FORMAT(op_name_of(op)), reason);
  error_locate(ex->error, position_of_op(ex, op));
  return GRAPHFERRY_UNSUPPORTED;
}

graphferry_status take_operands(exporter *ex, exported_node *made, MlirOperation op,
                                intptr_t first) {
  for (intptr_t i = first, count = mlirOperationGetNumOperands(op); i < count; i++) {
    graph_edge edge = edge_of_value(ex, mlirOperationGetOperand(op, i));
    TRY_ALLOC(ex->error, edge.port == CONTROL_PORT
                             ? graph_add_control(ex->graph, &made->node, edge.node)
                             : graph_add_input(ex->graph, &made->node, edge));
  }
  return GRAPHFERRY_OK;
}

/* Binds the last result of `op`, which is a control value, to the node. Few are ever used. */
static graphferry_status bind_control(exporter *ex, MlirOperation op, exported_node *made) {
  MlirValue control = mlirOperationGetResult(op, mlirOperationGetNumResults(op) - 1);
  if (!value_is_used(control)) return GRAPHFERRY_OK;
  graph_edge edge = {.node = &made->node, .port = CONTROL_PORT};
  return bind_value(ex, control, arena_copy(ex->scratch, &edge, sizeof edge));
}

/* Whether the island's data results are those of `op`, in order. */
static bool yields_results_of(MlirOperation yield, MlirOperation op) {
  intptr_t count = mlirOperationGetNumResults(op);
  if (mlirOperationGetNumOperands(yield) != count) return false;
  for (intptr_t i = 0; i < count; i++)
    if (!mlirValueEqual(mlirOperationGetOperand(yield, i), mlirOperationGetResult(op, i)))
      return false;
  return true;
}

/* The outputs of the node are bound to the results of `giver`, which is `op` or its island. */
static graphferry_status start_node_for(exporter *ex, MlirOperation op, MlirOperation giver,
                                        intptr_t data_results, exported_node **out) {
  TRY_ALLOC(ex->error, *out = node_create(ex, ""));
  graphferry_status status = node_take_results(ex, *out, giver, (size_t)data_results);
  if (status == GRAPHFERRY_OK) return status;
  error_locate(ex->error, position_of_op(ex, op));
  return error_prefix(ex->error, status, "'%.*s'", SPAN_FORMAT(op_name_of(op)));
}

graphferry_status start_node(exporter *ex, MlirOperation op, intptr_t data_results,
                             exported_node **out) {
  return start_node_for(ex, op, op, data_results, out);
}

static graphferry_status export_island(exporter *ex, MlirOperation island) {
  MlirOperation op = mlirBlockGetFirstOperation(op_only_block(island));
  MlirOperation yield = mlirOperationGetNextInBlock(op);
  if (mlirOperationIsNull(yield) || !mlirOperationIsNull(mlirOperationGetNextInBlock(yield)) ||
      mlirOperationGetNumRegions(op) || !span_starts_with(op_name_of(op), TF_PREFIX))
    return export_long_island(ex, island);
  exported_node *made;
  bool only_wraps = yields_results_of(yield, op);
  TRY(start_node_for(ex, op, only_wraps ? island : op, mlirOperationGetNumResults(op), &made));
  TRY_ALLOC(ex->error, VECTOR_RESERVE(ex->memory, &made->node.inputs,
                                      (size_t)mlirOperationGetNumOperands(op)));
  TRY(take_operands(ex, made, op, 0));
  TRY(take_operands(ex, made, island, 0));
  TRY(node_finish(ex, made, op));
  for (intptr_t i = 0; !only_wraps && i < mlirOperationGetNumOperands(yield); i++)
    TRY(bind_value(ex, mlirOperationGetResult(island, i),
                   pointer_map_get(&ex->edges, mlirOperationGetOperand(yield, i).ptr)));
  return bind_control(ex, island, made);
}

/* The node is made here, for the Merge to read, and finished at the Sink that takes its token. */
static graphferry_status export_loop_source(exporter *ex, MlirOperation source) {
  exported_node *made;
  TRY(start_node(ex, source, 1, &made));
  TRY(bind_value(ex, mlirOperationGetResult(source, 1),
                 pointer_map_get(&ex->edges, mlirOperationGetResult(source, 0).ptr)));
  return bind_control(ex, source, made);
}

/* A tf op here is one whose island the reader left out, and has the shape of a Switch. */
static graphferry_status export_graph_op(exporter *ex, MlirOperation op) {
  op_kind kind = op_kind_of(op);
  if (kind == OP_ISLAND) return export_island(ex, op);
  if (kind == OP_SOURCE) return export_loop_source(ex, op);
  bool is_sink = kind == OP_SINK;
  exported_node *made;
  if (is_sink) {
    made = exported(edge_of_value(ex, mlirOperationGetOperand(op, 0)).node);
  } else {
    TRY(start_node(ex, op, mlirOperationGetNumResults(op) - 1, &made));
    TRY(bind_control(ex, op, made));
  }
  TRY(take_operands(ex, made, op, is_sink));
  return node_finish(ex, made, op);
}

graphferry_status export_graph(exporter *ex, MlirOperation graph) {
  MlirOperation op = mlirBlockGetFirstOperation(op_only_block(graph));
  for (MlirOperation next; !mlirOperationIsNull(next = mlirOperationGetNextInBlock(op));
       op = next) {
    TRY(export_graph_op(ex, op));
  }
  for (intptr_t i = 0; i < mlirOperationGetNumOperands(op); i++) {
    const graph_edge *edge = pointer_map_get(&ex->edges, mlirOperationGetOperand(op, i).ptr);
    if (edge->port != CONTROL_PORT)
      TRY(bind_value(ex, mlirOperationGetResult(graph, i), edge));
    else
      TRY_ALLOC(ex->error, VECTOR_PUSH(ex->memory, &ex->function->control_results,
                                       (graph_control_result){.node = edge->node}));
  }
  return GRAPHFERRY_OK;
}
