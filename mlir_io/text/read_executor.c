/* TensorFlow's short forms of the tf_executor ops. Where one leaves a type out, an operand keeps
 * the type that it has, and a result takes the type that it is used with. */
#include <mlir-c/BuiltinAttributes.h>
#include <mlir-c/BuiltinTypes.h>

#include "mlir_io/text/reader.h"

/* Far more than any graph has, and few enough that their results are soon made. */
enum { MAX_SWITCH_OUTPUTS = 1 << 20 };

static const MlirType any_type = {NULL};

/* Resolves the operands: those in `data`, then controls. */
static graphferry_status resolve_operands(reader *r, const op_state *state, const MlirType *data,
                                          size_t count) {
  return apply_signature(r, state, (signature){data, count, 0}, true);
}

static graphferry_status read_bracketed_uses(reader *r) {
  if (!accept_text(r, "(")) return GRAPHFERRY_OK;
  TRY(read_uses(r));
  EXPECT(r, ")");
  return GRAPHFERRY_OK;
}

static graphferry_status read_wrapped_op(reader *r, const op_state *island) {
  if (peek(r) != '"') return expected(r, "an op in generic syntax");
  TRY(read_unnamed_op(r));
  MlirOperation inner = r->scope->last_op;
  for (intptr_t i = 0, count = inner.ptr ? mlirOperationGetNumResults(inner) : 0; i < count; i++)
    PUSH(r, operands, mlirOperationGetResult(inner, i));
  return add_terminator(r, island, OP_YIELD);
}

static graphferry_status read_graph_or_island(reader *r, op_state *state) {
  bool is_island = state->cache->kind == OP_ISLAND;
  op_kind terminator = is_island ? OP_YIELD : OP_FETCH;
  if (is_island) TRY(read_bracketed_uses(r));
  region_scope scope;
  TRY(open_region(r, &scope));
  scope.is_graph = !is_island;
  TRY(start_block(r));
  TRY(is_island && accept_word(r, "wraps") ? read_wrapped_op(r, state) : read_blocks(r));
  TRY(ensure_terminator(r, state, terminator));
  TRY(close_region(r));
  if (is_island && scope.op_count == 2) state->location = scope.last_location;

  TRY(resolve_operands(r, state, NULL, 0));
  for (intptr_t i = 0, count = data_operand_count(&r->executor, scope.last_op); i < count; i++)
    PUSH(r, results, operand_type(scope.last_op, i));
  if (is_island) PUSH(r, results, r->executor.control);
  return GRAPHFERRY_OK;
}

/* The signature that one type stands for. */
static graphferry_status apply_one_type(reader *r, op_state *state, MlirType type) {
  MlirType control = r->executor.control, token = r->executor.token;
  switch (state->cache->kind) {
  case OP_SWITCH:
    return apply_signature(
        r, state, (signature){(MlirType[]){type, any_type, type, type, control}, 2, 3}, true);
  case OP_MERGE: {
    MlirType index = mlirRankedTensorTypeGet(0, NULL, mlirIntegerTypeGet(r->context, 32),
                                             mlirAttributeGetNull());
    state->first_untyped = state->untyped_count = 1;
    return apply_signature(r, state,
                           (signature){(MlirType[]){type, type, type, index, control}, 2, 3}, true);
  }
  case OP_EXIT:
    return apply_signature(r, state, (signature){(MlirType[]){any_type, type, control}, 1, 2},
                           true);
  case OP_SOURCE:
    return apply_signature(r, state, (signature){(MlirType[]){type, token, control}, 0, 3}, false);
  case OP_SINK: return resolve_operands(r, state, (MlirType[]){token, type}, 2);
  default:
    return apply_signature(r, state, (signature){(MlirType[]){type, type, control}, 1, 2}, true);
  }
}

static graphferry_status read_types(reader *r, op_state *state) {
  EXPECT(r, ":");
  if (peek(r) == '(') {
    signature types;
    TRY(read_op_signature(r, state, &types));
    return apply_signature(r, state, types, true);
  }
  MlirType type;
  TRY(read_type(r, &type));
  return apply_one_type(r, state, type);
}

static graphferry_status read_switch_n(reader *r, op_state *state) {
  uint32_t count;
  MlirType type;
  TRY(read_uses(r));
  if (!accept_word(r, "of")) return expected(r, "'of'");
  TRY(read_number(r, &count));
  if (count > MAX_SWITCH_OUTPUTS)
    return limit_error(r, "a _SwitchN may have at most %d outputs", MAX_SWITCH_OUTPUTS);
  TRY(count_expansion(r, (uint64_t)count * sizeof type));
  TRY(read_bracketed_uses(r));
  EXPECT(r, ":");
  TRY(read_type(r, &type));
  TRY(resolve_operands(r, state, (MlirType[]){any_type, any_type}, 2));
  for (uint32_t i = 0; i < count; i++) PUSH(r, results, type);
  PUSH(r, results, r->executor.control);
  state->first_untyped = 1;
  state->untyped_count = count ? count - 1 : 0;
  return add_attribute(r, state, "num_outs", mlirIntegerAttrGet(r->i64, count));
}

static graphferry_status read_iterations(reader *r, MlirAttribute *out) {
  /* read_attribute would take the op's type for the number's. */
  bool negative = accept_text(r, "-");
  const char *at = r->cursor.at;
  uint64_t value = 0, limit = (uint64_t)INT64_MAX + negative;
  if (!is_digit(peek(r))) return expected(r, "a number");
  for (; at < r->end && is_digit(*at); at++) {
    uint64_t digit = (uint64_t)(*at - '0');
    if (value > (limit - digit) / 10) return syntax_error(r, at, "this number is too large");
    value = value * 10 + digit;
  }
  advance_to(r, at);
  *out = mlirIntegerAttrGet(r->i64, (int64_t)(negative ? -value : value));
  return GRAPHFERRY_OK;
}

static graphferry_status read_frame(reader *r, op_state *state) {
  span name;
  if (!accept_word(r, "frame")) return expected(r, "'frame'");
  TRY(read_string(r, &name));
  TRY(add_attribute(r, state, "frame_name", mlirStringAttrGet(r->context, ref_of_span(name))));
  MlirAttribute iterations = mlirIntegerAttrGet(r->i64, DEFAULT_PARALLEL_ITERATIONS);
  if (accept_word(r, "parallel_iterations")) TRY(read_iterations(r, &iterations));
  TRY(add_attribute(r, state, "parallel_iterations", iterations));
  return add_attribute(r, state, "is_constant",
                       mlirBoolAttrGet(r->context, accept_word(r, "constant")));
}

static graphferry_status read_up_to_attributes(reader *r, op_state *state) {
  op_kind kind = state->cache->kind;
  switch (kind) {
  case OP_GRAPH:
  case OP_ISLAND: return read_graph_or_island(r, state);
  case OP_FETCH:
  case OP_YIELD: return read_typed_operands(r, state);
  case OP_SWITCH_N: return read_switch_n(r, state);
  case OP_CONTROL_TRIGGER:
    if (r->cursor.line_start <= r->cursor.token_end || !at_result_names(r)) TRY(read_uses(r));
    PUSH(r, results, r->executor.control);
    return resolve_operands(r, state, NULL, 0);
  default:
    if (kind == OP_SINK) {
      EXPECT(r, "[");
      TRY(read_uses(r));
      EXPECT(r, "]");
    }
    TRY(read_uses(r));
    if (kind == OP_ENTER) TRY(read_frame(r, state));
    return read_types(r, state);
  }
}

graphferry_status read_executor_form(reader *r, op_state *state) {
  TRY(read_up_to_attributes(r, state));
  return read_optional_attributes(r, state);
}
