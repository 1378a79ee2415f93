/* Stateless random ops. The newer ones take a key and a counter, which another op derives from the
 * seed that the older ones take. On a CPU both then draw the same numbers, by Philox. */
#include "transforms/decompose/builders.h"
#include "versions/rewrite_steps.h"

enum { SHAPE, KEY, COUNTER, ALGORITHM, PARAMETERS };
enum { PHILOX = 1, AUTO_SELECT = 3 };

bool choose_philox(rewriter *rewrite) {
  rewrite->node->inputs.items[ALGORITHM] = rewrite_int(rewrite, PHILOX);
  return true;
}

bool downgrade_algorithm_choice(rewriter *rewrite) {
  rewrite_forward(rewrite, EDGES(rewrite_int(rewrite, PHILOX)));
  return true;
}

static bool derives_key(const graph_node *node) {
  return span_starts_with(span_of(node->op), "StatelessRandomGetKeyCounter") &&
         node->inputs.count == 1;
}

static bool uses_philox(rewriter *rewrite) {
  double algorithm;
  if (rewrite_read_number(rewrite, ALGORITHM, &algorithm))
    return algorithm == PHILOX || algorithm == AUTO_SELECT;
  const graph_node *source = rewrite_input(rewrite, ALGORITHM).node;
  return derives_key(source) || text_equal(source->op, "StatelessRandomGetAlg");
}

/* The older op has the version before, which for "V2" is the plain name. */
bool downgrade_random(rewriter *rewrite) {
  const graph_edge *in = rewrite->node->inputs.items;
  const graph_node *source = in[KEY].node;
  if (!derives_key(source) || in[COUNTER].node != source || in[KEY].port != 0 ||
      in[COUNTER].port != 1 || !uses_philox(rewrite))
    return false;
  span op = span_of(rewrite->node->op);
  const char *older = arena_format(rewrite->graph->memory, "%.*s%s", (int)(op.size - strlen("V2")),
                                   op.data, span_ends_with(op, "V3") ? "V2" : "");
  if (!rewrite_require(rewrite, older != NULL)) return false;
  graph_edge inputs[4] = {in[SHAPE], source->inputs.items[0]};
  size_t extra = rewrite->node->inputs.count - PARAMETERS;
  memcpy(&inputs[2], &in[PARAMETERS], extra * sizeof *in);
  rewrite_replace(rewrite, older, (edge_list){inputs, 2 + extra});
  return true;
}

/* StatelessRandomUniformInt gives the same random word modulo its range, which is at most all words
 * but one. That one comes out as 0, and its parity tells it from the true 0. */
bool downgrade_random_bits(rewriter *rewrite) {
  const dtype_info *type = dtype_describe(rewrite->node->outputs->dtype);
  if ((type->family != DTYPE_SIGNED && type->family != DTYPE_UNSIGNED) || type->size < 4)
    return false;
  DataType word = type->size == 4 ? DT(INT32) : DT(INT64);
  graph_edge sizes = rewrite_input(rewrite, 0), seed = rewrite_input(rewrite, 1);
  graph_edge lowest = rewrite_number(rewrite, type->size == 4 ? -0x1p31 : -0x1p63, word);
  graph_edge zero = rewrite_number(rewrite, 0, word), two = rewrite_number(rewrite, 2, word);
  graph_edge bits = EMIT(rewrite, "StatelessRandomUniformInt", sizes, seed, lowest,
                         EMIT(rewrite, "Invert", lowest));
  bits = EMIT(rewrite, "BitwiseXor", bits, lowest);
  graph_edge parity = EMIT(rewrite, "StatelessRandomUniformInt", sizes, seed, zero, two);
  graph_edge is_zero = EMIT(rewrite, "Equal", bits, zero);
  bits = EMIT(rewrite, "Select", is_zero, EMIT(rewrite, "Neg", parity), bits);
  rewrite_forward(rewrite, EDGES(rewrite_cast(rewrite, bits, type->dtype)));
  return true;
}
