/* TensorFlow's short forms of the tf_device ops. The others, and those of tf_saved_model, have
 * none. */
#include <mlir-c/BuiltinAttributes.h>

#include "mlir_io/text/reader.h"

/* The operands of a tf_device.replicate of one kind, and the block arguments that they become. */
typedef struct replica_inputs {
  VECTOR(value_name) uses;
  VECTOR(MlirType) types;
  VECTOR(block_argument) arguments;
} replica_inputs;

/* `[%a, %b] as %x: type` gives each replica its own value, and `%a as %x: type` is packed. */
static graphferry_status read_replica_input(reader *r, replica_inputs *replicated,
                                            replica_inputs *packed) {
  const char *start = r->cursor.at;
  size_t first = r->names.count;
  replica_inputs *inputs = accept_text(r, "[") ? replicated : packed;
  if (peek(r) != '%') return expected(r, "a value");
  TRY(read_uses(r));
  if (inputs == replicated) EXPECT(r, "]");
  size_t count = r->names.count - first, others = inputs->arguments.count;
  if (inputs == packed ? count != 1 : others && count != inputs->uses.count / others)
    return syntax_error(r, start, "expected one value, or one for each replica in [ ]");
  if (!accept_word(r, "as")) return expected(r, "'as'");
  TRY(read_argument(r, false));
  block_argument argument = r->arguments.items[--r->arguments.count];
  for (size_t i = first; i < r->names.count; i++)
    TRY_ALLOC(r->error, VECTOR_PUSH(r->memory, &inputs->uses, r->names.items[i]) &&
                            VECTOR_PUSH(r->memory, &inputs->types, argument.type));
  r->names.count = first;
  TRY_ALLOC(r->error, VECTOR_PUSH(r->memory, &inputs->arguments, argument));
  return GRAPHFERRY_OK;
}

static graphferry_status find_replica_count(reader *r, const op_state *state,
                                            const replica_inputs *replicated, int64_t *out) {
  *out = 0;
  for (size_t i = state->first_entry; i < r->entries.count; i++) {
    MlirNamedAttribute entry = r->entries.items[i];
    if (span_is(identifier_text(entry.name), "n") && mlirAttributeIsAInteger(entry.attribute))
      *out = mlirIntegerAttrGetValueInt(entry.attribute);
  }
  if (*out < 1 || *out > INT32_MAX)
    return syntax_error(r, state->start.at, "it needs the number of replicas, as in {n = 2 : i32}");
  if (replicated->uses.count != replicated->arguments.count * (size_t)*out)
    return syntax_error(r, state->start.at, "n is %lld, but a replicated input has %zu values",
                        (long long)*out, replicated->uses.count / replicated->arguments.count);
  return GRAPHFERRY_OK;
}

static graphferry_status read_replicate(reader *r, op_state *state) {
  replica_inputs inputs[2] = {0}; /* The replicated come first, wherever they are written. */
  if (accept_text(r, "(")) {
    for (bool more = peek(r) != ')'; more; more = accept_text(r, ","))
      TRY(read_replica_input(r, &inputs[0], &inputs[1]));
    EXPECT(r, ")");
  }
  int64_t replicas;
  TRY(read_optional_attributes(r, state));
  TRY(find_replica_count(r, state, &inputs[0], &replicas));
  int32_t sizes[] = {(int32_t)inputs[0].uses.count, (int32_t)inputs[1].uses.count};
  TRY(add_attribute(r, state, "operandSegmentSizes", mlirDenseI32ArrayGet(r->context, 2, sizes)));

  region_scope scope;
  for (size_t kind = 0; kind < COUNT_OF(inputs); kind++)
    for (size_t i = 0; i < inputs[kind].arguments.count; i++)
      PUSH(r, arguments, inputs[kind].arguments.items[i]);
  TRY(open_region(r, &scope));
  TRY(start_block(r));
  TRY(read_blocks(r));
  TRY(ensure_terminator(r, state, OP_DEVICE_RETURN));
  TRY(close_region(r));

  for (size_t kind = 0; kind < COUNT_OF(inputs); kind++)
    for (size_t i = 0; i < inputs[kind].uses.count; i++)
      TRY(resolve_use(r, inputs[kind].uses.items[i], inputs[kind].types.items[i]));
  intptr_t returned = mlirOperationGetNumOperands(scope.last_op);
  TRY(count_expansion(r, (uint64_t)returned * (uint64_t)replicas * sizeof(MlirType)));
  for (intptr_t i = 0; i < returned * replicas; i++)
    PUSH(r, results, operand_type(scope.last_op, i / replicas));
  return GRAPHFERRY_OK;
}

/* send %value "key" "host" : type, or receive "key" "host" : type */
static graphferry_status read_transfer(reader *r, op_state *state, bool sends) {
  MlirType type;
  if (sends) TRY(read_uses(r));
  TRY(read_string_as(r, state, "key"));
  TRY(read_string_as(r, state, sends ? "dst_host" : "src_host"));
  TRY(read_optional_attributes(r, state));
  EXPECT(r, ":");
  TRY(read_type(r, &type));
  return apply_signature(r, state, (signature){&type, sends, !sends}, false);
}

graphferry_status read_device_form(reader *r, op_state *state) {
  span name = state->cache->name;
  if (span_is(name, "tf_device.replicate")) return read_replicate(r, state);
  if (span_is(name, "tf_device.send")) return read_transfer(r, state, true);
  if (span_is(name, "tf_device.receive")) return read_transfer(r, state, false);
  if (!span_is(name, "tf_device.remote_run")) return unknown_short_form(r, state);
  TRY(read_string_as(r, state, "host"));
  return read_call_form(r, state);
}
