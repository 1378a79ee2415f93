/* Attribute dictionaries, signatures and notes repeat, so each distinct text is parsed once. */
#include "mlir_io/text/reader.h"

enum { MAX_CACHED_TEXT = 4096 };

/* What follows the result types that start at `at`, or NULL. */
static const char *skip_results(const char *at, const char *end) {
  if (at < end && *at == '!') at++;
  while (at < end && continues_word(*at)) at++;
  return at < end && (*at == '(' || *at == '<') ? token_skip_group(at, end) : at;
}

/* The text that read_cached is about to read, if it is short and on one line. */
static span measure(const reader *r) {
  span rest = rest_of_input(r);
  if (rest.size > MAX_CACHED_TEXT) rest.size = MAX_CACHED_TEXT;
  const char *limit = rest.data + rest.size, *end = token_skip_group(rest.data, limit);
  if (end && *rest.data == '(')
    end = span_starts_with((span){end, (size_t)(limit - end)}, " -> ")
              ? skip_results(end + 4, limit)
              : NULL;
  return (span){rest.data, end && end < limit ? (size_t)(end - rest.data) : 0};
}

static bool is_at_cursor(const reader *r, span text) {
  span rest = rest_of_input(r);
  if (!text.size || rest.size <= text.size || memcmp(rest.data, text.data, text.size) != 0)
    return false;
  char next = rest.data[text.size];
  return !continues_word(next) && next != '<' && next != '-';
}

graphferry_status read_cached(reader *r, string_map *known, parse_function *read,
                              const parsed_text **last) {
  const parsed_text *found = *last;
  span text = {r->cursor.at, 0};
  if (!found || !is_at_cursor(r, found->text)) {
    if (peek(r) >= 0) text = measure(r);
    found = text.size && is_at_cursor(r, text) ? string_map_get(known, text) : NULL;
  }
  if (found) {
    *last = found;
    advance_to(r, r->cursor.at + found->text.size);
    return found->alias_size ? count_expansion(r, found->alias_size) : GRAPHFERRY_OK;
  }
  parsed_text *added = ARENA_NEW(r->memory, parsed_text);
  TRY_ALLOC(r->error, added);
  r->alias_size = 0;
  TRY(read(r, added));
  added->alias_size = r->alias_size;
  *last = added;
  if (r->cursor.token_end != text.data + text.size) return GRAPHFERRY_OK;
  added->text = text;
  TRY_ALLOC(r->error, string_map_put(r->memory, known, text, added));
  return GRAPHFERRY_OK;
}
