#include "mlir_io/op_sources.h"

/* Callers mostly ask in the order of the module, or not at all. So a search starts where the last
 * one ended, and the map is built only once searching has cost more than that would. */
enum { STEPS_PER_OP = 16 };

static bool complete_map(op_source_table *sources) {
  if (!pointer_map_reserve(sources->memory, &sources->by_op, sources->entries.count)) return false;
  for (size_t i = sources->by_op.count; i < sources->entries.count; i++)
    (void)pointer_map_put(sources->memory, &sources->by_op, sources->entries.items[i].op.ptr,
                          map_value_of_index(i));
  return true;
}

static op_source search_outwards(op_source_table *sources, MlirOperation op) {
  size_t count = sources->entries.count, start = sources->last_found;
  const op_source *entries = sources->entries.items;
  for (size_t distance = 0; distance < count; distance++, sources->steps++) {
    if (start + distance < count && entries[start + distance].op.ptr == op.ptr)
      return entries[sources->last_found = start + distance];
    if (distance <= start && entries[start - distance].op.ptr == op.ptr)
      return entries[sources->last_found = start - distance];
  }
  return (op_source){0};
}

op_source op_sources_find(op_source_table *sources, MlirOperation op) {
  if (!sources) return (op_source){0};
  if (sources->steps <= STEPS_PER_OP * sources->entries.count || !complete_map(sources))
    return search_outwards(sources, op);
  void *found = pointer_map_get(&sources->by_op, op.ptr);
  return found ? sources->entries.items[map_index_of_value(found)] : (op_source){0};
}

MlirLocation op_sources_location(const op_source_table *sources, MlirLocation label,
                                 MlirAttribute notes) {
  MlirLocation parts[] = {label, sources->name_marker};
  return mlirLocationFusedGet(mlirLocationGetContext(label), COUNT_OF(parts), parts, notes);
}

MlirLocation op_sources_label(const op_source_table *sources, MlirLocation location) {
  MlirLocation parts[2];
  if (!sources || !mlirLocationIsAFused(location) ||
      mlirLocationFusedGetNumLocations(location) != COUNT_OF(parts))
    return (MlirLocation){NULL};
  mlirLocationFusedGetLocations(location, parts);
  return parts[1].ptr == sources->name_marker.ptr ? parts[0] : (MlirLocation){NULL};
}
