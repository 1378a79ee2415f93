#include "graph/shape.h"

bool shape_from_proto(arena *memory, const TensorShapeProto *proto, shape *out) {
  *out =
      proto && (proto->unknown_rank || proto->n_dim > RANK_LIMIT) ? UNRANKED_SHAPE : SCALAR_SHAPE;
  if (!proto || !out->ranked || !proto->n_dim) return true;
  int64_t *dims = ARENA_ARRAY(memory, int64_t, proto->n_dim);
  if (!dims) return false;
  for (size_t i = 0; i < proto->n_dim; i++)
    dims[i] = proto->dim[i]->size < 0 ? UNKNOWN_SIZE : proto->dim[i]->size;
  *out = (shape){true, (uint32_t)proto->n_dim, dims};
  return true;
}

TensorShapeProto *shape_to_proto(arena *memory, shape from) {
  TensorShapeProto *proto = ARENA_NEW(memory, TensorShapeProto);
  if (!proto) return NULL;
  *proto = (TensorShapeProto)TENSOR_SHAPE_PROTO__INIT;
  proto->unknown_rank = !from.ranked;
  if (!from.ranked || !from.rank) return proto;
  TensorShapeProto__Dim *dims = ARENA_ARRAY(memory, TensorShapeProto__Dim, from.rank);
  proto->dim = ARENA_ARRAY(memory, TensorShapeProto__Dim *, from.rank);
  if (!dims || !proto->dim) return NULL;
  proto->n_dim = from.rank;
  for (size_t i = 0; i < from.rank; i++) {
    dims[i] = (TensorShapeProto__Dim)TENSOR_SHAPE_PROTO__DIM__INIT;
    dims[i].size = from.dims[i];
    proto->dim[i] = &dims[i];
  }
  return proto;
}

bool shape_equal(shape a, shape b) {
  if (!a.ranked || !b.ranked) return a.ranked == b.ranked;
  return a.rank == b.rank && (!a.rank || memcmp(a.dims, b.dims, a.rank * sizeof *a.dims) == 0);
}

bool shape_compatible(shape a, shape b) {
  if (!a.ranked || !b.ranked) return true;
  if (a.rank != b.rank) return false;
  for (size_t i = 0; i < a.rank; i++)
    if (a.dims[i] != b.dims[i] && a.dims[i] != UNKNOWN_SIZE && b.dims[i] != UNKNOWN_SIZE)
      return false;
  return true;
}

bool shape_element_count(shape of, uint64_t *out) {
  if (!of.ranked) return false;
  int64_t count = 1;
  for (size_t i = 0; i < of.rank; i++)
    if (of.dims[i] < 0 || __builtin_mul_overflow(count, of.dims[i], &count)) return false;
  *out = (uint64_t)count;
  return true;
}

void shape_write(writer *out, shape value) {
  writer_text(out, value.ranked ? "[" : "[*");
  for (size_t i = 0; value.ranked && i < value.rank; i++) {
    if (i) writer_char(out, ',');
    if (value.dims[i] < 0)
      writer_char(out, '?');
    else
      writer_int(out, value.dims[i]);
  }
  writer_char(out, ']');
}

shape_label shape_label_of(shape value) {
  shape_label label = {""};
  bool is_cut = value.rank > LABEL_RANK_LIMIT;
  if (is_cut) value.rank = LABEL_RANK_LIMIT;
  writer out = {.data = label.text, .capacity = sizeof label.text}; /* It never has to grow. */
  shape_write(&out, value);
  if (is_cut) memcpy(label.text + out.size - 1, ",...]", sizeof ",...]");
  return label;
}
