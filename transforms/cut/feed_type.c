#include "transforms/cut/feed_type.h"

#include "support/suggest.h"

static span trimmed(span text) {
  while (text.size && text.data[0] == ' ') text = span_after(text, 1);
  while (text.size && text.data[text.size - 1] == ' ') text.size--;
  return text;
}

static bool parse_size(span text, int64_t *out) {
  *out = span_is(text, "?") || span_is(text, "-1") ? UNKNOWN_SIZE : 0;
  if (*out) return true;
  for (size_t i = 0; i < text.size; i++)
    if (text.data[i] < '0' || text.data[i] > '9' || __builtin_mul_overflow(*out, 10, out) ||
        __builtin_add_overflow(*out, text.data[i] - '0', out))
      return false;
  return text.size > 0;
}

graphferry_status feed_parse_shape(arena *memory, span text, shape *out, graphferry_error *error) {
  text = trimmed(text);
  *out = span_is(text, "*") ? UNRANKED_SHAPE : SCALAR_SHAPE;
  if (!out->ranked || !text.size) return GRAPHFERRY_OK;
  int64_t *dims = ARENA_ARRAY(memory, int64_t, text.size + 1);
  TRY_ALLOC(error, out->dims = dims);
  for (span rest = text;;) {
    size_t comma = span_find(rest, ',');
    if (!parse_size(trimmed((span){rest.data, comma}), &dims[out->rank++]))
      return error_set(error, GRAPHFERRY_INVALID_ARGUMENT,
                       "'%.*s' is no shape: give sizes or ? with commas between, * for an unknown "
                       "rank, or nothing for a scalar",
                       SPAN_FORMAT(text));
    if (comma + 1 >= rest.size) return GRAPHFERRY_OK; /* The list may end in a comma. */
    rest = span_after(rest, comma + 1);
  }
}

static graphferry_status parse_dtype(span text, DataType *out, graphferry_error *error) {
  if (dtype_parse(text, out) && *out != DT(INVALID)) return GRAPHFERRY_OK;
  suggestion search = {.typed = text};
  for (int number = 1; number < DTYPE_LIMIT; number++)
    suggestion_offer(&search, dtype_enum_name((DataType)number));
  const char *meant = search.best ? search.best : "DT_FLOAT";
  return error_set(error, GRAPHFERRY_INVALID_ARGUMENT,
                   "Invalid node type '%.*s': types are spelt like %s", SPAN_FORMAT(text), meant);
}

graphferry_status feed_parse_type(arena *memory, span text, value_type *out,
                                  graphferry_error *error) {
  text = trimmed(text);
  size_t bracket = span_ends_with(text, ")") ? span_find(text, '(') : text.size;
  TRY(parse_dtype((span){text.data, bracket}, &out->dtype, error));
  if (bracket == text.size) return GRAPHFERRY_OK;
  if (out->dtype != DT(RESOURCE) && out->dtype != DT(VARIANT))
    return error_set(error, GRAPHFERRY_INVALID_ARGUMENT,
                     "'%.*s': only DT_RESOURCE and DT_VARIANT take a subtype", SPAN_FORMAT(text));

  value_type *held = ARENA_NEW(memory, value_type);
  TRY_ALLOC(error, out->subtypes = held);
  out->subtype_count = 1;
  span inner = {text.data + bracket + 1, text.size - bracket - 2};
  size_t colon = span_find(inner, ':');
  held->shape = SCALAR_SHAPE;
  if (colon < inner.size) {
    TRY(feed_parse_shape(memory, (span){inner.data, colon}, &held->shape, error));
    inner = span_after(inner, colon + 1);
  }
  return parse_dtype(trimmed(inner), &held->dtype, error);
}
