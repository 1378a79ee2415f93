/* Modules from and to text and bytecode. */
#ifndef MLIR_IO_MODULE_IO_H
#define MLIR_IO_MODULE_IO_H

#include "mlir_io/properties.h"
#include "mlir_io/side_tables.h"
#include "support/writer.h"

enum {
  MAX_REGION_DEPTH = 200,
  MAX_VALUE_DEPTH = 1000,  /* Of attributes, types and locations, with aliases expanded. */
  MAX_INTEGER_WIDTH = 999, /* A number of type i9999999 takes a megabyte. */
  EXPANSION_PER_BYTE = 128,
  OPS_PER_NODE = 3, /* An island, its op and its yield, whose one location counts once. */
};

/* How many bytes an input may come to once its aliases and shared entries are expanded. */
static inline uint64_t expansion_limit(span input) {
  return (16 << 20) + (uint64_t)input.size * EXPANSION_PER_BYTE;
}

/* Loads the func dialect, and allows the unregistered ones. */
void module_prepare_context(MlirContext context);

/* A prepared context for one thread, which takes no locks. */
MlirContext module_create_context(void);

typedef struct module_read_options {
  side_tables *tables;
  bool unwraps_islands;  /* Needs `tables`. The module is then fit only to verify and export. */
  bool is_mapped;        /* As input_is_mapped says. */
  uint32_t lines_before; /* For a chunk of a file: added to every line number. */
} module_read_options;

bool module_is_bytecode(span input);

/* Reads bytecode, or text in generic or TensorFlow's custom syntax, without checking the rules of
 * the dialects. Only the side tables borrow from `input`. Properties become plain
 * attributes, and a dense_resource becomes a dense tensor. In text, older spellings become today's,
 * and an op without loc(...) has an unknown location, but an island of one op and its yield take
 * that op's. */
graphferry_status module_read(MlirContext context, span input, const module_read_options *options,
                              MlirModule *out, graphferry_error *error);

/* One attribute, from text that may be anyone's: nesting is bounded, nothing is printed and
 * no NUL need follow. An error has no position. */
graphferry_status attribute_read(MlirContext context, span text, MlirAttribute *out,
                                 graphferry_error *error);

typedef enum module_syntax {
  /* Generic syntax with plain attributes, inside the usual short forms of module, func.func and
   * return. Stock MLIR reads it. */
  SYNTAX_PORTABLE,
  SYNTAX_CUSTOM,  /* As TensorFlow prints, with properties in <{ }>. */
  SYNTAX_GENERIC, /* As TensorFlow prints with -mlir-print-op-generic. */
} module_syntax;

typedef struct module_print_options {
  module_syntax syntax;
  bool locations;        /* As -mlir-print-debuginfo. */
  bool local_scope;      /* As -mlir-print-local-scope: no aliases. */
  bool pretty_locations; /* As -mlir-pretty-debuginfo, which nothing can read back. */
  /* As -mlir-elide-elementsattrs-if-larger and -mlir-print-elementsattrs-with-hex-if-larger. They
   * may be NULL. */
  const int64_t *elide_above, *hex_above;
  /* Use TensorFlow's spellings even where they cannot be read back exactly, such as the short forms
   * that leave a type out. */
  bool lossy;
  side_tables *tables;
  property_reader *properties; /* Needed for a module from a host. */
} module_print_options;

static inline bool module_print_has_aliases(const module_print_options *options) {
  return options->syntax != SYNTAX_PORTABLE && options->locations && !options->local_scope;
}

graphferry_status module_print(MlirModule module, const module_print_options *options, writer *out,
                               graphferry_error *error);

/* In portable syntax, with stand-ins replaced by their tensors. */
graphferry_status attribute_print(MlirAttribute attribute, side_tables *tables, writer *out,
                                  graphferry_error *error);

/* For a module with no side tables, whose unregistered ops have no properties. */
graphferry_status module_write_bytecode(MlirModule module, writer *out, graphferry_error *error);

#endif
