#include "dialect/positions.h"

typedef struct placed_op {
  const void *op;
  graphferry_position position;
} placed_op;

/* Callers mostly ask in the order of the file, or not at all. So a search starts where the last one
 * ended, and the map is built only once searching has cost more than that would. */
typedef struct position_index {
  VECTOR(placed_op) ops;
  size_t last_found, steps;
  pointer_map by_op;
} position_index;

enum { STEPS_PER_OP = 16 };

bool op_positions_reserve(op_positions *positions, size_t ops) {
  if (!positions->index) positions->index = ARENA_NEW(positions->memory, position_index);
  return positions->index && VECTOR_RESERVE(positions->memory, &positions->index->ops, ops);
}

bool op_positions_add(op_positions *positions, MlirOperation op, graphferry_position position) {
  return op_positions_reserve(positions, 0) &&
         VECTOR_PUSH(positions->memory, &positions->index->ops, (placed_op){op.ptr, position});
}

static bool complete_map(arena *memory, position_index *index) {
  if (!pointer_map_reserve(memory, &index->by_op, index->ops.count)) return false;
  for (size_t i = index->by_op.count; i < index->ops.count; i++)
    (void)pointer_map_put(memory, &index->by_op, index->ops.items[i].op, map_value_of_index(i));
  return true;
}

static const placed_op *search_outwards(position_index *index, const void *op) {
  size_t count = index->ops.count, start = index->last_found;
  const placed_op *ops = index->ops.items;
  for (size_t distance = 0; distance < count; distance++, index->steps++) {
    if (start + distance < count && ops[start + distance].op == op)
      return &ops[index->last_found = start + distance];
    if (distance <= start && ops[start - distance].op == op)
      return &ops[index->last_found = start - distance];
  }
  return NULL;
}

graphferry_position op_position(const op_positions *positions, MlirOperation op) {
  position_index *index = positions ? positions->index : NULL;
  if (!index) return NO_POSITION;
  if (index->steps > STEPS_PER_OP * index->ops.count && complete_map(positions->memory, index)) {
    void *found = pointer_map_get(&index->by_op, op.ptr);
    return found ? index->ops.items[map_index_of_value(found)].position : NO_POSITION;
  }
  const placed_op *found = search_outwards(index, op.ptr);
  return found ? found->position : NO_POSITION;
}
