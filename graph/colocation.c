#include "graph/colocation.h"

static const char prefix[] = "loc:@";

span colocation_target(ProtobufCBinaryData entry) {
  span text = span_of_bytes(entry);
  return span_starts_with(text, prefix) ? span_after(text, sizeof prefix - 1) : (span){0};
}

span colocation_find_stale(const graph_node *node, const string_map *names) {
  const AttrValue__ListValue *list = attr_as_list(attr_find(node->attrs, "_class"));
  for (size_t i = 0; i < list->n_s; i++) {
    span name = colocation_target(list->s[i]);
    if (name.data && !string_map_get(names, name)) return name;
  }
  return (span){0};
}

static bool is_current(ProtobufCBinaryData entry, const string_map *names) {
  span name = colocation_target(entry);
  const graph_node *target = name.data ? string_map_get(names, name) : NULL;
  return !name.data || (target && span_is(name, target->name));
}

bool colocation_update(arena *memory, graph_node *node, const string_map *names) {
  const AttrValue__ListValue *old = attr_as_list(attr_find(node->attrs, "_class"));
  size_t current = 0;
  while (current < old->n_s && is_current(old->s[current], names)) current++;
  if (current == old->n_s) return true;

  AttrValue *value = attr_new(memory, ATTR_KIND(LIST));
  if (!value || !(value->list->s = ARENA_ARRAY(memory, ProtobufCBinaryData, old->n_s)))
    return false;
  for (size_t i = 0; i < old->n_s; i++) {
    ProtobufCBinaryData entry = old->s[i];
    if (!is_current(entry, names)) {
      const graph_node *target = string_map_get(names, colocation_target(entry));
      if (!target) continue;
      const char *text = arena_format(memory, "%s%s", prefix, target->name);
      if (!text) return false;
      entry = bytes_of_span(span_of(text));
    }
    value->list->s[value->list->n_s++] = entry;
  }
  return value->list->n_s ? attr_set(memory, &node->attrs, "_class", value)
                          : attr_remove(memory, &node->attrs, "_class");
}

bool colocation_drop_stale(arena *memory, const graph_function *function) {
  string_map names;
  if (!function_has_attr(function, "_class")) return true;
  if (!function_index_names(memory, function, &names)) return false;
  for (size_t i = 0; i < function->nodes.count; i++)
    if (!colocation_update(memory, function->nodes.items[i], &names)) return false;
  return true;
}
