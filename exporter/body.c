/* The ops of a tf_executor.graph as nodes and edges. The module has been verified. */
#include "exporter/state.h"

static graphferry_status refuse_op(const exporter *ex, MlirOperation op, const char *reason) {
  error_describe(ex->error, "'%.*s' cannot be exported: %s", SPAN_FORMAT(op_name_of(op)), reason);
  error_locate(ex->error, position_of_op(ex, op));
  return GRAPHFERRY_UNSUPPORTED;
}

/* Adds the operands of `op` from `first` on, each as a data or a control input. */
static graphferry_status take_operands(exporter *ex, exported_node *made, MlirOperation op,
                                       intptr_t first) {
  for (intptr_t i = first, count = mlirOperationGetNumOperands(op); i < count; i++) {
    graph_edge edge = edge_of_value(ex, mlirOperationGetOperand(op, i));
    TRY_ALLOC(ex->error, edge.port == CONTROL_PORT
                             ? graph_add_control(ex->graph, &made->node, edge.node)
                             : graph_add_input(ex->graph, &made->node, edge));
  }
  return GRAPHFERRY_OK;
}

/* Binds the last result of `op`, which is a control value, to the node. */
static graphferry_status bind_control(exporter *ex, MlirOperation op, exported_node *made) {
  graph_edge edge = {.node = &made->node, .port = CONTROL_PORT};
  return bind_value(ex, mlirOperationGetResult(op, mlirOperationGetNumResults(op) - 1),
                    arena_copy(ex->scratch, &edge, sizeof edge));
}

/* A node with the data results of `op`. */
static graphferry_status start_node(exporter *ex, MlirOperation op, intptr_t data_results,
                                    exported_node **out) {
  TRY_ALLOC(ex->error, *out = node_create(ex, ""));
  graphferry_status status = node_take_results(ex, *out, op, (size_t)data_results);
  if (status == GRAPHFERRY_OK) return status;
  error_locate(ex->error, position_of_op(ex, op));
  return error_prefix(ex->error, status, "'%.*s'", SPAN_FORMAT(op_name_of(op)));
}

static graphferry_status export_island(exporter *ex, MlirOperation island) {
  MlirOperation op = mlirBlockGetFirstOperation(op_only_block(island));
  MlirOperation yield = mlirOperationGetNextInBlock(op);
  if (mlirOperationIsNull(yield) || !mlirOperationIsNull(mlirOperationGetNextInBlock(yield)))
    return refuse_op(ex, island, "functions must be of a single Graph with single op Islands");
  if (mlirOperationGetNumRegions(op)) return refuse_op(ex, op, "it has a region");
  exported_node *made;
  TRY(start_node(ex, op, mlirOperationGetNumResults(op), &made));
  TRY(take_operands(ex, made, op, 0));
  TRY(take_operands(ex, made, island, 0));
  TRY(node_finish(ex, made, op));
  for (intptr_t i = 0; i < mlirOperationGetNumOperands(yield); i++)
    TRY(bind_value(ex, mlirOperationGetResult(island, i),
                   pointer_map_get(&ex->edges, mlirOperationGetOperand(yield, i).ptr)));
  return bind_control(ex, island, made);
}

/* The node is made here, for the Merge to read, and finished at the Sink, which its token leads to.
 */
static graphferry_status export_loop_source(exporter *ex, MlirOperation source) {
  exported_node *made;
  TRY(start_node(ex, source, 1, &made));
  TRY(bind_value(ex, mlirOperationGetResult(source, 1),
                 pointer_map_get(&ex->edges, mlirOperationGetResult(source, 0).ptr)));
  return bind_control(ex, source, made);
}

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

static graphferry_status export_graph(exporter *ex, MlirOperation graph) {
  MlirOperation op = mlirBlockGetFirstOperation(op_only_block(graph));
  for (MlirOperation next; !mlirOperationIsNull(next = mlirOperationGetNextInBlock(op)); op = next)
    TRY(export_graph_op(ex, op));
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

graphferry_status export_body(exporter *ex, MlirBlock block) {
  MlirOperation op = mlirBlockGetFirstOperation(block);
  if (op_kind_of(op) == OP_GRAPH) {
    TRY(export_graph(ex, op));
    op = mlirOperationGetNextInBlock(op);
  }
  if (op_kind_of(op) != OP_RETURN)
    return refuse_op(ex, op, "functions must be of a single Graph with single op Islands");
  for (intptr_t i = 0; i < mlirOperationGetNumOperands(op); i++) {
    graph_result result = {.source = edge_of_value(ex, mlirOperationGetOperand(op, i))};
    result.dtype = dtype_base(edge_type(result.source).dtype);
    TRY_ALLOC(ex->error, VECTOR_PUSH(ex->memory, &ex->function->results, result));
  }
  return GRAPHFERRY_OK;
}
