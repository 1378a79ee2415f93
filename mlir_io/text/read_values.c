/* The names of values: scopes, and uses that come before their definition. */
#include <mlir-c/BuiltinTypes.h>

#include "mlir_io/text/reader.h"
#include "support/hash.h"

typedef struct forward_use {
  value_name use;
  MlirType type;
  MlirValue placeholder; /* Null once the value is defined. */
  struct forward_use *previous;
} forward_use;

/* Names mostly end in a running number. Its last digits are added after hashing, so that values
 * which are close in the file share cache lines in the table. */
static uint32_t hash_name(span name) {
  uint32_t number = 0;
  for (uint32_t scale = 1; scale < 1000 && is_digit(name.data[name.size - 1]); scale *= 10)
    number += scale * (uint32_t)(name.data[--name.size] - '0');
  return (uint32_t)hash_span(0, name) + number;
}

static uint32_t *bucket_of(const value_table *table, uint32_t hash) {
  return &table->buckets[hash & (table->bucket_count - 1)];
}

static const binding *find_binding(const value_table *table, span name, uint32_t hash) {
  for (uint32_t next = table->bucket_count ? *bucket_of(table, hash) : 0; next;) {
    const binding *candidate = &table->bindings.items[next - 1];
    if (candidate->hash == hash && span_equal(candidate->name, name)) return candidate;
    next = candidate->shadowed;
  }
  return NULL;
}

static void link_binding(value_table *table, size_t index) {
  uint32_t *bucket = bucket_of(table, table->bindings.items[index].hash);
  table->bindings.items[index].shadowed = *bucket;
  *bucket = (uint32_t)index + 1;
}

static bool add_binding(arena *memory, value_table *table, binding added) {
  if (table->bindings.count == table->bucket_count / 2) {
    size_t count = table->bucket_count ? table->bucket_count * 4 : 256;
    uint32_t *buckets = ARENA_ARRAY(memory, uint32_t, count);
    if (!buckets) return false;
    table->buckets = buckets;
    table->bucket_count = count;
    for (size_t i = 0; i < table->bindings.count; i++) link_binding(table, i);
  }
  if (!VECTOR_PUSH(memory, &table->bindings, added)) return false;
  link_binding(table, table->bindings.count - 1);
  return true;
}

void forget_values(reader *r, size_t first_binding) {
  value_table *table = &r->values;
  while (table->bindings.count > first_binding) {
    const binding *last = &table->bindings.items[--table->bindings.count];
    *bucket_of(table, last->hash) = last->shadowed;
  }
}

graphferry_status read_use(reader *r, value_name *out) {
  if (peek(r) != '%') return expected(r, "a value");
  *out = (value_name){peek_marked_name(r), 0};
  advance_to(r, out->name.data + out->name.size);
  span rest = rest_of_input(r);
  if (rest.size < 2 || rest.data[0] != '#' || !is_digit(rest.data[1])) return GRAPHFERRY_OK;
  r->cursor.at++;
  return read_number(r, &out->number);
}

graphferry_status read_uses(reader *r) {
  for (bool more = peek(r) == '%'; more; more = accept_text(r, ",")) {
    value_name use;
    TRY(read_use(r, &use));
    PUSH(r, names, use);
  }
  return GRAPHFERRY_OK;
}

graphferry_status leave_untyped(reader *r, MlirValue value) {
  TRY_ALLOC(r->error, pointer_map_put(r->memory, &r->values.untyped, value.ptr, value.ptr));
  return GRAPHFERRY_OK;
}

static graphferry_status select_value(reader *r, const binding *bound, value_name use,
                                      MlirType type, MlirValue *out) {
  if (use.number >= bound->count)
    return syntax_error(r, use.name.data, "%.*s has no result #%u, only %u", SPAN_FORMAT(use.name),
                        use.number, bound->count);
  *out = use.number ? mlirOperationGetResult(mlirOpResultGetOwner(bound->first),
                                             mlirOpResultGetResultNumber(bound->first) + use.number)
                    : bound->first;
  if (!type.ptr) return GRAPHFERRY_OK;
  if (r->values.untyped.count && pointer_map_get(&r->values.untyped, out->ptr)) {
    TRY_ALLOC(r->error, pointer_map_put(r->memory, &r->values.untyped, out->ptr, NULL));
    mlirValueSetType(*out, type);
  }
  if (mlirValueGetType(*out).ptr == type.ptr) return GRAPHFERRY_OK;
  return syntax_error(r, use.name.data, "%.*s has type %s, but is used here as %s",
                      SPAN_FORMAT(use.name), type_label_of(mlirValueGetType(*out)).text,
                      type_label_of(type).text);
}

static graphferry_status note_forward_use(reader *r, value_name use, MlirType type,
                                          MlirValue *out) {
  value_table *table = &r->values;
  forward_use *added = ARENA_NEW(r->memory, forward_use);
  void **latest = string_map_slot(r->memory, &table->forward_uses_by_name, use.name);
  TRY_ALLOC(r->error, added && latest && VECTOR_PUSH(r->memory, &table->forward_uses, added));
  if (!table->placeholders.ptr) table->placeholders = mlirBlockCreate(0, NULL, NULL);
  *out = mlirBlockAddArgument(table->placeholders, type.ptr ? type : mlirNoneTypeGet(r->context),
                              r->unknown);
  *added = (forward_use){use, type, *out, *latest};
  *latest = added;
  return GRAPHFERRY_OK;
}

graphferry_status find_value(reader *r, value_name use, MlirValue *out) {
  const binding *bound = find_binding(&r->values, use.name, hash_name(use.name));
  out->ptr = NULL;
  return bound ? select_value(r, bound, use, (MlirType){NULL}, out) : GRAPHFERRY_OK;
}

graphferry_status resolve_use(reader *r, value_name use, MlirType type) {
  const binding *bound = find_binding(&r->values, use.name, hash_name(use.name));
  MlirValue value;
  TRY(bound ? select_value(r, bound, use, type, &value) : note_forward_use(r, use, type, &value));
  PUSH(r, operands, value);
  return GRAPHFERRY_OK;
}

static graphferry_status resolve_forward_uses(reader *r, const binding *bound) {
  forward_use *forward = string_map_get(&r->values.forward_uses_by_name, bound->name);
  if (!forward) return GRAPHFERRY_OK;
  TRY_ALLOC(r->error,
            string_map_put(r->memory, &r->values.forward_uses_by_name, bound->name, NULL));
  for (; forward; forward = forward->previous) {
    MlirValue value;
    TRY(select_value(r, bound, forward->use, forward->type, &value));
    mlirValueReplaceAllUsesOfWith(forward->placeholder, value);
    forward->placeholder.ptr = NULL;
  }
  return GRAPHFERRY_OK;
}

graphferry_status define_values(reader *r, value_name definition, MlirValue first) {
  span name = definition.name;
  binding added = {name, first, definition.number, hash_name(name), 0};
  if (name.size == 1) return syntax_error(r, name.data, "expected a name after '%%'");
  if (find_binding(&r->values, name, added.hash))
    return syntax_error(r, name.data, "%.*s is defined twice", SPAN_FORMAT(name));
  TRY_ALLOC(r->error, add_binding(r->memory, &r->values, added));
  return r->values.forward_uses.count ? resolve_forward_uses(r, &added) : GRAPHFERRY_OK;
}

graphferry_status check_forward_uses(reader *r, size_t first) {
  for (size_t i = first; i < r->values.forward_uses.count; i++) {
    const forward_use *forward = r->values.forward_uses.items[i];
    span name = forward->use.name;
    if (forward->placeholder.ptr)
      return syntax_error(r, name.data, "%.*s is not defined", SPAN_FORMAT(name));
  }
  r->values.forward_uses.count = first;
  return GRAPHFERRY_OK;
}
