/* The fused cells of TensorFlow 1's recurrent layers. */
#include "transforms/decompose/builders.h"

static graph_edge dense(rewriter *rewrite, graph_edge x, graph_edge state, size_t weights,
                        size_t bias) {
  graph_edge product = EMIT(rewrite, "MatMul", rewrite_concat(rewrite, 1, EDGES(x, state)),
                            rewrite_input(rewrite, weights));
  return EMIT(rewrite, "Add", product, rewrite_input(rewrite, bias));
}

static graph_edge split_gates(rewriter *rewrite, graph_edge gates, int count) {
  return rewrite_emit_with(rewrite, "Split", "num_split", attr_int(rewrite->graph->memory, count),
                           EDGES(rewrite_int(rewrite, 1), gates));
}

bool decompose_gru_cell(rewriter *rewrite) {
  enum { X, STATE, GATE_WEIGHTS, CANDIDATE_WEIGHTS, GATE_BIAS, CANDIDATE_BIAS };
  graph_edge x = rewrite_input(rewrite, X), state = rewrite_input(rewrite, STATE);
  graph_edge reset = split_gates(
      rewrite, EMIT(rewrite, "Sigmoid", dense(rewrite, x, state, GATE_WEIGHTS, GATE_BIAS)), 2);
  graph_edge update = sibling_output(reset, 1);
  graph_edge candidate = EMIT(
      rewrite, "Tanh",
      dense(rewrite, x, EMIT(rewrite, "Mul", state, reset), CANDIDATE_WEIGHTS, CANDIDATE_BIAS));
  graph_edge next =
      EMIT(rewrite, "Add", EMIT(rewrite, "Mul", update, EMIT(rewrite, "Sub", state, candidate)),
           candidate);
  rewrite_forward(rewrite, EDGES(reset, update, candidate, next));
  return true;
}

static graph_edge lstm_gate(rewriter *rewrite, graph_edge gate, graph_edge cell, size_t peephole) {
  if (attr_as_bool(node_attr(rewrite->node, "use_peephole"), false))
    gate = EMIT(rewrite, "Add", gate, EMIT(rewrite, "Mul", cell, rewrite_input(rewrite, peephole)));
  return EMIT(rewrite, "Sigmoid", gate);
}

bool decompose_lstm_cell(rewriter *rewrite) {
  enum { X, CELL, STATE, WEIGHTS, INPUT_PEEPHOLE, FORGET_PEEPHOLE, OUTPUT_PEEPHOLE, BIAS };
  graph_edge old = rewrite_input(rewrite, CELL);
  graph_edge gates = split_gates(
      rewrite,
      dense(rewrite, rewrite_input(rewrite, X), rewrite_input(rewrite, STATE), WEIGHTS, BIAS), 4);
  graph_edge input = lstm_gate(rewrite, gates, old, INPUT_PEEPHOLE),
             candidate = EMIT(rewrite, "Tanh", sibling_output(gates, 1));
  graph_edge forget = lstm_gate(
      rewrite,
      EMIT(rewrite, "Add", sibling_output(gates, 2), rewrite_float_attr(rewrite, "forget_bias")),
      old, FORGET_PEEPHOLE);
  graph_edge cell = EMIT(rewrite, "Add", EMIT(rewrite, "Mul", input, candidate),
                         EMIT(rewrite, "Mul", forget, old));
  float clip = attr_as_float(node_attr(rewrite->node, "cell_clip"), 0);
  if (clip > 0)
    cell = EMIT(rewrite, "ClipByValue", cell, rewrite_scalar(rewrite, -clip),
                rewrite_scalar(rewrite, clip));
  graph_edge squashed = EMIT(rewrite, "Tanh", cell),
             output = lstm_gate(rewrite, sibling_output(gates, 3), cell, OUTPUT_PEEPHOLE);
  rewrite_forward(rewrite, EDGES(input, cell, forget, output, candidate, squashed,
                                 EMIT(rewrite, "Mul", output, squashed)));
  return true;
}
