/* Rules for ops that rearrange a tensor, or put tensors together. */
#include <inttypes.h>

#include "transforms/shapes/rules.h"

void infer_shape(rule_context *c) {
  for (size_t i = 0; i < c->node->output_count; i++) {
    set_output(c, i, SHAPE(c, rank_of(input(c, i))));
  }
}

void infer_broadcast_args(rule_context *c) {
  int64_t a = dim(input_of_rank(c, 0, 1), 0);
  int64_t b = dim(input_of_rank(c, 1, 1), 0);
  set_output(c, 0, SHAPE(c, size_most(a, b)));
}

void infer_concat_offset(rule_context *c) {
  for (size_t i = 0; i < c->node->output_count; i++) set_output(c, i, input(c, i + 1));
}

void infer_where(rule_context *c) {
  set_output(c, 0, SHAPE(c, UNKNOWN_SIZE, rank_of(input(c, 0))));
}

void infer_ensure_shape(rule_context *c) {
  set_output(c, 0, shape_merge(c, input(c, 0), shape_attr(c, "shape", 0)));
}

/* The product of the known sizes, and where the others are. */
typedef struct size_survey {
  int64_t product;
  size_t unknown_count;
  int64_t unknown_axis;
} size_survey;

static size_survey survey_sizes(shape of) {
  size_survey survey = {.product = 1};
  for (uint32_t i = 0; i < of.rank; i++) {
    if (of.dims[i] == UNKNOWN_SIZE) {
      survey.unknown_count++;
      survey.unknown_axis = i;
    } else {
      survey.product = size_multiply(survey.product, of.dims[i]);
    }
  }
  return survey;
}

void infer_reshape(rule_context *c) {
  shape from = input(c, 0);
  shape to = input_as_shape(c, 1);
  int64_t count = element_count(from);
  size_survey target = survey_sizes(to);
  if (to.ranked && count != UNKNOWN_SIZE && target.product != UNKNOWN_SIZE) {
    bool fills = target.unknown_count == 1 && target.product > 0;
    if (fills ? count % target.product != 0 : !target.unknown_count && count != target.product) {
      contradict(c, "cannot reshape %s to %s", shape_label_of(from).text, shape_label_of(to).text);
    }
    if (fills) to = with_dim(c, to, target.unknown_axis, count / target.product);
  }
  set_output(c, 0, to);
}

/* Inserts an axis, which may come after the last. */
static shape insert_axis(rule_context *c, shape into, int64_t axis, int64_t size) {
  if (!into.ranked || !resolve_axis(c, (int64_t)into.rank + 1, &axis)) return UNRANKED_SHAPE;
  return shape_splice(c, into, axis, 0, SHAPE(c, size));
}

void infer_expand_dims(rule_context *c) {
  int64_t axis = 0;
  if (input_item(c, 1, 0, &axis)) set_output(c, 0, insert_axis(c, input(c, 0), axis, 1));
}

void infer_one_hot(rule_context *c) {
  set_output(c, 0, insert_axis(c, input(c, 0), int_attr(c, "axis", -1), input_as_size(c, 1)));
}

void infer_squeeze(rule_context *c) {
  shape from = input(c, 0);
  if (!from.ranked) return;
  const AttrValue__ListValue *axes = attr_as_list(node_attr(c->node, "squeeze_dims"));
  bool listed[RANK_LIMIT] = {0};
  for (size_t i = 0; i < axes->n_i; i++) {
    int64_t axis = axes->i[i];
    if (!resolve_axis(c, from.rank, &axis)) return;
    (void)size_merge(c, from.dims[axis], 1);
    listed[axis] = true;
  }
  int64_t kept[RANK_LIMIT];
  size_t rank = 0;
  for (uint32_t i = 0; i < from.rank; i++) {
    if (axes->n_i == 0 && from.dims[i] == UNKNOWN_SIZE) return;
    if (axes->n_i ? !listed[i] : from.dims[i] != 1) kept[rank++] = from.dims[i];
  }
  set_output(c, 0, shape_of_sizes(c, kept, rank));
}

void infer_transpose(rule_context *c) {
  int64_t rank = input(c, 0).ranked ? input(c, 0).rank : element_count(input(c, 1));
  const tensor_view *order = input_constant(c, 1);
  if (rank < 0 && order) rank = (int64_t)order->count;
  /* A scalar passes too, with an order of one element. */
  if (rank < 2) {
    set_output(c, 0, input(c, 0));
    return;
  }
  (void)size_merge(c, rank, element_count(input(c, 1)));
  shape result;
  int64_t *dims = store_shape(c->store, rank, &result);
  for (uint32_t i = 0; i < result.rank; i++) {
    int64_t axis = 0;
    if (input_item(c, 1, i, &axis) && resolve_axis(c, rank, &axis)) {
      dims[i] = dim(input(c, 0), axis);
    }
  }
  set_output(c, 0, result);
}

void infer_pack(rule_context *c) {
  hold_like_inputs(c, 0, c->node->inputs.count);
  shape each = UNRANKED_SHAPE;
  size_t count = c->node->inputs.count;
  for (size_t i = 0; i < count; i++) each = shape_merge(c, each, input(c, i));
  set_output(c, 0, insert_axis(c, each, int_attr(c, "axis", 0), (int64_t)count));
}

/* Concat has its axis first, and ConcatV2 last. */
void infer_concat(rule_context *c) {
  size_t first = text_equal(c->node->op, "Concat"), count = c->node->inputs.count;
  size_t end = first || count == 0 ? count : count - 1;
  int64_t rank = UNKNOWN_SIZE;
  for (size_t i = first; i < end && rank < 0; i++) rank = rank_of(input(c, i));
  shape result;
  int64_t *dims = store_shape(c->store, rank, &result);
  int64_t axis = 0;
  if (dims && input_as_axis(c, first ? 0 : end, result, &axis)) {
    dims[axis] = 0;
    for (size_t i = first; i < end; i++) {
      shape part = input_of_rank(c, i, rank);
      for (int64_t k = 0; k < rank; k++) {
        dims[k] =
            k == axis ? size_add(dims[k], dim(part, k)) : size_merge(c, dims[k], dim(part, k));
      }
    }
  }
  set_output(c, 0, result);
}

void infer_tile(rule_context *c) {
  shape multiples = input_as_shape(c, 1);
  shape from = input_of_rank(c, 0, rank_of(multiples));
  shape result;
  int64_t *dims = store_shape(c->store, rank_of(from), &result);
  for (uint32_t i = 0; i < result.rank; i++) {
    dims[i] = size_multiply(dim(from, i), dim(multiples, i));
  }
  set_output(c, 0, result);
}

void infer_broadcast_to(rule_context *c) {
  shape from = input(c, 0);
  shape to = input_as_shape(c, 1);
  if (to.ranked && from.rank > to.rank) contradict(c, "cannot broadcast to rank %" PRIu32, to.rank);
  for (int64_t back = 1; back <= from.rank && back <= to.rank; back++) {
    int64_t size = dim(from, -back);
    if (size > 1) to = with_dim(c, to, -back, size_merge(c, size, dim(to, -back)));
  }
  set_output(c, 0, to);
}

shape apply_paddings(rule_context *c, shape from, size_t paddings, bool adds) {
  shape result;
  int64_t *dims = store_shape(c->store, rank_of(from), &result);
  for (size_t i = 0; i < result.rank; i++) {
    int64_t before = 0;
    int64_t after = 0;
    if (input_item(c, paddings, 2 * i, &before) && input_item(c, paddings, 2 * i + 1, &after)) {
      int64_t both = size_add(before, after);
      dims[i] = adds ? size_add(from.dims[i], both) : size_subtract(c, from.dims[i], both);
    }
  }
  return result;
}

static shape padded_input(rule_context *c) {
  return input_of_rank(c, 0, dim(input_of_rank(c, 1, 2), 0));
}

void infer_pad(rule_context *c) {
  set_output(c, 0, apply_paddings(c, padded_input(c), 1, true));
}

void infer_pad_gradient(rule_context *c) {
  set_output(c, 0, apply_paddings(c, padded_input(c), 1, false));
}

void infer_bitcast(rule_context *c) {
  const dtype_info *from = dtype_describe(attr_as_type(node_attr(c->node, "T")));
  const dtype_info *to = dtype_describe(attr_as_type(node_attr(c->node, "type")));
  if (!from || !to || !from->size || !to->size) return;
  shape result = input(c, 0);
  if (from->size > to->size) result = shape_concat(c, result, SHAPE(c, from->size / to->size));
  if (from->size < to->size) {
    (void)size_merge(c, dim(result, -1), to->size / from->size);
    result = dims_before(result, -1);
  }
  set_output(c, 0, result);
}

void infer_dynamic_stitch(rule_context *c) {
  size_t parts = c->node->inputs.count / 2;
  shape row = UNRANKED_SHAPE;
  int64_t last_index = -1;
  bool all_known = true;
  for (size_t i = 0; i < parts; i++) {
    all_known &= input_constant(c, i) != NULL;
    int64_t index = 0;
    for (size_t k = 0; input_item(c, i, k, &index); k++)
      if (index > last_index) last_index = index;
    if (input(c, i).ranked) {
      row = shape_merge(c, row, dims_from(input(c, parts + i), input(c, i).rank));
    }
  }
  int64_t rows = all_known && last_index < ITEM_LIMIT ? last_index + 1 : UNKNOWN_SIZE;
  set_output(c, 0, shape_concat(c, SHAPE(c, rows), row));
}
