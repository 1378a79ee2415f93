/* What the parts of the reader share. Between calls, the cursor rests on the next token. */
#ifndef MLIR_IO_TEXT_READER_H
#define MLIR_IO_TEXT_READER_H

#include "mlir_io/capture.h"
#include "mlir_io/module_io.h"
#include "mlir_io/op_kind.h"
#include "mlir_io/text/tokens.h"

typedef struct cursor {
  const char *at;
  const char *token_end; /* Of the token before. */
  const char *line_start;
  uint32_t line;
} cursor;

typedef struct attribute_list {
  const MlirNamedAttribute *items; /* Sorted by name. */
  size_t count;
} attribute_list;

/* The types of the operands, then those of the results. */
typedef struct signature {
  const MlirType *types;
  size_t inputs, results;
} signature;

/* A piece of text and the result of parsing it. */
typedef struct parsed_text {
  span text;
  uint64_t alias_size; /* The size of its aliases when they are expanded. */
  size_t depth;
  union {
    MlirAttribute attribute;
    MlirType type;
    MlirLocation location;
    attribute_list entries;
    signature signature;
  };
} parsed_text;

/* An entry of a dictionary, with its text if the same text would give it again. */
typedef struct recent_entry {
  span text;
  MlirNamedAttribute entry;
} recent_entry;

enum { RECENT_ENTRIES = 16 };

/* The parts of the last op with this name, which the next one usually repeats. */
typedef struct op_cache {
  span name;
  op_kind kind;
  const parsed_text *properties, *attributes, *signature, *metadata;
  const parsed_text *yield_signature, *island_signature; /* Of the island around it. */
  recent_entry *entries; /* By place in its dictionary, for a TFG node. May be NULL. */
  struct {
    MlirAttribute metadata;
    span label;
    MlirLocation location;
  } shared; /* The last location whose name went into the op source table. */
} op_cache;

/* A location, or the name of an alias that is defined further on, or neither. */
typedef struct trailing_location {
  MlirLocation known;
  span alias;
  span table_name; /* For the op source table. */
} trailing_location;

typedef struct deferred_location {
  span alias;
  MlirOperation op;
  MlirValue argument;
  size_t source_number; /* In the op source table, from 1; or 0 if its name cannot go there. */
} deferred_location;

/* %name#number in a use, %name:number in a definition. */
typedef struct value_name {
  span name;
  uint32_t number;
} value_name;

typedef struct block_argument {
  span name;
  MlirType type;
  attribute_list attributes;
  trailing_location location;
} block_argument;

typedef struct binding {
  span name;
  MlirValue first;
  uint32_t count, hash;
  uint32_t shadowed; /* The binding before it in its bucket, counted from 1. */
} binding;

typedef struct value_table {
  VECTOR(binding) bindings; /* A stack of those in scope. */
  uint32_t *buckets;
  size_t bucket_count;
  MlirBlock
      placeholders; /* Its arguments stand for values that are used before their definition. */
  VECTOR(struct forward_use *) forward_uses;
  string_map forward_uses_by_name;
  pointer_map untyped; /* Values whose type a short form left out. */
} value_table;

/* A region being read. */
typedef struct region_scope {
  struct region_scope *outer;
  MlirRegion region;
  MlirBlock block;
  bool implies_tfg; /* An op name without a dialect is TFG's. */
  bool is_graph;
  size_t first_binding, op_count;
  MlirOperation last_op;
  trailing_location last_location;
  string_map labels;
  VECTOR(struct block_label *) label_list;
} region_scope;

typedef struct reader {
  MlirContext context;
  MlirContext upstream; /* Has MLIR's own dialects. Null until an op of theirs needs it. */
  span input;
  const char *end;
  cursor cursor;
  arena *memory;
  graphferry_error *error;
  weight_store *store;
  weight_store *weights; /* The store, or NULL where a stand-in will not do. */
  char *weight_buffer;   /* In the store's memory, for the tensors that are still to come. */
  size_t weight_buffer_size;
  op_source_table *sources;
  bool unwraps_islands, is_mapped; /* As in the options. */
  diagnostic_capture diagnostics;
  MlirLocation unknown;
  MlirType i64;
  executor_types executor;
  MlirType tfg_control; /* Null until a TFG op is read. */

  size_t value_depth, deepest, region_depth;
  uint64_t alias_size, expansion;
  bool in_alias;
  string_map aliases, resources;
  VECTOR(struct alias *) numbered_aliases;
  const parsed_text *alias_metadata; /* That of the last location alias. */
  bool resources_sought;
  string_map op_caches, known_dictionaries, known_signatures, known_metadata;
  string_map known_types, known_attributes; /* By the text that MLIR was given. */
  VECTOR(deferred_location) deferred_locations;
  value_table values;
  region_scope *scope;

  /* Stacks, as these nest. */
  writer text;
  VECTOR(MlirType) types;
  VECTOR(MlirAttribute) elements;
  VECTOR(MlirNamedAttribute) entries;
  VECTOR(MlirLocation) locations;
  VECTOR(value_name) names;
  VECTOR(MlirBlock) successors;
  VECTOR(MlirRegion) regions; /* The reader owns these until their op is made. */

  /* For the block or op that is about to be made. */
  VECTOR(block_argument) arguments;
  VECTOR(MlirValue) operands;
  VECTOR(MlirType) results;
  writer elements_read; /* Of the tensor being read. */
} reader;

#define syntax_error(r, place, ...)                                                                \
  error_syntax((r)->error, (r)->input, (size_t)((place) - (r)->input.data), __VA_ARGS__)
#define limit_error(r, ...)                                                                        \
  ((void)syntax_error(r, (r)->cursor.at, __VA_ARGS__), GRAPHFERRY_TOO_LARGE)
#define PUSH(r, vector, ...)                                                                       \
  TRY_ALLOC((r)->error, VECTOR_PUSH((r)->memory, &(r)->vector, __VA_ARGS__))

/* scan.c */

void skip_blanks(reader *r);

/* Moves on to the first token at or after `place`, which is on the same line. */
static inline void advance_to(reader *r, const char *place) {
  r->cursor.token_end = place;
  if (place < r->end && *place == ' ') place++;
  r->cursor.at = place;
  if (place < r->end && ((unsigned char)*place <= ' ' || *place == '/')) skip_blanks(r);
}

/* The next character, or -1. */
static inline int peek(const reader *r) {
  return r->cursor.at < r->end ? (unsigned char)*r->cursor.at : -1;
}

static inline span rest_of_input(const reader *r) {
  return (span){r->cursor.at, (size_t)(r->end - r->cursor.at)};
}

static inline bool accept_text(reader *r, const char *text) {
  if (!span_starts_with(rest_of_input(r), text)) return false;
  advance_to(r, r->cursor.at + strlen(text));
  return true;
}

static inline bool accept_word(reader *r, const char *word) {
  span rest = rest_of_input(r);
  size_t size = strlen(word);
  return !(rest.size > size && continues_word(rest.data[size])) && accept_text(r, word);
}

void describe_expected(reader *r, const char *what);
#define expected(r, what) (describe_expected(r, what), GRAPHFERRY_MALFORMED)
#define EXPECT(r, text)                                                                            \
  do {                                                                                             \
    if (!accept_text(r, text)) return expected(r, "'" text "'");                                   \
  } while (0)

span peek_word(const reader *r);
/* The %, ^, # or ! at the cursor, with the name that follows it. */
span peek_marked_name(const reader *r);
graphferry_status read_number(reader *r, uint32_t *out);
/* `*out` is valid until `r->text` is next written. */
graphferry_status read_string(reader *r, span *out);
graphferry_status read_word_or_string(reader *r, const char *what, span *out);

/* Counts a level of nesting in `r->value_depth`, which the caller undoes. */
graphferry_status descend(reader *r);
/* Counts bytes that come from expanding the input, and refuses too many. */
graphferry_status count_expansion(reader *r, uint64_t size);

/* parse_cache.c */

typedef graphferry_status parse_function(reader *r, parsed_text *out);

/* Reads the bracketed text, or signature, at the cursor with `read`, unless `*last` or `known` has
 * it. Leaves the result in `*last`. */
graphferry_status read_cached(reader *r, string_map *known, parse_function *read,
                              const parsed_text **last);

/* read_aliases.c */

graphferry_status read_alias_definition(reader *r);
/* Whether the #name or !name at the cursor is an alias, rather than part of a dialect. */
bool at_alias(const reader *r);
graphferry_status read_alias(reader *r, const parsed_text **out);
graphferry_status use_alias(reader *r, span name, const parsed_text **out);
/* For a node: leaves `*out` alone unless the op source table can hold the name in this alias. */
graphferry_status share_aliased_location(reader *r, span name, trailing_location *out);

/* read_types.c, read_attributes.c, read_with_mlir.c and read_tensors.c */

graphferry_status read_type(reader *r, MlirType *out);
/* One or more types, pushed on `r->types`. */
graphferry_status read_type_list(reader *r);
graphferry_status read_signature(reader *r, parsed_text *out);
graphferry_status read_attribute(reader *r, MlirAttribute *out);
/* The same without stand-ins, for an attribute that may end up as part of another's text. */
graphferry_status read_whole_attribute(reader *r, MlirAttribute *out);
graphferry_status read_entries(reader *r, parsed_text *out);
/* Pushes them on `r->entries`. `recent` is NULL, or has RECENT_ENTRIES of the last such call. */
graphferry_status push_entries(reader *r, recent_entry *recent);
/* Sorts the entries from `first` on, which start at `place`, and refuses a repeated name. */
graphferry_status sort_entries(reader *r, size_t first, const char *place);
graphferry_status read_symbol_name(reader *r, span *out);
graphferry_status read_type_with_mlir(reader *r, MlirType *out);
graphferry_status read_attribute_with_mlir(reader *r, MlirAttribute *out);
/* Appends the next token to `r->text`, in a form that is safe to give MLIR. */
graphferry_status copy_for_mlir(reader *r);

/* Leaves `*out` null and the cursor in place unless it is at a dense tensor of numbers in hex, or
 * at a list of bools or of ordinary f32 values. */
graphferry_status read_weights(reader *r, MlirAttribute *out);
graphferry_status read_resource_tensor(reader *r, MlirAttribute *out);
graphferry_status read_opaque_tensor(reader *r, MlirAttribute *out);
graphferry_status read_file_metadata(reader *r);

/* read_locations.c */

graphferry_status read_metadata(reader *r, parsed_text *out);
/* What follows the word `loc`. */
graphferry_status read_location(reader *r, MlirLocation *out);
/* Leaves `*out` alone if there is no loc(...). `cache` is that of an op which stands for a node, or
 * NULL. */
graphferry_status read_trailing_location(reader *r, op_cache *cache, trailing_location *out);
graphferry_status resolve_deferred_locations(reader *r);

/* read_values.c */

graphferry_status read_use(reader *r, value_name *out);
/* Pushes %a, %b#1, ... on `r->names`, if there are any. */
graphferry_status read_uses(reader *r);
/* A null value if the name is not defined yet. */
graphferry_status find_value(reader *r, value_name use, MlirValue *out);
/* Pushes the value on `r->operands`. A null `type` accepts any. */
graphferry_status resolve_use(reader *r, value_name use, MlirType type);
/* Names `first` and the results that follow it. */
graphferry_status define_values(reader *r, value_name definition, MlirValue first);
/* Lets the first use that states a type decide the type of `value`. */
graphferry_status leave_untyped(reader *r, MlirValue value);
void forget_values(reader *r, size_t first_binding);
/* Refuses a use, from number `first` of `r->values.forward_uses` on, that found no definition. */
graphferry_status check_forward_uses(reader *r, size_t first);

/* read_regions.c */

/* Pushes a region on `r->regions`, and makes it the one that ops go into. */
graphferry_status open_region(reader *r, region_scope *scope);
/* Starts a block with `r->arguments`. */
graphferry_status start_block(reader *r);
graphferry_status read_blocks(reader *r);
graphferry_status close_region(reader *r);
/* `%name: type {attributes} loc(...)` of a function, or less, pushed on `r->arguments`. */
graphferry_status read_argument(reader *r, bool of_function);
/* These push on `r->successors`: one block, or the rest of a list in [ ]. */
graphferry_status read_successor(reader *r);
graphferry_status read_successors(reader *r);

/* read_ops.c, and a file for the short forms of each dialect */

/* An op being read. What it has on the reader's stacks starts at the indices here. */
typedef struct op_state {
  op_cache *cache;
  cursor start;
  size_t first_use, first_entry, first_region, first_successor;
  size_t attribute_sources;
  size_t first_untyped, untyped_count; /* Among its results. */
  trailing_location location;
} op_state;

graphferry_status read_op(reader *r);
/* The rest of an op, after the names of its results. */
graphferry_status read_unnamed_op(reader *r);
graphferry_status start_op(reader *r, span name, op_state *state);
graphferry_status add_attribute(reader *r, op_state *state, const char *name, MlirAttribute value);
/* `(%a, %b)[^successor] <{properties}>` of generic syntax. */
graphferry_status read_operands_and_properties(reader *r, op_state *state);
graphferry_status read_optional_attributes(reader *r, op_state *state);
graphferry_status read_op_signature(reader *r, op_state *state, signature *out);
/* Resolves the op's operands and sets its result types. Uses beyond the signature are controls if
 * `controls_may_follow`. */
graphferry_status apply_signature(reader *r, const op_state *state, signature types,
                                  bool controls_may_follow);
/* `%a, %b : type, type`, or nothing. */
graphferry_status read_typed_operands(reader *r, const op_state *state);
/* Makes the op from the state, `r->operands` and `r->results`, at the end of the current block. */
graphferry_status finish_op(reader *r, op_state *state);

/* Ends the current block with an op that takes `r->operands`; the second, unless it has one. */
graphferry_status add_terminator(reader *r, const op_state *owner, op_kind kind);
graphferry_status ensure_terminator(reader *r, const op_state *owner, op_kind kind);
/* Whether the values at the cursor are followed by '=', as the results of an op are. */
bool at_result_names(const reader *r);
graphferry_status unknown_short_form(reader *r, const op_state *state);

/* read_islands.c: what follows the name of an island. Reads nothing unless `*fits`. */
graphferry_status read_unwrapped_island(reader *r, const op_state *island, bool *fits);

/* What follows the name in a short form. */
graphferry_status read_call_form(reader *r, op_state *state);
graphferry_status read_device_form(reader *r, op_state *state);
graphferry_status read_upstream_form(reader *r, op_state *state);
graphferry_status read_builtin_form(reader *r, op_state *state);
graphferry_status read_executor_form(reader *r, op_state *state);

graphferry_status read_tfg_form(reader *r, op_state *state);
/* The dictionary of a TFG op in generic syntax. */
graphferry_status read_tfg_attributes(reader *r, op_state *state);
/* Completes the bare name of an op inside a TFG op. It lasts until `r->text` is next written. */
graphferry_status name_tfg_op(reader *r, span *name);
/* `private` or the like, if it is there, and `@name`. */
graphferry_status read_visibility(reader *r, op_state *state);
graphferry_status read_own_name(reader *r, op_state *state);
/* Reads a string, and makes it the attribute `name`. */
graphferry_status read_string_as(reader *r, op_state *state, const char *name);
/* Converts the attributes of a "func" from before 2022. */
graphferry_status update_function_attributes(reader *r, op_state *state);

#endif
