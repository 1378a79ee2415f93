/* Numbers the #loc aliases as MLIR does: by depth, and then in order of first sight. */
#include "mlir_io/text/printer.h"
#include "mlir_io/tfg_ops.h"

const location_alias *alias_of(const printer *p, const void *key) {
  void *index = pointer_map_get(&p->alias_indices, key);
  return index ? &p->aliases.items[map_index_of_value(index)] : NULL;
}

/* Gives `location` and its parts aliases, and returns its depth. */
static uint32_t visit_location(printer *p, MlirLocation location, bool leads) {
  void **slot = pointer_map_slot(p->memory, &p->alias_indices, location.ptr);
  printer_allocated(p, slot != NULL);
  if (!slot) return 0;
  if (!*slot) {
    location_alias added = {.location = location};
    if (!printer_allocated(p, VECTOR_PUSH(p->memory, &p->aliases, added))) return 0;
    *slot = map_value_of_index(p->aliases.count - 1);
  }
  size_t index = map_index_of_value(*slot);
  location_alias seen = p->aliases.items[index];
  if (seen.depth && (seen.leads || !leads)) return seen.depth;
  if (!printer_descend(p, &p->value_depth, MAX_VALUE_DEPTH)) return 0;
  uint32_t deepest = 0;
  size_t first = p->fused_parts.count, count = push_location_parts(p, location);
  for (size_t i = 0; i < count; i++) {
    uint32_t depth = visit_location(p, p->fused_parts.items[first + i], leads);
    if (depth > deepest) deepest = depth;
  }
  p->fused_parts.count = first;
  p->value_depth--;
  p->aliases.items[index].leads = leads;
  return p->aliases.items[index].depth = deepest + 1;
}

/* Adds the aliases that the location and the name in it would have had without an op source table.
 */
static void visit_shared_location(printer *p, MlirOperation op, MlirLocation label) {
  span name = op_sources_find(p->sources, op).name;
  size_t index = p->aliases.count;
  if (alias_of(p, name.data)) return;
  location_alias whole = {.location = mlirOperationGetLocation(op), .table_name = name, .depth = 2};
  location_alias part = {.location = p->sources->name_marker, .table_name = name, .depth = 1};
  if (!printer_allocated(p, VECTOR_PUSH(p->memory, &p->aliases, whole) &&
                                pointer_map_put(p->memory, &p->alias_indices, name.data,
                                                map_value_of_index(index))))
    return;
  visit_location(p, label, false);
  p->aliases.items[index].name_alias = (uint32_t)p->aliases.count;
  printer_allocated(p, VECTOR_PUSH(p->memory, &p->aliases, part));
}

static void visit_op(printer *p, MlirOperation op) {
  MlirLocation location = mlirOperationGetLocation(op),
               label = op_sources_label(p->sources, location);
  if (label.ptr)
    visit_shared_location(p, op, label);
  else
    visit_location(p, location, false);
  intptr_t regions = mlirOperationGetNumRegions(op);
  if (!regions || !printer_descend(p, &p->region_depth, MAX_REGION_DEPTH)) return;
  bool shows_arguments = p->options.syntax != SYNTAX_CUSTOM || tfg_kind_of(op) != TFG_FUNCTION;
  for (intptr_t i = 0; i < regions; i++) {
    FOR_EACH_BLOCK (block, mlirOperationGetRegion(op, i)) {
      for (intptr_t j = 0, count = mlirBlockGetNumArguments(block); shows_arguments && j < count;
           j++)
        visit_location(p, mlirValueGetLocation(mlirBlockGetArgument(block, j)), true);
      FOR_EACH_OP (inner, block) {
        visit_op(p, inner);
      }
    }
  }
  p->region_depth--;
}

void assign_location_aliases(printer *p, MlirOperation module) {
  visit_op(p, module);
  location_alias *aliases = p->aliases.items;
  size_t deepest = 0;
  for (size_t i = 0; i < p->aliases.count; i++)
    if (aliases[i].depth > deepest) deepest = aliases[i].depth;
  uint32_t *next_at_depth = ARENA_ARRAY(p->memory, uint32_t, deepest + 2);
  p->alias_order = ARENA_ARRAY(p->memory, uint32_t, p->aliases.count);
  if (!printer_allocated(p, next_at_depth && p->alias_order)) return;
  for (size_t i = 0; i < p->aliases.count; i++) next_at_depth[aliases[i].depth + 1]++;
  for (size_t depth = 0; depth < deepest; depth++) next_at_depth[depth + 1] += next_at_depth[depth];
  for (size_t i = 0; i < p->aliases.count; i++) {
    aliases[i].number = next_at_depth[aliases[i].depth]++;
    p->alias_order[aliases[i].number] = (uint32_t)i;
  }
}
