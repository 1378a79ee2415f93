#include <inttypes.h>
#include <math.h>

#include "proto/field.h"
#include "proto/text.h"
#include "proto/text_real.h"

enum { ESCAPE_SIZE = 4, ESCAPE_BATCH = 16 << 10 };

#define BINARY_REMEDY "write binary format (.pb) instead"

typedef struct printer {
  writer *out;
  text_layout layout;
  size_t depth;
  bool started;
  graphferry_error *error;
} printer;

/* Each byte's spelling in a string, with its length in the last place. */
#define IS_PLAIN(c) ((c) >= ' ' && (c) <= '~' && (c) != '"' && (c) != '\'' && (c) != '\\')
#define LETTER(c) ((c) == '\n' ? 'n' : (c) == '\r' ? 'r' : (c) == '\t' ? 't' : (c))
#define IS_OCTAL(c) (LETTER(c) < ' ' || (c) > '~')
#define SPELLING(c)                                                                                \
  {IS_PLAIN(c) ? (c) : '\\', IS_OCTAL(c) ? '0' + ((c) >> 6) : LETTER(c), '0' + ((c) >> 3 & 7),     \
   '0' + ((c) & 7), IS_PLAIN(c) ? 1 : 2 + 2 * IS_OCTAL(c)}
#define SPELL_4(c) SPELLING(c), SPELLING((c) + 1), SPELLING((c) + 2), SPELLING((c) + 3)
#define SPELL_16(c) SPELL_4(c), SPELL_4((c) + 4), SPELL_4((c) + 8), SPELL_4((c) + 12)
#define SPELL_64(c) SPELL_16(c), SPELL_16((c) + 16), SPELL_16((c) + 32), SPELL_16((c) + 48)
static const uint8_t spellings[256][ESCAPE_SIZE + 1] = {SPELL_64(0), SPELL_64(64), SPELL_64(128),
                                                        SPELL_64(192)};

static void print_string(writer *out, span rest) {
  writer_char(out, '"');
  while (rest.size) {
    size_t count = rest.size < ESCAPE_BATCH ? rest.size : ESCAPE_BATCH;
    char *room = writer_reserve(out, count * ESCAPE_SIZE), *next = room;
    if (!room) return;
    for (size_t i = 0; i < count; i++) {
      const uint8_t *spelling = spellings[(uint8_t)rest.data[i]];
      memcpy(next, spelling, ESCAPE_SIZE);
      next += spelling[ESCAPE_SIZE];
    }
    out->size += (size_t)(next - room);
    rest = span_after(rest, count);
  }
  writer_char(out, '"');
}

static graphferry_status print_real(const printer *p, const proto_field *field, const void *item) {
  bool is_float = field->type == PROTOBUF_C_TYPE_FLOAT;
  double value = is_float ? *(const float *)item : *(const double *)item;
  if (!isnan(value)) {
    real_print(p->out, value, is_float);
    return GRAPHFERRY_OK;
  }
  uint64_t bits = item_bits(field, item), sign = UINT64_C(1) << (is_float ? 31 : 63);
  if ((bits & ~sign) != (is_float ? 0x7FC00000 : 0x7FF8000000000000))
    return error_set(p->error, GRAPHFERRY_UNSUPPORTED,
                     "%s: text format cannot spell the NaN 0x%" PRIX64 "; " BINARY_REMEDY,
                     field->name, bits);
  /* Protobuf drops the sign when it writes, but keeps it when it reads. */
  writer_text(p->out, bits & sign ? "-nan" : "nan");
  return GRAPHFERRY_OK;
}

static void print_integer(writer *out, const proto_field *field, uint64_t bits) {
  const ProtobufCEnumValue *named =
      field->type == PROTOBUF_C_TYPE_ENUM
          ? protobuf_c_enum_descriptor_get_value(field->descriptor, (int)bits)
          : NULL;
  if (named) {
    writer_text(out, named->name);
  } else if (field->type == PROTOBUF_C_TYPE_BOOL) {
    writer_text(out, bits ? "true" : "false");
  } else if (field_is_signed(field)) {
    writer_int(out, (int64_t)bits);
  } else {
    writer_uint(out, bits);
  }
}

static graphferry_status print_scalar(printer *p, const proto_field *field, const void *item) {
  writer_text(p->out, ": ");
  if (field->type == PROTOBUF_C_TYPE_FLOAT || field->type == PROTOBUF_C_TYPE_DOUBLE)
    return print_real(p, field, item);
  if (field_is_number(field)) {
    print_integer(p->out, field, item_bits(field, item));
  } else {
    print_string(p->out, item_span(field, item));
  }
  return GRAPHFERRY_OK;
}

static void start_line(printer *p) {
  if (p->started) writer_char(p->out, p->layout == TEXT_ONE_LINE ? ' ' : '\n');
  if (p->layout == TEXT_INDENTED) writer_spaces(p->out, 2 * p->depth);
  p->started = true;
}

static graphferry_status print_fields(printer *p, const ProtobufCMessage *message, bool is_entry);

static graphferry_status print_child(printer *p, const proto_field *field, size_t index,
                                     const ProtobufCMessage *child) {
  if (p->depth == MESSAGE_DEPTH_LIMIT)
    return error_set(p->error, GRAPHFERRY_TOO_LARGE, TOO_DEEP_FORMAT, MESSAGE_DEPTH_LIMIT);
  writer_text(p->out, " {");
  p->depth++;
  graphferry_status status = print_fields(p, child, field_is_map(field));
  if (status != GRAPHFERRY_OK) error_add_field(p->error, field, index, child, p->depth);
  p->depth--;
  TRY(status);
  start_line(p);
  writer_char(p->out, '}');
  return GRAPHFERRY_OK;
}

static graphferry_status print_fields(printer *p, const ProtobufCMessage *message, bool is_entry) {
  const ProtobufCMessageDescriptor *type = message->descriptor;
  if (message->n_unknown_fields)
    return error_set(p->error, GRAPHFERRY_UNSUPPORTED,
                     "text format cannot hold the unknown field %" PRIu32 " of %s; " BINARY_REMEDY,
                     message->unknown_fields[0].tag, type->short_name);
  for (size_t i = 0; i < type->n_fields; i++) {
    const proto_field *field = &type->fields[i];
    field_values values = field_get(message, field, is_entry);
    for (size_t j = 0; j < values.count && !p->out->failure; j++) {
      const char *item = values.items + j * field_item_size(field);
      start_line(p);
      writer_text(p->out, field->name);
      TRY(field->type == PROTOBUF_C_TYPE_MESSAGE ? print_child(p, field, j, item_message(item))
                                                 : print_scalar(p, field, item));
    }
  }
  return GRAPHFERRY_OK;
}

graphferry_status text_encode(const ProtobufCMessage *message, text_layout layout, writer *out,
                              graphferry_error *error) {
  printer p = {out, layout, .error = error};
  graphferry_status status = print_fields(&p, message, false);
  if (status == GRAPHFERRY_OK && p.started && layout == TEXT_INDENTED) writer_char(out, '\n');
  return status;
}
