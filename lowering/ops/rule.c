#include "lowering/ops/rule.h"

static const char remedy[] =
    "fix the input that decides it with `set`, or its shape with `input_shapes`";

bool read_dims(builder *b, tensor *x, dims *out) {
  int64_t count = dims_known_count(x->shape);
  *out = NO_DIMS;
  if (count < 0) refuse(b, "a rank is not known until run time; %s", remedy);
  if (count > MAX_RANK) refuse(b, "it needs more than %d dimensions", MAX_RANK);
  if (b->refusal) return false;
  x = build_reshape(b, x, DIMS(index_of(b, count)));
  for (int64_t i = 0; i < count; i++) out->at[out->rank++] = read_index(b, x, DIMS(index_of(b, i)));
  return true;
}

bool read_shape(builder *b, tensor *x, dims *out) {
  if (!read_dims(b, x, out)) return false;
  for (size_t i = 0; i < out->rank; i++)
    require(b, is_not_negative(b, out->at[i]), "a size is negative");
  return !b->refusal;
}

bool to_axis(builder *b, scalar value, size_t rank, size_t *out) {
  int64_t axis = value->integer < 0 ? value->integer + (int64_t)rank : value->integer;
  if (!value->is_constant) refuse(b, "an axis is not known until run time; %s", remedy);
  if (axis < 0 || axis >= (int64_t)rank)
    refuse(b, "there is no axis %lld among %zu", (long long)value->integer, rank);
  *out = b->refusal ? 0 : (size_t)axis;
  return !b->refusal;
}

bool read_axes(builder *b, tensor *x, size_t rank, uint32_t *out) {
  dims values;
  *out = 0;
  if (!read_dims(b, x, &values)) return false;
  for (size_t i = 0, axis; i < values.rank && to_axis(b, values.at[i], rank, &axis); i++)
    *out |= 1U << axis;
  return !b->refusal;
}

bool read_index_depth(builder *b, const operation *op, const tensor *indices, size_t *out) {
  scalar depth = indices->shape.at[indices->shape.rank - 1];
  *out = (size_t)depth->integer;
  if (!depth->is_constant) refuse(b, "the last size of its indices is unknown; %s", remedy);
  if (*out > op->in[0]->shape.rank) refuse(b, "its indices address more axes than there are");
  if (attr_is(op, "bad_indices_policy", "IGNORE")) refuse(b, "ignoring bad indices is not lowered");
  return !b->refusal;
}
