#include "transforms/shapes/fact.h"

void *store_alloc(fact_store *store, size_t count, size_t item_size) {
  void *room = arena_alloc(store->memory, count, item_size);
  if (!room) store->exhausted = true;
  return room;
}

int64_t *store_shape(fact_store *store, int64_t rank, shape *out) {
  *out = UNRANKED_SHAPE;
  int64_t *dims = rank < 0 || rank > RANK_LIMIT ? NULL : STORE_ARRAY(store, int64_t, (size_t)rank);
  if (!dims) return NULL;
  for (int64_t i = 0; i < rank; i++) dims[i] = UNKNOWN_SIZE;
  *out = (shape){.ranked = true, .rank = (uint32_t)rank, .dims = dims};
  return dims;
}

small_value *store_value(fact_store *store, shape of) {
  uint64_t count = 0;
  if (of.rank > VALUE_RANK_LIMIT || !shape_element_count(of, &count) || count > VALUE_LIMIT) {
    return NULL;
  }
  for (uint32_t i = 0; i < of.rank; i++) {
    /* An empty tensor may have huge sizes beside its zero, which folding would loop over. */
    if (of.dims[i] == UNKNOWN_SIZE || of.dims[i] > VALUE_LIMIT) return NULL;
  }
  small_value *value = store_alloc(store, 1, sizeof *value + count * sizeof *value->items);
  if (!value) return NULL;
  value->shape = of;
  value->count = count;
  for (size_t i = 0; i < count; i++) value->items[i] = NAN;
  return value;
}

bool value_is_complete(const small_value *value) {
  for (size_t i = 0; i < value->count; i++) {
    if (isnan(value->items[i])) return false;
  }
  return true;
}

shape shape_join(fact_store *store, shape a, shape b) {
  if (shape_equal(a, b)) return a;
  if (!a.ranked || !b.ranked || a.rank != b.rank) return UNRANKED_SHAPE;
  shape joined;
  int64_t *dims = store_shape(store, a.rank, &joined);
  for (uint32_t i = 0; i < joined.rank; i++) {
    if (a.dims[i] == b.dims[i]) dims[i] = a.dims[i];
  }
  return joined;
}

static bool subtypes_match(value_type a, value_type b) {
  if (a.subtype_count != b.subtype_count) return false;
  for (uint32_t i = 0; i < a.subtype_count; i++) {
    if (a.subtypes[i].dtype != b.subtypes[i].dtype) return false;
  }
  return true;
}

/* Subtypes of subtypes are not followed. */
static value_type type_join(fact_store *store, value_type a, value_type b) {
  value_type joined = {.dtype = a.dtype, .shape = shape_join(store, a.shape, b.shape)};
  if (a.subtype_count == 0 || !subtypes_match(a, b)) return joined;
  value_type *subtypes = STORE_ARRAY(store, value_type, a.subtype_count);
  if (!subtypes) return joined;
  for (uint32_t i = 0; i < a.subtype_count; i++) {
    subtypes[i].dtype = a.subtypes[i].dtype;
    subtypes[i].shape = shape_join(store, a.subtypes[i].shape, b.subtypes[i].shape);
  }
  joined.subtypes = subtypes;
  joined.subtype_count = a.subtype_count;
  return joined;
}

static const small_value *value_join(fact_store *store, const small_value *a,
                                     const small_value *b) {
  if (a == b) return a;
  small_value *joined =
      a && b && shape_equal(a->shape, b->shape) ? store_value(store, a->shape) : NULL;
  bool any_known = false;
  for (size_t i = 0; joined && i < joined->count; i++) {
    if (a->items[i] != b->items[i]) continue;
    joined->items[i] = a->items[i];
    any_known = true;
  }
  return any_known ? joined : NULL;
}

static const list_fact *list_join(fact_store *store, const list_fact *a, const list_fact *b) {
  if (a == b) return a;
  list_fact *joined = a && b ? STORE_ARRAY(store, list_fact, 1) : NULL;
  if (!joined) return NULL;
  joined->length = a->length == b->length ? a->length : UNKNOWN_SIZE;
  joined->allowed = shape_join(store, a->allowed, b->allowed);
  return joined;
}

fact fact_join(fact_store *store, fact a, fact b) {
  if (fact_equal(a, b)) return a;
  return (fact){type_join(store, a.type, b.type), value_join(store, a.value, b.value),
                list_join(store, a.list, b.list)};
}

bool facts_widen(fact_store *store, fact *facts, const fact *more, size_t count) {
  bool changed = false;
  for (size_t i = 0; i < count; i++) {
    fact joined = fact_join(store, facts[i], more[i]);
    changed |= !fact_equal(joined, facts[i]);
    facts[i] = joined;
  }
  return changed;
}

static bool type_equal(value_type a, value_type b) {
  if (!shape_equal(a.shape, b.shape) || !subtypes_match(a, b)) return false;
  for (uint32_t i = 0; i < a.subtype_count; i++) {
    if (!shape_equal(a.subtypes[i].shape, b.subtypes[i].shape)) return false;
  }
  return true;
}

static bool value_equal(const small_value *a, const small_value *b) {
  if (a == b) return true;
  if (!a || !b || !shape_equal(a->shape, b->shape)) return false;
  for (size_t i = 0; i < a->count; i++) {
    if (a->items[i] != b->items[i] && !(isnan(a->items[i]) && isnan(b->items[i]))) return false;
  }
  return true;
}

static bool list_equal(const list_fact *a, const list_fact *b) {
  return a == b || (a && b && a->length == b->length && shape_equal(a->allowed, b->allowed));
}

bool fact_equal(fact a, fact b) {
  return type_equal(a.type, b.type) && value_equal(a.value, b.value) && list_equal(a.list, b.list);
}
