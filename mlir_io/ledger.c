#include "mlir_io/ledger.h"

#include "mlir_io/op_kind.h"

/* Callers mostly ask in the order of the module, or not at all. So a search starts where the last
 * one ended, and the map is built only once searching has cost more than that would. */
enum { STEPS_PER_OP = 16 };

void ledger_hold_names(op_ledger *ledger, MlirContext context) {
  static const char name[] = "<held>"; /* With its NUL, which no name in a graph can have. */
  ledger->held_name = mlirLocationNameGet(context, mlirStringRefCreate(name, sizeof name),
                                          mlirLocationUnknownGet(context));
}

static bool complete_map(op_ledger *ledger) {
  if (!pointer_map_reserve(ledger->memory, &ledger->by_op, ledger->entries.count)) return false;
  for (size_t i = ledger->by_op.count; i < ledger->entries.count; i++)
    (void)pointer_map_put(ledger->memory, &ledger->by_op, ledger->entries.items[i].op.ptr,
                          map_value_of_index(i));
  return true;
}

static ledger_entry search_outwards(op_ledger *ledger, MlirOperation op) {
  size_t count = ledger->entries.count, start = ledger->last_found;
  const ledger_entry *entries = ledger->entries.items;
  for (size_t distance = 0; distance < count; distance++, ledger->steps++) {
    if (start + distance < count && entries[start + distance].op.ptr == op.ptr)
      return entries[ledger->last_found = start + distance];
    if (distance <= start && entries[start - distance].op.ptr == op.ptr)
      return entries[ledger->last_found = start - distance];
  }
  return (ledger_entry){0};
}

ledger_entry ledger_find(op_ledger *ledger, MlirOperation op) {
  if (!ledger) return (ledger_entry){0};
  if (ledger->steps <= STEPS_PER_OP * ledger->entries.count || !complete_map(ledger))
    return search_outwards(ledger, op);
  void *found = pointer_map_get(&ledger->by_op, op.ptr);
  return found ? ledger->entries.items[map_index_of_value(found)] : (ledger_entry){0};
}

MlirLocation ledger_location(const op_ledger *ledger, MlirLocation label, MlirAttribute notes) {
  MlirLocation parts[] = {label, ledger->held_name};
  return mlirLocationFusedGet(mlirLocationGetContext(label), COUNT_OF(parts), parts, notes);
}

MlirLocation ledger_label(const op_ledger *ledger, MlirLocation location) {
  MlirLocation parts[2];
  if (!ledger || !mlirLocationIsAFused(location) ||
      mlirLocationFusedGetNumLocations(location) != COUNT_OF(parts))
    return (MlirLocation){NULL};
  mlirLocationFusedGetLocations(location, parts);
  return parts[1].ptr == ledger->held_name.ptr ? parts[0] : (MlirLocation){NULL};
}

span ledger_name(op_ledger *ledger, MlirOperation op, MlirLocation location) {
  bool is_held = ledger && location.ptr == ledger->held_name.ptr;
  span name = is_held ? ledger_find(ledger, op).name : (span){0};
  return name.data ? name : identifier_text(mlirLocationNameGetName(location));
}
