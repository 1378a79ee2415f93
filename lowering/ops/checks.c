/* Composite ops whose kernels check more than their decompositions do. The variant of a rule is the
 * input to check. */
#include "lowering/function.h"

static tensor *lower_checked(builder *b, const operation *op, bool must_be_sorted) {
  tensor *x = op->in[op->rule->variant];
  loop each = loop_over(b, DT(BOOL), x->shape);
  while (loop_next(&each)) {
    scalar value = read_element(b, x, each.position);
    each.value = is_not_negative(b, value);
    build_assert(b, each.value, "an index is negative");
    if (!must_be_sorted) continue;
    scalar before = maximum(b, plus(b, each.position.at[0], -1), index_of(b, 0));
    build_assert(b, at_most(b, read_element(b, x, DIMS(before)), value),
                 "the segment ids are not sorted");
  }
  return lower_decomposed(op);
}

static tensor *lower_counting(builder *b, const operation *op) {
  return lower_checked(b, op, false);
}

static tensor *lower_segments(builder *b, const operation *op) {
  return lower_checked(b, op, true);
}

static tensor *lower_unravel_index(builder *b, const operation *op) {
  scalar count = read_index(b, build_reduction(b, SCALAR_MUL, op->in[1], 1), NO_DIMS);
  loop each = loop_over(b, DT_INDEX, op->in[0]->shape);
  while (loop_next(&each)) each.value = checked_index(b, op->in[0], each.position, count);
  return lower_decomposed(op);
}

const lowering_rule check_rules[] = {
    VARIANT("DenseBincount", lower_counting, "*", 0),
    VARIANT("RaggedBincount", lower_counting, "*", 1),
    VARIANT("SparseBincount", lower_counting, "*", 1),
    VARIANT("SegmentMax", lower_segments, "+1", 1),
    VARIANT("SegmentMean", lower_segments, "+1", 1),
    VARIANT("SegmentMin", lower_segments, "+1", 1),
    VARIANT("SegmentProd", lower_segments, "+1", 1),
    VARIANT("SegmentSum", lower_segments, "+1", 1),
    VARIANT("SparseSegmentMean", lower_segments, "+11", 2),
    VARIANT("SparseSegmentMeanWithNumSegments", lower_segments, "+11*", 2),
    VARIANT("SparseSegmentSqrtN", lower_segments, "+11", 2),
    VARIANT("SparseSegmentSqrtNWithNumSegments", lower_segments, "+11*", 2),
    VARIANT("SparseSegmentSum", lower_segments, "+11", 2),
    VARIANT("SparseSegmentSumWithNumSegments", lower_segments, "+11*", 2),
    VARIANT("UnravelIndex", lower_unravel_index, "*1", 0),
    {0},
};
