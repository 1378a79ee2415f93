/* Nearly every op of a graph is an island that only wraps one tf op, which is three ops and a
 * region for MLIR to make. For export, it is read as the one op, in the shape of a Switch: the
 * island's controls follow its operands, and the control result follows its results. */
#include "mlir_io/text/reader.h"

static bool has_executor_types(const reader *r, signature types) {
  for (size_t i = 0; i < types.inputs + types.results; i++)
    if (types.types[i].ptr == r->executor.control.ptr ||
        types.types[i].ptr == r->executor.token.ptr)
      return true;
  return false;
}

static bool types_equal(const MlirType *a, const MlirType *b, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (a[i].ptr != b[i].ptr) return false;
  return true;
}

/* Each of these leaves `*fits` false where the text is not what it looks for. */

static graphferry_status read_inner_op(reader *r, op_state *state, signature *types, bool *fits) {
  cursor start = r->cursor;
  span name = rest_of_input(r);
  size_t quoted = token_plain_string_length(name);
  if (!quoted || !span_starts_with(name, "\"tf.") || memchr(name.data, '\0', quoted))
    return GRAPHFERRY_OK;
  TRY(start_op(r, (span){name.data + 1, quoted - 2}, state));
  advance_to(r, start.at + quoted);
  TRY(read_operands_and_properties(r, state));
  if (peek(r) == '(' || r->successors.count > state->first_successor) return GRAPHFERRY_OK;
  TRY(read_optional_attributes(r, state));
  EXPECT(r, ":");
  TRY(read_op_signature(r, state, types));
  *fits = !has_executor_types(r, *types);
  return read_trailing_location(r, state->cache, &state->location);
}

/* `: signature loc(...)` of the yield or the island, whose location export has no use for. */
static graphferry_status read_ending(reader *r, op_cache *cache, const parsed_text **last) {
  EXPECT(r, ":");
  if (peek(r) != '(') return expected(r, "a signature, as in (operand types) -> (result types)");
  TRY(read_cached(r, &r->known_signatures, read_signature, last));
  return read_trailing_location(r, cache, &(trailing_location){0});
}

static graphferry_status read_yield(reader *r, op_cache *cache, value_name results, signature inner,
                                    bool *fits) {
  if (results.number != inner.results || !accept_text(r, "\"tf_executor.yield\"("))
    return GRAPHFERRY_OK;
  for (uint32_t i = 0; i < results.number; i++) {
    value_name use;
    if ((i && !accept_text(r, ",")) || peek(r) != '%') return GRAPHFERRY_OK;
    TRY(read_use(r, &use));
    if (use.number != i || !span_equal(use.name, results.name)) return GRAPHFERRY_OK;
  }
  if (!accept_text(r, ")") || peek(r) != ':') return GRAPHFERRY_OK;
  TRY(read_ending(r, cache, &cache->yield_signature));
  signature yield = cache->yield_signature->signature;
  *fits = yield.inputs == inner.results && !yield.results &&
          types_equal(yield.types, inner.types + inner.inputs, inner.results);
  return GRAPHFERRY_OK;
}

static graphferry_status read_generic_island(reader *r, const op_state *island, op_state *state,
                                             signature *types, bool *fits) {
  value_name results = {0};
  bool has_op = false, has_yield = false;
  if (!accept_text(r, "({")) return GRAPHFERRY_OK;
  if (peek(r) == '%') {
    results = (value_name){peek_marked_name(r), 1};
    advance_to(r, results.name.data + results.name.size);
    if (accept_text(r, ":")) TRY(read_number(r, &results.number));
    if (results.name.size == 1 || !results.number || !accept_text(r, "=")) return GRAPHFERRY_OK;
  }
  TRY(read_inner_op(r, state, types, &has_op));
  if (has_op) TRY(read_yield(r, state->cache, results, *types, &has_yield));
  if (!has_yield || !accept_text(r, "})") || peek(r) != ':') return GRAPHFERRY_OK;
  TRY(read_ending(r, state->cache, &state->cache->island_signature));
  signature outer = state->cache->island_signature->signature;
  if (outer.inputs != state->first_use - island->first_use || outer.results != types->results + 1)
    return GRAPHFERRY_OK;
  *fits = types_equal(outer.types + outer.inputs, types->types + types->inputs, types->results) &&
          outer.types[outer.inputs + types->results].ptr == r->executor.control.ptr;
  for (size_t i = 0; i < outer.inputs; i++) *fits &= outer.types[i].ptr == r->executor.control.ptr;
  return GRAPHFERRY_OK;
}

static graphferry_status read_island(reader *r, const op_state *island, op_state *state,
                                     signature *types, bool *fits) {
  bool is_generic = *island->start.at == '"';
  if (accept_text(r, "(")) {
    TRY(read_uses(r));
    if (!accept_text(r, ")")) return GRAPHFERRY_OK;
  } else if (is_generic) {
    return GRAPHFERRY_OK;
  }
  if (is_generic) return read_generic_island(r, island, state, types, fits);
  if (accept_word(r, "wraps")) TRY(read_inner_op(r, state, types, fits));
  *fits &= peek(r) != '{' && !span_starts_with(rest_of_input(r), "loc");
  return GRAPHFERRY_OK;
}

graphferry_status read_unwrapped_island(reader *r, const op_state *island, bool *fits) {
  cursor start = r->cursor;
  op_state state;
  signature types;
  *fits = false;
  TRY(read_island(r, island, &state, &types, fits));
  if (!*fits) {
    r->cursor = start;
    r->names.count = island->first_use;
    r->entries.count = island->first_entry;
    r->successors.count = island->first_successor;
    return GRAPHFERRY_OK;
  }
  TRY(apply_signature(r, &state, types, false));
  for (size_t i = island->first_use; i < state.first_use; i++)
    TRY(resolve_use(r, r->names.items[i], r->executor.control));
  PUSH(r, results, r->executor.control);
  state.first_use = island->first_use;
  TRY(finish_op(r, &state));
  r->sources->entries.items[r->sources->entries.count - 1].is_unwrapped = true;
  return GRAPHFERRY_OK;
}
