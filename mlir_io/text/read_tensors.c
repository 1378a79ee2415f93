/* Tensors that can be large: in hex or decimals, as resources, or in the old opaque form. */
#include <mlir-c/BuiltinAttributes.h>
#include <mlir-c/BuiltinTypes.h>

#include "mlir_io/text/decimal.h"
#include "mlir_io/text/hex.h"
#include "mlir_io/text/reader.h"
#include "support/input.h"

/* What is between the quotes of the string at the cursor, unchecked. */
static graphferry_status read_raw_string(reader *r, span *out) {
  if (peek(r) != '"') return expected(r, "a string");
  const char *quote = r->cursor.at, *end = token_skip_string(quote, r->end);
  if (!end) return syntax_error(r, quote, "this string does not end on its line");
  *out = (span){quote + 1, (size_t)(end - quote - 2)};
  advance_to(r, end);
  return GRAPHFERRY_OK;
}

/* `text` is 0x and digits. */
static graphferry_status decode(reader *r, arena *memory, span text, span *out) {
  if (!span_starts_with(text, "0x") || text.size % 2)
    return syntax_error(r, text.data, "expected 0x and an even number of hex digits");
  size_t size = text.size / 2 - 1;
  char *bytes = arena_alloc(memory, size, 1);
  TRY_ALLOC(r->error, bytes);
  *out = (span){bytes, size};
  if (hex_decode(text.data + 2, size, bytes)) return GRAPHFERRY_OK;
  const char *fault = text.data + 2;
  while (hex_digit_value(*fault) >= 0) fault++;
  return syntax_error(r, fault, "expected a hex digit");
}

static graphferry_status read_closing_type(reader *r, MlirType *out) {
  EXPECT(r, ">");
  EXPECT(r, ":");
  return read_type(r, out);
}

/* Digits take twice the memory of their weights, so those of a mapped file are not kept. */
static size_t decode_and_drop(const reader *r, const char *digits, size_t most) {
  enum { STEP = 1 << 20, LEAST_DROPPED = 32 << 10 };
  size_t size = 0;
  for (size_t decoded = STEP; decoded == STEP; size += decoded) {
    decoded = hex_decode_some(digits + 2 * size, most - size < STEP ? most - size : STEP,
                              r->weight_buffer + size);
    if (r->is_mapped && decoded >= LEAST_DROPPED)
      input_drop_pages((span){digits + 2 * size, 2 * decoded});
  }
  return size;
}

/* Decodes the string at the cursor while it looks for its end, which saves a pass over the digits.
 * Untouched pages cost nothing, so the first call allocates enough for the whole input.
 * Leaves `*out` alone unless the string is well-formed. */
static graphferry_status decode_up_to_quote(reader *r, span *out) {
  enum { ALIGNMENT = 8 };
  span rest = span_after(rest_of_input(r), strlen("\"0x"));
  if (!r->weight_buffer) {
    r->weight_buffer_size = rest.size / 2;
    TRY_ALLOC(r->error,
              r->weight_buffer = arena_guess(r->weights->memory, r->weight_buffer_size, 1));
  }
  size_t most = rest.size / 2 < r->weight_buffer_size ? rest.size / 2 : r->weight_buffer_size;
  size_t size = decode_and_drop(r, rest.data, most);
  if (!span_starts_with(span_after(rest, 2 * size), "\"")) return GRAPHFERRY_OK;
  *out = (span){r->weight_buffer, size};
  size_t taken = size + -size % ALIGNMENT < most ? size + -size % ALIGNMENT : most;
  r->weight_buffer += taken;
  r->weight_buffer_size = taken == most ? 0 : r->weight_buffer_size - taken;
  advance_to(r, rest.data + 2 * size + 1);
  return GRAPHFERRY_OK;
}

static graphferry_status make_tensor(reader *r, MlirType type, const char *place, span bytes,
                                     MlirAttribute *out) {
  size_t size = weights_element_size(type), count = (size_t)weights_element_count(type);
  if (weights_are_boolean(type)) {
    if (bytes.size != 1 && bytes.size != count && bytes.size != (count + 7) / 8)
      return syntax_error(r, place,
                          "these are %zu bytes, but %s takes a bit or a byte for each element",
                          bytes.size, type_label_of(type).text);
  } else if (bytes.size != size && (bytes.size % size || bytes.size / size != count)) {
    return syntax_error(r, place, "these are %zu bytes, but %s has %zu elements of %zu", bytes.size,
                        type_label_of(type).text, count, size);
  }
  *out = weights_attribute(r->weights, type, bytes);
  TRY_ALLOC(r->error, out->ptr);
  return GRAPHFERRY_OK;
}

static graphferry_status read_hex_tensor(reader *r, MlirAttribute *out) {
  span digits = {r->cursor.at + 1, 0}, bytes = {0};
  MlirType type;
  if (r->weights) TRY(decode_up_to_quote(r, &bytes));
  if (!bytes.data) TRY(read_raw_string(r, &digits));
  TRY(read_closing_type(r, &type));
  if (weights_element_count(type) < 0 ||
      (!weights_element_size(type) && !weights_are_boolean(type)))
    return GRAPHFERRY_OK;
  if (bytes.data) return make_tensor(r, type, digits.data, bytes, out);
  SCOPED_ARENA scratch = r->weights ? NULL : arena_create();
  arena *memory = r->weights ? r->weights->memory : scratch;
  TRY_ALLOC(r->error, memory);
  TRY(decode(r, memory, digits, &bytes));
  return make_tensor(r, type, digits.data, bytes, out);
}

enum { MAX_LIST_RANK = 8 };

/* What nested lists have shown so far; 0 where they have shown nothing. */
typedef struct list_shape {
  int64_t rank, sizes[MAX_LIST_RANK];
  bool is_boolean;
} list_shape;

static bool accept_element(reader *r, bool is_boolean) {
  if (is_boolean) {
    bool value = accept_word(r, "true");
    writer_char(&r->elements_read, (char)value);
    return value || accept_word(r, "false");
  }
  float value = 0;
  size_t length = decimal_read(rest_of_input(r), &value);
  advance_to(r, r->cursor.at + length);
  writer_bytes(&r->elements_read, &value, sizeof value);
  return length;
}

/* Appends the values to `r->elements_read`. False for anything out of the ordinary. */
static bool accept_list(reader *r, list_shape *shape, int64_t depth) {
  if (!accept_text(r, "[")) {
    if (!shape->rank) *shape = (list_shape){.rank = depth, .is_boolean = starts_word(peek(r))};
    return shape->rank == depth && accept_element(r, shape->is_boolean);
  }
  int64_t size = 0;
  for (bool more = true; more; more = accept_text(r, ","), size++)
    if (depth == MAX_LIST_RANK || !accept_list(r, shape, depth + 1)) return false;
  if (!shape->sizes[depth]) shape->sizes[depth] = size;
  return shape->sizes[depth] == size && accept_text(r, "]");
}

static graphferry_status read_list_tensor(reader *r, MlirAttribute *out) {
  list_shape shape = {0};
  r->elements_read.size = 0;
  if (!accept_list(r, &shape, 0)) return GRAPHFERRY_OK;
  TRY_ALLOC(r->error, !r->elements_read.failure);
  MlirType element =
      shape.is_boolean ? mlirIntegerTypeGet(r->context, 1) : mlirF32TypeGet(r->context);
  MlirType type,
      listed = mlirRankedTensorTypeGet(shape.rank, shape.sizes, element, mlirAttributeGetNull());
  TRY(read_closing_type(r, &type));
  if (type.ptr == listed.ptr)
    *out = weights_from_blob(NULL, type, writer_contents(&r->elements_read));
  return GRAPHFERRY_OK;
}

graphferry_status read_weights(reader *r, MlirAttribute *out) {
  cursor start = r->cursor;
  if (accept_word(r, "dense") && accept_text(r, "<")) {
    if (peek(r) == '[')
      TRY(read_list_tensor(r, out));
    else if (span_starts_with(rest_of_input(r), "\"0x"))
      TRY(read_hex_tensor(r, out));
  }
  if (out->ptr) return GRAPHFERRY_OK;
  /* The type is read again, so tensors nested in types must not double the work without bound. */
  TRY(count_expansion(r, (uint64_t)(r->cursor.at - start.at)));
  r->cursor = start;
  return GRAPHFERRY_OK;
}

graphferry_status read_opaque_tensor(reader *r, MlirAttribute *out) {
  EXPECT(r, "<");
  const char *start = r->cursor.at;
  span dialect, digits, bytes;
  MlirType type;
  TRY(read_string(r, &dialect));
  if (!span_is(dialect, "tf"))
    return syntax_error(r, start,
                        "this tensor was elided, or is not TensorFlow's; write the "
                        "module again with its constants");
  EXPECT(r, ",");
  TRY(read_raw_string(r, &digits));
  TRY(decode(r, r->memory, digits, &bytes));
  TRY(read_closing_type(r, &type));
  size_t mark = r->text.size;
  writer_text(&r->text, "tensor_proto : \"0x");
  hex_write(&r->text, bytes);
  writer_text(&r->text, "\"");
  TRY_ALLOC(r->error, !r->text.failure);
  *out = mlirOpaqueAttrGet(r->context, ref_of_text("tf_type"), (intptr_t)(r->text.size - mark),
                           r->text.data + mark, type);
  r->text.size = mark;
  return GRAPHFERRY_OK;
}

typedef struct resource {
  span digits, bytes; /* `bytes` once it is used. */
} resource;

/* `key: value, ...` where a value is a string, a word or more of the same in braces. */
static graphferry_status read_metadata_entries(reader *r, bool holds_blobs) {
  TRY(descend(r));
  for (bool more = peek(r) != '}' && peek(r) != '#'; more; more = accept_text(r, ",")) {
    span key, word;
    TRY(read_word_or_string(r, "a name", &key));
    TRY_ALLOC(r->error, key.data = arena_text(r->memory, key));
    EXPECT(r, ":");
    if (accept_text(r, "{")) {
      TRY(read_metadata_entries(r, span_is(key, "builtin")));
      EXPECT(r, "}");
    } else if (holds_blobs) {
      resource *added = ARENA_NEW(r->memory, resource);
      TRY_ALLOC(r->error, added && string_map_put(r->memory, &r->resources, key, added));
      TRY(read_raw_string(r, &added->digits));
    } else {
      TRY(read_word_or_string(r, "a value", &word));
    }
  }
  r->value_depth--;
  return GRAPHFERRY_OK;
}

graphferry_status read_file_metadata(reader *r) {
  EXPECT(r, "{-#");
  TRY(read_metadata_entries(r, false));
  EXPECT(r, "#-}");
  return GRAPHFERRY_OK;
}

/* Resources follow the ops that use them. */
static graphferry_status look_ahead_for_resources(reader *r) {
  cursor start = r->cursor;
  r->resources_sought = true;
  while (peek(r) >= 0) {
    if (span_starts_with(rest_of_input(r), "{-#")) {
      TRY(read_file_metadata(r));
      continue;
    }
    const char *next = peek(r) == '"' ? token_skip_string(r->cursor.at, r->end) : r->cursor.at + 1;
    advance_to(r, next ? next : r->end);
  }
  r->cursor = start;
  return GRAPHFERRY_OK;
}

graphferry_status read_resource_tensor(reader *r, MlirAttribute *out) {
  enum { ALIGNMENT_FIELD = 4 };
  if (!r->resources_sought) TRY(look_ahead_for_resources(r));
  EXPECT(r, "<");
  const char *start = r->cursor.at;
  span name;
  TRY(read_word_or_string(r, "the name of a resource", &name));
  resource *found = string_map_get(&r->resources, name);
  if (!found)
    return syntax_error(r, start,
                        "the data of dense_resource '%.*s' is elided or missing; write the module "
                        "again with its resources",
                        SPAN_FORMAT(name));
  MlirType type;
  TRY(read_closing_type(r, &type));
  TRY(count_expansion(r, found->digits.size));
  /* Only the store's memory outlives the reader. */
  if (!found->bytes.data)
    TRY(decode(r, r->store ? r->store->memory : r->memory, found->digits, &found->bytes));
  size_t skipped = found->bytes.size < ALIGNMENT_FIELD ? found->bytes.size : ALIGNMENT_FIELD;
  *out = weights_from_blob(r->weights, type, span_after(found->bytes, skipped));
  if (out->ptr) return GRAPHFERRY_OK;
  return syntax_error(r, start, "the %zu bytes of this dense_resource are too few for %s, or unfit",
                      found->bytes.size - skipped, type_label_of(type).text);
}
