#include "models/freeze/vocabulary.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "graph/tensor.h"
#include "support/c_locale.h"

enum { WHOLE_LINE = -2, LINE_NUMBER = -1 };

enum { NUMBER_LIMIT = 128 }; /* In characters. */

/* Takes the next line from `*text`, without its LF or CRLF. Its `data` is NULL without memory. */
static span take_line(arena *memory, span *text) {
  span line = {text->data, span_find(*text, '\n')};
  *text = span_after(*text, line.size + (line.size < text->size));
  line.size -= span_ends_with(line, "\r");
  return (span){arena_text(memory, line), line.size};
}

/* False if the line has too few columns. */
static bool take_column(span *line, char delimiter, int64_t index) {
  for (; index > 0; index--) {
    size_t end = span_find(*line, delimiter);
    if (end == line->size) return false;
    *line = span_after(*line, end + 1);
  }
  line->size = span_find(*line, delimiter);
  return true;
}

/* Appends an element as a tensor_view holds it. False if `text` is not of the type. */
static bool add_element(span text, DataType dtype, writer *out) {
  if (dtype == DT(STRING)) {
    ProtobufCBinaryData string = bytes_of_span(text);
    writer_bytes(out, &string, sizeof string);
    return true;
  }
  char digits[NUMBER_LIMIT] = {0}, *end = digits;
  if (text.size >= sizeof digits) return false;
  memcpy(digits, text.data, text.size);
  errno = 0;
  if (dtype == DT(FLOAT)) writer_bytes(out, &(float){strtof(digits, &end)}, sizeof(float));
  if (dtype == DT(DOUBLE)) writer_bytes(out, &(double){strtod(digits, &end)}, sizeof(double));
  if (dtype == DT(INT32) || dtype == DT(INT64)) {
    int64_t wide = strtoll(digits, &end, 10);
    int32_t narrow = (int32_t)wide;
    if (errno || (dtype == DT(INT32) && narrow != wide)) return false;
    writer_bytes(out, dtype == DT(INT32) ? (const void *)&narrow : &wide,
                 dtype_describe(dtype)->size);
  }
  return end > digits && end + strspn(end, " \t\r") == digits + text.size;
}

static graphferry_status read_lines(arena *memory, span text, const graph_node *initializer,
                                    int64_t index, DataType dtype, writer *out, int64_t *count,
                                    graphferry_error *error) {
  int64_t wanted = attr_as_int(node_attr(initializer, "vocab_size"), -1);
  uint64_t offset = (uint64_t)attr_as_int(node_attr(initializer, "offset"), 0);
  span delimiter = attr_as_string(node_attr(initializer, "delimiter"));
  if (delimiter.size != 1)
    return error_set(error, GRAPHFERRY_INVALID_GRAPH, "its delimiter is not one character");
  for (*count = 0; text.size && *count != wanted; ++*count) {
    span element = take_line(memory, &text);
    TRY_ALLOC(error, element.data);
    if (!element.size && !text.size && text.data[-1] != '\n') break;
    if (!element.size)
      return error_set(error, GRAPHFERRY_MALFORMED, "line %" PRId64 " is empty", *count + 1);
    if (index == LINE_NUMBER && dtype == DT(INT64)) {
      uint64_t number = (uint64_t)*count + offset;
      writer_span(out, (span){(const char *)&number, sizeof number});
    } else if (index >= 0 && !take_column(&element, *delimiter.data, index)) {
      return error_set(error, GRAPHFERRY_MALFORMED, "line %" PRId64 " has no column %" PRId64,
                       *count + 1, index);
    } else if (index == LINE_NUMBER || !add_element(element, dtype, out)) {
      return error_set(error, GRAPHFERRY_MALFORMED,
                       "line %" PRId64 " does not hold a %s, but '%.*s'", *count + 1,
                       dtype_enum_name(dtype), SPAN_FORMAT(element));
    }
  }
  if (!*count) return error_set(error, GRAPHFERRY_MALFORMED, "it is empty");
  if (*count < wanted)
    return error_set(error, GRAPHFERRY_MALFORMED,
                     "it has %" PRId64 " lines, but the model wants %" PRId64, *count, wanted);
  return GRAPHFERRY_OK;
}

graphferry_status vocabulary_read(arena *memory, span text, const graph_node *initializer,
                                  const char *index_key, DataType dtype, TensorProto **out,
                                  graphferry_error *error) {
  writer elements = {0};
  int64_t *count = ARENA_NEW(memory, int64_t);
  TRY_ALLOC(error, count);
  locale_t hosts = c_locale_enter();
  graphferry_status status = read_lines(memory, text, initializer,
                                        attr_as_int(node_attr(initializer, index_key), WHOLE_LINE),
                                        dtype, &elements, count, error);
  c_locale_leave(hosts);
  span written = writer_contents(&elements);
  const void *bytes = elements.failure ? NULL : arena_copy(memory, written.data, written.size);
  writer_release(&elements);
  TRY(status);
  tensor_view view = {dtype,
                      {true, 1, count},
                      (uint64_t)*count,
                      (uint64_t)*count,
                      bytes,
                      dtype == DT(STRING) ? bytes : NULL};
  TRY_ALLOC(error,
            bytes && (*out = dtype == DT(STRING) ? tensor_encode_list(memory, &view, view.count)
                                                 : tensor_encode_content(memory, &view)));
  return GRAPHFERRY_OK;
}
