/* Where each op stood in a text, and the name of its node.
 *
 * A location of its own costs an op three entries in MLIR's hash tables, which is a quarter of the
 * time that a large graph takes. So ops with the same type and notes share the location
 * `fused<notes>["Op:", name_marker]`, and this table has their names. */
#ifndef MLIR_IO_OP_SOURCES_H
#define MLIR_IO_OP_SOURCES_H

#include <mlir-c/IR.h>

#include "support/error.h"
#include "support/map.h"
#include "support/vector.h"

typedef struct op_source {
  MlirOperation op;
  graphferry_position position;
  span name;         /* Borrowed. Its `data` is NULL if the op's location has no `name_marker`. */
  bool is_unwrapped; /* It stands for the island around it too: see text/read_islands.c. */
} op_source;

typedef struct op_source_table {
  arena *memory;
  MlirLocation name_marker;
  VECTOR(op_source) entries;
  size_t last_found, steps;
  pointer_map by_op;
} op_source_table;

/* Whether `sources`, which may be NULL, can hold the name of `fused[label, name]`. */
static inline bool op_sources_can_keep_name(const op_source_table *sources, span label, span name) {
  return sources && span_ends_with(label, ":") && !span_ends_with(name, ":");
}

/* These return false when memory runs out. */
static inline bool op_sources_reserve(op_source_table *sources, size_t ops) {
  return VECTOR_GUESS(sources->memory, &sources->entries, ops);
}

static inline bool op_sources_add(op_source_table *sources, op_source entry) {
  return VECTOR_PUSH(sources->memory, &sources->entries, entry);
}

/* A zeroed entry if there is none, or `sources` is NULL. */
op_source op_sources_find(op_source_table *sources, MlirOperation op);

/* `fused<notes>[label, name_marker]`. `notes` may be null. */
MlirLocation op_sources_location(const op_source_table *sources, MlirLocation label,
                                 MlirAttribute notes);

/* The "Op:" of a location whose name is in the table, or a null location. `sources` may be NULL. */
MlirLocation op_sources_label(const op_source_table *sources, MlirLocation location);

#endif
