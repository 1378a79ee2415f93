/* Tables beside a module that only goes to or from a file, with what MLIR is slow to hold: the
 * names of nodes, and large tensors. A module that a host sees has none, so wherever `tables` is a
 * parameter it may be NULL. Most code only passes them on. */
#ifndef MLIR_IO_SIDE_TABLES_H
#define MLIR_IO_SIDE_TABLES_H

#include "mlir_io/op_sources.h"
#include "mlir_io/weights.h"

typedef struct side_tables {
  op_source_table sources;
  weight_store weights;
} side_tables;

/* Decoded weights go in `weight_memory`, which may outlive the tables. */
side_tables side_tables_make(MlirContext context, arena *memory, arena *weight_memory);

static inline op_source_table *side_tables_sources(side_tables *tables) {
  return tables ? &tables->sources : NULL;
}

static inline weight_store *side_tables_weights(side_tables *tables) {
  return tables ? &tables->weights : NULL;
}

/* Where `op` stood in the text that it was read from, if that is known. */
graphferry_position op_position(side_tables *tables, MlirOperation op);

/* Whether a tf op stands directly in a graph for the island that wrapped it. Its last operands are
 * then that island's controls, and its last result is the island's control. */
static inline bool op_is_unwrapped(side_tables *tables, MlirOperation op) {
  return op_sources_find(side_tables_sources(tables), op).is_unwrapped;
}

/* The text of the name location `location`, which is part of the location of `op`. */
span location_name(side_tables *tables, MlirOperation op, MlirLocation location);

#endif
