#include "lowering/builder/tensor.h"

dims dims_insert(builder *b, dims into, size_t axis, scalar size) {
  if (into.rank == MAX_RANK) {
    refuse(b, "it needs more than %d dimensions", MAX_RANK);
    return into;
  }
  for (size_t i = into.rank++; i > axis; i--) into.at[i] = into.at[i - 1];
  return dims_with(into, axis, size);
}

dims dims_join(builder *b, dims first, dims second) {
  for (size_t i = 0; i < second.rank; i++) first = dims_append(b, first, second.at[i]);
  return first;
}

dims dims_remove(dims from, size_t axis) {
  for (size_t i = axis + 1; i < from.rank; i++) from.at[i - 1] = from.at[i];
  from.rank--;
  return from;
}

dims dims_range(dims from, size_t start, size_t end) {
  dims part = {0};
  for (size_t i = start; i < end; i++) part.at[part.rank++] = from.at[i];
  return part;
}

dims dims_filled(builder *b, size_t rank, int64_t value) {
  dims filled = {0};
  while (filled.rank < rank) filled.at[filled.rank++] = index_of(b, value);
  return filled;
}

bool dims_equal(dims x, dims y) {
  return x.rank == y.rank && memcmp(x.at, y.at, x.rank * sizeof *x.at) == 0;
}

int64_t dims_known_count(dims of) {
  int64_t count = 1;
  for (size_t i = 0; i < of.rank; i++)
    if (is_known(of.at[i], 0)) return 0;
  for (size_t i = 0; i < of.rank; i++)
    if (!of.at[i]->is_constant || of.at[i]->integer < 0 ||
        __builtin_mul_overflow(count, of.at[i]->integer, &count))
      return -1;
  return count;
}

dims broadcast_dims(builder *b, dims x, dims y) {
  if (x.rank < y.rank) return broadcast_dims(b, y, x);
  for (size_t i = 1; i <= y.rank; i++)
    x.at[x.rank - i] = broadcast_size(b, x.at[x.rank - i], y.at[y.rank - i]);
  return x;
}

dims same_dims(builder *b, dims x, dims y) {
  require(b, scalar_integer(b, DT(BOOL), x.rank == y.rank), "the ranks do not match");
  for (size_t i = 0; i < x.rank && i < y.rank; i++) x.at[i] = same_size(b, x.at[i], y.at[i]);
  return x;
}

int32_t op_add_dims(builder *b, MlirOperationState *op, const char *attribute, dims values) {
  int64_t known[MAX_RANK];
  int32_t operands = 0;
  for (size_t i = 0; i < values.rank; i++) {
    known[i] = values.at[i]->is_constant ? values.at[i]->integer : mlirShapedTypeGetDynamicSize();
    if (values.at[i]->is_constant) continue;
    op_add_operand(op, scalar_value(b, values.at[i]));
    operands++;
  }
  if (attribute) op_set_ints(b, op, attribute, known, values.rank);
  return operands;
}
