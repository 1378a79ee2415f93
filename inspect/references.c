#include "inspect/references.h"

/* TensorFlow, or our freezing, appends these to a name that already ends in a counter. */
static const char *const derived_endings[] = {"_grad", "_rewritten", "_frozen"};

/* The size of `name` without its last number and the underscore before that. Never 0. */
static size_t without_number(span name) {
  size_t size = name.size;
  while (size && is_digit(name.data[size - 1])) size--;
  if (size && size < name.size && name.data[size - 1] == '_') size--;
  return size ? size : name.size;
}

static size_t derived_ending_size(span name) {
  for (size_t i = 0; i < COUNT_OF(derived_endings); i++)
    if (span_ends_with(name, derived_endings[i])) return strlen(derived_endings[i]);
  return 0;
}

const char *function_stem(arena *memory, const char *name) {
  span left = span_of(name);
  char *stem = ARENA_ARRAY(memory, char, left.size + 1);
  if (!stem) return NULL;
  stem += left.size; /* It is filled from the end. */
  while (left.size) {
    size_t size = without_number(left);
    if (size == left.size) {
      size_t kept = derived_ending_size(left);
      if (!kept) kept = left.size;
      size -= kept;
      stem -= kept;
      memcpy(stem, left.data + size, kept);
    }
    left.size = size;
  }
  return stem;
}

const char *node_stem(arena *memory, const graph_function *function, const graph_node *node) {
  if (node->kind != NODE_ARGUMENT || !function->name || function->polymorphic) return node->name;
  const char *ending = strstr(node->name, "___redundant_placeholder");
  if (!ending) return node->name;
  const char *start = arena_text(memory, (span){node->name, (size_t)(ending - node->name)});
  const char *stem = start ? function_stem(memory, start) : NULL;
  return stem ? arena_format(memory, "%s%s", stem, ending) : NULL;
}

bool attr_notes_function(const char *key, const AttrValue *value) {
  return value && value->value_case == ATTR_KIND(S) &&
         span_find(attr_as_string(value), 0) == value->s.len &&
         (text_equal(key, "forward_function_name") || text_equal(key, "backward_function_name"));
}

static bool func_references(arena *memory, const NameAttrList *function, reference_list *out) {
  return VECTOR_PUSH(memory, out, (function_reference){span_of(function->name), false}) &&
         attrs_references(memory, attrs_of_func(function), out);
}

static bool attr_references(arena *memory, const char *key, const AttrValue *value,
                            reference_list *out) {
  if (attr_notes_function(key, value))
    return VECTOR_PUSH(memory, out, (function_reference){attr_as_string(value), true});
  if (attr_as_func(value)) return func_references(memory, value->func, out);
  const AttrValue__ListValue *list = attr_as_list(value);
  for (size_t i = 0; i < list->n_func; i++)
    if (!func_references(memory, list->func[i], out)) return false;
  return true;
}

bool attrs_references(arena *memory, attr_map attrs, reference_list *out) {
  for (size_t i = 0; i < attrs.count; i++)
    if (!attr_references(memory, attrs.entries[i]->key, attrs.entries[i]->value, out)) return false;
  return true;
}

bool node_references(arena *memory, const graph_node *node, reference_list *out) {
  if (node->kind == NODE_CALL &&
      !VECTOR_PUSH(memory, out, (function_reference){span_of(node->op), false}))
    return false;
  return attrs_references(memory, node->attrs, out);
}
