/* Streams JSON, placing commas and indentation. */
#ifndef SUPPORT_JSON_H
#define SUPPORT_JSON_H

#include "graphferry/graph.h"
#include "support/writer.h"

/* Start with `{.out = writer}`. */
typedef struct json_writer {
  writer *out;
  size_t depth;
  bool needs_comma;
} json_writer;

/* `key` names the member inside an object, and is NULL elsewhere. `bracket` is one of "{[" to open
 * and one of "}]" to close. */
void json_open(json_writer *json, const char *key, char bracket);
void json_close(json_writer *json, char bracket);
void json_text(json_writer *json, const char *key, const char *value);         /* NULL is null. */
void json_texts(json_writer *json, const char *key, graphferry_strings texts); /* An array. */
void json_int(json_writer *json, const char *key, int64_t value);
void json_bool(json_writer *json, const char *key, bool value);
void json_number(json_writer *json, const char *key, double value); /* "inf", "nan" as strings. */

#endif
