#include "proto/field.h"
#include "proto/graph.pb-c.h"
#include "proto/text.h"
#include "proto/text_scan.h"
#include "support/escape.h"
#include "support/suggest.h"

typedef struct parser {
  text_scanner scanner;
  arena *memory;
  pointer_map *positions;
  size_t depth;
} parser;

/* A field as the text names it. For one that is being skipped, `field` is NULL. */
typedef struct mention {
  ProtobufCMessage *message;
  const proto_field *field;
  const char *start;
  graphferry_position position;
} mention;

static graphferry_status parse_fields(parser *p, ProtobufCMessage *message, char closer);

static inline bool name_is(span name, const char *text) {
  size_t i = 0;
  while (i < name.size && name.data[i] == text[i]) i++;
  return i == name.size && !text[i];
}

static graphferry_status refuse_name(const text_scanner *s, const char *kind, const char *owner,
                                     const suggestion *search) {
  span name = search->typed;
  if (search->best)
    return scan_error(s, name.data, "%s has no %s '%.*s'; did you mean '%s'?", owner, kind,
                      SPAN_FORMAT(name), search->best);
  return scan_error(s, name.data,
                    "%s has no %s '%.*s'; if a newer TensorFlow wrote it, save the file in binary "
                    "format (.pb), in which it can be kept",
                    owner, kind, SPAN_FORMAT(name));
}

static graphferry_status parse_enum(text_scanner *s, const ProtobufCEnumDescriptor *type,
                                    uint64_t *out) {
  if (scan_is_at_string(s)) return scan_expected(s, "a name without quotes");
  span name = scan_name(s);
  if (!name.size) return scan_integer(s, UINT64_C(1) << 31, INT32_MAX, out);
  for (size_t i = 0; i < type->n_values; i++) {
    if (!name_is(name, type->values[i].name)) continue;
    *out = (uint64_t)type->values[i].value;
    return GRAPHFERRY_OK;
  }
  suggestion search = {.typed = name};
  for (size_t i = 0; i < type->n_values; i++) suggestion_offer(&search, type->values[i].name);
  return refuse_name(s, "value", type->short_name, &search);
}

static graphferry_status parse_bool(text_scanner *s, uint64_t *out) {
  if (is_digit(scan_peek(s))) return scan_integer(s, 0, 1, out);
  text_scanner before = *s;
  span name = scan_name(s);
  *out = span_is(name, "true") || span_is(name, "True") || span_is(name, "t");
  if (*out || span_is(name, "false") || span_is(name, "False") || span_is(name, "f"))
    return GRAPHFERRY_OK;
  return scan_expected(&before, "true or false");
}

/* A float is rounded twice, by way of double, because protobuf's readers do that. */
static graphferry_status parse_real(text_scanner *s, const proto_field *field, void *item) {
  double value;
  TRY(scan_real(s, &value));
  if (field->type == PROTOBUF_C_TYPE_FLOAT) {
    *(float *)item = (float)value;
  } else {
    *(double *)item = value;
  }
  return GRAPHFERRY_OK;
}

static graphferry_status parse_integer(text_scanner *s, const proto_field *field, void *item) {
  uint64_t value, most = field_item_size(field) == 8 ? UINT64_MAX : UINT32_MAX;
  if (field->type == PROTOBUF_C_TYPE_ENUM) {
    TRY(parse_enum(s, field->descriptor, &value));
  } else if (field->type == PROTOBUF_C_TYPE_BOOL) {
    TRY(parse_bool(s, &value));
  } else if (field_is_signed(field)) {
    TRY(scan_integer(s, most / 2 + 1, most / 2, &value));
  } else {
    TRY(scan_integer(s, 0, most, &value));
  }
  item_set_bits(field, item, value);
  return GRAPHFERRY_OK;
}

static graphferry_status parse_string(parser *p, const proto_field *field, void *item) {
  const char *start = p->scanner.at;
  span bytes;
  TRY(scan_string(&p->scanner, p->memory, &bytes));
  if (field->type == PROTOBUF_C_TYPE_BYTES) {
    *(ProtobufCBinaryData *)item = bytes_of_span(bytes);
  } else if (span_find(bytes, '\0') == bytes.size) {
    *(const char **)item = bytes.data;
  } else {
    (void)scan_error(&p->scanner, start, "'%s' has a NUL; names and other text cannot hold one",
                     field->name);
    return GRAPHFERRY_UNSUPPORTED;
  }
  return GRAPHFERRY_OK;
}

/* Fields in brackets, which go to `message` unless that is NULL. */
static graphferry_status parse_block(parser *p, ProtobufCMessage *message) {
  text_scanner *s = &p->scanner;
  if (p->depth == MESSAGE_DEPTH_LIMIT) {
    (void)scan_error(s, s->at, TOO_DEEP_FORMAT, MESSAGE_DEPTH_LIMIT);
    return GRAPHFERRY_TOO_LARGE;
  }
  char closer = scan_peek(s) == '<' ? '>' : '}';
  if (!scan_mark(s, closer == '>' ? '<' : '{')) return scan_expected(s, "'{'");
  p->depth++;
  graphferry_status status = parse_fields(p, message, closer);
  p->depth--;
  return status;
}

static bool note_position(parser *p, const ProtobufCMessage *message,
                          graphferry_position position) {
  if (!p->positions || (message->descriptor != &node_def__descriptor &&
                        message->descriptor != &function_def__descriptor))
    return true;
  graphferry_position *kept = ARENA_NEW(p->memory, graphferry_position);
  if (kept) *kept = position;
  return kept && pointer_map_put(p->memory, p->positions, message, kept);
}

static graphferry_status parse_child(parser *p, const mention *named, ProtobufCMessage **out) {
  graphferry_error *error = p->scanner.error;
  ProtobufCMessage *child = *out = message_new(p->memory, named->field->descriptor);
  TRY_ALLOC(error, child && note_position(p, child, named->position));
  graphferry_status status = parse_block(p, child);
  /* The line and column say the rest. */
  if (status != GRAPHFERRY_OK && (child->descriptor == &node_def__descriptor ||
                                  child->descriptor == &function_def__descriptor))
    error_add_field(error, named->field, field_get(named->message, named->field, false).count - 1,
                    child, p->depth);
  return status;
}

static graphferry_status parse_value(parser *p, const mention *named) {
  text_scanner *s = &p->scanner;
  const proto_field *field = named->field;
  if (!field)
    return scan_peek(s) == '{' || scan_peek(s) == '<' ? parse_block(p, NULL) : scan_skip_scalar(s);
  void *item = field_place(p->memory, named->message, field);
  TRY_ALLOC(s->error, item);
  switch (field->type) {
  case PROTOBUF_C_TYPE_MESSAGE: return parse_child(p, named, item);
  case PROTOBUF_C_TYPE_STRING:
  case PROTOBUF_C_TYPE_BYTES: return parse_string(p, field, item);
  case PROTOBUF_C_TYPE_FLOAT:
  case PROTOBUF_C_TYPE_DOUBLE: return parse_real(s, field, item);
  default: return parse_integer(s, field, item);
  }
}

static graphferry_position position_of_next(const text_scanner *s) {
  return (graphferry_position){s->line, (uint32_t)(s->at - s->line_start + 1)};
}

/* What follows '['. */
static graphferry_status parse_list(parser *p, mention *named) {
  text_scanner *s = &p->scanner;
  if (scan_mark(s, ']')) return GRAPHFERRY_OK;
  do {
    named->position = position_of_next(s);
    TRY(parse_value(p, named));
  } while (scan_mark(s, ','));
  return scan_mark(s, ']') ? GRAPHFERRY_OK : scan_expected(s, "',' or ']'");
}

static bool skips_other_fields(const ProtobufCMessage *message) {
  return !message || !message->descriptor->n_fields ||
         span_ends_with(span_of(message->descriptor->short_name), "Part");
}

/* What follows the '[' of an extension or of an expanded Any. */
static graphferry_status parse_type_name(text_scanner *s, mention *named) {
  span name = {s->at, 0}, last;
  do {
    last = scan_name(s);
    if (!last.size) return scan_expected(s, "a type name");
    name.size = (size_t)(last.data + last.size - name.data);
  } while (scan_mark(s, '.') || scan_mark(s, '/'));
  if (!scan_mark(s, ']')) return scan_expected(s, "']'");
  if (!named->message) return GRAPHFERRY_OK;
  const ProtobufCMessageDescriptor *type = named->message->descriptor;
  if (!skips_other_fields(named->message))
    return scan_error(s, named->start, "%s has no field '[%.*s]'", type->short_name,
                      SPAN_FORMAT(name));
  for (size_t i = 0; i < type->n_fields; i++) {
    const ProtobufCMessageDescriptor *held = type->fields[i].descriptor;
    if (type->fields[i].type == PROTOBUF_C_TYPE_MESSAGE && name_is(last, held->short_name))
      named->field = &type->fields[i];
  }
  return GRAPHFERRY_OK;
}

static graphferry_status parse_field_name(text_scanner *s, char closer, mention *named) {
  if (scan_mark(s, '[')) return parse_type_name(s, named);
  span name = scan_name(s);
  if (!name.size)
    return scan_expected(s, !closer         ? "a field name"
                            : closer == '}' ? "a field name or '}'"
                                            : "a field name or '>'");
  if (!named->message) return GRAPHFERRY_OK;
  const ProtobufCMessageDescriptor *type = named->message->descriptor;
  for (size_t i = 0; i < type->n_fields; i++) {
    if (!name_is(name, type->fields[i].name)) continue;
    named->field = &type->fields[i];
    return GRAPHFERRY_OK;
  }
  if (skips_other_fields(named->message)) return GRAPHFERRY_OK;
  if (s->at == s->end) return scan_expected(s, "the rest of a field");
  suggestion search = {.typed = name};
  for (size_t i = 0; i < type->n_fields; i++) suggestion_offer(&search, type->fields[i].name);
  return refuse_name(s, "field", type->short_name, &search);
}

/* TensorFlow's reader refuses these too, and keeping either value would lose the other. */
static graphferry_status refuse_second_value(const text_scanner *s, const mention *named) {
  const proto_field *field = named->field;
  if (field_is_repeated(field)) return GRAPHFERRY_OK;
  if (field_is_set(named->message, field))
    return scan_error(s, named->start, "'%s' is given twice", field->name);
  uint32_t rival = field_is_in_oneof(field) ? *field_oneof_case(named->message, field) : 0;
  if (!rival) return GRAPHFERRY_OK;
  const ProtobufCMessageDescriptor *type = named->message->descriptor;
  return scan_error(s, named->start, "%s can hold only one of '%s' and '%s'", type->short_name,
                    protobuf_c_message_descriptor_get_field(type, rival)->name, field->name);
}

static graphferry_status parse_field(parser *p, mention *named, char closer) {
  text_scanner *s = &p->scanner;
  TRY(parse_field_name(s, closer, named));
  const proto_field *field = named->field;
  if (field) TRY(refuse_second_value(s, named));
  if (!scan_mark(s, ':') && field && field->type != PROTOBUF_C_TYPE_MESSAGE)
    return scan_expected(s, "':'");
  bool is_list = (!field || field_is_repeated(field)) && scan_mark(s, '[');
  TRY(is_list ? parse_list(p, named) : parse_value(p, named));
  if (!scan_mark(s, ';')) (void)scan_mark(s, ',');
  return GRAPHFERRY_OK;
}

/* Up to and including `closer`, or to the end of the text if that is NUL. */
static graphferry_status parse_fields(parser *p, ProtobufCMessage *message, char closer) {
  text_scanner *s = &p->scanner;
  bool may_have_maps = false;
  while (closer ? !scan_mark(s, closer) : s->at < s->end) {
    mention named = {message, NULL, s->at, position_of_next(s)};
    TRY(parse_field(p, &named, closer));
    may_have_maps |= named.field && named.field->type == PROTOBUF_C_TYPE_MESSAGE &&
                     field_is_repeated(named.field);
  }
  if (may_have_maps) TRY_ALLOC(s->error, message_settle_maps(p->memory, message));
  return GRAPHFERRY_OK;
}

graphferry_status text_decode(arena *memory, const ProtobufCMessageDescriptor *descriptor,
                              span input, pointer_map *positions, ProtobufCMessage **out,
                              graphferry_error *error) {
  *out = NULL;
  ProtobufCMessage *message = message_new(memory, descriptor);
  TRY_ALLOC(error, message);
  span text = input.size ? without_byte_order_mark(input) : span_of("");
  parser p = {.memory = memory, .positions = positions};
  p.scanner = (text_scanner){.text = text,
                             .at = text.data,
                             .end = text.data + text.size,
                             .line_start = text.data,
                             .line = 1,
                             .error = error};
  scan_blanks(&p.scanner);
  graphferry_status status = parse_fields(&p, message, '\0');
  if (status == GRAPHFERRY_OK) *out = message;
  return status;
}
