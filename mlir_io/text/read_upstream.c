/* The short forms of MLIR's own dialects, which only MLIR knows. It parses one op at a time, in a
 * context that has those dialects, inside a region that declares the values and blocks it uses:
 *
 *   "op.holder"() ({ ^entry(%use.0: i1): cf.br ^block.0(%use.0 : i1)
 *                    ^block.0(%block.0.0: i1): "op.end"() : () -> () }) : () -> ()
 *
 * It prints that in generic syntax, and we read it back. */
#include "mlir_io/text/read_file.h"
#include "mlir_io/text/reader.h"
#include "mlir_io/upstream.h"

/* The file names in the locations of the copy. A line of the second is an index. */
static const char unwritten_location[] = "<op>", written_location[] = "<loc>";

/* MLIR's parser recurses on each term of an affine expression. */
enum { MAX_RUN_LENGTH = 2048 };

typedef struct upstream_op {
  reader *r;
  VECTOR(MlirValue) uses;
  VECTOR(trailing_location) locations; /* Those written inside its regions. */
  writer arguments, blocks;            /* The holder's declarations. */
  size_t block_count, open_braces;
  size_t run_length; /* Tokens since the last that no expression can hold. */
  span callee;       /* Of the func.call whose operands are being copied. */
  graphferry_status status;
} upstream_op;

/* Until 2021, the ops of arith and cf were written without their dialect. */
static graphferry_status find_upstream_name(reader *r, span name, const char **out) {
  static const char *const dialects[] = {"builtin.", "arith.", "cf."};
  if (!r->upstream.ptr) {
    r->upstream = mlirContextCreateWithThreading(false);
    mlirContextSetAllowUnregisteredDialects(r->upstream, true);
    upstream_register_dialects(r->upstream);
  }
  bool is_bare = span_find(name, '.') == name.size;
  for (size_t i = 0; i < (is_bare ? COUNT_OF(dialects) : 1); i++) {
    *out = arena_format(r->memory, "%s%.*s", is_bare ? dialects[i] : "", (int)name.size, name.data);
    TRY_ALLOC(r->error, *out);
    span full = span_of(*out);
    /* memref is linked in too, and comes with linalg. */
    if (!mlirContextGetOrLoadDialect(r->upstream, (MlirStringRef){*out, span_find(full, '.')}).ptr)
      (void)mlirContextGetOrLoadDialect(r->upstream, ref_of_text("linalg"));
    if (mlirContextIsRegisteredOperation(r->upstream, ref_of_span(full))) return GRAPHFERRY_OK;
  }
  *out = NULL;
  return GRAPHFERRY_OK;
}

/* Nothing marks the end of an op, so look for what can only start the next. */
static bool at_end_of_op(const reader *r, bool is_first_token, bool has_types) {
  span word = peek_word(r);
  bool on_new_line = r->cursor.line_start > r->cursor.token_end;
  bool follows_comma = r->cursor.token_end[-1] == ',';
  switch (peek(r)) {
  case -1:
  case '}': return true;
  case '%': return (on_new_line || has_types) && !follows_comma && at_result_names(r);
  case '^': return !is_first_token && !follows_comma;
  case '"': {
    const char *end = token_skip_string(r->cursor.at, r->end);
    return end && end < r->end && *end == '(';
  }
  default: break;
  }
  /* Within an op, only keywords stand outside brackets. They have no dot, and are none of these. */
  static const char *const words[] = {"br", "call", "cond_br", "func", "loc", "module", "return"};
  for (size_t i = 0; i < COUNT_OF(words); i++)
    if (span_is(word, words[i])) return true;
  return span_find(word, '.') < word.size;
}

/* A name that is not in scope belongs to the op, and stays as it is. */
static graphferry_status copy_value(upstream_op *op) {
  reader *r = op->r;
  const char *start = r->cursor.at;
  value_name use;
  MlirValue value;
  TRY(read_use(r, &use));
  TRY(find_value(r, use, &value));
  if (!value.ptr) {
    writer_bytes(&r->text, start, (size_t)(r->cursor.token_end - start));
    /* MLIR makes room for all results up to the one that is named. */
    return count_expansion(r, (uint64_t)use.number * 2 * sizeof value);
  }
  size_t declared = op->arguments.size;
  writer_format(&r->text, "%%use.%zu", op->uses.count);
  writer_format(&op->arguments, "%s%%use.%zu: ", op->uses.count ? ", " : "", op->uses.count);
  mlirTypePrint(mlirValueGetType(value), capture_text, &op->arguments);
  TRY_ALLOC(r->error, VECTOR_PUSH(r->memory, &op->uses, value));
  return count_expansion(r, op->arguments.size - declared);
}

/* The block may be defined further on, so its arguments are taken from `^name(%a : type)`. */
static graphferry_status copy_successor(upstream_op *op) {
  reader *r = op->r;
  size_t first_name = r->names.count, first_type = r->types.count, number = op->block_count++;
  TRY(read_successor(r));
  cursor after_name = r->cursor;
  if (accept_text(r, "(")) TRY(read_uses(r));
  if (r->names.count > first_name && accept_text(r, ":")) TRY(read_type_list(r));
  writer_format(&r->text, "^block.%zu ", number);
  writer_format(&op->blocks, "\n^block.%zu(", number);
  for (size_t i = first_type; i < r->types.count; i++) {
    writer_format(&op->blocks, "%s%%block.%zu.%zu: ", i > first_type ? ", " : "", number, i);
    mlirTypePrint(r->types.items[i], capture_text, &op->blocks);
  }
  writer_text(&op->blocks, "): \"op.end\"() : () -> ()");
  r->names.count = first_name;
  r->types.count = first_type;
  r->cursor = after_name;
  return GRAPHFERRY_OK;
}

/* Its alias may be defined further on, so MLIR gets a number in its place. */
static graphferry_status copy_location(upstream_op *op) {
  reader *r = op->r;
  trailing_location location;
  TRY(read_trailing_location(r, NULL, &location));
  writer_format(&r->text, "loc(\"%s\":%zu:0)", written_location, op->locations.count);
  TRY_ALLOC(r->error, VECTOR_PUSH(r->memory, &op->locations, location));
  return GRAPHFERRY_OK;
}

/* MLIR would look for the callee, so its context lacks the func dialect and the call is generic. */
static graphferry_status start_call(upstream_op *op) {
  reader *r = op->r;
  const char *start = r->cursor.at;
  TRY(read_symbol_name(r, &(span){0}));
  op->callee = (span){start, (size_t)(r->cursor.token_end - start)};
  writer_text(&r->text, "\"func.call\"");
  return GRAPHFERRY_OK;
}

/* linalg's parser crashes if `permutation =` or `dimensions =` has no list of numbers. */
static graphferry_status check_number_list(reader *r) {
  cursor start = r->cursor;
  if ((accept_word(r, "permutation") || accept_word(r, "dimensions")) && accept_text(r, "=")) {
    EXPECT(r, "[");
    for (bool more = peek(r) != ']'; more; more = accept_text(r, ","))
      TRY(read_number(r, &(uint32_t){0}));
    EXPECT(r, "]");
  }
  r->cursor = start;
  return GRAPHFERRY_OK;
}

static graphferry_status copy_op_token(upstream_op *op) {
  reader *r = op->r;
  int next = peek(r);
  if (next == '%') return copy_value(op);
  if (next == '^' && !op->open_braces) return copy_successor(op);
  if (op->open_braces && span_is(peek_word(r), "loc")) return copy_location(op);
  if (!strchr("{,", r->cursor.token_end[-1])) TRY(check_number_list(r)); /* Not in attributes. */
  if (accept_word(r, "func.call")) return start_call(op);
  op->run_length = next == ',' || next == ':' || next == ']' ? 0 : op->run_length + 1;
  if (op->run_length > MAX_RUN_LENGTH)
    return limit_error(r, "an expression may have at most %d tokens", MAX_RUN_LENGTH);
  if (next == '{' && r->region_depth + ++op->open_braces > MAX_REGION_DEPTH)
    return limit_error(r, "regions may nest at most %d deep", MAX_REGION_DEPTH);
  if (next == '}' && op->open_braces) op->open_braces--;
  TRY(copy_for_mlir(r));
  if (next == ')' && op->callee.size) {
    writer_text(&r->text, " <{callee = ");
    writer_span(&r->text, op->callee);
    writer_text(&r->text, "}>");
    op->callee.size = 0;
  }
  return GRAPHFERRY_OK;
}

/* Appends what follows the op's name to `r->text`. */
static graphferry_status copy_op(upstream_op *op) {
  reader *r = op->r;
  const char *first = r->cursor.at;
  size_t depth = r->value_depth;
  bool has_types = false;
  while (r->value_depth > depth || !at_end_of_op(r, r->cursor.at == first, has_types)) {
    if (peek(r) < 0) return expected(r, "a closing bracket");
    if (r->value_depth == depth && peek(r) && strchr(")]>", peek(r))) return expected(r, "an op");
    has_types |= r->value_depth == depth && peek(r) == ':';
    if (r->cursor.at != r->cursor.token_end) writer_char(&r->text, ' ');
    TRY(copy_op_token(op));
  }
  return GRAPHFERRY_OK;
}

/* Replaces `text` by its generic syntax. */
static graphferry_status reprint_with_mlir(reader *r, const op_state *state, writer *text) {
  writer_char(text, '\0');
  TRY_ALLOC(r->error, !text->failure);
  diagnostic_capture capture;
  diagnostics_start(&capture, r->upstream);
  MlirOperation holder = mlirOperationCreateParse(
      r->upstream, (MlirStringRef){text->data, text->size - 1}, ref_of_text(unwritten_location));
  diagnostics_stop(&capture);
  if (!holder.ptr)
    return syntax_error(r, state->start.at, "bad %.*s: %s", SPAN_FORMAT(state->cache->name),
                        capture.message);
  MlirOpPrintingFlags flags = mlirOpPrintingFlagsCreate();
  mlirOpPrintingFlagsPrintGenericOpForm(flags);
  mlirOpPrintingFlagsUseLocalScope(flags);
  mlirOpPrintingFlagsEnableDebugInfo(flags, true, false);
  text->size = 0;
  mlirOperationPrintWithFlags(holder, flags, capture_text, text);
  mlirOpPrintingFlagsDestroy(flags);
  mlirOperationDestroy(holder);
  TRY_ALLOC(r->error, !text->failure);
  return GRAPHFERRY_OK;
}

/* Gives an op, or else a block argument, the location that was written for it, or none. */
static void restore_location(upstream_op *op, MlirOperation inner, MlirValue argument) {
  reader *r = op->r;
  MlirLocation copied =
      inner.ptr ? mlirOperationGetLocation(inner) : mlirValueGetLocation(argument);
  trailing_location found = {0};
  if (mlirLocationIsAFileLineColRange(copied) &&
      span_is(identifier_text(mlirLocationFileLineColRangeGetFilename(copied)), written_location)) {
    size_t index = (size_t)mlirLocationFileLineColRangeGetStartLine(copied);
    if (index < op->locations.count) found = op->locations.items[index];
  }
  MlirLocation location = found.known.ptr ? found.known : r->unknown;
  if (inner.ptr)
    mlirOperationSetLocation(inner, location);
  else
    mlirBlockArgumentSetLocation(argument, location);
  deferred_location later = {.alias = found.alias, .op = inner, .argument = argument};
  if (found.alias.size && !VECTOR_PUSH(r->memory, &r->deferred_locations, later))
    op->status = error_set(r->error, GRAPHFERRY_NO_MEMORY, "out of memory");
}

static MlirWalkResult restore_inner_locations(MlirOperation outer, void *user) {
  for (intptr_t i = 0; i < mlirOperationGetNumRegions(outer); i++) {
    FOR_EACH_BLOCK (block, mlirOperationGetRegion(outer, i)) {
      for (intptr_t j = 0; j < mlirBlockGetNumArguments(block); j++)
        restore_location(user, (MlirOperation){NULL}, mlirBlockGetArgument(block, j));
      FOR_EACH_OP (inner, block) restore_location(user, inner, (MlirValue){NULL});
    }
  }
  return MlirWalkResultAdvance;
}

/* Puts the parts of the holder's op on the reader's stacks, as if we had read them ourselves. */
static graphferry_status take_parts(upstream_op *op, const op_state *state, MlirOperation holder) {
  reader *r = op->r;
  MlirBlock entry = mlirRegionGetFirstBlock(mlirOperationGetRegion(holder, 0));
  MlirOperation parsed = mlirBlockGetFirstOperation(entry);
  if (mlirOperationGetNextInBlock(parsed).ptr ||
      (size_t)mlirOperationGetNumSuccessors(parsed) != op->block_count)
    return syntax_error(r, state->start.at,
                        "cannot tell where this op ends; write it in generic syntax");
  for (size_t i = 0; i < op->uses.count; i++)
    mlirValueReplaceAllUsesOfWith(mlirBlockGetArgument(entry, (intptr_t)i), op->uses.items[i]);
  for (intptr_t i = 0; i < mlirOperationGetNumOperands(parsed); i++) {
    MlirValue operand = mlirOperationGetOperand(parsed, i);
    if (mlirValueIsABlockArgument(operand) &&
        mlirBlockGetParentOperation(mlirBlockArgumentGetOwner(operand)).ptr == holder.ptr)
      return syntax_error(r, state->start.at, "operand %td is not defined", i);
    PUSH(r, operands, operand);
  }
  for (intptr_t i = 0; i < mlirOperationGetNumResults(parsed); i++)
    PUSH(r, results, result_type(parsed, i));
  for (intptr_t i = 0; i < mlirOperationGetNumAttributes(parsed); i++)
    PUSH(r, entries, mlirOperationGetAttribute(parsed, i));
  mlirOperationWalk(parsed, restore_inner_locations, op, MlirWalkPreOrder);
  for (intptr_t i = 0; i < mlirOperationGetNumRegions(parsed); i++) {
    TRY_ALLOC(r->error, VECTOR_RESERVE(r->memory, &r->regions, r->regions.count + 1));
    MlirRegion region = r->regions.items[r->regions.count++] = mlirRegionCreate();
    mlirRegionTakeBody(region, mlirOperationGetRegion(parsed, i));
  }
  return op->status;
}

static graphferry_status read_through_mlir(upstream_op *op, const op_state *state, writer *text) {
  reader *r = op->r;
  size_t mark = r->text.size;
  TRY(copy_op(op));
  TRY_ALLOC(r->error, !r->text.failure && !op->arguments.failure && !op->blocks.failure);
  writer_text(text, "\"op.holder\"() ({\n^entry(");
  writer_span(text, writer_contents(&op->arguments));
  writer_text(text, "): ");
  writer_span(text, state->cache->name);
  writer_span(text, span_after(writer_contents(&r->text), mark));
  writer_span(text, writer_contents(&op->blocks));
  writer_text(text, "\n}) : () -> ()");
  r->text.size = mark;
  TRY(reprint_with_mlir(r, state, text));

  MlirModule module;
  graphferry_error inner;
  graphferry_status status = module_read_text(r->context, writer_contents(text),
                                              &(module_read_options){0}, &module, &inner);
  if (status != GRAPHFERRY_OK) {
    (void)syntax_error(r, state->start.at, "%s", inner.message);
    return status;
  }
  status = take_parts(op, state, mlirBlockGetFirstOperation(mlirModuleGetBody(module)));
  mlirModuleDestroy(module);
  return status;
}

graphferry_status read_upstream_form(reader *r, op_state *state) {
  const char *name;
  cursor start = state->start;
  TRY(find_upstream_name(r, state->cache->name, &name));
  if (!name) return unknown_short_form(r, state);
  TRY(start_op(r, span_of(name), state));
  state->start = start;
  upstream_op op = {.r = r};
  writer text = {0};
  graphferry_status status = read_through_mlir(&op, state, &text);
  writer_release(&text);
  writer_release(&op.arguments);
  writer_release(&op.blocks);
  return status;
}
