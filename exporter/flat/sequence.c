/* Ops that run in the order written, as nodes with the control edges that keep that order. */
#include "exporter/flat/sequence.h"
#include "transforms/effects.h"

/* The latest step that a reader of the value is sure to follow. */
static size_t step_behind(graph_edge value) {
  return value.node->kind == NODE_ARGUMENT || node_may_be_split(value.node)
             ? 0
             : exported(value.node)->step;
}

/* A callee may not have been seen yet, so every call counts, as does an If or While that is given a
 * resource. Naming a variable, table or queue does nothing yet. */
static bool has_effects(const graph_node *node) {
  if (node->kind == NODE_CALL) return true;
  for (size_t i = 0; i < node->inputs.count; i++) {
    graph_edge input = node->inputs.items[i];
    if (edge_shows_variable(input) ||
        (node_may_be_split(node) && edge_type(input).dtype == DT(RESOURCE)))
      return true;
  }
  if (!node->inputs.count && node->info && op_find_attr(node->info->def, "shared_name"))
    return false;
  return node_is_stateful(node);
}

/* An EnsureShape that nothing reads is there to fail, as a control input was. */
static bool is_guard(const graph_node *node, MlirOperation op) {
  return node_has_trait(node, TRAIT_CHECKS_SHAPE) && mlirOperationGetNumResults(op) == 1 &&
         !value_is_used(mlirOperationGetResult(op, 0));
}

static graphferry_status wait_for(exporter *ex, graph_node *node, graph_node *earlier,
                                  size_t step) {
  if (!earlier || exported(node)->step >= step) return GRAPHFERRY_OK;
  exported(node)->step = step;
  TRY_ALLOC(ex->error, graph_add_control(ex->graph, node, earlier));
  return GRAPHFERRY_OK;
}

/* A pass takes an Identity of a ref for a copy, and so may move its reader past a write. */
static void warn_of_late_reads(const exporter *ex, const graph_node *node) {
  for (size_t i = 0; i < node->inputs.count && !node_has_trait(node, TRAIT_COPIES); i++) {
    graph_edge input = node->inputs.items[i];
    if (dtype_is_ref(edge_type(input).dtype) || !edge_shows_variable(input)) continue;
    const graph_node *variable = input.node->inputs.items[0].node;
    size_t step = exported(input.node)->step;
    if (variable->kind != NODE_ARGUMENT && step && exported(variable)->last_write > step)
      listener_tell(
          ex->options->listener, GRAPHFERRY_SEVERITY_WARNING, node->position,
          "node '%s' (%s) will see the write to '%s' that follows '%s', which is no copy; "
          "`flat` keeps passes from moving it there",
          node->name, node->op, variable->name, input.node->name);
  }
}

graphferry_status append_node(exporter *ex, sequence *order, MlirOperation op) {
  exported_node *made;
  TRY(export_plain_op(ex, op, &made));
  graph_node *node = &made->node;
  TRY(place_node(ex, op, node));
  for (size_t i = 0; i < node->inputs.count && !node_may_be_split(node); i++)
    if (made->step < step_behind(node->inputs.items[i]))
      made->step = step_behind(node->inputs.items[i]);
  bool acts = has_effects(node) || (!order->has_graph && is_guard(node, op));
  if (acts && order->has_graph)
    return refuse_op(ex, op, "it has side effects and follows a tf_executor.graph; move it inside");
  /* A NoOp is there to be run by name, for the effects before it. */
  if (acts || node_has_trait(node, TRAIT_NO_OP))
    TRY(wait_for(ex, node, order->last, order->last_step));
  TRY(wait_for(ex, node, order->gate, order->gate_step));
  if (!acts) return GRAPHFERRY_OK;
  order->last = node;
  order->last_step = made->step = ++ex->steps;
  warn_of_late_reads(ex, node);
  if (node_writes_a_ref(node) && node->inputs.items->node->kind != NODE_ARGUMENT)
    exported(node->inputs.items->node)->last_write = made->step;
  ex->function->is_stateful |= ex->function->name != NULL;
  return GRAPHFERRY_OK;
}

/* A cast between tensor types changes only what is known of the shape. */
static bool is_shape_cast(MlirOperation op) {
  span name = op_name_of(op);
  if ((!span_is(name, "tensor.cast") && !span_is(name, "builtin.unrealized_conversion_cast")) ||
      mlirOperationGetNumOperands(op) != 1 || mlirOperationGetNumResults(op) != 1)
    return false;
  MlirType from = operand_type(op, 0), to = result_type(op, 0);
  return mlirTypeIsATensor(from) && mlirTypeIsATensor(to) &&
         mlirShapedTypeGetElementType(from).ptr == mlirShapedTypeGetElementType(to).ptr;
}

static graphferry_status append_op(exporter *ex, sequence *order, MlirOperation op) {
  if (span_starts_with(op_name_of(op), "tf_device.")) return append_device_op(ex, order, op);
  if (is_shape_cast(op))
    return bind_value(ex, mlirOperationGetResult(op, 0),
                      pointer_map_get(&ex->edges, mlirOperationGetOperand(op, 0).ptr));
  if (op_kind_of(op) != OP_GRAPH) return append_node(ex, order, op);
  if (!order->takes_graph || order->last || order->has_graph)
    return refuse_op(ex, op,
                     "it must be directly in a function or region, with no other graph "
                     "and no side effects beside it");
  order->has_graph = true;
  return export_graph(ex, op);
}

graphferry_status export_sequence(exporter *ex, sequence *order, MlirBlock block,
                                  const char *terminator, MlirOperation *out) {
  MlirOperation op = *out = mlirBlockGetFirstOperation(block);
  if (mlirOperationIsNull(op))
    return refuse_op(ex, mlirBlockGetParentOperation(block), "it has an empty region");
  for (MlirOperation next; !mlirOperationIsNull(next = mlirOperationGetNextInBlock(op)); op = next)
    TRY(append_op(ex, order, op));
  *out = op;
  if (span_is(op_name_of(op), terminator)) return GRAPHFERRY_OK;
  const char *reason = arena_format(ex->scratch, "its block must end in '%s'", terminator);
  TRY_ALLOC(ex->error, reason);
  return refuse_op(ex, op, reason);
}

graphferry_status add_plain_node(exporter *ex, const char *op, value_type type, size_t count,
                                 graph_node **out) {
  exported_node *made = node_create(ex, op);
  TRY_ALLOC(ex->error, made && VECTOR_PUSH(ex->memory, &ex->function->nodes, &made->node));
  *out = &made->node;
  if (!count) return GRAPHFERRY_OK;
  made->node.outputs = made->module_types = ARENA_ARRAY(ex->memory, value_type, count);
  made->node.output_count = made->module_type_count = count;
  TRY_ALLOC(ex->error,
            made->module_types && attr_set(ex->memory, &made->node.attrs, "T",
                                           attr_type(ex->memory, dtype_base(type.dtype))));
  for (size_t i = 0; i < count; i++) made->module_types[i] = type;
  return GRAPHFERRY_OK;
}

static graphferry_status add_identity(exporter *ex, graph_edge *value) {
  value_type type = edge_type(*value);
  graph_node *node;
  TRY(add_plain_node(ex, dtype_is_ref(type.dtype) ? "RefIdentity" : "Identity", type, 1, &node));
  TRY_ALLOC(ex->error, graph_add_input(ex->graph, node, *value));
  *value = (graph_edge){.node = node};
  return GRAPHFERRY_OK;
}

/* Makes whoever reads `*value` wait for all that the sequence does. */
static graphferry_status delay_value(exporter *ex, const sequence *order, graph_edge *value) {
  if (!order->last || step_behind(*value) >= order->last_step) return GRAPHFERRY_OK;
  TRY(add_identity(ex, value));
  return wait_for(ex, value->node, order->last, order->last_step);
}

static graphferry_status keep_running(exporter *ex, const sequence *order) {
  if (order->last == order->gate) return GRAPHFERRY_OK;
  TRY_ALLOC(ex->error, VECTOR_PUSH(ex->memory, &ex->function->control_results,
                                   (graph_control_result){.node = order->last}));
  return GRAPHFERRY_OK;
}

/* The nodes that an island waits for. */
typedef struct island_inputs {
  exporter *ex;
  node_list nodes;
  pointer_map seen;
  graphferry_status status;
} island_inputs;

/* Values that the island defines have no edge yet. */
static graphferry_status add_island_input(island_inputs *inputs, MlirValue value) {
  exporter *ex = inputs->ex;
  const graph_edge *bound = pointer_map_get(&ex->edges, value.ptr);
  if (!bound || pointer_map_get(&inputs->seen, bound)) return GRAPHFERRY_OK;
  graph_edge edge = *bound;
  if (edge.port != CONTROL_PORT) {
    if (edge.node->kind == NODE_ARGUMENT) return GRAPHFERRY_OK;
    if (node_may_be_split(edge.node))
      TRY_ALLOC(ex->error, VECTOR_PUSH(ex->memory, &inputs->nodes, edge.node));
    if (node_needs_identity_to_wait(edge.node)) TRY(add_identity(ex, &edge));
  }
  TRY_ALLOC(ex->error, pointer_map_put(ex->scratch, &inputs->seen, bound, bound) &&
                           VECTOR_PUSH(ex->memory, &inputs->nodes, edge.node));
  return GRAPHFERRY_OK;
}

static MlirWalkResult add_island_inputs(MlirOperation op, void *user) {
  island_inputs *inputs = user;
  for (intptr_t i = 0; i < mlirOperationGetNumOperands(op) && inputs->status == GRAPHFERRY_OK; i++)
    inputs->status = add_island_input(inputs, mlirOperationGetOperand(op, i));
  return MlirWalkResultAdvance;
}

/* An island starts when its operands and all the values that it uses are there. Passes that merge
 * islands rely on that, and drop the control edges that it implies. */
static graphferry_status open_gate(exporter *ex, sequence *order, MlirOperation island) {
  island_inputs inputs = {.ex = ex};
  mlirOperationWalk(island, add_island_inputs, &inputs, MlirWalkPreOrder);
  if (inputs.status != GRAPHFERRY_OK || !inputs.nodes.count) return inputs.status;
  order->gate = inputs.nodes.items[0];
  if (inputs.nodes.count > 1) {
    TRY(add_plain_node(ex, "NoOp", (value_type){0}, 0, &order->gate));
    order->gate->controls = inputs.nodes;
  }
  order->last = order->gate;
  order->last_step = order->gate_step = ++ex->steps;
  return GRAPHFERRY_OK;
}

/* The node whose end is that of the island, whose nodes are those from `first` on. */
static graphferry_status close_island(exporter *ex, const sequence *order, size_t first,
                                      graph_node **out) {
  const node_list *nodes = &ex->function->nodes;
  size_t end = nodes->count;
  if (end == first + 1) {
    *out = nodes->items[first];
    return GRAPHFERRY_OK;
  }
  pointer_map read = {0};
  TRY(add_plain_node(ex, "NoOp", (value_type){0}, 0, out));
  if (end > first) exported(*out)->step = order->last_step;
  for (size_t i = end; i-- > first;) {
    graph_node *node = nodes->items[i];
    bool is_implied = pointer_map_get(&read, node) && !node_may_be_split(node);
    TRY_ALLOC(ex->error, is_implied || graph_add_control(ex->graph, *out, node));
    for (size_t j = 0; j < node->inputs.count && !node_may_be_split(node); j++)
      TRY_ALLOC(ex->error, pointer_map_put(ex->scratch, &read, node->inputs.items[j].node, node));
  }
  return end == first ? wait_for(ex, *out, order->gate, order->gate_step) : GRAPHFERRY_OK;
}

graphferry_status export_long_island(exporter *ex, MlirOperation island) {
  sequence order = {0};
  MlirOperation yield;
  TRY(open_gate(ex, &order, island));
  size_t first = ex->function->nodes.count;
  TRY(export_sequence(ex, &order, op_only_block(island), "tf_executor.yield", &yield));
  intptr_t count = mlirOperationGetNumOperands(yield);
  bool is_needed = value_is_used(mlirOperationGetResult(island, count));
  if (is_needed) {
    graph_edge done = {.port = CONTROL_PORT};
    TRY(close_island(ex, &order, first, &done.node));
    TRY(bind_value(ex, mlirOperationGetResult(island, count),
                   arena_copy(ex->scratch, &done, sizeof done)));
  }
  for (intptr_t i = 0; i < count; i++) {
    if (!value_is_used(mlirOperationGetResult(island, i))) continue;
    is_needed = true;
    graph_edge value = edge_of_value(ex, mlirOperationGetOperand(yield, i));
    TRY(delay_value(ex, &order, &value));
    TRY(bind_value(ex, mlirOperationGetResult(island, i),
                   arena_copy(ex->scratch, &value, sizeof value)));
  }
  return is_needed ? GRAPHFERRY_OK : keep_running(ex, &order);
}

graphferry_status export_block(exporter *ex, MlirBlock block, const char *terminator,
                               size_t limit) {
  sequence order = {.takes_graph = true};
  MlirOperation end;
  TRY(export_sequence(ex, &order, block, terminator, &end));
  mlir_details *details = function_details(ex, ex->function);
  TRY_ALLOC(ex->error, details);
  details->form = order.has_graph ? "tf_executor.graph" : "plain tf ops";
  for (intptr_t i = 0; i < mlirOperationGetNumOperands(end) && (size_t)i < limit; i++) {
    graph_result result = {.source = edge_of_value(ex, mlirOperationGetOperand(end, i))};
    result.dtype = dtype_base(edge_type(result.source).dtype);
    /* A Session, a loop's condition and an inlined call wait only for results. A loop's resources
     * go straight through its body, which is how TensorFlow sees that they do not change. */
    bool passes_resource = ex->function->name && i > 0 && result.dtype == DT(RESOURCE) &&
                           result.source.node->kind == NODE_ARGUMENT;
    if (!passes_resource) TRY(delay_value(ex, &order, &result.source));
    TRY_ALLOC(ex->error, VECTOR_PUSH(ex->memory, &ex->function->results, result));
  }
  return keep_running(ex, &order);
}

graphferry_status export_body(exporter *ex, MlirBlock block) {
  return export_block(ex, block, "func.return", SIZE_MAX);
}
