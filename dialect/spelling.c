#include "dialect/spelling.h"

static const special_op special_ops[] = {
    {NODE_IF, false, "tf.If", "If", "StatelessIf"},
    {NODE_CASE, false, "tf.Case", "Case", "StatelessCase"},
    {NODE_WHILE, false, "tf.While", "While", "StatelessWhile"},
    {NODE_SWITCH, true, "tf_executor.Switch", "Switch", "RefSwitch"},
    {NODE_SWITCH_N, true, "tf_executor._SwitchN", "_SwitchN", NULL},
    {NODE_MERGE, true, "tf_executor.Merge", "Merge", "RefMerge"},
    {NODE_ENTER, true, "tf_executor.Enter", "Enter", "RefEnter"},
    {NODE_EXIT, true, "tf_executor.Exit", "Exit", "RefExit"},
    {NODE_NEXT_ITERATION, true, "tf_executor.NextIteration.Sink", "NextIteration",
     "RefNextIteration"},
    {NODE_LOOP_COND, true, "tf_executor.LoopCond", "LoopCond", NULL},
    {NODE_CONTROL_TRIGGER, true, "tf_executor.ControlTrigger", "ControlTrigger", NULL},
};

const special_op *special_op_of_kind(node_kind kind) {
  for (size_t i = 0; kind != NODE_OP && i < COUNT_OF(special_ops); i++)
    if (special_ops[i].kind == kind) return &special_ops[i];
  return NULL;
}

const special_op *special_op_of_name(span mlir_name) {
  for (size_t i = 0; i < COUNT_OF(special_ops); i++)
    if (span_is(mlir_name, special_ops[i].mlir)) return &special_ops[i];
  return NULL;
}

bool is_operand_segments_attr(span name) {
  return span_is(name, "operandSegmentSizes") || span_is(name, "operand_segment_sizes");
}

bool is_result_segments_attr(span name) {
  return span_is(name, "resultSegmentSizes") || span_is(name, "result_segment_sizes");
}

bool is_transient_attr(const graph_node *node, span name) {
  if (span_is(name, "device") || is_operand_segments_attr(name) || is_result_segments_attr(name))
    return true;
  /* Older releases put the node's name there. */
  if (span_is(name, "name")) return !node->info || !op_find_attr(node->info->def, "name");
  if (span_is(name, TEMPLATE_ATTR)) return text_equal(node->op, "StringFormat");
  if (span_is(name, "shape_invariant")) return node->kind == NODE_WHILE;
  if (span_is(name, "is_stateless")) return node_is_functional_control_flow(node);
  return span_is(name, "f") && node->kind == NODE_CALL;
}
