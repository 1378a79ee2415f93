/* Non-maximum suppression, whose ops and whose test of the threshold have changed. */
#include <float.h>

#include "transforms/decompose/builders.h"
#include "versions/rewrite_steps.h"

enum { BOXES, SCORES, MAX_OUTPUT_SIZE, THRESHOLD, SCORE_THRESHOLD, SIGMA };

static graph_edge number(rewriter *rewrite, float value) {
  return rewrite_number(rewrite, value, DT(FLOAT));
}

/* The first op has the threshold as an attribute. */
static bool take_float_threshold(rewriter *rewrite) {
  if (rewrite->node->inputs.count > THRESHOLD)
    return dtype_base(edge_type(rewrite_input(rewrite, THRESHOLD)).dtype) == DT(FLOAT);
  const AttrValue *threshold = node_attr(rewrite->node, "iou_threshold");
  if (threshold->value_case != ATTR_KIND(F)) return false;
  const graph_edge *in = rewrite->node->inputs.items;
  rewrite_replace(rewrite, "NonMaxSuppressionV2",
                  EDGES(in[BOXES], in[SCORES], in[MAX_OUTPUT_SIZE], number(rewrite, threshold->f)));
  return rewrite->status == GRAPHFERRY_OK;
}

/* The ops that take boxes need a threshold between 0 and 1. */
static bool takes_boxes(const rewriter *rewrite) {
  return !text_equal(rewrite->node->op, "NonMaxSuppressionWithOverlaps");
}

/* The next float above or below: a little over half a unit in the last place is added. Kernels take
 * numbers below FLT_MIN for 0. */
static graph_edge step(rewriter *rewrite, graph_edge threshold, const char *op) {
  graph_edge size = EMIT(rewrite, "Abs", threshold);
  graph_edge half_unit = EMIT(rewrite, "Mul", size, number(rewrite, 0x1.000002p-24F));
  return EMIT(rewrite, op, threshold,
              EMIT(rewrite, "Maximum", half_unit, number(rewrite, FLT_MIN)));
}

static bool may_be(rewriter *rewrite, double limit) {
  double value;
  return takes_boxes(rewrite) &&
         (!rewrite_read_number(rewrite, THRESHOLD, &value) || value == limit);
}

/* No overlap is above 1, and boxes without area overlap nothing. */
bool raise_threshold(rewriter *rewrite) {
  if (!take_float_threshold(rewrite)) return false;
  graph_edge *in = rewrite->node->inputs.items, raised = step(rewrite, in[THRESHOLD], "Add");
  if (may_be(rewrite, 1)) {
    graph_edge one = number(rewrite, 1), can_drop = EMIT(rewrite, "Less", in[THRESHOLD], one);
    can_drop = rewrite_cast(rewrite, can_drop, dtype_base(edge_type(in[BOXES]).dtype));
    in[BOXES] = EMIT(rewrite, "Mul", in[BOXES], can_drop);
    raised = EMIT(rewrite, "Minimum", raised, one);
  }
  in[THRESHOLD] = raised;
  return true;
}

static const char padding_key[] = "pad_to_max_output_size";

static graph_edge pad_to_maximum(rewriter *rewrite, graph_edge vector, graph_edge count) {
  if (!attr_as_bool(node_attr(rewrite->node, padding_key), false)) return vector;
  graph_edge missing = EMIT(rewrite, "Sub", rewrite_input(rewrite, MAX_OUTPUT_SIZE), count);
  graph_edge sizes = EMIT(rewrite, "Pack", rewrite_int(rewrite, 0), missing);
  return EMIT(rewrite, "Pad", vector, EMIT(rewrite, "Pack", sizes));
}

/* The node gives the boxes that were kept, in V5 their scores, and from V4 on their number. */
static bool forward_boxes(rewriter *rewrite, graph_edge kept) {
  size_t last = rewrite->node->output_count - 1;
  graph_edge count = last ? EMIT(rewrite, "Size", kept) : kept;
  graph_edge results[3] = {pad_to_maximum(rewrite, kept, count), count, count};
  if (last == 2)
    results[1] = pad_to_maximum(
        rewrite, EMIT(rewrite, "Gather", rewrite_input(rewrite, SCORES), kept), count);
  rewrite_forward(rewrite, (edge_list){results, last + 1});
  return true;
}

/* With the threshold 0, the first box dropped all others. */
bool lower_threshold(rewriter *rewrite) {
  if (!take_float_threshold(rewrite)) return false;
  graph_edge *in = rewrite->node->inputs.items, given = in[THRESHOLD];
  bool may_be_zero = may_be(rewrite, 0);
  in[THRESHOLD] = step(rewrite, given, "Sub");
  if (!may_be_zero) return true;
  graph_edge zero = number(rewrite, 0), is_positive = EMIT(rewrite, "Greater", given, zero);
  graph_edge one_box = EMIT(rewrite, "Minimum", in[MAX_OUTPUT_SIZE], rewrite_int(rewrite, 1));
  graph_edge most = EMIT(rewrite, "Select", is_positive, in[MAX_OUTPUT_SIZE], one_box);
  in[THRESHOLD] = EMIT(rewrite, "Maximum", in[THRESHOLD], zero);
  graph_edge kept = rewrite_copy(rewrite);
  if (rewrite->status != GRAPHFERRY_OK) return false;
  kept.node->inputs.items[MAX_OUTPUT_SIZE] = most;
  rewrite_require(rewrite, attr_remove(rewrite->graph->memory, &kept.node->attrs, padding_key));
  return forward_boxes(rewrite, kept);
}

/* For V4, and for V5, which also gives the scores. */
bool downgrade_suppression(rewriter *rewrite) {
  double sigma;
  bool gives_scores = rewrite->node->inputs.count > SIGMA;
  if (gives_scores && (!rewrite_read_number(rewrite, SIGMA, &sigma) || sigma != 0)) return false;
  edge_list inputs = {rewrite->node->inputs.items, SIGMA};
  return forward_boxes(rewrite, rewrite_emit(rewrite, "NonMaxSuppressionV3", inputs));
}
