/* What the parts of the printer share. After a failure, printing does nothing. */
#ifndef MLIR_IO_TEXT_PRINTER_H
#define MLIR_IO_TEXT_PRINTER_H

#include "mlir_io/module_io.h"
#include "mlir_io/op_kind.h"
#include "ops/registry.h"

/* The numbers that the next values take. */
typedef struct name_counters {
  uint32_t value, argument, suffix;
  uint32_t used_stems; /* A bit for each of %outputs, %control, ... that is taken. */
} name_counters;

typedef struct value_names {
  pointer_map by_owner; /* By op or block. */
  pointer_map block_labels;
  name_counters next;
} value_names;

typedef struct location_alias {
  MlirLocation location;
  span table_name;     /* For a location that is or ends in the name marker. */
  uint32_t name_alias; /* For one that ends in it: the index of the name's own alias. */
  uint32_t depth, number;
  bool leads; /* It is defined before the module, not after it. */
} location_alias;

typedef struct printer {
  module_print_options options;
  op_source_table *sources;    /* May be NULL. */
  const weight_store *weights; /* May be NULL. */
  writer *out;
  arena *memory;
  graphferry_error *error;
  graphferry_status status;
  executor_types types;
  MlirLocation unknown;
  size_t region_depth, value_depth;
  op_kind parent; /* Of the ops being printed. */

  value_names names;
  pointer_map tfg_names; /* By op or block argument. They come before `names`. */
  MlirType tfg_control;  /* Null until a TFG op is printed. */
  size_t tfg_depth; /* The region depth at which an op name without a dialect is TFG's, or 0. */
  MlirOperation wrapped; /* While an island of one op is printed in portable syntax: that op. */

  pointer_map texts; /* The text of each type and attribute printed so far. */
  writer scratch;
  named_attribute_list attributes; /* Of the op that was last loaded. */
  op_registry registry;

  pointer_map location_prefixes;    /* For a location that ops share: its text up to the name. */
  VECTOR(MlirLocation) fused_parts; /* A stack. */
  VECTOR(location_alias) aliases;
  uint32_t *alias_order;     /* Indices into `aliases`, by #loc number. */
  pointer_map alias_indices; /* By location, or by name from the table. */
} printer;

#define printer_fail(p, failure, ...)                                                              \
  ((void)((p)->status == GRAPHFERRY_OK &&                                                          \
          ((p)->status = error_set((p)->error, failure, __VA_ARGS__))))

/* Passes `allocated` on, and fails if it is false. */
static inline bool printer_allocated(printer *p, bool allocated) {
  if (!allocated) printer_fail(p, GRAPHFERRY_NO_MEMORY, "out of memory");
  return allocated;
}

static inline bool printer_ok(const printer *p) {
  return p->status == GRAPHFERRY_OK && !p->out->failure;
}

/* Counts a level of nesting in `*depth`, which the caller undoes, unless it passes `limit`. */
static inline bool printer_descend(printer *p, size_t *depth, size_t limit) {
  if (*depth >= limit)
    printer_fail(p, GRAPHFERRY_TOO_LARGE, "the module nests more than %zu levels deep", limit);
  if (!printer_ok(p)) return false;
  ++*depth;
  return true;
}

static inline void print_text(printer *p, const char *text) {
  writer_text(p->out, text);
}

/* Prints ", " before every item of a list but the first. */
static inline void print_comma(printer *p, intptr_t index) {
  if (index) print_text(p, ", ");
}

/* print_attributes.c */
void print_type(printer *p, MlirType type);
void print_attribute(printer *p, MlirAttribute attribute);
void print_entry(printer *p, MlirNamedAttribute entry);
void print_operand_types(printer *p, MlirOperation op);
void print_signature(printer *p, MlirOperation op);

/* print_tensors.c: false, with nothing printed, for an attribute that is left to MLIR. */
bool print_tensor(printer *p, MlirAttribute attribute);

/* print_locations.c */
void print_op_location(printer *p, MlirOperation op);
void print_argument_location(printer *p, MlirValue argument);
void print_location_aliases(printer *p, bool leading);
/* Pushes the locations that print inside `location` on `p->fused_parts`, and counts them. */
size_t push_location_parts(printer *p, MlirLocation location);

/* print_aliases.c */
void assign_location_aliases(printer *p, MlirOperation module);
/* `key` is a location or a name from the table. NULL if it has no alias. */
const location_alias *alias_of(const printer *p, const void *key);

/* print_names.c */
void assign_names(printer *p, MlirOperation module);
void print_value(printer *p, MlirValue value);
void print_operands(printer *p, MlirOperation op, intptr_t first, intptr_t end);
void print_result_names(printer *p, MlirOperation op);
void print_block_label(printer *p, MlirBlock block);

/* print_tfg_names.c. `argument_attributes` is the arg_attrs of a function, or null for a graph. The
 * others print nothing and return false for a value that has no such name. */
void assign_tfg_names(printer *p, MlirOperation op, MlirAttribute argument_attributes);
bool print_tfg_value(printer *p, MlirValue value);
bool print_tfg_result_names(printer *p, MlirOperation op);

/* print_ops.c */
void load_attributes(printer *p, MlirOperation op);
/* Removes the attribute from those loaded, and returns it, or a null one. */
MlirAttribute take_loaded_attribute(printer *p, const char *name);
/* Prints what is left of them, if anything, after `lead`. */
void print_loaded_attributes(printer *p, const char *lead);
void print_generic_op(printer *p, MlirOperation op);
void print_region(printer *p, MlirRegion region, op_kind parent, bool with_entry_label);
/* The op of an island that holds one op and yields its results in order, or a null one. */
MlirOperation wrapped_op(printer *p, MlirOperation island);

/* print_builtin.c: ` @callee(operands) {attributes} : signature` */
void print_call_of(printer *p, MlirOperation op, MlirAttribute callee);

/* print_builtin.c: whether `list` is absent, or has a dictionary for each of `count` values. */
bool is_dictionary_list(MlirAttribute list, intptr_t count);

/* These print nothing and return false if the short form would lose something. */
bool print_builtin_form(printer *p, MlirOperation op, op_kind kind);  /* print_builtin.c */
bool print_device_form(printer *p, MlirOperation op);                 /* print_device.c */
bool print_executor_form(printer *p, MlirOperation op, op_kind kind); /* print_executor.c */
bool print_tfg_form(printer *p, MlirOperation op);                    /* print_tfg.c */

#endif
