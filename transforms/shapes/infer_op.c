#include "transforms/shapes/infer_op.h"

#include "graph/declared_types.h"

/* Floats reach a shape only as a scale or a range, so longer ones are not worth following. */
enum { FLOAT_VALUE_LIMIT = 4 };

bool op_tables_index(arena *memory, op_tables *out) {
  out->fold = fold_small_outputs;
  return rules_index(memory, &out->rules) && kernels_index(memory, &out->kernels);
}

static bool is_too_long(DataType dtype, shape of) {
  const dtype_info *type = dtype_describe(dtype);
  return !type || !type->size ||
         element_count(of) > (type->family <= DTYPE_COMPLEX ? FLOAT_VALUE_LIMIT : VALUE_LIMIT);
}

static void read_constant(rule_context *c) {
  const TensorProto *proto = attr_as_tensor(attr_find(c->node->attrs, "value"));
  value_type type = c->outputs->type;
  if (!proto || proto->dtype != type.dtype || is_too_long(type.dtype, type.shape)) return;
  partial_tensor *value = STORE_ARRAY(c->store, partial_tensor, 1);
  if (!value) return;
  graphferry_status status = tensor_decode(c->store->memory, proto, &value->view, NULL);
  c->store->exhausted |= status == GRAPHFERRY_NO_MEMORY;
  if (status != GRAPHFERRY_OK || !shape_equal(value->view.shape, type.shape)) return;
  c->outputs->value = value;
}

const fold_operand *evaluate_op(const op_tables *tables, const rule_context *c, arena *memory,
                                uint64_t *room) {
  const graph_node *node = c->node;
  const kernel *op = string_map_get(&tables->kernels, span_of(node->op));
  size_t count = node->inputs.count + node->output_count;
  fold_operand *inputs = op ? STORE_ARRAY(c->store, fold_operand, count) : NULL;
  if (!inputs || c->store->exhausted || c->contradiction) return NULL;
  fold_operand *outputs = inputs + node->inputs.count;
  for (size_t i = 0; i < node->inputs.count; i++) {
    fact given = input_fact(c, i);
    inputs[i] = (fold_operand){given.type.dtype, given.type.shape, given.value};
  }
  if (node->inputs.count && text_equal(node->op, "VariableShape"))
    inputs->shape = input_subshape(c, 0, 0);
  for (size_t i = 0; i < node->output_count; i++)
    outputs[i] = (fold_operand){c->outputs[i].type.dtype, c->outputs[i].type.shape, NULL};
  fold_outcome outcome = fold_evaluate(memory, op, node, inputs, outputs, room);
  c->store->exhausted |= outcome == FOLD_NO_MEMORY;
  return outcome == FOLD_DONE ? outputs : NULL;
}

/* Spares most nodes the search for a kernel. Of unknown inputs, only a shape can give contents. */
static bool may_give_contents(const rule_context *c) {
  value_type first = c->outputs->type;
  if (is_too_long(first.dtype, first.shape)) return false;
  for (size_t i = 0; i < c->node->inputs.count; i++)
    if (c->inputs[i].value) return true;
  return element_count(first.shape) >= 0;
}

void fold_small_outputs(const op_tables *tables, rule_context *c) {
  uint64_t room = c->node->output_count * VALUE_LIMIT * sizeof(int64_t);
  const fold_operand *results =
      may_give_contents(c) ? evaluate_op(tables, c, c->store->memory, &room) : NULL;
  for (size_t i = 0; results && i < c->node->output_count; i++) {
    if (!results[i].value || is_too_long(results[i].dtype, results[i].shape)) continue;
    c->outputs[i].value = results[i].value;
    set_output(c, i, results[i].shape);
  }
}

/* A rule may hide inputs from the rules that it calls. */
void apply_op_rule(rule_context *c, const op_rule *row) {
  const fact *inputs = c->inputs;
  if (row->pattern) apply_pattern(c, row->pattern);
  if (row->infer) row->infer(c);
  c->inputs = inputs;
}

void infer_op(const op_tables *tables, rule_context *c) {
  const graph_node *node = c->node;
  if (node->outputs_unknown || !node->output_count || !node_is_built_in(node)) return;
  if (node_has_trait(node, TRAIT_CONSTANT)) {
    read_constant(c);
    return;
  }
  const op_rule *row = string_map_get(&tables->rules, span_of(node->op));
  for (size_t i = 0; i < node->output_count; i++) {
    if (row)
      c->outputs[i] = (fact){.type.dtype = node->outputs[i].dtype};
    else if (node->info->def->n_input_arg > 0)
      c->store->exhausted |= !declare_recorded_type(c->store->memory, node, i, &c->outputs[i].type);
  }
  if (!row) return;
  apply_op_rule(c, row);
  if (!c->contradiction) tables->fold(tables, c);
  for (size_t i = 0; c->contradiction && i < node->output_count; i++)
    c->outputs[i] = (fact){.type = node->outputs[i]};
}
