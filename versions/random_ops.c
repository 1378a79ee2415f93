/* Stateless random ops. The newer ones take a key and a counter, which another op derives from the
 * seed that the older ones take. On a CPU both then draw the same numbers, by Philox. */
#include "transforms/decompose/builders.h"
#include "versions/rewrite_steps.h"

enum { SHAPE, KEY, COUNTER, ALGORITHM, LOWEST, LIMIT };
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

/* The older op has the name without "V2". */
bool downgrade_random(rewriter *rewrite) {
  const graph_edge *in = rewrite->node->inputs.items;
  const graph_node *source = in[KEY].node;
  if (!derives_key(source) || in[COUNTER].node != source || in[KEY].port != 0 ||
      in[COUNTER].port != 1 || !uses_philox(rewrite))
    return false;
  span op = span_of(rewrite->node->op);
  const char *older = arena_text(rewrite->graph->memory, (span){op.data, op.size - strlen("V2")});
  if (!rewrite_require(rewrite, older != NULL)) return false;
  graph_edge inputs[4] = {in[SHAPE], source->inputs.items[0]};
  size_t bounds = rewrite->node->inputs.count - LOWEST;
  memcpy(&inputs[2], &in[LOWEST], bounds * sizeof *in);
  rewrite_replace(rewrite, older, (edge_list){inputs, 2 + bounds});
  return true;
}
