#include "support/json.h"

#include <math.h>

#include "support/escape.h"

/* JSON cannot hold a byte that is not UTF-8, so such a byte shows as the text \xNN. */
static void write_quoted(writer *out, span text) {
  writer_char(out, '"');
  while (text.size) {
    unsigned char first = (unsigned char)text.data[0];
    size_t length = utf8_length(text);
    uint32_t code;
    if (!length)
      writer_format(out, "\\\\x%02X", first);
    else if (first == '"' || first == '\\')
      writer_format(out, "\\%c", first);
    else if (utf8_is_control((span){text.data, length}, &code))
      writer_format(out, "\\u%04x", (unsigned)code);
    else
      writer_bytes(out, text.data, length);
    text = span_after(text, length ? length : 1);
  }
  writer_char(out, '"');
}

static void start_line(json_writer *json) {
  writer_char(json->out, '\n');
  writer_spaces(json->out, 2 * json->depth);
}

static void start_value(json_writer *json, const char *key) {
  if (json->needs_comma) writer_char(json->out, ',');
  if (json->depth) start_line(json);
  if (key) {
    write_quoted(json->out, span_of(key));
    writer_text(json->out, ": ");
  }
  json->needs_comma = true;
}

void json_open(json_writer *json, const char *key, char bracket) {
  start_value(json, key);
  writer_char(json->out, bracket);
  json->depth++;
  json->needs_comma = false;
}

void json_close(json_writer *json, char bracket) {
  json->depth--;
  if (json->needs_comma) start_line(json);
  writer_char(json->out, bracket);
  json->needs_comma = true;
  if (!json->depth) writer_char(json->out, '\n');
}

void json_text(json_writer *json, const char *key, const char *value) {
  start_value(json, key);
  if (value)
    write_quoted(json->out, span_of(value));
  else
    writer_text(json->out, "null");
}

void json_int(json_writer *json, const char *key, int64_t value) {
  start_value(json, key);
  writer_int(json->out, value);
}

void json_bool(json_writer *json, const char *key, bool value) {
  start_value(json, key);
  writer_text(json->out, value ? "true" : "false");
}

void json_number(json_writer *json, const char *key, double value) {
  start_value(json, key);
  writer_format(json->out, isfinite(value) ? "%.17g" : "\"%g\"", value);
}

void json_texts(json_writer *json, const char *key, graphferry_strings texts) {
  json_open(json, key, '[');
  for (size_t i = 0; i < texts.count; i++) json_text(json, NULL, texts.items[i]);
  json_close(json, ']');
}
