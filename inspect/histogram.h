/* Counts how often each name occurs. A zeroed histogram is empty. */
#ifndef INSPECT_HISTOGRAM_H
#define INSPECT_HISTOGRAM_H

#include "graphferry/inspect.h"
#include "support/map.h"
#include "support/vector.h"

typedef graphferry_count histogram_row;

typedef struct histogram {
  VECTOR(histogram_row) rows;
  string_map indexes;
} histogram;

/* Borrows `name`. False when memory runs out. */
bool histogram_add(arena *memory, histogram *counts, const char *name, uint64_t count);

/* Commonest first, then by name. Nothing may be added afterwards. */
void histogram_sort(histogram *counts);

/* Splats can declare more elements than there are numbers. */
static inline uint64_t saturating_add(uint64_t a, uint64_t b) {
  return a > INT64_MAX || b > INT64_MAX - a ? INT64_MAX : a + b;
}

#endif
