#include "support/vector.h"

bool vector_grow(arena *memory, void *items, size_t *capacity, size_t count, size_t total,
                 size_t item_size) {
  size_t doubled = count == 1 ? 4 : 2 * count;
  size_t grown_capacity = total > doubled ? total : doubled;
  void *grown = arena_alloc(memory, grown_capacity, item_size);
  if (!grown) return false;
  void *old;
  memcpy((void *)&old, items, sizeof old);
  if (count) memcpy(grown, old, count * item_size);
  memcpy(items, (void *)&grown, sizeof grown);
  *capacity = grown_capacity;
  return true;
}
