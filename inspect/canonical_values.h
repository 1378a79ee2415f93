/* The normal form of attribute values. */
#ifndef INSPECT_CANONICAL_VALUES_H
#define INSPECT_CANONICAL_VALUES_H

#include "graph/graph.h"

typedef struct value_speller {
  const graphferry_graph *graph; /* Its functions still have their old names. */
  const char *const *names;      /* The new ones, by function id. */
} value_speller;

/* The new name, or `name` itself if it is no function's. */
char *canonical_function_name(const value_speller *speller, char *name);

/* Re-encodes tensors and renames functions, at any depth. False when memory runs out. */
bool canonical_attrs(const value_speller *speller, attr_map *attrs);

#endif
