/* Ops that need their input in order, by a merge sort. */
#include "lowering/ops/rule.h"

/* The order of TopKV2: greater values first, and NaN last. */
static scalar comes_before(builder *b, scalar x, scalar y) {
  return either(b, less(b, y, x), both(b, equal(b, x, x), not_equal(b, y, y)));
}

/* A pass over the rows of `values`, whose places are in order within runs of `width`. */
typedef struct merge_pass {
  tensor *values, *runs, *merged;
  scalar width, wanted; /* Only the first `wanted` places of a run are written or read. */
} merge_pass;

static void merge_two_runs(builder *b, merge_pass *pass, scalar row, scalar start) {
  scalar length = pass->values->shape.at[1];
  scalar middle = minimum(b, add(b, start, pass->width), length);
  scalar end = minimum(b, add(b, middle, pass->width), length), left = start, right = middle;
  for_loop each = {b, minimum(b, pass->wanted, subtract(b, end, start)), .tensors = {&pass->merged},
                   .scalars = {&left, &right}};
  while (for_next(&each)) {
    /* Once a run is used up, the other's next place stands for both. */
    scalar left_is_done = equal(b, left, middle), places[2], values[2];
    scalar heads[2] = {choose(b, left_is_done, right, left),
                       choose(b, equal(b, right, end), left, right)};
    for (int i = 0; i < 2; i++) {
      places[i] = read_element(b, pass->runs, DIMS(row, heads[i]));
      values[i] = read_element(b, pass->values, DIMS(row, places[i]));
    }
    scalar takes_right = either(b, left_is_done, comes_before(b, values[1], values[0]));
    scalar place = choose(b, takes_right, places[1], places[0]);
    pass->merged = write_element(b, pass->merged, DIMS(row, add(b, start, each.index)), place);
    left = choose(b, takes_right, left, plus(b, left, 1));
    right = choose(b, takes_right, plus(b, right, 1), right);
  }
}

/* The places of the `k` greatest elements along the last axis. Equal ones keep their order. */
static tensor *find_greatest(builder *b, tensor *x, scalar k) {
  size_t last = x->shape.rank - 1;
  scalar length = x->shape.at[last];
  dims extents = DIMS(scalar_product(b, x->shape.at, last), length);
  loop places = loop_over(b, DT_INDEX, extents);
  while (loop_next(&places)) places.value = places.position.at[1];
  merge_pass pass = {build_reshape(b, x, extents), places.result, NULL, index_of(b, 1), k};
  for_loop each_pass = {b, ceil_log2(b, length), .tensors = {&pass.runs}, .scalars = {&pass.width}};
  while (for_next(&each_pass)) {
    scalar doubled = times(b, pass.width, 2);
    pass.merged = build_empty(b, DT_INDEX, extents);
    for_loop row = {b, extents.at[0], .tensors = {&pass.merged}};
    while (for_next(&row)) {
      for_loop pair = {b, divide_up(b, length, doubled), .tensors = {&pass.merged}};
      while (for_next(&pair)) merge_two_runs(b, &pass, row.index, multiply(b, pair.index, doubled));
    }
    pass.runs = pass.merged;
    pass.width = doubled;
  }
  return build_reshape(b, build_head(b, pass.runs, 1, k), dims_with(x->shape, last, k));
}

static tensor *lower_top_k(builder *b, const operation *op) {
  tensor *x = op->in[0];
  size_t last = x->shape.rank - 1;
  scalar k = input_index(b, op, 1);
  require(b, both(b, is_not_negative(b, k), at_most(b, k, x->shape.at[last])), "k is out of range");
  tensor *places = find_greatest(b, x, k);
  op->out[1] = build_convert(b, places, output_dtype(op, 1));
  return build_gather(b, x, places, last, last);
}

/* For each element of a vector, the place of the first that equals it. */
static tensor *find_first_equal(builder *b, tensor *x) {
  tensor *order = find_greatest(b, x, x->shape.at[0]), *firsts = build_empty(b, DT_INDEX, x->shape);
  scalar first = index_of(b, 0); /* Which is right if the greatest equals element 0. */
  for_loop each = {b, x->shape.at[0], .tensors = {&firsts}, .scalars = {&first}};
  while (for_next(&each)) {
    scalar place = read_element(b, order, DIMS(each.index));
    scalar is_same = equal(b, read_element(b, x, DIMS(place)), read_element(b, x, DIMS(first)));
    first = choose(b, is_same, first, place);
    firsts = write_element(b, firsts, DIMS(place), first);
  }
  return firsts;
}

static tensor *lower_unique(builder *b, const operation *op) {
  tensor *x = op->in[0], *firsts = find_first_equal(b, x);
  tensor *values = build_empty(b, x->dtype, x->shape), *ids = build_empty(b, DT_INDEX, x->shape);
  scalar count = index_of(b, 0);
  for_loop each = {b, x->shape.at[0], .tensors = {&values, &ids}, .scalars = {&count}};
  while (for_next(&each)) {
    dims at = DIMS(each.index);
    scalar first = read_element(b, firsts, at);
    values = write_element(b, values, DIMS(count), read_element(b, x, at));
    ids = write_element(b, ids, at, count);
    ids = write_element(b, ids, at, read_element(b, ids, DIMS(first)));
    count = add(b, count, convert(b, equal(b, first, each.index), DT_INDEX));
  }
  op->out[1] = build_convert(b, ids, output_dtype(op, 1));
  if (op->node->output_count > 2) {
    tensor *ones = build_splat(b, scalar_integer(b, op->out[1]->dtype, 1), x->shape);
    op->out[2] =
        build_scatter(b, build_zeros(b, ones->dtype, DIMS(count)), ids, ones, SCALAR_ADD, false);
  }
  return build_head(b, values, 0, count);
}

const lowering_rule sorting_rules[] = {
    RULE("TopKV2", lower_top_k, "+*"),
    RULE("Unique", lower_unique, "1"),
    RULE("UniqueWithCounts", lower_unique, "1"),
    {0},
};
