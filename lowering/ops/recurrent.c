/* BlockLSTM, as a loop over LSTMBlockCell. That op has the same attributes and outputs, and the
 * same inputs after the first. */
#include "lowering/function.h"

static tensor *lower_block_lstm(builder *b, const operation *op) {
  enum { X = 0, CELL = 1, STATE = 2, INPUT_COUNT = 8 };
  enum { NEW_CELL = 1, NEW_STATE = 6, OUTPUT_COUNT = 7 };
  graph_node cell = *op->node;
  cell.op = "LSTMBlockCell";
  cell.inputs.items++;
  cell.inputs.count--;
  tensor *in[INPUT_COUNT], *out[OUTPUT_COUNT], *x = op->in[1];
  memcpy(in, op->in + 1, sizeof in);
  scalar steps = input_index(b, op, 0);
  require(b, at_most(b, steps, x->shape.at[0]), "seq_len_max is out of range");
  dims extents = DIMS(x->shape.at[0], x->shape.at[1], in[CELL]->shape.at[1]),
       item = dims_from(extents, 1);

  for (size_t i = CELL; i <= STATE; i++) in[i] = tensor_assume(b, in[i], item);
  for_loop each = {b, steps, .tensors = {&in[CELL], &in[STATE]}};
  for (size_t i = 0; i < OUTPUT_COUNT; i++) {
    op->out[i] = build_zeros(b, x->dtype, extents);
    each.tensors[2 + i] = &op->out[i];
  }
  while (for_next(&each)) {
    in[X] = build_item(b, x, 0, each.index);
    lower_op(op->job, &cell, in, out);
    for (size_t i = 0; i < OUTPUT_COUNT && !b->refusal && !b->out_of_memory; i++) {
      tensor *result = tensor_assume(b, out[i], item);
      op->out[i] = build_set_item(b, op->out[i], 0, each.index, result);
      if (i == NEW_CELL || i == NEW_STATE) in[i == NEW_CELL ? CELL : STATE] = result;
    }
  }
  return op->out[0];
}

const lowering_rule recurrent_rules[] = {
    RULE("BlockLSTM", lower_block_lstm, "032221"),
    {0},
};
