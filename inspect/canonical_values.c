#include "inspect/canonical_values.h"

#include <math.h>

#include "inspect/equality.h"

/* Up to this many values are listed, so that people can read them. */
enum { READABLE_LIST = 32 };

char *canonical_function_name(const value_speller *speller, char *name) {
  const graph_function *function = graph_find_function(speller->graph, name);
  return function ? (char *)speller->names[function->id] : name;
}

static bool has_nan(const tensor_view *tensor, uint64_t length) {
  for (uint64_t i = 0; i < length; i++)
    if (isnan(tensor_number(tensor, i, 0)) || isnan(tensor_number(tensor, i, 1))) return true;
  return false;
}

/* It depends on the elements alone, and no tensor doubles in size. A list in a text file could not
 * hold the payload of a NaN. */
static bool suits_content(const tensor_view *tensor, uint64_t length) {
  return !tensor->strings && length > tensor->count - length &&
         (length > READABLE_LIST || has_nan(tensor, length));
}

static bool respell_tensor(arena *memory, TensorProto **proto) {
  equality rules = {.memory = memory};
  tensor_view view;
  if (!tensor_read(&rules, *proto, &view)) return !rules.out_of_memory;
  uint64_t length = tensor_shortest_list(&view);
  TensorProto *made = suits_content(&view, length) ? tensor_encode_content(memory, &view)
                                                   : tensor_encode_list(memory, &view, length);
  if (!made) return false;
  /* Unknown fields and the names of dimensions are no spelling. */
  made->base = (*proto)->base;
  if ((*proto)->tensor_shape) made->tensor_shape = (*proto)->tensor_shape;
  *proto = made;
  return true;
}

static bool respell_func(const value_speller *speller, NameAttrList **function) {
  NameAttrList *made = message_shallow_copy(speller->graph->memory, &(*function)->base);
  attr_map attrs = attrs_of_func(*function);
  if (!made || !canonical_attrs(speller, &attrs)) return false;
  made->name = canonical_function_name(speller, made->name);
  made->attr = attrs.entries;
  *function = made;
  return true;
}

static bool respell_list(const value_speller *speller, AttrValue__ListValue **list) {
  arena *memory = speller->graph->memory;
  AttrValue__ListValue *made = message_shallow_copy(memory, &(*list)->base);
  if (!(*list = made)) return false;
  made->tensor = arena_copy(memory, (void *)made->tensor, made->n_tensor * sizeof(TensorProto *));
  made->func = arena_copy(memory, (void *)made->func, made->n_func * sizeof(NameAttrList *));
  if (!made->tensor || !made->func) return false;
  for (size_t i = 0; i < made->n_tensor; i++)
    if (!respell_tensor(memory, &made->tensor[i])) return false;
  for (size_t i = 0; i < made->n_func; i++)
    if (!respell_func(speller, &made->func[i])) return false;
  return true;
}

static bool respell_note(const value_speller *speller, ProtobufCBinaryData *note) {
  arena *memory = speller->graph->memory;
  const graph_function *function = referenced_function(speller->graph, span_of_bytes(*note));
  const char *name = function ? speller->names[function->id] : NULL;
  if (!name && (name = arena_text(memory, span_of_bytes(*note))))
    name = function_stem(memory, name);
  if (name) *note = bytes_of_span(span_of(name));
  return name != NULL;
}

static bool has_spelling(const AttrEntry *entry) {
  const AttrValue__ListValue *list = attr_as_list(entry->value);
  return attr_as_tensor(entry->value) || attr_as_func(entry->value) || list->n_tensor ||
         list->n_func || attr_notes_function(entry->key, entry->value);
}

static bool respell_entry(const value_speller *speller, AttrEntry **entry) {
  arena *memory = speller->graph->memory;
  AttrValue *value = message_shallow_copy(memory, &(*entry)->value->base);
  if (!value || !(*entry = attr_entry(memory, (*entry)->key, value))) return false;
  switch (value->value_case) {
  case ATTR_KIND(TENSOR): return respell_tensor(memory, &value->tensor);
  case ATTR_KIND(FUNC): return respell_func(speller, &value->func);
  case ATTR_KIND(LIST): return respell_list(speller, &value->list);
  default: return respell_note(speller, &value->s);
  }
}

bool canonical_attrs(const value_speller *speller, attr_map *attrs) {
  size_t first = 0;
  while (first < attrs->count && !has_spelling(attrs->entries[first])) first++;
  if (first == attrs->count) return true;
  attrs->entries = arena_copy(speller->graph->memory, (void *)attrs->entries,
                              attrs->count * sizeof(AttrEntry *));
  if (!attrs->entries) return false;
  for (size_t i = first; i < attrs->count; i++)
    if (has_spelling(attrs->entries[i]) && !respell_entry(speller, &attrs->entries[i]))
      return false;
  return true;
}
