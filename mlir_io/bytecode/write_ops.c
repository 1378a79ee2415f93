/* The ops of a module as bytecode. MLIR's writer needs a location for each node and a copy of each
 * weight, and its time grows faster than the module does. */
#include "mlir_io/bytecode/format.h"
#include "mlir_io/bytecode/write_tables.h"
#include "mlir_io/module_io.h"
#include "mlir_io/op_kind.h"

typedef struct op_writer {
  bytecode_tables tables;
  arena *memory;
  graphferry_error *error;
  writer ops;
  named_attribute_list attributes;

  pointer_map first_values; /* The number of the first result of an op, or argument of a block. */
  size_t value_count;       /* In the regions around the op at hand, up to the nearest function. */

  string_map dialects;
  pointer_map op_names;
  writer dialect_list, op_name_list;
} op_writer;

static graphferry_status write_op(op_writer *w, MlirOperation op);

static graphferry_status number_dialect(op_writer *w, span name, size_t *out) {
  void **number = string_map_slot(w->memory, &w->dialects, name);
  TRY_ALLOC(w->error, number);
  if (!*number) {
    *number = map_value_of_index(w->dialects.count - 1);
    bytecode_put_flagged(&w->dialect_list, number_string(&w->tables, name),
                         false); /* No version. */
  }
  *out = map_index_of_value(*number);
  return GRAPHFERRY_OK;
}

static graphferry_status write_op_name(op_writer *w, MlirOperation op) {
  void **number = pointer_map_slot(w->memory, &w->op_names, mlirOperationGetName(op).ptr);
  TRY_ALLOC(w->error, number);
  if (!*number) {
    span name = op_name_of(op);
    size_t dot = span_find(name, '.'), dialect;
    if (dot == name.size)
      return error_set(w->error, GRAPHFERRY_UNSUPPORTED, "the op '%.*s' has no dialect",
                       SPAN_FORMAT(name));
    TRY(number_dialect(w, (span){name.data, dot}, &dialect));
    *number = map_value_of_index(w->op_names.count - 1);
    bytecode_put_integer(&w->op_name_list, dialect);
    bytecode_put_integer(&w->op_name_list, 1); /* Each name is a group of its own. */
    bytecode_put_integer(&w->op_name_list, number_string(&w->tables, span_after(name, dot + 1)));
  }
  bytecode_put_integer(&w->ops, map_index_of_value(*number));
  return GRAPHFERRY_OK;
}

static bool number_values(op_writer *w, const void *owner, intptr_t count) {
  size_t first = w->value_count;
  w->value_count += (size_t)count;
  return !count || pointer_map_put(w->memory, &w->first_values, owner, map_value_of_index(first));
}

static size_t value_number(const op_writer *w, MlirValue value) {
  bool is_result = mlirValueIsAOpResult(value);
  const void *owner =
      is_result ? mlirOpResultGetOwner(value).ptr : mlirBlockArgumentGetOwner(value).ptr;
  intptr_t index =
      is_result ? mlirOpResultGetResultNumber(value) : mlirBlockArgumentGetArgNumber(value);
  return map_index_of_value(pointer_map_get(&w->first_values, owner)) + (size_t)index;
}

static void write_arguments(op_writer *w, MlirBlock block, intptr_t count) {
  bytecode_put_integer(&w->ops, (size_t)count);
  for (intptr_t i = 0; i < count; i++) {
    MlirValue argument = mlirBlockGetArgument(block, i);
    bytecode_put_flagged(&w->ops, number_type(&w->tables, mlirValueGetType(argument)), true);
    bytecode_put_integer(&w->ops, number_location(&w->tables, mlirValueGetLocation(argument)));
  }
  writer_char(&w->ops, 0); /* Their uses are in no particular order. */
}

static graphferry_status write_region(op_writer *w, MlirRegion region) {
  MlirBlock block = mlirRegionGetFirstBlock(region);
  bytecode_put_integer(&w->ops, block.ptr != NULL);
  if (!block.ptr) return GRAPHFERRY_OK;
  if (mlirBlockGetNextInRegion(block).ptr)
    return error_set(w->error, GRAPHFERRY_UNSUPPORTED, "a region has several blocks");
  size_t outer_values = w->value_count, op_count = 0;
  intptr_t arguments = mlirBlockGetNumArguments(block);
  TRY_ALLOC(w->error, number_values(w, block.ptr, arguments));
  MlirOperation first = mlirBlockGetFirstOperation(block);
  for (MlirOperation op = first; op.ptr; op = mlirOperationGetNextInBlock(op), op_count++) {
    TRY_ALLOC(w->error, number_values(w, op.ptr, mlirOperationGetNumResults(op)));
  }
  bytecode_put_integer(&w->ops, w->value_count - outer_values);
  bytecode_put_flagged(&w->ops, op_count, arguments != 0);
  if (arguments) write_arguments(w, block, arguments);
  for (MlirOperation op = first; op.ptr; op = mlirOperationGetNextInBlock(op)) {
    TRY(write_op(w, op));
  }
  w->value_count = outer_values;
  return GRAPHFERRY_OK;
}

/* The body of a function or module is a section, so that a reader can put it off. */
static graphferry_status write_isolated_region(op_writer *w, MlirRegion region) {
  writer_char(&w->ops, SECTION_OPS);
  writer_spaces(&w->ops, LONGEST_INTEGER);
  size_t start = w->ops.size, outer_values = w->value_count;
  w->value_count = 0;
  TRY(write_region(w, region));
  w->value_count = outer_values;
  TRY(writer_finish(&w->ops, w->error));
  bytecode_put_long_integer(w->ops.data + start - LONGEST_INTEGER, w->ops.size - start);
  return GRAPHFERRY_OK;
}

static graphferry_status write_regions(op_writer *w, MlirOperation op, intptr_t count) {
  op_kind kind = op_kind_of(op);
  bool is_isolated = count == 1 && (kind == OP_FUNCTION || kind == OP_MODULE);
  bytecode_put_flagged(&w->ops, (size_t)count, is_isolated);
  if (is_isolated) return write_isolated_region(w, mlirOperationGetRegion(op, 0));
  for (intptr_t i = 0; i < count; i++) TRY(write_region(w, mlirOperationGetRegion(op, i)));
  return GRAPHFERRY_OK;
}

static graphferry_status write_op(op_writer *w, MlirOperation op) {
  writer *out = &w->ops;
  intptr_t results = mlirOperationGetNumResults(op), operands = mlirOperationGetNumOperands(op),
           regions = mlirOperationGetNumRegions(op);
  TRY(op_attributes(w->memory, NULL, op, &w->attributes, w->error));
  TRY(write_op_name(w, op));
  writer_char(out, (char)((w->attributes.count ? HAS_ATTRIBUTES : 0) | (results ? HAS_RESULTS : 0) |
                          (operands ? HAS_OPERANDS : 0) | (regions ? HAS_REGIONS : 0)));
  bytecode_put_integer(out, number_op_location(&w->tables, op));
  if (w->attributes.count)
    bytecode_put_integer(out, number_op_attributes(&w->tables, &w->attributes));
  if (results) bytecode_put_integer(out, (size_t)results);
  for (intptr_t i = 0; i < results; i++)
    bytecode_put_integer(out, number_type(&w->tables, result_type(op, i)));
  if (operands) bytecode_put_integer(out, (size_t)operands);
  for (intptr_t i = 0; i < operands; i++)
    bytecode_put_integer(out, value_number(w, mlirOperationGetOperand(op, i)));
  return regions ? write_regions(w, op, regions) : GRAPHFERRY_OK;
}

static void write_dialects(op_writer *w, writer *out) {
  writer head = {.failure = w->dialect_list.failure};
  bytecode_put_integer(&head, w->dialects.count);
  writer_span(&head, writer_contents(&w->dialect_list));
  bytecode_put_integer(&head, w->op_names.count);
  section_write(out, SECTION_DIALECTS, &head, &w->op_name_list);
  writer_release(&head);
}

static graphferry_status write_file(op_writer *w, MlirModule module, writer *out) {
  size_t builtin;
  TRY(number_dialect(w, span_of("builtin"), &builtin));
  bytecode_put_flagged(&w->ops, 1, false); /* The file is a block of one op, with no arguments. */
  TRY(write_op(w, mlirModuleGetOperation(module)));
  TRY_ALLOC(w->error, tables_are_whole(&w->tables));
  writer_text(out, BYTECODE_MAGIC);
  bytecode_put_integer(out, WRITTEN_VERSION);
  writer_text(out, "graphferry");
  writer_char(out, '\0');
  write_dialects(w, out);
  section_write(out, SECTION_OPS, &(writer){0}, &w->ops);
  tables_write(&w->tables, builtin, out);
  return out->failure ? writer_finish(out, w->error) : GRAPHFERRY_OK;
}

graphferry_status module_write_bytecode(MlirModule module, const weight_store *weights,
                                        op_ledger *ledger, writer *out, graphferry_error *error) {
  arena *memory = arena_create();
  TRY_ALLOC(error, memory);
  op_writer w = {.tables = {.memory = memory, .weights = weights, .ledger = ledger},
                 .memory = memory,
                 .error = error};
  graphferry_status status = write_file(&w, module, out);
  tables_release(&w.tables);
  writer_release(&w.ops);
  writer_release(&w.dialect_list);
  writer_release(&w.op_name_list);
  arena_destroy(memory);
  return status;
}
