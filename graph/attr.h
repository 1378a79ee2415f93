/* Attribute maps and values. Both are immutable once made, so nodes and graphs share them: a
 * change makes a new map, and never writes to an AttrValue. */
#ifndef GRAPH_ATTR_H
#define GRAPH_ATTR_H

#include "graph/shape.h"
#include "proto/message.h"
#include "proto/op.pb-c.h"

#define ATTR_KIND(name) ATTR_VALUE__VALUE_##name

/* Sorted by key, with each key once. A zeroed map is empty. */
typedef struct attr_map {
  AttrEntry **entries;
  size_t count;
} attr_map;

const AttrValue *attr_find(attr_map attrs, const char *key);

/* These return false when memory runs out, and so does attr_set for a NULL `value`, which lets
 * it take the result of a constructor below. `key` is borrowed. Each costs the size of the map. */
bool attr_set(arena *memory, attr_map *attrs, const char *key, const AttrValue *value);
bool attr_remove(arena *memory, attr_map *attrs, const char *key);

/* Keeps only the entries whose key `keeps` accepts. False when memory runs out. */
bool attr_filter(arena *memory, attr_map *attrs, bool (*keeps)(const char *key));

/* For building a large map at once: make the entries, then sort them. */
AttrEntry *attr_entry(arena *memory, const char *key, const AttrValue *value);
void attr_sort(attr_map attrs);

/* Readers. Each gives `fallback`, or nothing, if `value` is NULL or of another kind. */
int64_t attr_as_int(const AttrValue *value, int64_t fallback);
float attr_as_float(const AttrValue *value, float fallback);
bool attr_as_bool(const AttrValue *value, bool fallback);
span attr_as_string(const AttrValue *value);
DataType attr_as_type(const AttrValue *value);
const TensorShapeProto *attr_as_shape(const AttrValue *value);
const TensorProto *attr_as_tensor(const AttrValue *value);
const NameAttrList *attr_as_func(const AttrValue *value);
const AttrValue__ListValue *attr_as_list(const AttrValue *value); /* Never NULL: an empty list. */

/* Constructors. Each gives NULL when memory runs out. Strings and arrays are borrowed. */
AttrValue *attr_new(arena *memory, AttrValue__ValueCase kind); /* A list kind gets an empty list. */
AttrValue *attr_int(arena *memory, int64_t value);
AttrValue *attr_float(arena *memory, float value);
AttrValue *attr_bool(arena *memory, bool value);
AttrValue *attr_string(arena *memory, span value);
AttrValue *attr_type(arena *memory, DataType value);
AttrValue *attr_shape(arena *memory, shape value);
AttrValue *attr_tensor(arena *memory, const TensorProto *value); /* NULL gives NULL. */
AttrValue *attr_func(arena *memory, const char *name, attr_map attrs);
AttrValue *attr_int_list(arena *memory, const int64_t *values, size_t count);
AttrValue *attr_dtype_list(arena *memory, const value_type *types,
                           size_t count); /* Without refs. */
AttrValue *attr_shape_list(arena *memory, const value_type *types, size_t count);

/* Whether two values are the same message. */
bool attr_equal(const AttrValue *a, const AttrValue *b);

/* Calls `visit` for each function that `value` names, in lists and nested attributes too, until
 * one call fails. */
typedef graphferry_status attr_function_visitor(void *user, const NameAttrList *function);
graphferry_status attr_visit_functions(const AttrValue *value, attr_function_visitor *visit,
                                       void *user);

#endif
