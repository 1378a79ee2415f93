#include "support/map.h"

#include "support/hash.h"

enum { CACHED_CAPACITY = 16 << 10 };

/* Open addressing with linear probing, at most three quarters full. */
static size_t capacity_for(size_t total) {
  size_t capacity = 8;
  while (capacity / 4 * 3 < total) capacity *= 2;
  return capacity;
}

typedef struct string_slot {
  span key;
  uint64_t hash; /* 0 marks a free slot. */
  void *value;
} string_slot;

static uint64_t string_hash(span key) {
  return hash_span(0, key) | UINT64_C(1) << 63;
}

static string_slot *find_string(const string_map *map, span key, uint64_t hash) {
  for (size_t i = hash;; i++) {
    string_slot *slot = &map->slots[i & (map->capacity - 1)];
    if (!slot->hash || (slot->hash == hash && span_equal(slot->key, key))) return slot;
  }
}

void *string_map_get(const string_map *map, span key) {
  return map->count ? find_string(map, key, string_hash(key))->value : NULL;
}

void string_map_prefetch(const string_map *map, const char *key) {
  if (map->capacity > CACHED_CAPACITY)
    __builtin_prefetch(&map->slots[string_hash(span_of(key)) & (map->capacity - 1)]);
}

bool string_map_reserve(arena *memory, string_map *map, size_t total) {
  if (total <= map->capacity / 4 * 3) return true;
  string_map grown = {.count = map->count, .capacity = capacity_for(total)};
  grown.slots = ARENA_ARRAY(memory, string_slot, grown.capacity);
  if (!grown.slots) return false;
  for (size_t i = 0; i < map->capacity; i++) {
    const string_slot *slot = &map->slots[i];
    if (slot->hash) *find_string(&grown, slot->key, slot->hash) = *slot;
  }
  *map = grown;
  return true;
}

static void **claim_string(arena *memory, string_map *map, span key, bool copy_key) {
  if (!string_map_reserve(memory, map, map->count + 1)) return NULL;
  uint64_t hash = string_hash(key);
  string_slot *slot = find_string(map, key, hash);
  if (slot->hash) return &slot->value;
  if (copy_key) {
    key.data = arena_text(memory, key);
    if (!key.data) return NULL;
  }
  *slot = (string_slot){key, hash, NULL};
  map->count++;
  return &slot->value;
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

typedef struct pointer_slot {
  const void *key;
  void *value;
} pointer_slot;

static pointer_slot *find_pointer(const pointer_map *map, const void *key) {
  for (size_t i = hash_word(0, (uintptr_t)key);; i++) {
    pointer_slot *slot = &map->slots[i & (map->capacity - 1)];
    if (!slot->key || slot->key == key) return slot;
  }
}

void *pointer_map_get(const pointer_map *map, const void *key) {
  return map->count ? find_pointer(map, key)->value : NULL;
}

void pointer_map_prefetch(const pointer_map *map, const void *key) {
  if (map->capacity > CACHED_CAPACITY)
    __builtin_prefetch(&map->slots[hash_word(0, (uintptr_t)key) & (map->capacity - 1)]);
}

bool pointer_map_reserve(arena *memory, pointer_map *map, size_t total) {
  if (total <= map->capacity / 4 * 3) return true;
  pointer_map grown = {.count = map->count, .capacity = capacity_for(total)};
  grown.slots = ARENA_ARRAY(memory, pointer_slot, grown.capacity);
  if (!grown.slots) return false;
  for (size_t i = 0; i < map->capacity; i++)
    if (map->slots[i].key) *find_pointer(&grown, map->slots[i].key) = map->slots[i];
  *map = grown;
  return true;
}

void **pointer_map_slot(arena *memory, pointer_map *map, const void *key) {
  if (!pointer_map_reserve(memory, map, map->count + 1)) return NULL;
  pointer_slot *slot = find_pointer(map, key);
  if (!slot->key) {
    slot->key = key;
    map->count++;
  }
  return &slot->value;
}

bool pointer_map_put(arena *memory, pointer_map *map, const void *key, const void *value) {
  void **slot = pointer_map_slot(memory, map, key);
  if (slot) *slot = (void *)value;
  return slot != NULL;
}
