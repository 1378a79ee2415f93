#include "graph/attr.h"

#include <stdlib.h>

/* The index of `key`, or of the first entry after it. */
static size_t place_of(attr_map attrs, const char *key, bool *found) {
  size_t low = 0, high = attrs.count;
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    const char *other = attrs.entries[middle]->key;
    int order = *key == *other ? strcmp(key, other) : (unsigned char)*key - (unsigned char)*other;
    if (order == 0) {
      *found = true;
      return middle;
    }
    if (order < 0)
      high = middle;
    else
      low = middle + 1;
  }
  *found = false;
  return low;
}

const AttrValue *attr_find(attr_map attrs, const char *key) {
  bool found;
  size_t place = place_of(attrs, key, &found);
  return found ? attrs.entries[place]->value : NULL;
}

AttrEntry *attr_entry(arena *memory, const char *key, const AttrValue *value) {
  AttrEntry *entry = value ? ARENA_NEW(memory, AttrEntry) : NULL;
  if (entry)
    *entry = (AttrEntry){PROTOBUF_C_MESSAGE_INIT(&attr_entry__descriptor), (char *)key,
                         (AttrValue *)value};
  return entry;
}

/* Makes a map in which `entry`, or nothing if that is NULL, stands for `key`. */
static bool replace_entry(arena *memory, attr_map *attrs, const char *key, AttrEntry *entry) {
  bool found;
  size_t place = place_of(*attrs, key, &found), count = 0;
  if (!found && !entry) return true;
  AttrEntry **entries = ARENA_ARRAY(memory, AttrEntry *, attrs->count + 1);
  if (!entries) return false;
  for (size_t i = 0; i < place; i++) entries[count++] = attrs->entries[i];
  if (entry) entries[count++] = entry;
  for (size_t i = place + found; i < attrs->count; i++) entries[count++] = attrs->entries[i];
  *attrs = (attr_map){entries, count};
  return true;
}

bool attr_set(arena *memory, attr_map *attrs, const char *key, const AttrValue *value) {
  AttrEntry *entry = attr_entry(memory, key, value);
  return entry && replace_entry(memory, attrs, key, entry);
}

bool attr_remove(arena *memory, attr_map *attrs, const char *key) {
  return replace_entry(memory, attrs, key, NULL);
}

bool attr_filter(arena *memory, attr_map *attrs, bool (*keeps)(const char *key)) {
  attr_map kept = {ARENA_ARRAY(memory, AttrEntry *, attrs->count), 0};
  if (!kept.entries) return false;
  for (size_t i = 0; i < attrs->count; i++)
    if (keeps(attrs->entries[i]->key)) kept.entries[kept.count++] = attrs->entries[i];
  *attrs = kept;
  return true;
}

static int compare_entries(const void *a, const void *b) {
  return strcmp((*(AttrEntry *const *)a)->key, (*(AttrEntry *const *)b)->key);
}

void attr_sort(attr_map attrs) {
  if (attrs.count > 1)
    qsort((void *)attrs.entries, attrs.count, sizeof(AttrEntry *), compare_entries);
}

static bool is_kind(const AttrValue *value, AttrValue__ValueCase kind) {
  return value && value->value_case == kind;
}

int64_t attr_as_int(const AttrValue *value, int64_t fallback) {
  return is_kind(value, ATTR_KIND(I)) ? value->i : fallback;
}

float attr_as_float(const AttrValue *value, float fallback) {
  return value && value->value_case == ATTR_KIND(F) ? value->f : fallback;
}

bool attr_as_bool(const AttrValue *value, bool fallback) {
  return is_kind(value, ATTR_KIND(B)) ? value->b : fallback;
}

span attr_as_string(const AttrValue *value) {
  return is_kind(value, ATTR_KIND(S)) && value->s.len ? span_of_bytes(value->s) : span_of("");
}

DataType attr_as_type(const AttrValue *value) {
  return is_kind(value, ATTR_KIND(TYPE)) ? value->type : DT(INVALID);
}

const TensorShapeProto *attr_as_shape(const AttrValue *value) {
  return is_kind(value, ATTR_KIND(SHAPE)) ? value->shape : NULL;
}

const TensorProto *attr_as_tensor(const AttrValue *value) {
  return is_kind(value, ATTR_KIND(TENSOR)) ? value->tensor : NULL;
}

const NameAttrList *attr_as_func(const AttrValue *value) {
  return is_kind(value, ATTR_KIND(FUNC)) ? value->func : NULL;
}

const AttrValue__ListValue *attr_as_list(const AttrValue *value) {
  static const AttrValue__ListValue empty = ATTR_VALUE__LIST_VALUE__INIT;
  return is_kind(value, ATTR_KIND(LIST)) ? value->list : &empty;
}

AttrValue *attr_new(arena *memory, AttrValue__ValueCase kind) {
  AttrValue *value = ARENA_NEW(memory, AttrValue);
  if (!value) return NULL;
  value->base.descriptor = &attr_value__descriptor;
  value->value_case = kind;
  if (kind != ATTR_KIND(LIST)) return value;
  value->list = message_new(memory, &attr_value__list_value__descriptor);
  return value->list ? value : NULL;
}

AttrValue *attr_int(arena *memory, int64_t value) {
  AttrValue *made = attr_new(memory, ATTR_KIND(I));
  if (made) made->i = value;
  return made;
}

AttrValue *attr_float(arena *memory, float value) {
  AttrValue *made = attr_new(memory, ATTR_KIND(F));
  if (made) made->f = value;
  return made;
}

AttrValue *attr_bool(arena *memory, bool value) {
  AttrValue *made = attr_new(memory, ATTR_KIND(B));
  if (made) made->b = value;
  return made;
}

AttrValue *attr_string(arena *memory, span value) {
  AttrValue *made = attr_new(memory, ATTR_KIND(S));
  if (made) made->s = bytes_of_span(value);
  return made;
}

AttrValue *attr_type(arena *memory, DataType value) {
  AttrValue *made = attr_new(memory, ATTR_KIND(TYPE));
  if (made) made->type = value;
  return made;
}

AttrValue *attr_shape(arena *memory, shape value) {
  TensorShapeProto *proto = shape_to_proto(memory, value);
  AttrValue *made = proto ? attr_new(memory, ATTR_KIND(SHAPE)) : NULL;
  if (made) made->shape = proto;
  return made;
}

AttrValue *attr_tensor(arena *memory, const TensorProto *value) {
  AttrValue *made = value ? attr_new(memory, ATTR_KIND(TENSOR)) : NULL;
  if (made) made->tensor = (TensorProto *)value;
  return made;
}

AttrValue *attr_func(arena *memory, const char *name, attr_map attrs) {
  NameAttrList *function = message_new(memory, &name_attr_list__descriptor);
  AttrValue *made = function ? attr_new(memory, ATTR_KIND(FUNC)) : NULL;
  if (!made) return NULL;
  function->name = (char *)name;
  function->attr = attrs.entries;
  function->n_attr = attrs.count;
  made->func = function;
  return made;
}

AttrValue *attr_int_list(arena *memory, const int64_t *values, size_t count) {
  AttrValue *made = attr_new(memory, ATTR_KIND(LIST));
  if (!made) return NULL;
  made->list->i = (int64_t *)values;
  made->list->n_i = count;
  return made;
}

AttrValue *attr_dtype_list(arena *memory, const value_type *types, size_t count) {
  AttrValue *made = attr_new(memory, ATTR_KIND(LIST));
  DataType *dtypes = ARENA_ARRAY(memory, DataType, count);
  if (!made || !dtypes) return NULL;
  for (size_t i = 0; i < count; i++) dtypes[i] = dtype_base(types[i].dtype);
  made->list->type = dtypes;
  made->list->n_type = count;
  return made;
}

AttrValue *attr_shape_list(arena *memory, const value_type *types, size_t count) {
  AttrValue *made = attr_new(memory, ATTR_KIND(LIST));
  TensorShapeProto **shapes = ARENA_ARRAY(memory, TensorShapeProto *, count);
  if (!made || !shapes) return NULL;
  for (size_t i = 0; i < count; i++)
    if (!(shapes[i] = shape_to_proto(memory, types[i].shape))) return NULL;
  made->list->shape = shapes;
  made->list->n_shape = count;
  return made;
}

bool attr_equal(const AttrValue *a, const AttrValue *b) {
  if (a == b) return true;
  if (!a || !b || a->value_case != b->value_case) return false;
  if (!a->base.n_unknown_fields && !b->base.n_unknown_fields) {
    if (a->value_case == ATTR_KIND(TYPE)) return a->type == b->type;
    if (a->value_case == ATTR_KIND(I)) return a->i == b->i;
    if (a->value_case == ATTR_KIND(B)) return !a->b == !b->b;
  }
  return message_equal(&a->base, &b->base);
}

static graphferry_status visit_function(const NameAttrList *function, attr_function_visitor *visit,
                                        void *user) {
  TRY(visit(user, function));
  for (size_t i = 0; i < function->n_attr; i++)
    TRY(attr_visit_functions(function->attr[i]->value, visit, user));
  return GRAPHFERRY_OK;
}

graphferry_status attr_visit_functions(const AttrValue *value, attr_function_visitor *visit,
                                       void *user) {
  if (is_kind(value, ATTR_KIND(FUNC))) return visit_function(value->func, visit, user);
  const AttrValue__ListValue *list = attr_as_list(value);
  for (size_t i = 0; i < list->n_func; i++) TRY(visit_function(list->func[i], visit, user));
  return GRAPHFERRY_OK;
}
