/* Ops: their results, generic syntax, and the making of an op from any syntax. */
#include "mlir_io/text/reader.h"

/* Names without their dialect, and names from before 2022. */
static const struct {
  const char *spelling;
  op_kind kind;
} other_names[] = {
    {"module", OP_MODULE}, {"func", OP_FUNCTION},     {"builtin.func", OP_FUNCTION},
    {"return", OP_RETURN}, {"std.return", OP_RETURN}, {"call", OP_CALL},
    {"std.call", OP_CALL}, {"constant", OP_CONSTANT}, {"std.constant", OP_CONSTANT},
};

static graphferry_status find_op_cache(reader *r, span name, op_cache **out) {
  void **slot = string_map_slot_copying(r->memory, &r->op_caches, name);
  TRY_ALLOC(r->error, slot);
  *out = *slot;
  if (*out) return GRAPHFERRY_OK;
  op_cache *cache = *out = *slot = ARENA_NEW(r->memory, op_cache);
  TRY_ALLOC(r->error, cache);
  cache->kind = op_kind_named(name);
  for (size_t i = 0; i < COUNT_OF(other_names); i++)
    if (span_is(name, other_names[i].spelling)) cache->kind = other_names[i].kind;
  cache->name =
      cache->kind ? op_kind_name(cache->kind) : (span){arena_text(r->memory, name), name.size};
  TRY_ALLOC(r->error, cache->name.data);
  return GRAPHFERRY_OK;
}

graphferry_status start_op(reader *r, span name, op_state *state) {
  *state = (op_state){.start = r->cursor,
                      .first_use = r->names.count,
                      .first_entry = r->entries.count,
                      .first_region = r->regions.count,
                      .first_successor = r->successors.count};
  return find_op_cache(r, name, &state->cache);
}

graphferry_status add_attribute(reader *r, op_state *state, const char *name, MlirAttribute value) {
  MlirIdentifier identifier = mlirIdentifierGet(r->context, ref_of_text(name));
  PUSH(r, entries, (MlirNamedAttribute){identifier, value});
  state->attribute_sources++;
  return GRAPHFERRY_OK;
}

static graphferry_status read_attributes(reader *r, op_state *state, const parsed_text **last) {
  TRY(read_cached(r, &r->known_dictionaries, read_entries, last));
  attribute_list list = (*last)->entries;
  for (size_t i = 0; i < list.count; i++) PUSH(r, entries, list.items[i]);
  state->attribute_sources++;
  return GRAPHFERRY_OK;
}

graphferry_status read_optional_attributes(reader *r, op_state *state) {
  if (peek(r) != '{' || span_starts_with(rest_of_input(r), "{-#")) return GRAPHFERRY_OK;
  return read_attributes(r, state, &state->cache->attributes);
}

graphferry_status read_op_signature(reader *r, op_state *state, signature *out) {
  if (peek(r) != '(') return expected(r, "a signature, as in (operand types) -> (result types)");
  TRY(read_cached(r, &r->known_signatures, read_signature, &state->cache->signature));
  *out = state->cache->signature->signature;
  return GRAPHFERRY_OK;
}

graphferry_status apply_signature(reader *r, const op_state *state, signature types,
                                  bool controls_may_follow) {
  size_t uses = r->names.count - state->first_use;
  if (uses < types.inputs || (uses > types.inputs && !controls_may_follow))
    return syntax_error(r, state->start.at, "this op has %zu operands, but types for %zu", uses,
                        types.inputs);
  for (size_t i = 0; i < uses; i++)
    TRY(resolve_use(r, r->names.items[state->first_use + i],
                    i < types.inputs ? types.types[i] : r->executor.control));
  for (size_t i = 0; i < types.results; i++) PUSH(r, results, types.types[types.inputs + i]);
  return GRAPHFERRY_OK;
}

graphferry_status read_typed_operands(reader *r, const op_state *state) {
  if (peek(r) != '%') return GRAPHFERRY_OK;
  size_t first = r->types.count;
  TRY(read_uses(r));
  EXPECT(r, ":");
  TRY(read_type_list(r));
  signature types = {r->types.items + first, r->types.count - first, 0};
  r->types.count = first;
  return apply_signature(r, state, types, false);
}

static MlirOperation create_op(reader *r, const op_state *state) {
  MlirLocation location = state->location.known.ptr ? state->location.known : r->unknown;
  MlirOperationState made = mlirOperationStateGet(ref_of_span(state->cache->name), location);
  intptr_t entries = (intptr_t)(r->entries.count - state->first_entry);
  intptr_t regions = (intptr_t)(r->regions.count - state->first_region);
  intptr_t successors = (intptr_t)(r->successors.count - state->first_successor);
  if (r->operands.count)
    mlirOperationStateAddOperands(&made, (intptr_t)r->operands.count, r->operands.items);
  if (r->results.count)
    mlirOperationStateAddResults(&made, (intptr_t)r->results.count, r->results.items);
  if (entries)
    mlirOperationStateAddAttributes(&made, entries, r->entries.items + state->first_entry);
  if (regions)
    mlirOperationStateAddOwnedRegions(&made, regions, r->regions.items + state->first_region);
  if (successors)
    mlirOperationStateAddSuccessors(&made, successors,
                                    r->successors.items + state->first_successor);
  r->operands.count = r->results.count = 0;
  r->names.count = state->first_use;
  r->entries.count = state->first_entry;
  r->regions.count = state->first_region;
  r->successors.count = state->first_successor;
  return mlirOperationCreate(&made);
}

graphferry_status finish_op(reader *r, op_state *state) {
  region_scope *scope = r->scope;
  if (state->attribute_sources > 1) TRY(sort_entries(r, state->first_entry, state->start.at));
  bool has_location = state->location.known.ptr || state->location.alias.size;
  if (!has_location && state->cache->kind == OP_YIELD && scope->op_count == 1)
    state->location = scope->last_location;
  MlirOperation op = create_op(r, state);
  mlirBlockAppendOwnedOperation(scope->block, op);
  scope->op_count++;
  scope->last_op = op;
  scope->last_location = state->location;

  if (state->location.alias.size) {
    bool may_share =
        r->sources && op_is_part_of_node(state->cache->kind, mlirOperationGetNumRegions(op));
    PUSH(r, deferred_locations,
         (deferred_location){.alias = state->location.alias,
                             .op = op,
                             .source_number = may_share ? r->sources->entries.count + 1 : 0});
  }
  for (size_t i = 0; i < state->untyped_count; i++)
    TRY(leave_untyped(r, mlirOperationGetResult(op, (intptr_t)(state->first_untyped + i))));
  graphferry_position position = {state->start.line,
                                  (uint32_t)(state->start.at - state->start.line_start) + 1};
  TRY_ALLOC(r->error,
            !r->sources ||
                op_sources_add(r->sources, (op_source){.op = op,
                                                       .position = position,
                                                       .name = state->location.table_name}));
  return GRAPHFERRY_OK;
}

static graphferry_status read_regions(reader *r, op_state *state) {
  do {
    region_scope scope;
    TRY(open_region(r, &scope));
    scope.is_graph = state->cache->kind == OP_GRAPH;
    TRY(read_blocks(r));
    TRY(close_region(r));
    if (state->cache->kind == OP_ISLAND && scope.op_count == 2)
      state->location = scope.last_location;
  } while (accept_text(r, ","));
  EXPECT(r, ")");
  return GRAPHFERRY_OK;
}

graphferry_status read_operands_and_properties(reader *r, op_state *state) {
  EXPECT(r, "(");
  TRY(read_uses(r));
  if (!accept_text(r, ")")) return expected(r, "a value, ',' or ')'");
  if (accept_text(r, "[")) TRY(read_successors(r));
  if (accept_text(r, "<")) {
    TRY(read_attributes(r, state, &state->cache->properties));
    EXPECT(r, ">");
  }
  return GRAPHFERRY_OK;
}

static graphferry_status read_generic_form(reader *r, op_state *state) {
  TRY(read_operands_and_properties(r, state));
  if (accept_text(r, "(")) TRY(read_regions(r, state));
  bool is_tfg = peek(r) == '{' && span_starts_with(state->cache->name, "tfg.");
  TRY((is_tfg ? read_tfg_attributes : read_optional_attributes)(r, state));
  if (state->cache->kind == OP_FUNCTION) TRY(update_function_attributes(r, state));
  EXPECT(r, ":");
  signature types;
  TRY(read_op_signature(r, state, &types));
  return apply_signature(r, state, types, false);
}

graphferry_status read_unnamed_op(reader *r) {
  cursor start = r->cursor;
  size_t forward_uses = r->values.forward_uses.count;
  span name;
  TRY(read_word_or_string(r, "an op", &name));
  if (!name.size || span_find(name, '\0') < name.size)
    return syntax_error(r, start.at, "the name of an op cannot be empty or hold a NUL");
  if (*start.at != '"') TRY(name_tfg_op(r, &name));
  op_state state;
  TRY(start_op(r, name, &state));
  state.start = start;
  if (state.cache->kind == OP_ISLAND && r->unwraps_islands && r->scope->is_graph) {
    bool is_read;
    TRY(read_unwrapped_island(r, &state, &is_read));
    if (is_read) return GRAPHFERRY_OK;
  }
  if (*start.at == '"')
    TRY(read_generic_form(r, &state));
  else if (span_starts_with(state.cache->name, "tfg."))
    TRY(read_tfg_form(r, &state));
  else
    TRY(state.cache->kind < OP_GRAPH ? read_builtin_form(r, &state)
                                     : read_executor_form(r, &state));
  if (state.cache->kind == OP_FUNCTION) TRY(check_forward_uses(r, forward_uses));
  bool is_node = r->regions.count == state.first_region &&
                 (state.cache->kind == OP_OTHER || state.cache->kind > OP_GRAPH);
  TRY(read_trailing_location(r, is_node ? state.cache : NULL, &state.location));
  /* Modules had a terminator until 2021. */
  if (span_is(state.cache->name, "module_terminator") && !r->operands.count && !r->results.count &&
      r->regions.count == state.first_region) {
    r->entries.count = state.first_entry;
    r->successors.count = state.first_successor;
    r->scope->last_op.ptr = NULL;
    return GRAPHFERRY_OK;
  }
  return finish_op(r, &state);
}

static graphferry_status read_result_names(reader *r, uint64_t *total) {
  do {
    if (peek(r) != '%') return expected(r, "a value");
    value_name result = {peek_marked_name(r), 1};
    advance_to(r, result.name.data + result.name.size);
    if (accept_text(r, ":")) TRY(read_number(r, &result.number));
    if (!result.number) return syntax_error(r, result.name.data, "a name must stand for a result");
    *total += result.number;
    PUSH(r, names, result);
  } while (accept_text(r, ","));
  EXPECT(r, "=");
  return GRAPHFERRY_OK;
}

graphferry_status read_op(reader *r) {
  if (peek(r) != '%') return read_unnamed_op(r);
  const char *start = r->cursor.at;
  size_t first = r->names.count;
  uint64_t named = 0;
  TRY(read_result_names(r, &named));
  TRY(read_unnamed_op(r));
  MlirOperation op = r->scope->last_op;
  intptr_t results = op.ptr ? mlirOperationGetNumResults(op) : 0, next = 0;
  if (named != (uint64_t)results)
    return syntax_error(r, start, "the op has %td results, but %llu are named", results,
                        (unsigned long long)named);
  for (size_t i = first; i < r->names.count; i++) {
    TRY(define_values(r, r->names.items[i], mlirOperationGetResult(op, next)));
    next += r->names.items[i].number;
  }
  r->names.count = first;
  return GRAPHFERRY_OK;
}

graphferry_status add_terminator(reader *r, const op_state *owner, op_kind kind) {
  op_state state;
  TRY(start_op(r, op_kind_name(kind), &state));
  state.start = owner->start;
  return finish_op(r, &state);
}

graphferry_status ensure_terminator(reader *r, const op_state *owner, op_kind kind) {
  MlirOperation last = r->scope->last_op;
  return last.ptr && op_kind_of(last) == kind ? GRAPHFERRY_OK : add_terminator(r, owner, kind);
}

bool at_result_names(const reader *r) {
  const char *at = r->cursor.at;
  while (at < r->end && (continues_word(*at) || (*at && strchr("%-,: \t", *at)))) {
    /* After "%a : " comes a type or an op, and after "%a:" a count. */
    if (*at == ':' && (at + 1 == r->end || !is_digit(at[1]))) return false;
    at++;
  }
  return at < r->end && *at == '=';
}

graphferry_status unknown_short_form(reader *r, const op_state *state) {
  span name = state->cache->name;
  return syntax_error(r, state->start.at,
                      "'%.*s' is no op with a known short form; write it in generic syntax, as "
                      "\"%.*s\"(operands) : (types) -> (types)",
                      SPAN_FORMAT(name), SPAN_FORMAT(name));
}
