/* Entries lie in the order in which they came, apart from a small index. A graph's passes mostly
 * ask in about that order, so a map of millions is nearly as quick as one that fits the cache. */
#include "support/map.h"

#include "support/hash.h"

/* Entries are numbered from 1 in 32 bits, and the index has two places for each. */
enum { LEAST_CAPACITY = 4, MOST_CAPACITY = 1 << 30 };

static size_t capacity_for(size_t total) {
  size_t capacity = LEAST_CAPACITY;
  while (capacity < total) capacity *= 2;
  return capacity;
}

static size_t place_for(uint64_t hash, size_t capacity) {
  return hash & (2 * capacity - 1);
}

typedef struct string_entry {
  span key;
  void *value;
} string_entry;

/* The index is probed linearly. */
typedef struct string_place {
  uint32_t hash, entry;
} string_place;

static string_place *find_string(const string_map *map, span key, uint32_t hash) {
  for (size_t i = hash;; i++) {
    string_place *place = &map->index[place_for(i, map->capacity)];
    if (!place->entry ||
        (place->hash == hash && span_equal(map->entries[place->entry - 1].key, key)))
      return place;
  }
}

void *string_map_get(const string_map *map, span key) {
  uint32_t entry = map->count ? find_string(map, key, (uint32_t)hash_span(0, key))->entry : 0;
  return entry ? map->entries[entry - 1].value : NULL;
}

bool string_map_reserve(arena *memory, string_map *map, size_t total) {
  if (total <= map->capacity) return true;
  if (total > MOST_CAPACITY) return false;
  string_map grown = {.count = map->count, .capacity = capacity_for(total)};
  grown.entries = ARENA_ARRAY(memory, string_entry, grown.capacity);
  grown.index = ARENA_ARRAY(memory, string_place, 2 * grown.capacity);
  if (!grown.entries || !grown.index) return false;
  if (map->count) memcpy(grown.entries, map->entries, map->count * sizeof *map->entries);
  for (size_t old = 0; old < 2 * map->capacity; old++) {
    if (!map->index[old].entry) continue;
    size_t i = map->index[old].hash;
    while (grown.index[place_for(i, grown.capacity)].entry) i++;
    grown.index[place_for(i, grown.capacity)] = map->index[old];
  }
  *map = grown;
  return true;
}

bool string_map_copy(arena *memory, const string_map *map, string_map *out) {
  *out = *map;
  if (!map->capacity) return true;
  out->entries = arena_copy(memory, map->entries, map->capacity * sizeof *map->entries);
  out->index = arena_copy(memory, map->index, 2 * map->capacity * sizeof *map->index);
  return out->entries && out->index;
}

static void **claim_string(arena *memory, string_map *map, span key, bool copy_key) {
  uint32_t hash = (uint32_t)hash_span(0, key);
  string_place *place = map->capacity ? find_string(map, key, hash) : NULL;
  if (place && place->entry) return &map->entries[place->entry - 1].value;
  if (!place || map->count == map->capacity) {
    if (!string_map_reserve(memory, map, map->count + 1)) return NULL;
    place = find_string(map, key, hash);
  }
  if (copy_key) {
    key.data = arena_text(memory, key);
    if (!key.data) return NULL;
  }
  string_entry *added = &map->entries[map->count++];
  *added = (string_entry){key, NULL};
  *place = (string_place){hash, (uint32_t)map->count};
  return &added->value;
}

void **string_map_slot(arena *memory, string_map *map, span key) {
  return claim_string(memory, map, key, false);
}

void **string_map_slot_copying(arena *memory, string_map *map, span key) {
  return claim_string(memory, map, key, true);
}

bool string_map_put(arena *memory, string_map *map, span key, const void *value) {
  void **slot = string_map_slot(memory, map, key);
  if (slot) *slot = (void *)value;
  return slot != NULL;
}

/* The index has the latest entry of each chain. */
typedef struct pointer_entry {
  const void *key;
  void *value;
  uint32_t earlier;
} pointer_entry;

/* Neighbours in memory are neighbours in the index. Chains, unlike probing, do not mind that. */
static uint32_t *chain_of(const pointer_map *map, const void *key) {
  enum { NEIGHBOURHOOD_BITS = 16, OBJECT_BITS = 5 };
  uintptr_t address = (uintptr_t)key;
  uint64_t hash = hash_word(0, address >> NEIGHBOURHOOD_BITS) + (address >> OBJECT_BITS);
  return &map->index[place_for(hash, map->capacity)];
}

static pointer_entry *find_pointer(const pointer_map *map, const void *key) {
  for (uint32_t next = map->count ? *chain_of(map, key) : 0; next;) {
    pointer_entry *entry = &map->entries[next - 1];
    if (entry->key == key) return entry;
    next = entry->earlier;
  }
  return NULL;
}

void *pointer_map_get(const pointer_map *map, const void *key) {
  const pointer_entry *entry = find_pointer(map, key);
  return entry ? entry->value : NULL;
}

static pointer_entry *add_pointer(pointer_map *map, const void *key, void *value) {
  uint32_t *chain = chain_of(map, key);
  pointer_entry *added = &map->entries[map->count++];
  *added = (pointer_entry){key, value, *chain};
  *chain = (uint32_t)map->count;
  return added;
}

bool pointer_map_reserve(arena *memory, pointer_map *map, size_t total) {
  if (total <= map->capacity) return true;
  if (total > MOST_CAPACITY) return false;
  pointer_map grown = {.capacity = capacity_for(total)};
  grown.entries = ARENA_ARRAY(memory, pointer_entry, grown.capacity);
  grown.index = ARENA_ARRAY(memory, uint32_t, 2 * grown.capacity);
  if (!grown.entries || !grown.index) return false;
  for (size_t i = 0; i < map->count; i++)
    add_pointer(&grown, map->entries[i].key, map->entries[i].value);
  *map = grown;
  return true;
}

void **pointer_map_slot(arena *memory, pointer_map *map, const void *key) {
  pointer_entry *entry = find_pointer(map, key);
  if (entry) return &entry->value;
  return pointer_map_reserve(memory, map, map->count + 1) ? &add_pointer(map, key, NULL)->value
                                                          : NULL;
}

bool pointer_map_put(arena *memory, pointer_map *map, const void *key, const void *value) {
  void **slot = pointer_map_slot(memory, map, key);
  if (slot) *slot = (void *)value;
  return slot != NULL;
}

bool string_map_put_words(arena *memory, string_map *map, const char *words, const void *value) {
  for (span rest = span_of(words); rest.size > 0;)
    if (!string_map_put(memory, map, span_take(&rest, ' '), value)) return false;
  return true;
}
