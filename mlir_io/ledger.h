/* What we know of each op, beside a module that only we will see: where it stood in a text, and
 * its node's name.
 *
 * A location of its own costs an op three entries in MLIR's hash tables, which is a quarter of the
 * time that a large graph takes. So like ops share a location, `fused<notes>["Op:", held_name]`,
 * and the ledger has the name. Modules that go to a host have no ledger. */
#ifndef MLIR_IO_LEDGER_H
#define MLIR_IO_LEDGER_H

#include <mlir-c/IR.h>

#include "support/error.h"
#include "support/map.h"
#include "support/vector.h"

typedef struct ledger_entry {
  MlirOperation op;
  graphferry_position position;
  span name; /* Borrowed. Its `data` is NULL if the op's location has no `held_name`. */
} ledger_entry;

/* Start with `{.memory = arena}`. */
typedef struct op_ledger {
  arena *memory;
  MlirLocation held_name; /* Null if names stay in locations. */
  VECTOR(ledger_entry) entries;
  size_t last_found, steps;
  pointer_map by_op;
} op_ledger;

void ledger_hold_names(op_ledger *ledger, MlirContext context);

/* Whether `ledger`, which may be NULL, can hold the name of `fused[label, name]`. */
static inline bool ledger_may_hold(const op_ledger *ledger, span label, span name) {
  return ledger && ledger->held_name.ptr && span_ends_with(label, ":") &&
         !span_ends_with(name, ":");
}

/* These return false when memory runs out. */
static inline bool ledger_reserve(op_ledger *ledger, size_t ops) {
  return VECTOR_GUESS(ledger->memory, &ledger->entries, ops);
}

static inline bool ledger_add(op_ledger *ledger, ledger_entry entry) {
  return VECTOR_PUSH(ledger->memory, &ledger->entries, entry);
}

/* A zeroed entry if there is none, or `ledger` is NULL. */
ledger_entry ledger_find(op_ledger *ledger, MlirOperation op);

/* `fused<notes>[label, held_name]`. `notes` may be null. */
MlirLocation ledger_location(const op_ledger *ledger, MlirLocation label, MlirAttribute notes);

/* The "Op:" of a location whose name is held, or a null location. `ledger` may be NULL. */
MlirLocation ledger_label(const op_ledger *ledger, MlirLocation location);

/* The text of the name location `location`, which is part of the location of `op`. */
span ledger_name(op_ledger *ledger, MlirOperation op, MlirLocation location);

#endif
