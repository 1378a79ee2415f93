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

static bool have_one_type(const partial_tensor *a, const partial_tensor *b) {
  return a && b && a->view.dtype == b->view.dtype && shape_equal(a->view.shape, b->view.shape);
}

static bool agree_at(const partial_tensor *a, const partial_tensor *b, uint64_t index) {
  return element_is_known(a, index) && element_is_known(b, index) &&
         span_equal(tensor_element(&a->view, index), tensor_element(&b->view, index));
}

static bool value_equal(const partial_tensor *a, const partial_tensor *b) {
  if (a == b || !have_one_type(a, b)) return a == b;
  for (uint64_t i = 0; i < a->view.count; i++)
    if ((element_is_known(a, i) || element_is_known(b, i)) && !agree_at(a, b, i)) return false;
  return true;
}

static const partial_tensor *value_join(fact_store *store, const partial_tensor *a,
                                        const partial_tensor *b) {
  if (value_equal(a, b)) return a;
  partial_tensor *joined = have_one_type(a, b) ? STORE_ARRAY(store, partial_tensor, 1) : NULL;
  if (!joined) return NULL;
  /* Past what the longer one stores, both repeat their last element. */
  *joined = a->view.stored > b->view.stored ? *a : *b;
  bool *unknown = STORE_ARRAY(store, bool, joined->view.stored);
  for (uint64_t i = 0; unknown && i < joined->view.stored; i++) unknown[i] = !agree_at(a, b, i);
  joined->unknown = unknown;
  return unknown && memchr(unknown, false, joined->view.stored) ? joined : NULL;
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
  return (fact){.type = type_join(store, a.type, b.type),
                .value = value_join(store, a.value, b.value),
                .list = list_join(store, a.list, b.list)};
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

static bool list_equal(const list_fact *a, const list_fact *b) {
  return a == b || (a && b && a->length == b->length && shape_equal(a->allowed, b->allowed));
}

bool fact_equal(fact a, fact b) {
  return type_equal(a.type, b.type) && value_equal(a.value, b.value) && list_equal(a.list, b.list);
}
