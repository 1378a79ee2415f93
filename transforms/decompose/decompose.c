#include "transforms/decompose/decompose.h"

static const struct {
  const char *op;
  decomposition *apply;
} rules[] = {
    {"DivNoNan", decompose_div_no_nan},      {"Einsum", decompose_einsum},
    {"LeakyRelu", decompose_leaky_relu},     {"MulNoNan", decompose_mul_no_nan},
    {"TruncateDiv", decompose_truncate_div}, {"Xdivy", decompose_xdivy},
    {"Xlog1py", decompose_xlog1py},          {"Xlogy", decompose_xlogy},
};

decomposition *decomposition_find(const char *op) {
  for (size_t i = 0; i < COUNT_OF(rules); i++)
    if (text_equal(rules[i].op, op)) return rules[i].apply;
  return NULL;
}

bool decompose_node(rewriter *rewrite) {
  decomposition *apply = decomposition_find(rewrite->node->op);
  return apply && apply(rewrite);
}
