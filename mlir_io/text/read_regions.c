/* Regions, their blocks and the blocks' arguments. */
#include "mlir_io/text/reader.h"

typedef struct block_label {
  span name;
  MlirBlock block;
  bool defined;
} block_label;

graphferry_status open_region(reader *r, region_scope *scope) {
  /* The first region is that of the file. */
  if (r->region_depth > MAX_REGION_DEPTH)
    return limit_error(r, "regions may nest at most %d deep", MAX_REGION_DEPTH);
  TRY_ALLOC(r->error, VECTOR_RESERVE(r->memory, &r->regions, r->regions.count + 1));
  *scope = (region_scope){
      .outer = r->scope, .region = mlirRegionCreate(), .first_binding = r->values.bindings.count};
  r->regions.items[r->regions.count++] = scope->region;
  r->scope = scope;
  r->region_depth++;
  return GRAPHFERRY_OK;
}

graphferry_status close_region(reader *r) {
  region_scope *scope = r->scope;
  r->scope = scope->outer;
  r->region_depth--;
  forget_values(r, scope->first_binding);
  for (size_t i = 0; i < scope->label_list.count; i++) {
    const block_label *label = scope->label_list.items[i];
    if (!label->defined)
      return syntax_error(r, label->name.data, "%.*s is not defined", SPAN_FORMAT(label->name));
  }
  return GRAPHFERRY_OK;
}

static MlirBlock append_block(const region_scope *scope) {
  MlirBlock block = mlirBlockCreate(0, NULL, NULL);
  mlirRegionAppendOwnedBlock(scope->region, block);
  return block;
}

static graphferry_status enter_block(reader *r, MlirBlock block) {
  r->scope->block = block;
  for (size_t i = 0; i < r->arguments.count; i++) {
    const block_argument *argument = &r->arguments.items[i];
    trailing_location location = argument->location;
    MlirValue value = mlirBlockAddArgument(block, argument->type,
                                           location.known.ptr ? location.known : r->unknown);
    if (location.alias.size)
      PUSH(r, deferred_locations, (deferred_location){.alias = location.alias, .argument = value});
    if (argument->name.size) TRY(define_values(r, (value_name){argument->name, 1}, value));
  }
  r->arguments.count = 0;
  return GRAPHFERRY_OK;
}

graphferry_status start_block(reader *r) {
  return enter_block(r, append_block(r->scope));
}

graphferry_status read_argument(reader *r, bool of_function) {
  block_argument argument = {0};
  if (peek(r) == '%') {
    argument.name = peek_marked_name(r);
    advance_to(r, argument.name.data + argument.name.size);
    EXPECT(r, ":");
  } else if (!of_function) {
    return expected(r, "a value");
  }
  TRY(read_type(r, &argument.type));
  if (of_function && peek(r) == '{') {
    const parsed_text *attributes = NULL;
    TRY(read_cached(r, &r->known_dictionaries, read_entries, &attributes));
    argument.attributes = attributes->entries;
  }
  TRY(read_trailing_location(r, NULL, &argument.location));
  PUSH(r, arguments, argument);
  return GRAPHFERRY_OK;
}

static graphferry_status read_label(reader *r, block_label **out) {
  if (peek(r) != '^') return expected(r, "the name of a block");
  span name = peek_marked_name(r);
  advance_to(r, name.data + name.size);
  *out = string_map_get(&r->scope->labels, name);
  if (*out) return GRAPHFERRY_OK;
  *out = ARENA_NEW(r->memory, block_label);
  TRY_ALLOC(r->error, *out && string_map_put(r->memory, &r->scope->labels, name, *out) &&
                          VECTOR_PUSH(r->memory, &r->scope->label_list, *out));
  **out = (block_label){name, append_block(r->scope), false};
  return GRAPHFERRY_OK;
}

graphferry_status read_successor(reader *r) {
  block_label *label;
  TRY(read_label(r, &label));
  PUSH(r, successors, label->block);
  return GRAPHFERRY_OK;
}

graphferry_status read_successors(reader *r) {
  do {
    TRY(read_successor(r));
  } while (accept_text(r, ","));
  EXPECT(r, "]");
  return GRAPHFERRY_OK;
}

static graphferry_status read_block_head(reader *r) {
  const char *start = r->cursor.at;
  block_label *label;
  TRY(read_label(r, &label));
  if (label->defined)
    return syntax_error(r, start, "%.*s is defined twice", SPAN_FORMAT(label->name));
  label->defined = true;
  if (accept_text(r, "(")) {
    for (bool more = peek(r) != ')'; more; more = accept_text(r, ",")) TRY(read_argument(r, false));
    EXPECT(r, ")");
  }
  EXPECT(r, ":");
  /* A branch may have named it earlier, but this is its place. */
  mlirBlockDetach(label->block);
  mlirRegionAppendOwnedBlock(r->scope->region, label->block);
  return enter_block(r, label->block);
}

graphferry_status read_blocks(reader *r) {
  EXPECT(r, "{");
  while (!accept_text(r, "}")) {
    if (peek(r) < 0) return expected(r, "'}'");
    if (peek(r) == '^') {
      TRY(read_block_head(r));
      continue;
    }
    if (!r->scope->block.ptr) TRY(start_block(r));
    TRY(read_op(r));
  }
  return GRAPHFERRY_OK;
}
