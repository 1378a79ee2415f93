/* Hash maps in an arena. A zeroed one is empty. A NULL value counts as absent. */
#ifndef SUPPORT_MAP_H
#define SUPPORT_MAP_H

#include <stdint.h>

#include "support/arena.h"

typedef struct string_map {
  struct string_entry *entries;
  struct string_place *index;
  size_t count, capacity;
} string_map;

void *string_map_get(const string_map *map, span key);

/* The place of the value for `key`, added as NULL if new, and valid until the next addition.
 * The map borrows the key's bytes. NULL when memory runs out. */
void **string_map_slot(arena *memory, string_map *map, span key);

/* The same, but a new key is copied into `memory`. */
void **string_map_slot_copying(arena *memory, string_map *map, span key);

/* These return false when memory runs out. A copy borrows the keys. */
bool string_map_copy(arena *memory, const string_map *map, string_map *out);
bool string_map_put(arena *memory, string_map *map, span key, const void *value);
bool string_map_reserve(arena *memory, string_map *map, size_t total);

/* Puts `value` under each of the words, which are separated by spaces. False without memory. */
bool string_map_put_words(arena *memory, string_map *map, const char *words, const void *value);

typedef struct pointer_map {
  struct pointer_entry *entries;
  uint32_t *index;
  size_t count, capacity;
} pointer_map;

/* As for strings. A key is never NULL. */
void *pointer_map_get(const pointer_map *map, const void *key);
void **pointer_map_slot(arena *memory, pointer_map *map, const void *key);
bool pointer_map_put(arena *memory, pointer_map *map, const void *key, const void *value);
bool pointer_map_reserve(arena *memory, pointer_map *map, size_t total);

/* An index as a map value, which is never NULL, and back. */
static inline void *map_value_of_index(size_t index) {
  return (void *)(uintptr_t)(index + 1); // NOLINT(performance-no-int-to-ptr)
}
static inline size_t map_index_of_value(const void *value) {
  return (uintptr_t)value - 1;
}

#endif
