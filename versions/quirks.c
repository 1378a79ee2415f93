#include "versions/quirks.h"

#include "versions/rewrite_steps.h"

static const char lowering_key[] = "_lower_using_switch_merge";

static bool asks_for_lowering(const graph_node *node) {
  return attr_as_bool(attr_find(node->attrs, lowering_key), false);
}

static void drop_lowering(rewriter *rewrite) {
  rewrite_unset(rewrite, lowering_key);
}

static bool is_training(const graph_node *node) {
  return attr_as_bool(node_attr(node, "is_training"), true);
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

static bool has_alpha_above_one(const graph_node *node) {
  const AttrValue *slope = node_attr(node, "alpha");
  return slope && slope->value_case == ATTR_KIND(F) && slope->f > 1;
}

static bool batches_surely_differ(const graph_node *node) {
  if (node->inputs.count != 2) return false;
  shape batches[2];
  for (int i = 0; i < 2; i++) {
    batches[i] = edge_type(node->inputs.items[i]).shape;
    if (batches[i].rank < 2) return false;
    batches[i].rank -= 2;
  }
  return !shape_compatible(batches[0], batches[1]);
}

static void broadcast_batches(rewriter *rewrite) {
  const char *op = rewrite->node->op;
  attr_map attrs = rewrite->node->attrs;
  (void)expand_matmul_broadcast(rewrite);
  rewrite_rename(rewrite, op);
  rewrite->node->attrs = attrs;
}

static bool has_real_type(const graph_node *node) {
  const dtype_info *type = dtype_describe(attr_as_type(node_attr(node, "T")));
  return type && type->family == DTYPE_FLOAT;
}

static bool is_grouped(const graph_node *node) {
  if (node->inputs.count != 2) return false;
  shape image = edge_type(node->inputs.items[0]).shape;
  shape filter = edge_type(node->inputs.items[1]).shape;
  if (image.rank != 4 || filter.rank != 4) return false;
  bool channels_first = span_is(attr_as_string(node_attr(node, "data_format")), "NCHW");
  return filter.dims[2] != UNKNOWN_SIZE && image.dims[channels_first ? 1 : 3] > filter.dims[2];
}

typedef struct quirk {
  const char *op;
  const char *fixed_in;                     /* The oldest release that is known to be. */
  bool (*concerns)(const graph_node *node); /* NULL for every node. */
  const char *effect;                       /* What `check` says, or NULL. */
  void (*rewrite)(rewriter *rewrite);       /* NULL for the op's row in rewrites.c. */
  bool has_no_rewrite;
  bool blocks;         /* The graph does not even load. */
  bool changes_values; /* A graph that is no newer than the target keeps what it does there. */
} quirk;

static const char cannot_lower[] = "loads, but a session cannot lower it as its attribute asks";

/* The first row that concerns a node counts. */
static const quirk quirks[] = {
    {"AddV2", "1.15", .concerns = NULL}, /* It has no gradient. */
    {"StatelessIf", "1.15", asks_for_lowering, .effect = cannot_lower},
    {"StatelessWhile", "1.15", asks_for_lowering, .effect = cannot_lower},
    {"Case", "1.15", asks_for_lowering, cannot_lower, .rewrite = drop_lowering},
    {"StatelessCase", "1.15", asks_for_lowering, .rewrite = drop_lowering},
    {"FusedBatchNorm", "2.4", is_training, .rewrite = clear_statistics},
    {"FusedBatchNormV2", "2.4", is_training, .rewrite = clear_statistics},
    {"FusedBatchNormV3", "2.4", is_training, .rewrite = clear_statistics},
    {"MatrixTriangularSolve", "2.4", batches_surely_differ, "does not broadcast", broadcast_batches,
     .blocks = true},
    {"MatrixTriangularSolve", "2.4", .rewrite = broadcast_batches, .changes_values = true},
    {"Conv2D", "1.14", is_grouped, "takes no groups of channels", .has_no_rewrite = true,
     .blocks = true},
    {"MaxPoolWithArgmax", "1.14", NULL, "counts the batch in its indices on a CPU",
     .has_no_rewrite = true, .changes_values = true},
    {"LeakyRelu", "2.4", has_alpha_above_one,
     "may give max(x, alpha * x), which differs for alpha above 1", .changes_values = true},
    {"TruncateDiv", "2.19", has_real_type, "may not truncate a real quotient",
     .changes_values = true},
};

static const quirk *find_quirk(const graph_node *node) {
  for (size_t i = 0; i < COUNT_OF(quirks); i++)
    if (text_equal(quirks[i].op, node->op) && (!quirks[i].concerns || quirks[i].concerns(node)))
      return &quirks[i];
  return NULL;
}

static const quirk *find_quirk_to_avoid(const rewriter *rewrite, release_id target) {
  const quirk *row = find_quirk(rewrite->node);
  if (!row || !(releases_with_neighbours(releases_before(row->fixed_in)) & release_bit(target)))
    return NULL;
  bool is_newer = graph_producer(rewrite->graph) > release_table[target].producer;
  return is_newer || !row->changes_values ? row : NULL;
}

bool quirks_want_rewrite(const rewriter *rewrite, release_id target) {
  const char *op = rewrite->node->op;
  /* These were retired, and only later let back in. */
  if (text_equal(op, "Inv") || text_equal(op, "InvGrad")) return true;
  const quirk *row = find_quirk_to_avoid(rewrite, target);
  return row && !row->rewrite;
}

static void report(findings *found, const quirk *row, bool blocks, const char *remedy) {
  finding_kind what = {CAUSE_QUIRK, releases_before(row->fixed_in), remedy, .is_warning = !blocks};
  if (row->effect) findings_add(found, what, "%s %s", row->op, row->effect);
}

void quirks_refuse(findings *found, const rewriter *rewrite, release_id target) {
  const quirk *row = find_quirk_to_avoid(rewrite, target);
  if (row && !row->rewrite) report(found, row, true, NULL);
}

void quirks_check(findings *found) {
  const quirk *row = find_quirk(found->node);
  if (!row) return;
  const char *remedy =
      row->changes_values ? "`retarget` rewrites it in a newer graph" : "`retarget` rewrites it";
  report(found, row, row->blocks, row->has_no_rewrite ? NULL : remedy);
}

release_set quirks_of_shapes(const graph_node *node) {
  bool is_gradient = span_starts_with(span_of(node->op), "FusedBatchNormGrad");
  return is_gradient && !is_training(node) ? releases_before("2.4") : 0;
}

void quirks_apply(rewriter *rewrite, release_id target) {
  if (releases_with_neighbours(quirks_of_shapes(rewrite->node)) & release_bit(target))
    rewrite_unset(rewrite, "_output_shapes");
  const quirk *row = find_quirk_to_avoid(rewrite, target);
  if (row && row->rewrite) row->rewrite(rewrite);
}
