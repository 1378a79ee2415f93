/* Non-maximum suppression. A box is two opposite corners: y1, x1, y2, x2. */
#include <float.h>

#include "lowering/ops/rule.h"

typedef struct box {
  scalar low[2], high[2], area;
} box;

static box read_box(builder *b, tensor *boxes, scalar index) {
  box read = {.area = scalar_number(b, DT(FLOAT), 1)};
  for (int i = 0; i < 2; i++) {
    scalar from = convert(b, read_element(b, boxes, DIMS(index, index_of(b, i))), DT(FLOAT));
    scalar to = convert(b, read_element(b, boxes, DIMS(index, index_of(b, i + 2))), DT(FLOAT));
    read.low[i] = minimum(b, from, to);
    read.high[i] = maximum(b, from, to);
    read.area = multiply(b, read.area, subtract(b, read.high[i], read.low[i]));
  }
  return read;
}

static scalar intersection_over_union(builder *b, const box *x, const box *y) {
  scalar zero = like(b, x->area, 0), shared = like(b, zero, 1);
  for (int i = 0; i < 2; i++) {
    scalar side = subtract(b, minimum(b, x->high[i], y->high[i]), maximum(b, x->low[i], y->low[i]));
    shared = multiply(b, shared, maximum(b, side, zero));
  }
  return choose(b, at_most(b, minimum(b, x->area, y->area), zero), zero,
                divide(b, shared, subtract(b, add(b, x->area, y->area), shared)));
}

typedef struct suppression {
  scalar limit, overlap_threshold, score_threshold, sigma;
  tensor *places,
      *scores; /* These have `limit` items, of which `count` are picked and the rest 0. */
  scalar count;
} suppression;

/* The scores once a box is picked. Those that are out of the running are minus infinity. */
static tensor *suppress(builder *b, const suppression *job, tensor *boxes, tensor *scores,
                        scalar picked) {
  box winner = read_box(b, boxes, picked);
  scalar out = scalar_extreme(b, DT(FLOAT), false), is_soft = less(b, like(b, out, 0), job->sigma);
  loop each = loop_over(b, DT(FLOAT), scores->shape);
  while (loop_next(&each)) {
    box other = read_box(b, boxes, each.position.at[0]);
    scalar overlap = intersection_over_union(b, &winner, &other),
           score = read_element(b, scores, each.position);
    scalar exponent =
        multiply(b, multiply(b, divide(b, like(b, out, -0.5), job->sigma), overlap), overlap);
    scalar kept = choose(b, is_soft,
                         multiply(b, score, scalar_emit(b, "math.exp", DT(FLOAT), exponent, NULL)),
                         choose(b, less(b, job->overlap_threshold, overlap), out, score));
    scalar is_running =
        both(b, less(b, job->score_threshold, score), not_equal(b, each.position.at[0], picked));
    each.value = choose(b, is_running, kept, out);
  }
  return each.result;
}

static void pick_boxes(builder *b, suppression *job, tensor *boxes, tensor *scores) {
  scalar zero = index_of(b, 0), rounds = minimum(b, job->limit, scores->shape.at[0]);
  for_loop each = {.tensors = {build_zeros(b, DT(INT32), DIMS(job->limit)),
                               build_zeros(b, DT(FLOAT), DIMS(job->limit)),
                               build_convert(b, scores, DT(FLOAT))},
                   .scalars = {zero}};
  if (!is_known(rounds, 0)) {
    for_begin(b, &each, rounds);
    scalar best = read_element(b, build_arg_extreme(b, each.tensors[2], 0, true), NO_DIMS);
    scalar score = read_element(b, each.tensors[2], DIMS(best)),
           passes = less(b, job->score_threshold, score);
    each.tensors[0] = write_element(b, each.tensors[0], DIMS(each.index),
                                    convert(b, choose(b, passes, best, zero), DT(INT32)));
    each.tensors[1] = write_element(b, each.tensors[1], DIMS(each.index),
                                    choose(b, passes, score, like(b, score, 0)));
    each.tensors[2] = suppress(b, job, boxes, each.tensors[2], best);
    each.scalars[0] = choose(b, passes, plus(b, each.scalars[0], 1), each.scalars[0]);
    for_end(b, &each);
  }
  job->places = each.tensors[0];
  job->scores = each.tensors[1];
  job->count = each.scalars[0];
}

static scalar float_input(builder *b, const operation *op, size_t input, double otherwise) {
  return input < op->input_count ? convert(b, read_only_element(b, op->in[input]), DT(FLOAT))
                                 : scalar_number(b, DT(FLOAT), otherwise);
}

/* Each version adds inputs or outputs to the one before. */
static tensor *lower_suppression(builder *b, const operation *op) {
  tensor *boxes = tensor_assume(b, op->in[0], DIMS(op->in[1]->shape.at[0], index_of(b, 4)));
  suppression job = {.limit = input_index(b, op, 2)};
  job.overlap_threshold =
      float_input(b, op, 3, attr_as_float(node_attr(op->node, "iou_threshold"), 0));
  job.score_threshold = float_input(b, op, 4, -FLT_MAX);
  job.sigma = float_input(b, op, 5, 0);
  require(b, is_not_negative(b, job.limit), "max_output_size is negative");
  bool is_padded = bool_attr(op, "pad_to_max_output_size");
  if (!is_padded) job.limit = minimum(b, job.limit, boxes->shape.at[0]);
  pick_boxes(b, &job, boxes, op->in[1]);
  slice picked =
      slice_along(b, DIMS(job.limit), 0, index_of(b, 0), is_padded ? job.limit : job.count);
  size_t outputs = op->node->output_count;
  if (outputs > 1) op->out[outputs - 1] = build_scalar(b, convert(b, job.count, DT(INT32)));
  if (outputs > 2)
    op->out[1] = build_convert(b, build_slice(b, job.scores, picked), output_dtype(op, 1));
  return build_slice(b, job.places, picked);
}

const lowering_rule box_rules[] = {
    RULE("NonMaxSuppression", lower_suppression, "210"),
    RULE("NonMaxSuppressionV2", lower_suppression, "210"),
    RULE("NonMaxSuppressionV3", lower_suppression, "210"),
    RULE("NonMaxSuppressionV4", lower_suppression, "210"),
    RULE("NonMaxSuppressionV5", lower_suppression, "210"),
    {0},
};
