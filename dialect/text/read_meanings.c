/* Text that is read once and then recognised: aliases, and whatever many ops repeat. */
#include "dialect/text/reader.h"

enum { MAX_REMEMBERED_TEXT = 4096 };

/* What follows the result types that start at `at`, or NULL. */
static const char *skip_results(const char *at, const char *end) {
  if (at < end && *at == '!') at++;
  while (at < end && continues_word(*at)) at++;
  return at < end && (*at == '(' || *at == '<') ? token_skip_group(at, end) : at;
}

/* The text that read_remembered is about to read, if it is short and on one line. */
static span measure(const reader *r) {
  span rest = rest_of_input(r);
  if (rest.size > MAX_REMEMBERED_TEXT) rest.size = MAX_REMEMBERED_TEXT;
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

graphferry_status read_remembered(reader *r, string_map *known, meaning_reader *read,
                                  const meaning **last) {
  const meaning *found = *last;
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
  meaning *added = ARENA_NEW(r->memory, meaning);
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

bool at_alias(const reader *r) {
  if (peek(r) != '#' && peek(r) != '!') return false;
  span name = peek_marked_name(r);
  return span_find(name, '.') == name.size &&
         !span_starts_with(span_after(rest_of_input(r), name.size), "<");
}

graphferry_status read_alias_definition(reader *r) {
  span name = peek_marked_name(r);
  if (name.size == 1 || !at_alias(r)) return expected(r, "an op, or an alias without a dot");
  if (string_map_get(&r->aliases, name))
    return syntax_error(r, name.data, "%.*s is defined twice", SPAN_FORMAT(name));
  meaning *alias = ARENA_NEW(r->memory, meaning);
  TRY_ALLOC(r->error, alias);
  advance_to(r, name.data + name.size);
  EXPECT(r, "=");
  if (*name.data == '!') accept_word(r, "type"); /* As older releases have it. */

  const char *start = r->cursor.at;
  r->alias_size = r->deepest = 0;
  r->in_alias = true;
  TRY(*name.data == '!' ? read_type(r, &alias->type) : read_whole_attribute(r, &alias->attribute));
  r->in_alias = false;
  alias->alias_size = r->alias_size + (uint64_t)(r->cursor.token_end - start);
  alias->depth = r->deepest;
  TRY_ALLOC(r->error, string_map_put(r->memory, &r->aliases, name, alias));
  /* A definition costs nothing until it is used, but it must be fit for one use. */
  TRY(count_expansion(r, alias->alias_size));
  r->expansion -= alias->alias_size;
  return GRAPHFERRY_OK;
}

graphferry_status use_alias(reader *r, span name, const meaning **out) {
  const meaning *alias = *out = string_map_get(&r->aliases, name);
  if (!alias) return syntax_error(r, name.data, "%.*s is not defined", SPAN_FORMAT(name));
  size_t depth = r->value_depth;
  r->value_depth += alias->depth ? alias->depth - 1 : 0;
  if (alias->depth) TRY(descend(r));
  r->value_depth = depth;
  r->alias_size += alias->alias_size;
  return r->in_alias ? GRAPHFERRY_OK : count_expansion(r, alias->alias_size);
}

graphferry_status read_alias(reader *r, const meaning **out) {
  span name = peek_marked_name(r);
  TRY(use_alias(r, name, out));
  advance_to(r, name.data + name.size);
  return GRAPHFERRY_OK;
}
