#include "models/checkpoint/slice.h"

#include <ctype.h>

enum { WHOLE_DIMENSION = -1 };

/* Makes `out` all of `tensor`, and gives its lengths, for narrow() to change. */
static int64_t *start_slice(arena *memory, shape tensor, slice *out) {
  int64_t *lengths = ARENA_ARRAY(memory, int64_t, tensor.rank);
  out->start = ARENA_ARRAY(memory, int64_t, tensor.rank);
  out->whole = ARENA_ARRAY(memory, bool, tensor.rank);
  if (!lengths || !out->start || !out->whole) return NULL;
  for (size_t i = 0; i < tensor.rank; i++) {
    lengths[i] = tensor.dims[i];
    out->whole[i] = true;
  }
  out->shape = (shape){.ranked = true, .rank = tensor.rank, .dims = lengths};
  return lengths;
}

static bool narrow(slice *part, int64_t *lengths, size_t axis, int64_t start, int64_t length) {
  if (length == WHOLE_DIMENSION) return start == 0;
  if (start < 0 || length < 0 || length > lengths[axis] - start) return false;
  part->start[axis] = start;
  part->whole[axis] = false;
  lengths[axis] = length;
  return true;
}

graphferry_status slice_from_proto(arena *memory, const CheckpointSlice *proto, shape tensor,
                                   slice *out, graphferry_error *error) {
  bool fits = proto->n_extent == tensor.rank;
  int64_t *lengths = start_slice(memory, tensor, out);
  TRY_ALLOC(error, lengths);
  for (size_t i = 0; fits && i < tensor.rank; i++) {
    const CheckpointSlice__Extent *extent = proto->extent[i];
    fits = narrow(out, lengths, i, extent->start,
                  extent->has_length_case ? extent->length : WHOLE_DIMENSION);
  }
  if (fits) return GRAPHFERRY_OK;
  return error_set(error, GRAPHFERRY_MALFORMED, "a slice lies outside the shape %s",
                   shape_label_of(tensor).text);
}

static bool take_character(span *text, char wanted) {
  if (!text->size || *text->data != wanted) return false;
  *text = span_after(*text, 1);
  return true;
}

static bool take_size(span *text, int64_t *out) {
  size_t digits = 0;
  for (*out = 0; digits < text->size && digits < 18 && isdigit((uint8_t)text->data[digits]);)
    *out = *out * 10 + (text->data[digits++] - '0');
  *text = span_after(*text, digits);
  return digits > 0;
}

static bool parse_box(span text, shape tensor, slice *out, int64_t *lengths) {
  int64_t size, start;
  for (size_t i = 0; i < tensor.rank; i++)
    if (!take_size(&text, &size) || size != tensor.dims[i] || !take_character(&text, ' '))
      return false;
  for (size_t i = 0; i < tensor.rank; i++) {
    if (i && !take_character(&text, ':')) return false;
    if (take_character(&text, '-')) continue;
    if (!take_size(&text, &start) || !take_character(&text, ',') || !take_size(&text, &size) ||
        !narrow(out, lengths, i, start, size))
      return false;
  }
  return !text.size;
}

graphferry_status slice_parse(arena *memory, span text, shape tensor, slice *out,
                              graphferry_error *error) {
  int64_t *lengths = start_slice(memory, tensor, out);
  TRY_ALLOC(error, lengths);
  if (!text.size || parse_box(text, tensor, out, lengths)) return GRAPHFERRY_OK;
  return error_set(error, GRAPHFERRY_MALFORMED,
                   "the model asks for the shape and slice '%.*s', but the saved shape is %s",
                   SPAN_FORMAT(text), shape_label_of(tensor).text);
}

/* Big-endian in the fewest bytes that leave room for as many leading ones, which a negative
 * number has inverted. Such numbers sort as their bytes do. */
static void write_ordered_number(writer *out, int64_t value) {
  uint64_t magnitude = (uint64_t)(value < 0 ? ~value : value);
  size_t size = 1;
  while (size < 10 && magnitude >> (7 * size - 1)) size++;
  unsigned header = 0xFFFF0000U >> size;
  for (size_t i = 0; i < size; i++) {
    size_t shift = 8 * (size - 1 - i);
    uint64_t byte = shift < 64 ? magnitude >> shift : 0;
    if (i < 2) byte ^= header >> (8 - 8 * i);
    writer_char(out, (char)(value < 0 ? ~byte : byte));
  }
}

void slice_write_key(writer *out, span tensor_key, const slice *part) {
  writer_char(out, 0);
  for (size_t i = 0; i < tensor_key.size; i++) {
    char byte = tensor_key.data[i];
    writer_char(out, byte);
    if (byte == '\0' || byte == '\xFF') writer_char(out, (char)~byte);
  }
  writer_bytes(out, "\0\1", 2);
  writer_char(out, (char)(part->shape.rank != 0)); /* How many bytes the rank takes. */
  if (part->shape.rank) writer_char(out, (char)part->shape.rank);
  for (size_t i = 0; i < part->shape.rank; i++) {
    write_ordered_number(out, part->start[i]);
    write_ordered_number(out, part->whole[i] ? WHOLE_DIMENSION : part->shape.dims[i]);
  }
}

/* How far two slices run together along an axis, and from where. */
static uint64_t shared_length(const slice *a, const slice *b, size_t axis, int64_t *start) {
  int64_t a_end = a->start[axis] + a->shape.dims[axis];
  int64_t b_end = b->start[axis] + b->shape.dims[axis];
  int64_t end = a_end < b_end ? a_end : b_end;
  *start = a->start[axis] > b->start[axis] ? a->start[axis] : b->start[axis];
  return end > *start ? (uint64_t)(end - *start) : 0;
}

uint64_t slice_overlap(const slice *a, const slice *b) {
  uint64_t count = 1;
  int64_t start;
  for (size_t i = 0; i < a->shape.rank; i++) count *= shared_length(a, b, i, &start);
  return count;
}

bool slice_copy(const slice *from, const char *source, const slice *to, char *target,
                size_t element_size, char *filled) {
  uint64_t count = slice_overlap(from, to), run = 1;
  int64_t start;
  /* Elements lie together in both up to, and along, the last axis on which the slices differ. */
  for (size_t i = to->shape.rank; i--;) {
    run *= shared_length(from, to, i, &start);
    if (from->start[i] != to->start[i] || from->shape.dims[i] != to->shape.dims[i]) break;
  }
  for (uint64_t done = 0; done < count; done += run) {
    uint64_t rest = done, from_index = 0, to_index = 0, from_stride = 1, to_stride = 1;
    for (size_t i = to->shape.rank; i--;) {
      uint64_t length = shared_length(from, to, i, &start);
      if (!length) return true;
      from_index += ((uint64_t)(start - from->start[i]) + rest % length) * from_stride;
      to_index += ((uint64_t)(start - to->start[i]) + rest % length) * to_stride;
      from_stride *= (uint64_t)from->shape.dims[i];
      to_stride *= (uint64_t)to->shape.dims[i];
      rest /= length;
    }
    if (memchr(filled + to_index, true, run)) return false;
    memset(filled + to_index, true, run);
    memcpy(target + to_index * element_size, source + from_index * element_size,
           run * element_size);
  }
  return true;
}
