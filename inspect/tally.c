#include "inspect/tally.h"

#include <stdlib.h>

bool tally_add(arena *memory, tally *counts, const char *name, uint64_t count) {
  void **slot = string_map_slot(memory, &counts->indexes, span_of(name));
  if (!slot) return false;
  if (!*slot) {
    if (!VECTOR_PUSH(memory, &counts->rows, (tally_row){name, 0})) return false;
    *slot = map_value_of_index(counts->rows.count - 1);
  }
  tally_row *row = &counts->rows.items[map_index_of_value(*slot)];
  row->count = saturating_add(row->count, count);
  return true;
}

static int compare_rows(const void *left, const void *right) {
  const tally_row *a = left;
  const tally_row *b = right;
  return a->count == b->count ? strcmp(a->name, b->name) : a->count < b->count ? 1 : -1;
}

void tally_sort(tally *counts) {
  if (counts->rows.count)
    qsort(counts->rows.items, counts->rows.count, sizeof(tally_row), compare_rows);
}
