/* An attribute as an array of items of one kind, whether or not it is a list. */
#ifndef GRAPH_ATTR_ITEMS_H
#define GRAPH_ATTR_ITEMS_H

#include "graph/attr.h"
#include "graphferry/builder.h"

typedef struct attr_items {
  graphferry_attr_kind kind;
  size_t count;
  const void *array; /* Of the type that the field of that kind has in an AttrValue. */
} attr_items;

/* `value` may be NULL. Of a list that mixes kinds, this gives the first. */
attr_items attr_items_of(const AttrValue *value);

/* Checks what a caller of the API describes, and copies it into `memory`. */
graphferry_status attr_from_def(arena *memory, const graphferry_attr_def *def, AttrValue **out,
                                graphferry_error *error);

#endif
