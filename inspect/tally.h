/* Counts how often each name occurs. A zeroed tally is empty. */
#ifndef INSPECT_TALLY_H
#define INSPECT_TALLY_H

#include "support/map.h"
#include "support/vector.h"

typedef struct tally_row {
  const char *name;
  uint64_t count;
} tally_row;

typedef struct tally {
  VECTOR(tally_row) rows;
  string_map indexes;
} tally;

/* Borrows `name`. False when memory runs out. */
bool tally_add(arena *memory, tally *counts, const char *name, uint64_t count);

/* Commonest first, then by name. Nothing may be added afterwards. */
void tally_sort(tally *counts);

/* Splats can declare more elements than there are numbers. */
static inline uint64_t saturating_add(uint64_t a, uint64_t b) {
  return a > INT64_MAX || b > INT64_MAX - a ? INT64_MAX : a + b;
}

#endif
