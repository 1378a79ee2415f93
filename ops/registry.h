/* Op definitions: TensorFlow 2.19's, read from op_table.txt on first use, and those added. */
#ifndef OPS_REGISTRY_H
#define OPS_REGISTRY_H

#include "proto/op_record.pb-c.h"
#include "support/error.h"
#include "support/map.h"

typedef struct op_info {
  const OpDef *def;
  const OpRecord *record; /* NULL for an op that was added, which other readers may not know. */
} op_info;

/* Start with `{.memory = arena}`. */
typedef struct op_registry {
  arena *memory;
  string_map ops;
} op_registry;

/* A registry in `memory` that borrows the ops found so far. False when memory runs out. */
static inline bool op_registry_copy(arena *memory, const op_registry *registry, op_registry *out) {
  out->memory = memory;
  return string_map_copy(memory, &registry->ops, &out->ops);
}

/* `*out` is NULL for an unknown op. Equal names give the same pointer. */
graphferry_status op_registry_find(op_registry *registry, span name, const op_info **out,
                                   graphferry_error *error);

/* Adds the ops of `list`, which it borrows, after checking that their arguments and attributes fit
 * together. An op that is built in, or was added before, keeps its definition. */
graphferry_status op_registry_add(op_registry *registry, const OpList *list,
                                  graphferry_error *error);

/* The built-in op whose name is closest to a mistyped one, in `memory`; or NULL. */
const char *op_registry_suggest(arena *memory, span name);

/* Attributes are found by scanning, so an op or a function may declare only so many. */
graphferry_status op_check_attr_count(const OpDef *def, graphferry_error *error);

/* NULL if `def` has no such attribute. */
const AttrDef *op_find_attr(const OpDef *def, const char *name);

/* Whether the dialect drops the attribute and recomputes it from types. */
bool op_attr_is_derived(const op_info *op, const char *name);

/* Whether TensorFlow prints the attribute in <{ }>. */
bool op_attr_is_property(const op_info *op, span name);

#endif
