/* Non-maximum suppression. A box is two opposite corners: y1, x1, y2, x2. */
#include <float.h>

#include "lowering/ops/rule.h"

typedef struct box {
  scalar low[2], high[2], area;
} box;

static box read_box(builder *b, tensor *boxes, dims place) {
  box read = {.area = scalar_number(b, DT(FLOAT), 1)};
  for (int i = 0; i < 2; i++) {
    scalar from =
        convert(b, read_element(b, boxes, dims_append(b, place, index_of(b, i))), DT(FLOAT));
    scalar to =
        convert(b, read_element(b, boxes, dims_append(b, place, index_of(b, i + 2))), DT(FLOAT));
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
  box winner = read_box(b, boxes, DIMS(picked));
  scalar out = scalar_extreme(b, DT(FLOAT), false), is_soft = less(b, like(b, out, 0), job->sigma);
  loop each = loop_over(b, DT(FLOAT), scores->shape);
  while (loop_next(&each)) {
    box other = read_box(b, boxes, each.position);
    scalar overlap = intersection_over_union(b, &winner, &other),
           score = read_element(b, scores, each.position);
    scalar exponent =
        multiply(b, multiply(b, divide(b, like(b, out, -0.5), job->sigma), overlap), overlap);
    scalar kept = choose(b, is_soft, multiply(b, score, apply_math(b, "math.exp", exponent)),
                         choose(b, less(b, job->overlap_threshold, overlap), out, score));
    scalar is_running =
        both(b, less(b, job->score_threshold, score), not_equal(b, each.position.at[0], picked));
    each.value = choose(b, is_running, kept, out);
  }
  return each.result;
}

/* TensorFlow lowers a score only once it is the best, so a negative one, which that would raise,
 * keeps its rank. */
static scalar find_best(builder *b, tensor *scores, tensor *given) {
  loop each = loop_over(b, DT(FLOAT), scores->shape);
  while (loop_next(&each))
    each.value =
        minimum(b, read_element(b, scores, each.position), read_element(b, given, each.position));
  return read_element(b, build_arg_extreme(b, each.result, 0, true), NO_DIMS);
}

static void pick_boxes(builder *b, suppression *job, tensor *boxes, tensor *scores) {
  scalar zero = job->count = index_of(b, 0);
  job->places = build_zeros(b, DT(INT32), DIMS(job->limit));
  job->scores = build_zeros(b, DT(FLOAT), DIMS(job->limit));
  tensor *given = scores = build_convert(b, scores, DT(FLOAT));
  for_loop each = {b, minimum(b, job->limit, scores->shape.at[0]),
                   .tensors = {&job->places, &job->scores, &scores}, .scalars = {&job->count}};
  while (for_next(&each)) {
    scalar best = find_best(b, scores, given);
    scalar score = read_element(b, scores, DIMS(best)),
           passes = less(b, job->score_threshold, score);
    job->places = write_element(b, job->places, DIMS(each.index),
                                convert(b, choose(b, passes, best, zero), DT(INT32)));
    job->scores = write_element(b, job->scores, DIMS(each.index),
                                choose(b, passes, score, like(b, score, 0)));
    scores = suppress(b, job, boxes, scores, best);
    job->count = add(b, job->count, convert(b, passes, DT_INDEX));
  }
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
  scalar kept = is_padded ? job.limit : job.count;
  size_t outputs = op->node->output_count;
  if (outputs > 1) op->out[outputs - 1] = build_scalar(b, convert(b, job.count, DT(INT32)));
  if (outputs > 2)
    op->out[1] = build_convert(b, build_head(b, job.scores, 0, kept), output_dtype(op, 1));
  return build_head(b, job.places, 0, kept);
}

/* CombinedNonMaxSuppression picks, in each round and for each image, the best pair of a box and a
 * class. That merges the classes in the order in which each alone would pick. */
typedef struct detection {
  tensor *boxes; /* [image, box, 1 or class, corner] */
  scalar classes, per_class, overlap_threshold;
} detection;

static dims place_of_pair(builder *b, const detection *job, scalar image, scalar pair) {
  scalar own = choose(b, equals(b, job->boxes->shape.at[2], 1), index_of(b, 0),
                      modulo(b, pair, job->classes));
  return DIMS(image, divide(b, pair, job->classes), own);
}

static tensor *count_picks(builder *b, const detection *job, tensor *counts, tensor *picked) {
  loop each = loop_over(b, DT_INDEX, counts->shape);
  while (loop_next(&each)) {
    scalar class = modulo(b, read_element(b, picked, DIMS(each.position.at[0])), job->classes);
    each.value = add(b, read_element(b, counts, each.position),
                     convert(b, equal(b, class, each.position.at[1]), DT_INDEX));
  }
  return each.result;
}

static tensor *suppress_in_class(builder *b, const detection *job, tensor *scores, tensor *counts,
                                 tensor *picked) {
  loop each = loop_over(b, DT(FLOAT), scores->shape);
  while (loop_next(&each)) {
    scalar image = each.position.at[0], pair = each.position.at[1],
           best = read_element(b, picked, DIMS(image));
    scalar class = modulo(b, pair, job->classes);
    box winner = read_box(b, job->boxes, place_of_pair(b, job, image, best));
    box other = read_box(b, job->boxes, place_of_pair(b, job, image, pair));
    scalar is_full = at_most(b, job->per_class, read_element(b, counts, DIMS(image, class)));
    scalar overlaps = less(b, job->overlap_threshold, intersection_over_union(b, &winner, &other));
    scalar is_out = both(b, equal(b, class, modulo(b, best, job->classes)),
                         either(b, either(b, is_full, overlaps), equal(b, pair, best)));
    each.value = choose(b, is_out, scalar_extreme(b, DT(FLOAT), false),
                        read_element(b, scores, each.position));
  }
  return each.result;
}

/* Gives the pairs and their scores, as [image, round]. */
static void pick_pairs(builder *b, const detection *job, tensor *scores, scalar rounds,
                       tensor *out[2]) {
  dims extents = DIMS(scores->shape.at[0], rounds);
  out[0] = build_zeros(b, DT_INDEX, extents);
  out[1] = build_splat(b, scalar_extreme(b, DT(FLOAT), false), extents);
  tensor *counts = build_zeros(b, DT_INDEX, dims_with(extents, 1, job->classes));
  for_loop each = {b, minimum(b, rounds, scores->shape.at[1]),
                   .tensors = {&out[0], &out[1], &scores, &counts}};
  while (for_next(&each)) {
    tensor *picked = build_arg_extreme(b, scores, 1, true);
    out[0] = build_set_item(b, out[0], 1, each.index, picked);
    out[1] = build_set_item(b, out[1], 1, each.index, build_gather(b, scores, picked, 1, 1));
    counts = count_picks(b, job, counts, picked);
    scores = suppress_in_class(b, job, scores, counts, picked);
  }
}

static tensor *lower_combined_suppression(builder *b, const operation *op) {
  enum { BOXES, SCORES, CLASSES, COUNTS };
  dims given = op->in[1]->shape;
  scalar choices = op->in[0]->shape.at[2], rounds = input_index(b, op, 3), zero = index_of(b, 0);
  detection job = {.classes = given.at[2], .per_class = input_index(b, op, 2)};
  job.boxes = tensor_assume(b, op->in[0], DIMS(given.at[0], given.at[1], choices, index_of(b, 4)));
  job.overlap_threshold = float_input(b, op, 4, 0);
  scalar threshold = float_input(b, op, 5, 0), pairs = multiply(b, given.at[1], job.classes);
  require(b, either(b, equals(b, choices, 1), equal(b, choices, job.classes)),
          "the shapes do not match");
  require(b, less(b, zero, minimum(b, minimum(b, rounds, job.per_class), job.classes)),
          "a size is not positive");
  if (bool_attr(op, "pad_per_class"))
    rounds = minimum(b, rounds, multiply(b, job.per_class, job.classes));
  tensor *picked[2];
  pick_pairs(b, &job, build_reshape(b, op->in[1], DIMS(given.at[0], pairs)), rounds, picked);
  /* A round without a pick names box 0, which must then exist. */
  job.boxes = build_resize_axis(b, job.boxes, 1, maximum(b, given.at[1], index_of(b, 1)));
  for (size_t output = BOXES; output <= COUNTS; output++) {
    dims extents =
        output == BOXES ? dims_append(b, picked[0]->shape, index_of(b, 4)) : picked[0]->shape;
    loop each = loop_over(b, output_dtype(op, output), extents);
    while (loop_next(&each)) {
      dims at = dims_range(each.position, 0, 2);
      scalar pair = read_element(b, picked[0], at), score = read_element(b, picked[1], at);
      scalar value =
          output == BOXES ? read_element(b, job.boxes,
                                         dims_append(b, place_of_pair(b, &job, at.at[0], pair),
                                                     each.position.at[2]))
          : output == SCORES
              ? score
              : convert(b, output == CLASSES ? modulo(b, pair, job.classes) : index_of(b, 1),
                        each.dtype);
      if (output == BOXES && bool_attr(op, "clip_boxes"))
        value = minimum(b, maximum(b, value, like(b, value, 0)), like(b, value, 1));
      each.value = choose(b, less(b, threshold, score), value, like(b, value, 0));
    }
    op->out[output] =
        output == COUNTS ? build_reduction(b, SCALAR_ADD, each.result, 1U << 1) : each.result;
  }
  return op->out[BOXES];
}

const lowering_rule box_rules[] = {
    RULE("CombinedNonMaxSuppression", lower_combined_suppression, "430"),
    RULE("NonMaxSuppression", lower_suppression, "210"),
    RULE("NonMaxSuppressionV2", lower_suppression, "210"),
    RULE("NonMaxSuppressionV3", lower_suppression, "210"),
    RULE("NonMaxSuppressionV4", lower_suppression, "210"),
    RULE("NonMaxSuppressionV5", lower_suppression, "210"),
    {0},
};
