/* MLIR holds TensorFlow's types as opaque text, so both ways go through text, with caches. */
#include "dialect/types.h"

#include "support/vector.h"

enum { SUBTYPE_DEPTH_LIMIT = 32 };

static const char *element_spelling(DataType dtype) {
  const dtype_info *info = dtype_describe(dtype);
  if (!info) return dtype_describe(DT(VARIANT))->mlir;
  return dtype_is_ref(dtype) ? info->mlir_ref : info->mlir;
}

static size_t table_column(DataType dtype) {
  return dtype_describe(dtype) ? dtype_base(dtype) : DT(INVALID);
}

MlirType element_type_to_mlir(converter *conv, DataType dtype) {
  MlirType *type = &conv->element_types[dtype_is_ref(dtype)][table_column(dtype)];
  if (mlirTypeIsNull(*type))
    *type = mlirTypeParseGet(conv->context, ref_of_text(element_spelling(dtype)));
  return *type;
}

static void spell_size(writer *out, int64_t size) {
  if (size == UNKNOWN_SIZE)
    writer_char(out, '?');
  else
    writer_int(out, size);
}

static bool has_subtypes(value_type type) {
  return type.subtype_count && (type.dtype == DT(RESOURCE) || type.dtype == DT(VARIANT));
}

static void spell_type(writer *out, value_type type) {
  writer_text(out, type.shape.ranked ? "tensor<" : "tensor<*x");
  for (size_t i = 0; type.shape.ranked && i < type.shape.rank; i++) {
    spell_size(out, type.shape.dims[i]);
    writer_char(out, 'x');
  }
  writer_text(out, element_spelling(type.dtype));
  for (size_t i = 0; has_subtypes(type) && i < type.subtype_count; i++) {
    writer_text(out, i ? ", " : "<");
    spell_type(out, type.subtypes[i]);
  }
  writer_text(out, has_subtypes(type) ? ">>" : ">");
}

graphferry_status type_to_mlir(converter *conv, value_type type, MlirType *out) {
  if (!type.shape.ranked && !has_subtypes(type)) {
    MlirType *cached = &conv->unranked_types[dtype_is_ref(type.dtype)][table_column(type.dtype)];
    if (mlirTypeIsNull(*cached))
      *cached = mlirUnrankedTensorTypeGet(element_type_to_mlir(conv, type.dtype));
    *out = *cached;
    return GRAPHFERRY_OK;
  }
  conv->text.size = 0;
  spell_type(&conv->text, type);
  writer_char(&conv->text, '\0');
  TRY(writer_finish(&conv->text, conv->error));
  span text = {conv->text.data, conv->text.size - 1};
  void **slot = string_map_slot_copying(conv->scratch, &conv->types_by_text, text);
  TRY_ALLOC(conv->error, slot);
  if (!*slot) *slot = (void *)mlirTypeParseGet(conv->context, ref_of_span(text)).ptr;
  if (!*slot)
    return error_set(conv->error, GRAPHFERRY_UNSUPPORTED, "MLIR has no type %.*s",
                     SPAN_FORMAT(text));
  *out = (MlirType){*slot};
  return GRAPHFERRY_OK;
}

void shape_spell(const converter *conv, writer *out, const TensorShapeProto *proto) {
  if (proto->unknown_rank) writer_char(out, '*');
  for (size_t i = 0; !proto->unknown_rank && i < proto->n_dim; i++) {
    if (i) writer_char(out, 'x');
    (conv->is_tfg ? writer_int : spell_size)(out, proto->dim[i]->size);
  }
}

typedef struct type_parser {
  arena *memory;
  span rest;
  bool out_of_memory;
} type_parser;

static bool accept(type_parser *parser, const char *word) {
  while (parser->rest.size && parser->rest.data[0] && strchr(" \t\r\n", parser->rest.data[0]))
    parser->rest = span_after(parser->rest, 1);
  return span_skip(&parser->rest, word);
}

static bool accept_size(type_parser *parser, int64_t *out) {
  *out = UNKNOWN_SIZE;
  if (accept(parser, "?")) return true;
  int sign = accept(parser, "-") ? -1 : 1;
  span digits = parser->rest;
  size_t length = 0;
  for (*out = 0; length < digits.size && is_digit(digits.data[length]);)
    if (__builtin_mul_overflow(*out, 10, out) ||
        __builtin_add_overflow(*out, sign * (digits.data[length++] - '0'), out))
      return false;
  parser->rest = span_after(digits, length);
  return length > 0;
}

/* TensorFlow takes these for the types in the table, which are signless or, below 8 bits, signed.
 */
static const struct {
  const char *spelling;
  DataType dtype;
} integer_aliases[] = {
    {"i2", DT(INT2)},    {"i4", DT(INT4)},    {"si8", DT(INT8)},
    {"si16", DT(INT16)}, {"si32", DT(INT32)}, {"si64", DT(INT64)},
};

static bool parse_dtype(type_parser *parser, DataType *out) {
  (void)accept(parser, "");
  span word = {parser->rest.data, 0};
  while (word.size < parser->rest.size && !strchr("<>, \t\r\n", word.data[word.size])) word.size++;
  if (span_is(word, "complex") && parser->rest.size >= strlen("complex<f32>"))
    word.size = strlen("complex<f32>");
  parser->rest = span_after(parser->rest, word.size);
  for (int number = 1; number < DTYPE_LIMIT; number++) {
    const dtype_info *info = dtype_describe((DataType)number);
    *out = span_is(word, info->mlir_ref) ? dtype_ref(info->dtype) : info->dtype;
    if (dtype_is_ref(*out) || span_is(word, info->mlir)) return true;
  }
  for (size_t i = 0; i < COUNT_OF(integer_aliases); i++) {
    *out = integer_aliases[i].dtype;
    if (span_is(word, integer_aliases[i].spelling)) return true;
  }
  return false;
}

static bool parse_type(type_parser *parser, int depth, value_type *out);

static bool parse_element_type(type_parser *parser, int depth, value_type *out) {
  if (!parse_dtype(parser, &out->dtype)) return false;
  if (dtype_describe(out->dtype)->family != DTYPE_HANDLE || !accept(parser, "<")) return true;
  VECTOR(value_type) subtypes = {0};
  do {
    value_type subtype = {0};
    if (!parse_type(parser, depth + 1, &subtype)) return false;
    parser->out_of_memory = !VECTOR_PUSH(parser->memory, &subtypes, subtype);
  } while (!parser->out_of_memory && accept(parser, ","));
  out->subtypes = subtypes.items;
  out->subtype_count = (uint32_t)subtypes.count;
  return !parser->out_of_memory && accept(parser, ">");
}

static bool parse_type(type_parser *parser, int depth, value_type *out) {
  if (depth > SUBTYPE_DEPTH_LIMIT) return false;
  out->shape = SCALAR_SHAPE;
  if (!accept(parser, "tensor<")) return parse_element_type(parser, depth, out);
  VECTOR(int64_t) dims = {0};
  out->shape.ranked = !accept(parser, "*");
  if (!out->shape.ranked && !accept(parser, "x")) return false;
  for (int64_t size; out->shape.ranked && accept_size(parser, &size);) {
    parser->out_of_memory = !VECTOR_PUSH(parser->memory, &dims, size);
    if (parser->out_of_memory || size < UNKNOWN_SIZE || !accept(parser, "x")) return false;
  }
  out->shape.dims = dims.items;
  out->shape.rank = (uint32_t)dims.count;
  if (!parse_element_type(parser, depth, out)) return false;
  /* An encoding, such as XLA's bounds, has no place in a graph. */
  return (!depth && accept(parser, ",")) || accept(parser, ">");
}

static graphferry_status print_type(converter *conv, MlirType type, span *out) {
  conv->text.size = 0;
  mlirTypePrint(type, capture_text, &conv->text);
  *out = writer_contents(&conv->text);
  return writer_finish(&conv->text, conv->error);
}

graphferry_status type_from_mlir(converter *conv, MlirType type, const value_type **out) {
  *out = pointer_map_get(&conv->types_by_handle, type.ptr);
  if (*out) return GRAPHFERRY_OK;
  span text;
  TRY(print_type(conv, type, &text));
  value_type *parsed = ARENA_NEW(conv->memory, value_type);
  TRY_ALLOC(conv->error, *out = parsed);
  type_parser parser = {conv->memory, text, false};
  if (!parse_type(&parser, 0, parsed)) {
    TRY_ALLOC(conv->error, !parser.out_of_memory);
    return error_set(conv->error, GRAPHFERRY_INVALID_GRAPH, "TensorFlow has no type %.*s",
                     SPAN_FORMAT(text));
  }
  TRY_ALLOC(conv->error, pointer_map_put(conv->scratch, &conv->types_by_handle, type.ptr, parsed));
  return GRAPHFERRY_OK;
}

graphferry_status tensor_type_from_mlir(converter *conv, MlirType type, value_type *out) {
  if (!mlirTypeIsARankedTensor(type) && !mlirTypeIsAUnrankedTensor(type)) {
    span text;
    TRY(print_type(conv, type, &text));
    return error_set(conv->error, GRAPHFERRY_INVALID_GRAPH,
                     "values must have tensor types, not %.*s", SPAN_FORMAT(text));
  }
  const value_type *found;
  TRY(type_from_mlir(conv, type, &found));
  *out = *found;
  return GRAPHFERRY_OK;
}

graphferry_status shape_parse(converter *conv, span text, TensorShapeProto **out) {
  type_parser parser = {conv->memory, text, false};
  VECTOR(int64_t) dims = {0};
  bool ranked = !accept(&parser, "*"), sound = true;
  if (ranked && parser.rest.size) {
    do {
      int64_t size;
      sound = accept_size(&parser, &size);
      TRY_ALLOC(conv->error, VECTOR_PUSH(conv->scratch, &dims, size));
    } while (sound && accept(&parser, "x"));
  }
  (void)accept(&parser, "");
  if (!sound || parser.rest.size)
    return error_set(conv->error, GRAPHFERRY_INVALID_GRAPH,
                     "<%.*s> is no shape: shapes are spelt like <?x3>, <> and <*>",
                     SPAN_FORMAT(text));
  *out = shape_to_proto(conv->memory, (shape){ranked, (uint32_t)dims.count, dims.items});
  TRY_ALLOC(conv->error, *out);
  return GRAPHFERRY_OK;
}
