#include "graph/names.h"

static bool is_letter_digit_or_dot(char c) {
  return is_letter(c) || is_digit(c) || c == '.';
}

static bool may_start_name(char c) {
  return is_letter_digit_or_dot(c) || c == '_';
}

static bool may_continue_name(char c) {
  __extension__ static const bool allowed[256] = {
      ['a' ... 'z'] = true, ['A' ... 'Z'] = true, ['0' ... '9'] = true, ['.'] = true,
      ['_'] = true,         ['/'] = true,         ['-'] = true};
  return allowed[(unsigned char)c];
}

bool name_is_legal(const char *node_name) {
  if (!may_start_name(*node_name)) return false;
  for (const char *c = node_name;; c++) {
    while (may_continue_name(*c)) c++;
    if (*c != '>' || !is_letter_digit_or_dot(c[1])) return !*c;
  }
}

char *name_legalize(arena *memory, span name) {
  char *legal = arena_text(memory, name.size ? name : span_of("."));
  for (size_t i = 0; legal && i < name.size; i++)
    if (!(i ? may_continue_name(legal[i]) : may_start_name(legal[i]))) legal[i] = '.';
  return legal;
}

char *name_for_new_node(arena *memory, span wanted) {
  while (span_starts_with(wanted, "_")) wanted = span_after(wanted, 1);
  return name_legalize(memory, wanted.size ? wanted : span_of("node"));
}

/* The value of a taken name is how many numbered forms of it were tried. */
bool name_pool_reserve(name_pool *pool, const char *name) {
  void **slot = string_map_slot(pool->memory, &pool->taken, span_of(name));
  if (slot && !*slot) *slot = map_value_of_index(0);
  return slot != NULL;
}

bool name_pool_reserve_nodes(name_pool *pool, const graph_function *function) {
  if (!string_map_reserve(pool->memory, &pool->taken, pool->taken.count + function_size(function)))
    return false;
  for (size_t id = 0; id < function_size(function); id++) {
    if (!name_pool_reserve(pool, function_node(function, id)->name)) return false;
  }
  return true;
}

bool name_pool_reserve_functions(name_pool *pool, const graphferry_graph *graph) {
  for (size_t id = 1; id < graph->functions.count; id++)
    if (!name_pool_reserve(pool, graph->functions.items[id]->name)) return false;
  return true;
}

bool name_pool_has(const name_pool *pool, const char *name) {
  return string_map_get(&pool->taken, span_of(name)) != NULL;
}

const char *name_pool_take_numbered(name_pool *pool, const char *wanted, const char *separator,
                                    size_t first) {
  void **slot = wanted ? string_map_slot(pool->memory, &pool->taken, span_of(wanted)) : NULL;
  if (!slot) return NULL;
  if (!*slot) {
    *slot = map_value_of_index(0);
    return wanted;
  }
  size_t tried = map_index_of_value(*slot);
  const char *name;
  do {
    name = arena_format(pool->memory, "%s%s%zu", wanted, separator, first + tried++);
  } while (name && name_pool_has(pool, name));
  *slot = map_value_of_index(tried);
  return name && name_pool_reserve(pool, name) ? name : NULL;
}
