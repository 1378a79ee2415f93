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

static graphferry_status find_memo(reader *r, span name, op_memo **out) {
  void **slot = string_map_slot_copying(r->memory, &r->op_memos, name);
  TRY_ALLOC(r->error, slot);
  *out = *slot;
  if (*out) return GRAPHFERRY_OK;
  op_memo *memo = *out = *slot = ARENA_NEW(r->memory, op_memo);
  TRY_ALLOC(r->error, memo);
  memo->kind = op_kind_named(name);
  for (size_t i = 0; i < COUNT_OF(other_names); i++)
    if (span_is(name, other_names[i].spelling)) memo->kind = other_names[i].kind;
  memo->name =
      memo->kind ? op_kind_name(memo->kind) : (span){arena_text(r->memory, name), name.size};
  TRY_ALLOC(r->error, memo->name.data);
  return GRAPHFERRY_OK;
}

graphferry_status start_op(reader *r, span name, op_draft *draft) {
  *draft = (op_draft){.start = r->cursor,
                      .first_use = r->names.count,
                      .first_entry = r->entries.count,
                      .first_region = r->regions.count,
                      .first_successor = r->successors.count};
  return find_memo(r, name, &draft->memo);
}

graphferry_status add_attribute(reader *r, op_draft *draft, const char *name, MlirAttribute value) {
  MlirIdentifier identifier = mlirIdentifierGet(r->context, ref_of_span(span_of(name)));
  PUSH(r, entries, (MlirNamedAttribute){identifier, value});
  draft->attribute_sources++;
  return GRAPHFERRY_OK;
}

static graphferry_status read_attributes(reader *r, op_draft *draft, const meaning **last) {
  TRY(read_remembered(r, &r->known_dictionaries, read_entries, last));
  attribute_list list = (*last)->entries;
  for (size_t i = 0; i < list.count; i++) PUSH(r, entries, list.items[i]);
  draft->attribute_sources++;
  return GRAPHFERRY_OK;
}

graphferry_status read_optional_attributes(reader *r, op_draft *draft) {
  if (peek(r) != '{' || span_starts_with(rest_of_input(r), "{-#")) return GRAPHFERRY_OK;
  return read_attributes(r, draft, &draft->memo->attributes);
}

graphferry_status read_op_signature(reader *r, op_draft *draft, signature *out) {
  if (peek(r) != '(') return expected(r, "a signature, as in (operand types) -> (result types)");
  TRY(read_remembered(r, &r->known_signatures, read_signature, &draft->memo->signature));
  *out = draft->memo->signature->signature;
  return GRAPHFERRY_OK;
}

graphferry_status apply_signature(reader *r, const op_draft *draft, signature types,
                                  bool controls_may_follow) {
  size_t uses = r->names.count - draft->first_use;
  if (uses < types.inputs || (uses > types.inputs && !controls_may_follow))
    return syntax_error(r, draft->start.at, "this op has %zu operands, but types for %zu", uses,
                        types.inputs);
  for (size_t i = 0; i < uses; i++)
    TRY(resolve_use(r, r->names.items[draft->first_use + i],
                    i < types.inputs ? types.types[i] : r->executor.control));
  for (size_t i = 0; i < types.results; i++) PUSH(r, results, types.types[types.inputs + i]);
  return GRAPHFERRY_OK;
}

graphferry_status read_typed_operands(reader *r, const op_draft *draft) {
  if (peek(r) != '%') return GRAPHFERRY_OK;
  size_t first = r->types.count;
  TRY(read_uses(r));
  EXPECT(r, ":");
  TRY(read_type_list(r));
  signature types = {r->types.items + first, r->types.count - first, 0};
  r->types.count = first;
  return apply_signature(r, draft, types, false);
}

static MlirOperation create_op(reader *r, const op_draft *draft) {
  MlirLocation location = draft->location.known.ptr ? draft->location.known : r->unknown;
  MlirOperationState state = mlirOperationStateGet(ref_of_span(draft->memo->name), location);
  intptr_t entries = (intptr_t)(r->entries.count - draft->first_entry);
  intptr_t regions = (intptr_t)(r->regions.count - draft->first_region);
  intptr_t successors = (intptr_t)(r->successors.count - draft->first_successor);
  if (r->operands.count)
    mlirOperationStateAddOperands(&state, (intptr_t)r->operands.count, r->operands.items);
  if (r->results.count)
    mlirOperationStateAddResults(&state, (intptr_t)r->results.count, r->results.items);
  if (entries)
    mlirOperationStateAddAttributes(&state, entries, r->entries.items + draft->first_entry);
  if (regions)
    mlirOperationStateAddOwnedRegions(&state, regions, r->regions.items + draft->first_region);
  if (successors)
    mlirOperationStateAddSuccessors(&state, successors,
                                    r->successors.items + draft->first_successor);
  r->operands.count = r->results.count = 0;
  r->names.count = draft->first_use;
  r->entries.count = draft->first_entry;
  r->regions.count = draft->first_region;
  r->successors.count = draft->first_successor;
  return mlirOperationCreate(&state);
}

graphferry_status finish_op(reader *r, op_draft *draft) {
  region_scope *scope = r->scope;
  if (draft->attribute_sources > 1) TRY(sort_entries(r, draft->first_entry, draft->start.at));
  bool has_location = draft->location.known.ptr || draft->location.alias.size;
  if (!has_location && draft->memo->kind == OP_YIELD && scope->op_count == 1)
    draft->location = scope->last_location;
  MlirOperation op = create_op(r, draft);
  mlirBlockAppendOwnedOperation(scope->block, op);
  scope->op_count++;
  scope->last_op = op;
  scope->last_location = draft->location;

  if (draft->location.alias.size) {
    bool may_hold =
        r->ledger && op_is_part_of_node(draft->memo->kind, mlirOperationGetNumRegions(op));
    PUSH(r, late_locations,
         (late_location){.alias = draft->location.alias,
                         .op = op,
                         .ledger_place = may_hold ? r->ledger->entries.count + 1 : 0});
  }
  for (size_t i = 0; i < draft->unsettled_count; i++)
    TRY(leave_unsettled(r, mlirOperationGetResult(op, (intptr_t)(draft->first_unsettled + i))));
  graphferry_position position = {draft->start.line,
                                  (uint32_t)(draft->start.at - draft->start.line_start) + 1};
  TRY_ALLOC(r->error,
            !r->ledger ||
                ledger_add(r->ledger, (ledger_entry){op, position, draft->location.held_name}));
  return GRAPHFERRY_OK;
}

static graphferry_status read_regions(reader *r, op_draft *draft) {
  do {
    region_scope scope;
    TRY(open_region(r, &scope));
    TRY(read_blocks(r));
    TRY(close_region(r));
    if (draft->memo->kind == OP_ISLAND && scope.op_count == 2)
      draft->location = scope.last_location;
  } while (accept_text(r, ","));
  EXPECT(r, ")");
  return GRAPHFERRY_OK;
}

static graphferry_status read_generic_form(reader *r, op_draft *draft) {
  EXPECT(r, "(");
  TRY(read_uses(r));
  if (!accept_text(r, ")")) return expected(r, "a value, ',' or ')'");
  if (accept_text(r, "[")) TRY(read_successors(r));
  if (accept_text(r, "<")) {
    TRY(read_attributes(r, draft, &draft->memo->properties));
    EXPECT(r, ">");
  }
  if (accept_text(r, "(")) TRY(read_regions(r, draft));
  TRY(read_optional_attributes(r, draft));
  if (draft->memo->kind == OP_FUNCTION) TRY(update_function_attributes(r, draft));
  EXPECT(r, ":");
  signature types;
  TRY(read_op_signature(r, draft, &types));
  return apply_signature(r, draft, types, false);
}

graphferry_status read_unnamed_op(reader *r) {
  cursor start = r->cursor;
  size_t early_uses = r->values.early_uses.count;
  span name;
  TRY(read_word_or_string(r, "an op", &name));
  if (!name.size || span_find(name, '\0') < name.size)
    return syntax_error(r, start.at, "the name of an op cannot be empty or hold a NUL");
  op_draft draft;
  TRY(start_op(r, name, &draft));
  draft.start = start;
  if (*start.at == '"')
    TRY(read_generic_form(r, &draft));
  else
    TRY(draft.memo->kind < OP_GRAPH ? read_builtin_form(r, &draft) : read_executor_form(r, &draft));
  if (draft.memo->kind == OP_FUNCTION) TRY(check_early_uses(r, early_uses));
  bool is_node = r->regions.count == draft.first_region &&
                 (draft.memo->kind == OP_OTHER || draft.memo->kind > OP_GRAPH);
  TRY(read_trailing_location(r, is_node ? draft.memo : NULL, &draft.location));
  /* Modules had a terminator until 2021. */
  if (span_is(draft.memo->name, "module_terminator") && !r->operands.count && !r->results.count &&
      r->regions.count == draft.first_region) {
    r->entries.count = draft.first_entry;
    r->successors.count = draft.first_successor;
    r->scope->last_op.ptr = NULL;
    return GRAPHFERRY_OK;
  }
  return finish_op(r, &draft);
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
