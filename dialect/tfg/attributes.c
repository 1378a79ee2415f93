#include "dialect/tfg/attributes.h"

#include "dialect/attributes.h"
#include "mlir_io/text/tokens.h"
#include "proto/field.h"

/* The text of an opaque attribute, from where it has been read. */
typedef struct scanner {
  converter *conv;
  span rest;
  bool out_of_memory;
} scanner;

static bool accept(scanner *s, const char *text) {
  while (s->rest.size && (unsigned char)*s->rest.data <= ' ') s->rest = span_after(s->rest, 1);
  return span_skip(&s->rest, text);
}

static scanner scan(converter *conv, MlirAttribute attribute) {
  bool is_ours = attribute.ptr && mlirAttributeIsAOpaque(attribute) &&
                 span_is(span_of_ref(mlirOpaqueAttrGetDialectNamespace(attribute)), "tf_type");
  return (scanner){conv, is_ours ? span_of_ref(mlirOpaqueAttrGetData(attribute)) : span_of(""),
                   false};
}

static bool allocated(scanner *s, bool done) {
  s->out_of_memory |= !done;
  return done;
}

static bool accept_integer(scanner *s, int64_t *out) {
  int sign = accept(s, "-") ? -1 : 1;
  size_t length = 0;
  for (*out = 0; length < s->rest.size && is_digit(s->rest.data[length]); length++)
    if (__builtin_mul_overflow(*out, 10, out) ||
        __builtin_add_overflow(*out, sign * (s->rest.data[length] - '0'), out))
      return false;
  s->rest = span_after(s->rest, length);
  return length > 0;
}

static bool accept_version_number(scanner *s, int32_t *out) {
  int64_t number;
  if (!accept_integer(s, &number)) return false;
  *out = (int32_t)number;
  return *out == number;
}

graphferry_status version_to_mlir(converter *conv, const VersionDef *versions, MlirAttribute *out) {
  writer *body = start_opaque(conv, "version<");
  writer_format(body, "producer = %d, min_consumer = %d", versions->producer,
                versions->min_consumer);
  for (size_t i = 0; i < versions->n_bad_consumers; i++)
    writer_format(body, "%s%d", i ? ", " : ", bad_consumers = [", versions->bad_consumers[i]);
  if (versions->n_bad_consumers) writer_char(body, ']');
  return finish_opaque(conv, body, out);
}

static bool accept_bad_consumers(scanner *s, VersionDef *out) {
  if (!accept(s, "bad_consumers") || !accept(s, "=") || !accept(s, "[")) return false;
  if (accept(s, "]")) return true;
  do {
    int32_t *number = array_extend(s->conv->memory, &out->bad_consumers, out->n_bad_consumers++, 1,
                                   sizeof *number);
    if (!allocated(s, number) || !accept_version_number(s, number)) return false;
  } while (accept(s, ","));
  return accept(s, "]");
}

graphferry_status version_from_mlir(converter *conv, MlirAttribute attribute, VersionDef *out) {
  scanner s = scan(conv, attribute);
  out->bad_consumers = NULL;
  out->n_bad_consumers = 0;
  if (accept(&s, "version<") && accept(&s, "producer") && accept(&s, "=") &&
      accept_version_number(&s, &out->producer) && accept(&s, ",") && accept(&s, "min_consumer") &&
      accept(&s, "=") && accept_version_number(&s, &out->min_consumer) &&
      (!accept(&s, ",") || accept_bad_consumers(&s, out)) && accept(&s, ">"))
    return GRAPHFERRY_OK;
  TRY_ALLOC(conv->error, !s.out_of_memory);
  return error_set(conv->error, GRAPHFERRY_INVALID_GRAPH,
                   "the version of a tfg.graph must be like #tf_type.version<producer = 27, "
                   "min_consumer = 0, bad_consumers = [1]>");
}

/* A type id is spelt as its enum name in lower case, without "TFT_". */
static const char *type_id_name(const ProtobufCEnumValue *id) {
  return id->name + strlen("TFT_");
}

static char lower_case(char c) {
  return c >= 'A' && c <= 'Z' ? (char)(c + 'a' - 'A') : c;
}

/* Protobuf's depth limit bounds the recursion. An id that we do not know becomes "unset". */
static void spell_full_type(writer *out, const FullTypeDef *type) {
  const ProtobufCEnumValue *id =
      protobuf_c_enum_descriptor_get_value(&full_type_id__descriptor, (int)type->type_id);
  for (const char *c = id ? type_id_name(id) : "unset"; *c; c++) writer_char(out, lower_case(*c));
  for (size_t i = 0; i < type->n_args; i++) {
    writer_text(out, i ? ", " : "<");
    spell_full_type(out, type->args[i]);
  }
  if (type->n_args) writer_char(out, '>');
  if (type->attr_case == FULL_TYPE_DEF__ATTR_I)
    writer_format(out, " %lld : i64", (long long)type->i);
  if (type->attr_case != FULL_TYPE_DEF__ATTR_S) return;
  writer_char(out, ' ');
  token_write_string(out, span_of(type->s));
}

graphferry_status full_type_to_mlir(converter *conv, const FullTypeDef *type, MlirAttribute *out) {
  writer *body = start_opaque(conv, "full_type<");
  spell_full_type(body, type);
  return finish_opaque(conv, body, out);
}

static bool accept_type_id(scanner *s, FullTypeId *out) {
  (void)accept(s, "");
  for (size_t i = 0; i < full_type_id__descriptor.n_values; i++) {
    const char *name = type_id_name(&full_type_id__descriptor.values[i]);
    size_t same = 0;
    while (name[same] && same < s->rest.size && lower_case(name[same]) == s->rest.data[same])
      same++;
    if (name[same] || (same < s->rest.size && continues_word(s->rest.data[same]))) continue;
    s->rest = span_after(s->rest, same);
    *out = (FullTypeId)full_type_id__descriptor.values[i].value;
    return true;
  }
  return false;
}

static bool accept_string(scanner *s, char **out) {
  const char *end = token_skip_string(s->rest.data, s->rest.data + s->rest.size);
  writer *text = &s->conv->text;
  text->size = 0;
  if (!end || token_unescape(text, (span){s->rest.data + 1, (size_t)(end - s->rest.data) - 2}))
    return false;
  s->rest = span_after(s->rest, (size_t)(end - s->rest.data));
  return allocated(s,
                   !text->failure && (*out = arena_text(s->conv->memory, writer_contents(text))));
}

static bool accept_full_type(scanner *s, int depth, FullTypeDef **out) {
  enum { ENCLOSING_MESSAGES = 5 }; /* From a GraphDef down to an argument of a function. */
  FullTypeDef *type = *out = message_new(s->conv->memory, &full_type_def__descriptor);
  if (!allocated(s, type) || depth + ENCLOSING_MESSAGES > MESSAGE_DEPTH_LIMIT ||
      !accept_type_id(s, &type->type_id))
    return false;
  if (accept(s, "<") && !accept(s, ">")) {
    do {
      FullTypeDef **arg = array_extend(s->conv->memory, (void *)&type->args, type->n_args++, 1,
                                       sizeof(FullTypeDef *));
      if (!allocated(s, arg) || !accept_full_type(s, depth + 1, arg)) return false;
    } while (accept(s, ","));
    if (!accept(s, ">")) return false;
  }
  if (accept(s, "") && span_starts_with(s->rest, "\"")) {
    type->attr_case = FULL_TYPE_DEF__ATTR_S;
    return accept_string(s, &type->s);
  }
  if (!accept_integer(s, &type->i)) return true;
  type->attr_case = FULL_TYPE_DEF__ATTR_I;
  return !accept(s, ":") || accept(s, "i64") || accept(s, "i32");
}

graphferry_status full_type_from_mlir(converter *conv, MlirAttribute attribute, FullTypeDef **out) {
  scanner s = scan(conv, attribute);
  if (accept(&s, "full_type<") && accept_full_type(&s, 0, out) && accept(&s, ">"))
    return GRAPHFERRY_OK;
  TRY_ALLOC(conv->error, !s.out_of_memory);
  return error_set(conv->error, GRAPHFERRY_INVALID_GRAPH,
                   "a full type must be like #tf_type.full_type<product<tensor<float>>>");
}
