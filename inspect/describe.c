#include "inspect/describe.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "inspect/structure_hashes.h"
#include "proto/text.h"
#include "support/c_locale.h"
#include "support/escape.h"

enum { ELEMENTS_SHOWN = 6, FLOAT_DIGITS = 9, DOUBLE_DIGITS = 17 };

static void describe_string(writer *out, span text) {
  writer_char(out, '"');
  while (text.size) {
    size_t plain = 0;
    while (plain < text.size && text.data[plain] != '"' && text.data[plain] != '\\') plain++;
    escape_for_terminal(out, (span){text.data, plain});
    if (plain == text.size) break;
    writer_format(out, "\\%c", text.data[plain]);
    text = span_after(text, plain + 1);
  }
  writer_char(out, '"');
}

void describe_dtype(writer *out, DataType dtype) {
  const dtype_info *info = dtype_describe(dtype);
  if (info)
    writer_format(out, "%s%s", info->name, dtype_is_ref(dtype) ? "_ref" : "");
  else if (dtype == DT(INVALID))
    writer_text(out, "unknown");
  else
    writer_format(out, "type%d", (int)dtype);
}

void describe_type(writer *out, value_type type) {
  describe_dtype(out, type.dtype);
  for (uint32_t i = 0; i < type.subtype_count; i++) {
    writer_text(out, i ? ", " : "<");
    describe_type(out, type.subtypes[i]);
  }
  if (type.subtype_count) writer_char(out, '>');
  shape_write(out, type.shape);
}

/* The fewest digits that tell the number from its neighbours. `bits` are its own. */
static void describe_float(writer *out, double number, span bits) {
  if (isnan(number)) {
    writer_text(out, "nan(0x");
    for (size_t i = bits.size; i-- > 0;) writer_format(out, "%02x", (unsigned char)bits.data[i]);
    writer_char(out, ')');
    return;
  }
  bool is_double = bits.size == sizeof(double);
  char text[32];
  locale_t hosts = c_locale_enter();
  for (int digits = 6; digits <= (is_double ? DOUBLE_DIGITS : FLOAT_DIGITS); digits++) {
    (void)snprintf(text, sizeof text, "%.*g", digits, number);
    if ((is_double ? strtod(text, NULL) : strtof(text, NULL)) == number) break;
  }
  c_locale_leave(hosts);
  writer_text(out, text);
  if (!text[strspn(text, "-0123456789")]) writer_text(out, ".0");
}

void describe_element(writer *out, const tensor_view *tensor, uint64_t index) {
  span bits = tensor_element(tensor, index);
  switch (dtype_describe(tensor->dtype)->family) {
  case DTYPE_STRING: describe_string(out, bits); break;
  case DTYPE_FLOAT: describe_float(out, tensor_number(tensor, index, 0), bits); break;
  case DTYPE_BOOL: writer_text(out, tensor_integer(tensor, index) ? "true" : "false"); break;
  case DTYPE_UNSIGNED: writer_uint(out, (uint64_t)tensor_integer(tensor, index)); break;
  case DTYPE_COMPLEX:
    for (int part = 0; part < 2; part++) {
      writer_text(out, part ? ", " : "(");
      describe_float(out, tensor_number(tensor, index, part),
                     (span){bits.data + part * bits.size / 2, bits.size / 2});
    }
    writer_char(out, ')');
    break;
  default: writer_int(out, tensor_integer(tensor, index));
  }
}

void describe_tensor(writer *out, const tensor_view *tensor) {
  describe_type(out, (value_type){.dtype = tensor->dtype, .shape = tensor->shape});
  if (!tensor->count) return;
  if (tensor->count <= ELEMENTS_SHOWN) {
    writer_text(out, tensor->shape.rank ? " {" : " ");
    for (uint64_t i = 0; i < tensor->count; i++) {
      if (i) writer_text(out, ", ");
      describe_element(out, tensor, i);
    }
    if (tensor->shape.rank) writer_char(out, '}');
  } else if (tensor_shortest_list(tensor) <= 1) {
    writer_text(out, " all ");
    describe_element(out, tensor, 0);
  }
}

void describe_message(writer *out, const ProtobufCMessage *message) {
  size_t start = out->size;
  if (text_encode(message, TEXT_ONE_LINE, out, NULL) == GRAPHFERRY_OK) return;
  out->size = start;
  writer_format(out, "<%zu bytes with fields that have no text form, hash %016" PRIx64 ">",
                protobuf_c_message_get_packed_size(message), hash_message(0, message));
}

static void describe_shape_proto(writer *out, const TensorShapeProto *proto) {
  if (proto->base.n_unknown_fields || (proto->unknown_rank && proto->n_dim)) {
    describe_message(out, &proto->base);
    return;
  }
  writer_text(out, proto->unknown_rank ? "[*" : "[");
  for (size_t i = 0; i < proto->n_dim; i++) {
    if (i) writer_char(out, ',');
    if (*proto->dim[i]->name) writer_format(out, "%s=", proto->dim[i]->name);
    if (proto->dim[i]->size == UNKNOWN_SIZE)
      writer_char(out, '?');
    else
      writer_int(out, proto->dim[i]->size);
  }
  writer_char(out, ']');
}

static void describe_tensor_proto(equality *rules, writer *out, const TensorProto *proto) {
  tensor_view view;
  if (!tensor_read(rules, proto, &view)) {
    describe_message(out, &proto->base);
    return;
  }
  describe_tensor(out, &view);
  if (!rules->options.exact) return;
  writer_text(out, proto->tensor_content.len ? " as tensor_content" : " as a list of ");
  if (!proto->tensor_content.len) describe_count(out, tensor_list_length(proto), "value");
  if (!proto->tensor_shape) writer_text(out, ", without tensor_shape");
  if (proto->version_number) writer_format(out, ", version %" PRId32, proto->version_number);
}

static void describe_func(equality *rules, writer *out, const NameAttrList *function) {
  writer_format(out, "@%s", function->name);
  for (size_t i = 0; i < function->n_attr; i++) {
    writer_format(out, "%s%s = ", i ? ", " : "<", function->attr[i]->key);
    describe_attr(rules, out, function->attr[i]->value);
  }
  if (function->n_attr) writer_char(out, '>');
}

static void describe_list(equality *rules, writer *out, const AttrValue__ListValue *list) {
  const char *separator = "";
  writer_char(out, '[');
#define DESCRIBE_ITEMS(field, kind)                                                                \
  for (size_t i = 0; i < list->n_##field; i++, separator = ", ") {                                 \
    writer_text(out, separator);                                                                   \
    describe_attr(rules, out,                                                                      \
                  &(AttrValue){.value_case = ATTR_KIND(kind), .field = list->field[i]});           \
  }
  DESCRIBE_ITEMS(s, S)
  DESCRIBE_ITEMS(i, I)
  DESCRIBE_ITEMS(f, F)
  DESCRIBE_ITEMS(b, B)
  DESCRIBE_ITEMS(type, TYPE)
  DESCRIBE_ITEMS(shape, SHAPE)
  DESCRIBE_ITEMS(tensor, TENSOR)
  DESCRIBE_ITEMS(func, FUNC)
#undef DESCRIBE_ITEMS
  writer_char(out, ']');
}

void describe_attr(equality *rules, writer *out, const AttrValue *value) {
  switch (value->value_case) {
  case ATTR_KIND(S): describe_string(out, span_of_bytes(value->s)); break;
  case ATTR_KIND(I): writer_int(out, value->i); break;
  case ATTR_KIND(F):
    describe_float(out, value->f, (span){(const char *)&value->f, sizeof value->f});
    break;
  case ATTR_KIND(B): writer_text(out, value->b ? "true" : "false"); break;
  case ATTR_KIND(TYPE): describe_dtype(out, value->type); break;
  case ATTR_KIND(SHAPE): describe_shape_proto(out, value->shape); break;
  case ATTR_KIND(TENSOR): describe_tensor_proto(rules, out, value->tensor); break;
  case ATTR_KIND(PLACEHOLDER): writer_format(out, "$%s", value->placeholder); break;
  case ATTR_KIND(FUNC): describe_func(rules, out, value->func); break;
  case ATTR_KIND(LIST): describe_list(rules, out, value->list); break;
  default: writer_text(out, "(no value)");
  }
}

void describe_edge(writer *out, graph_edge edge) {
  writer_text(out, edge.node->name);
  if (edge_port_name(edge))
    writer_format(out, ":%s", edge_port_name(edge));
  else if (edge.port)
    writer_format(out, ":%" PRIu32, edge.port);
}

static void describe_grouped(writer *out, uint64_t number) {
  if (number >= 1000) describe_grouped(out, number / 1000);
  writer_format(out, number >= 1000 ? ",%03u" : "%u", (unsigned)(number % 1000));
}

void describe_count(writer *out, uint64_t count, const char *noun) {
  describe_grouped(out, count);
  if (noun) writer_format(out, " %s%s", noun, count == 1 ? "" : "s");
}

static size_t character_start(span text, size_t offset) {
  if (offset >= text.size) return text.size;
  for (int steps = 0; steps < 3 && offset && (text.data[offset] & 0xC0) == 0x80; steps++) offset--;
  return offset;
}

void describe_part(writer *out, span text, size_t start, size_t limit) {
  start = character_start(text, start);
  size_t end = character_start(text, start + limit);
  if (start) writer_text(out, "...");
  writer_bytes(out, text.data + start, end - start);
  if (end < text.size) writer_text(out, "...");
}
