/* BlockLSTM, as a loop over LSTMBlockCell. That op has the same attributes and outputs, and the
 * same inputs after the first. */
#include "lowering/function.h"

static tensor *lower_block_lstm(builder *b, const operation *op) {
  enum { X = 0, CELL = 1, INPUT_COUNT = 8 }; /* The state follows the cell. */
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

  for_loop each = {0};
  tensor **carried = each.tensors + OUTPUT_COUNT;
  for (size_t i = 0; i < OUTPUT_COUNT; i++) each.tensors[i] = build_zeros(b, x->dtype, extents);
  for (size_t i = 0; i < 2; i++) carried[i] = tensor_assume(b, in[CELL + i], item);
  for_begin(b, &each, steps);
  in[X] = build_item(b, x, 0, each.index);
  memcpy(in + CELL, carried, 2 * sizeof *in);
  lower_op(op->job, &cell, in, out);
  slice step = slice_along(b, extents, 0, each.index, index_of(b, 1));
  for (size_t i = 0; i < OUTPUT_COUNT && !b->refusal && !b->out_of_memory; i++) {
    tensor *result = tensor_assume(b, out[i], item);
    each.tensors[i] =
        build_insert_slice(b, build_reshape(b, result, step.sizes), each.tensors[i], step);
    if (i == NEW_CELL || i == NEW_STATE) carried[i == NEW_STATE] = result;
  }
  for_end(b, &each);
  memcpy(op->out, each.tensors, sizeof out);
  return op->out[0];
}

const lowering_rule recurrent_rules[] = {
    RULE("BlockLSTM", lower_block_lstm, "032221"),
    {0},
};
