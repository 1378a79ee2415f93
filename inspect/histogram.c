#include "inspect/histogram.h"

bool histogram_add(arena *memory, histogram *counts, const char *name, uint64_t count) {
  void **slot = string_map_slot(memory, &counts->indexes, span_of(name));
  if (!slot) return false;
  if (!*slot) {
    if (!VECTOR_PUSH(memory, &counts->rows, (histogram_row){name, 0})) return false;
    *slot = map_value_of_index(counts->rows.count - 1);
  }
  histogram_row *row = &counts->rows.items[map_index_of_value(*slot)];
  row->count = saturating_add(row->count, count);
  return true;
}

static int compare_rows(const void *left, const void *right) {
  const histogram_row *a = left;
  const histogram_row *b = right;
  return a->count == b->count ? strcmp(a->name, b->name) : a->count < b->count ? 1 : -1;
}

void histogram_sort(histogram *counts) {
  VECTOR_SORT(&counts->rows, compare_rows);
}
