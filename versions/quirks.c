#include "versions/quirks.h"

static bool is_before(release_id target, const char *name) {
  return releases_judged_by(releases_before(name)) & release_bit(target);
}

static bool is_stateless_flow(const char *op) {
  return text_equal(op, "StatelessIf") || text_equal(op, "StatelessWhile");
}

/* Before 1.15, AddV2 has no gradient. Inv was retired, and only later let back in. */
bool quirks_want_rewrite(const char *op, release_id target) {
  if (text_equal(op, "AddV2") || is_stateless_flow(op)) return is_before(target, "1.15");
  return text_equal(op, "Inv") || text_equal(op, "InvGrad");
}

void quirks_check(findings *found) {
  const graph_node *node = found->node;
  if (!is_stateless_flow(node->op) ||
      !attr_as_bool(attr_find(node->attrs, "_lower_using_switch_merge"), false))
    return;
  objection what = {CAUSE_ATTR_VALUE, releases_before("1.15"), "`convert --target` rewrites it",
                    .is_warning = true};
  findings_add(found, what, "%s loads, but a session cannot lower it as its attribute asks",
               node->op);
}

static bool is_batch_norm(const graph_node *node, bool gradient, bool training) {
  return span_starts_with(span_of(node->op), "FusedBatchNorm") &&
         (strstr(node->op, "Grad") != NULL) == gradient &&
         attr_as_bool(node_attr(node, "is_training"), true) == training;
}

release_set quirks_of_shapes(const graph_node *node) {
  return is_batch_norm(node, true, false) ? releases_before("2.4") : 0;
}

/* Until they had a running average to update, these ops took no statistics in training. */
static void clear_statistics(rewriter *rewrite) {
  enum { MEAN = 3, VARIANCE };
  for (size_t i = MEAN; i <= VARIANCE; i++) {
    value_type type = edge_type(rewrite_input(rewrite, i));
    uint64_t count;
    if (shape_element_count(type.shape, &count) && count == 0) continue;
    graph_edge none = rewrite_vector(rewrite, NULL, 0);
    const AttrValue *dtype = attr_type(rewrite->graph->memory, dtype_base(type.dtype));
    rewrite->node->inputs.items[i] = rewrite_emit_with(rewrite, "Cast", "DstT", dtype, EDGES(none));
  }
}

void quirks_apply(rewriter *rewrite, release_id target) {
  if (releases_judged_by(quirks_of_shapes(rewrite->node)) & release_bit(target))
    rewrite_unset(rewrite, "_output_shapes");
  if (is_batch_norm(rewrite->node, false, true) && is_before(target, "2.4"))
    clear_statistics(rewrite);
}
