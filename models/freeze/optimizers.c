/* The fused steps of optimizers, as TensorFlow's kernels compute them. Each takes its variable,
 * then its slots, and sets the new value of each. */
#include "models/freeze/updates.h"
#include "transforms/decompose/builders.h"

#define ADD(a, b) EMIT(rewrite, "AddV2", a, b)
#define SUB(a, b) EMIT(rewrite, "Sub", a, b)
#define MUL(a, b) EMIT(rewrite, "Mul", a, b)
#define DIV(a, b) EMIT(rewrite, "RealDiv", a, b)

/* C leaves the order of arguments open, and it decides the names of the nodes. So no call below has
 * two arguments that both add nodes. */
static graph_edge complement(rewriter *rewrite, graph_edge value) {
  return SUB(rewrite_number(rewrite, 1, rewrite_dtype(rewrite)), value);
}

static graph_edge moving_average(rewriter *rewrite, graph_edge average, graph_edge value,
                                 graph_edge decay) {
  graph_edge weight = complement(rewrite, decay);
  return ADD(average, MUL(SUB(value, average), weight));
}

static bool has_flag(const rewriter *rewrite, const char *key, bool fallback) {
  return attr_as_bool(node_attr(rewrite->node, key), fallback);
}

static void gradient_descent(rewriter *rewrite, const graph_edge *in, graph_edge *after) {
  after[0] = SUB(in[0], MUL(in[1], in[2]));
}

static void momentum(rewriter *rewrite, const graph_edge *in, graph_edge *after) {
  graph_edge rate = in[2], gradient = in[3], decay = in[4];
  graph_edge step = after[1] = ADD(MUL(in[1], decay), gradient);
  if (has_flag(rewrite, "use_nesterov", false)) step = ADD(MUL(step, decay), gradient);
  after[0] = SUB(in[0], MUL(step, rate));
}

static void keras_momentum(rewriter *rewrite, const graph_edge *in, graph_edge *after) {
  graph_edge scaled = MUL(in[3], in[2]), decay = in[4];
  graph_edge step = after[1] = SUB(MUL(in[1], decay), scaled);
  if (has_flag(rewrite, "use_nesterov", false)) step = SUB(MUL(step, decay), scaled);
  after[0] = ADD(in[0], step);
}

/* The second version has an epsilon before the gradient. */
static void adagrad(rewriter *rewrite, const graph_edge *in, graph_edge *after) {
  size_t count = rewrite->node->inputs.count;
  graph_edge gradient = in[count - 1];
  after[1] = has_flag(rewrite, "update_slots", true) ? ADD(in[1], MUL(gradient, gradient)) : in[1];
  graph_edge root = EMIT(rewrite, "Sqrt", after[1]);
  if (count == 5) root = ADD(root, in[3]);
  after[0] = SUB(in[0], DIV(MUL(gradient, in[2]), root));
}

static void rms_prop(rewriter *rewrite, const graph_edge *in, graph_edge *after) {
  graph_edge rate = in[3], decay = in[4], epsilon = in[6], gradient = in[7];
  after[1] = moving_average(rewrite, in[1], MUL(gradient, gradient), decay);
  graph_edge root = EMIT(rewrite, "Sqrt", ADD(after[1], epsilon));
  graph_edge step = DIV(MUL(gradient, rate), root);
  after[2] = ADD(MUL(in[2], in[5]), step);
  after[0] = SUB(in[0], after[2]);
}

static void adam(rewriter *rewrite, const graph_edge *in, graph_edge *after) {
  graph_edge beta1 = in[6], beta2 = in[7], epsilon = in[8], gradient = in[9];
  graph_edge rate = MUL(in[5], EMIT(rewrite, "Sqrt", complement(rewrite, in[4])));
  rate = DIV(rate, complement(rewrite, in[3]));
  graph_edge step = after[1] = moving_average(rewrite, in[1], gradient, beta1);
  after[2] = moving_average(rewrite, in[2], MUL(gradient, gradient), beta2);
  if (has_flag(rewrite, "use_nesterov", false))
    step = moving_average(rewrite, step, gradient, beta1);
  graph_edge root = ADD(EMIT(rewrite, "Sqrt", after[2]), epsilon);
  after[0] = SUB(in[0], DIV(MUL(step, rate), root));
}

size_t optimizer_step_as_values(rewriter *rewrite, graph_edge *after) {
  static const struct {
    const char *op;
    size_t variables;
    void (*step)(rewriter *rewrite, const graph_edge *in, graph_edge *after);
  } optimizers[] = {
      {"ResourceApplyAdagrad", 2, adagrad},
      {"ResourceApplyAdagradV2", 2, adagrad},
      {"ResourceApplyAdam", 3, adam},
      {"ResourceApplyGradientDescent", 1, gradient_descent},
      {"ResourceApplyKerasMomentum", 2, keras_momentum},
      {"ResourceApplyMomentum", 2, momentum},
      {"ResourceApplyRMSProp", 3, rms_prop},
  };
  for (size_t i = 0; i < COUNT_OF(optimizers); i++) {
    if (!text_equal(rewrite->node->op, optimizers[i].op)) continue;
    optimizers[i].step(rewrite, rewrite->node->inputs.items, after);
    return optimizers[i].variables;
  }
  return 0;
}
