/* Ops. Each is attached as soon as it is made, so destroying the module cleans up a failure. */
#include <mlir-c/BuiltinAttributes.h>
#include <mlir-c/BuiltinTypes.h>

#include "mlir_io/bytecode/read_ops.h"
#include "mlir_io/bytecode/reader.h"

/* A region says how many values it defines, and they take the numbers after those around it. */
typedef struct region_scope {
  size_t next_value, end_value;
  MlirBlock *blocks;
  size_t block_count;
} region_scope;

typedef struct op_reader {
  bytecode_reader *file;
  VECTOR(MlirValue) values; /* Null until one is defined or used. */
  size_t first_value;       /* That of the nearest isolated region, where numbers start again. */
  size_t unclaimed_bytes;   /* Each region, block and value takes at least one. */
  size_t depth;
  MlirBlock
      placeholders; /* Its arguments stand for values that are used before their definition. */

  /* The ops of a node have one location, and come together. */
  size_t last_location_index, last_location_users;
  op_location last_location;

  /* For the op that is about to be made. */
  named_attribute_list attributes;
  VECTOR(MlirType) results;
  VECTOR(MlirValue) operands;
  VECTOR(MlirBlock) successors;
} op_reader;

static graphferry_status read_op(op_reader *o, span *rest, region_scope *scope, MlirBlock block);

static graphferry_status define_value(op_reader *o, span place, region_scope *scope,
                                      MlirValue value) {
  if (scope->next_value == scope->end_value)
    return damaged(o->file, place, "a region has more values than it says");
  MlirValue *slot = &o->values.items[scope->next_value++];
  if (slot->ptr) mlirValueReplaceAllUsesOfWith(*slot, value);
  *slot = value;
  return GRAPHFERRY_OK;
}

static graphferry_status take_value(op_reader *o, span *rest, MlirValue *out) {
  size_t index;
  TRY(take_index(o->file, rest, o->values.count - o->first_value, &index, NULL));
  MlirValue *slot = &o->values.items[o->first_value + index];
  if (!slot->ptr)
    *slot =
        mlirBlockAddArgument(o->placeholders, mlirNoneTypeGet(o->file->context), o->file->unknown);
  *out = *slot;
  return GRAPHFERRY_OK;
}

/* The order of a value's uses means nothing to a graph. */
static graphferry_status skip_use_orders(const bytecode_reader *r, span *rest, size_t values) {
  size_t orders = 1;
  if (values > 1) TRY(take_count(r, rest, &orders));
  for (size_t i = 0; i < orders; i++) {
    uint64_t number, flagged_uses;
    if (values > 1) TRY(take_integer(r, rest, &number));
    TRY(take_integer(r, rest, &flagged_uses));
    for (uint64_t j = 0; j < flagged_uses >> 1; j++) TRY(take_integer(r, rest, &number));
  }
  return GRAPHFERRY_OK;
}

static graphferry_status take_op_location(op_reader *o, span *rest, bool is_node,
                                          op_location *out) {
  size_t index;
  TRY(take_index(o->file, rest, o->file->attribute_count, &index, NULL));
  if (!is_node) return op_location_at(o->file, index, false, out);
  if (index != o->last_location_index) o->last_location_users = 0;
  if (o->last_location_users++ % OPS_PER_NODE == 0)
    TRY(op_location_at(o->file, index, true, &o->last_location));
  o->last_location_index = index;
  *out = o->last_location;
  return GRAPHFERRY_OK;
}

static graphferry_status read_arguments(op_reader *o, span *rest, region_scope *scope,
                                        MlirBlock block) {
  bytecode_reader *r = o->file;
  size_t count;
  TRY(take_count(r, rest, &count));
  for (size_t i = 0; i < count; i++) {
    size_t index;
    bool has_location = true;
    MlirType type;
    op_location place = {.location = r->unknown};
    TRY(take_index(r, rest, r->type_count, &index,
                   r->version >= VERSION_WITH_OPTIONAL_LOCATIONS ? &has_location : NULL));
    TRY(type_at(r, index, &type));
    if (has_location) TRY(take_op_location(o, rest, false, &place));
    TRY(define_value(o, *rest, scope, mlirBlockAddArgument(block, type, place.location)));
  }
  unsigned has_use_orders = 0;
  if (r->version >= VERSION_WITH_USE_ORDERS) TRY(take_byte(r, rest, &has_use_orders));
  return has_use_orders ? skip_use_orders(r, rest, count) : GRAPHFERRY_OK;
}

static graphferry_status read_block(op_reader *o, span *rest, region_scope *scope,
                                    MlirBlock block) {
  size_t op_count;
  bool has_arguments;
  TRY(take_index(o->file, rest, rest->size, &op_count, &has_arguments));
  if (has_arguments) TRY(read_arguments(o, rest, scope, block));
  for (size_t i = 0; i < op_count; i++) TRY(read_op(o, rest, scope, block));
  return GRAPHFERRY_OK;
}

static graphferry_status claim_count(op_reader *o, span *rest, size_t *out, bool *flag) {
  TRY(take_index(o->file, rest, o->unclaimed_bytes + 1, out, flag));
  o->unclaimed_bytes -= *out;
  return GRAPHFERRY_OK;
}

static graphferry_status read_region(op_reader *o, span *rest, MlirRegion region) {
  bytecode_reader *r = o->file;
  MlirBlock only;
  size_t first = o->values.count, value_count;
  region_scope scope = {.next_value = first, .blocks = &only};
  TRY(claim_count(o, rest, &scope.block_count, NULL));
  if (!scope.block_count) return GRAPHFERRY_OK;
  TRY(claim_count(o, rest, &value_count, NULL));
  scope.end_value = first + value_count;
  if (scope.block_count > 1) scope.blocks = ARENA_ARRAY(r->memory, MlirBlock, scope.block_count);
  TRY_ALLOC(r->error, scope.blocks && VECTOR_RESERVE(r->memory, &o->values, scope.end_value));
  while (o->values.count < scope.end_value) o->values.items[o->values.count++].ptr = NULL;
  for (size_t i = 0; i < scope.block_count; i++) {
    scope.blocks[i] = mlirBlockCreate(0, NULL, NULL);
    mlirRegionAppendOwnedBlock(region, scope.blocks[i]);
  }
  for (size_t i = 0; i < scope.block_count; i++) TRY(read_block(o, rest, &scope, scope.blocks[i]));
  if (scope.next_value < scope.end_value)
    return damaged(r, *rest, "a region has fewer values than it says");
  o->values.count = first;
  return GRAPHFERRY_OK;
}

static graphferry_status read_regions(op_reader *o, span *rest, MlirOperation op,
                                      bool are_isolated) {
  const bytecode_reader *r = o->file;
  if (o->depth == MAX_REGION_DEPTH)
    return error_set(r->error, GRAPHFERRY_TOO_LARGE, "regions may nest at most %d deep",
                     MAX_REGION_DEPTH);
  size_t outer_first = o->first_value;
  span section = {0};
  if (are_isolated) o->first_value = o->values.count;
  if (are_isolated && r->version >= VERSION_WITH_NESTED_SECTIONS) {
    TRY(take_section(r, rest, &(unsigned){0}, &section));
    rest = &section;
  }
  o->depth++;
  for (intptr_t i = 0, count = mlirOperationGetNumRegions(op); i < count; i++)
    TRY(read_region(o, rest, mlirOperationGetRegion(op, i)));
  o->depth--;
  o->first_value = outer_first;
  return section.size ? damaged(r, section, "a region ends too early") : GRAPHFERRY_OK;
}

static graphferry_status take_op_name(bytecode_reader *r, span *rest, const op_name **out) {
  size_t index;
  TRY(take_index(r, rest, r->op_names.count, &index, NULL));
  op_name *name = &r->op_names.items[index];
  *out = name;
  TRY(count_scanned(r, name->dialect.size + name->suffix.size));
  if (name->text.data) return GRAPHFERRY_OK;
  size_t size = name->dialect.size + strlen(".") + name->suffix.size;
  TRY(count_copied(r, size));
  char *text = ARENA_ARRAY(r->memory, char, size);
  TRY_ALLOC(r->error, text);
  memcpy(text, name->dialect.data, name->dialect.size);
  text[name->dialect.size] = '.';
  memcpy(text + name->dialect.size + 1, name->suffix.data, name->suffix.size);
  name->text = (span){text, size};
  if (span_find(name->text, '\0') < size) return damaged(r, *rest, "the name of an op has a NUL");
  name->kind = op_kind_named(name->text);
  return GRAPHFERRY_OK;
}

/* Adds those that `overriding`, which may be null, does not have. */
static graphferry_status add_attributes(op_reader *o, MlirAttribute added,
                                        MlirAttribute overriding) {
  intptr_t count = added.ptr ? mlirDictionaryAttrGetNumElements(added) : 0;
  if (count > MAX_OP_ATTRIBUTES) return too_many_attributes(o->file->error);
  for (intptr_t i = 0; i < count; i++) {
    MlirNamedAttribute item = mlirDictionaryAttrGetElement(added, i);
    if (!overriding.ptr ||
        !mlirDictionaryAttrGetElementByName(overriding, mlirIdentifierStr(item.name)).ptr)
      TRY_ALLOC(o->file->error, VECTOR_PUSH(o->file->memory, &o->attributes, item));
  }
  return GRAPHFERRY_OK;
}

/* Properties become plain attributes, as they do from text. */
static graphferry_status take_op_attributes(op_reader *o, span *rest, const op_name *name,
                                            unsigned parts) {
  bytecode_reader *r = o->file;
  MlirAttribute plain = {NULL}, properties = {NULL};
  if (parts & HAS_ATTRIBUTES) {
    size_t index;
    TRY(take_index(r, rest, r->attribute_count, &index, NULL));
    TRY(op_attribute_at(r, index, &plain));
    if (!mlirAttributeIsADictionary(plain))
      return damaged(r, *rest, "the attributes of an op are no dictionary");
  }
  if (parts & HAS_PROPERTIES) TRY(take_properties(r, rest, name, &properties));
  o->attributes.count = 0;
  TRY(add_attributes(o, properties, mlirAttributeGetNull()));
  return add_attributes(o, plain, properties);
}

static graphferry_status take_op_values(op_reader *o, span *rest, const region_scope *scope,
                                        unsigned parts) {
  bytecode_reader *r = o->file;
  size_t count = 0;
  o->results.count = o->operands.count = o->successors.count = 0;
  if (parts & HAS_RESULTS) TRY(take_count(r, rest, &count));
  TRY_ALLOC(r->error, VECTOR_RESERVE(r->memory, &o->results, count));
  for (; count; count--) TRY(take_type(r, rest, &o->results.items[o->results.count++]));
  if (parts & HAS_OPERANDS) TRY(take_count(r, rest, &count));
  TRY_ALLOC(r->error, VECTOR_RESERVE(r->memory, &o->operands, count));
  for (; count; count--) TRY(take_value(o, rest, &o->operands.items[o->operands.count++]));
  if (parts & HAS_SUCCESSORS) TRY(take_count(r, rest, &count));
  for (size_t index; count; count--) {
    TRY(take_index(r, rest, scope->block_count, &index, NULL));
    TRY_ALLOC(r->error, VECTOR_PUSH(r->memory, &o->successors, scope->blocks[index]));
  }
  return parts & HAS_USE_ORDERS ? skip_use_orders(r, rest, o->results.count) : GRAPHFERRY_OK;
}

static MlirOperation create_op(const op_reader *o, span name, MlirLocation location,
                               size_t regions) {
  MlirOperationState state = mlirOperationStateGet(ref_of_span(name), location);
  if (o->results.count)
    mlirOperationStateAddResults(&state, (intptr_t)o->results.count, o->results.items);
  if (o->operands.count)
    mlirOperationStateAddOperands(&state, (intptr_t)o->operands.count, o->operands.items);
  if (o->successors.count)
    mlirOperationStateAddSuccessors(&state, (intptr_t)o->successors.count, o->successors.items);
  if (o->attributes.count)
    mlirOperationStateAddAttributes(&state, (intptr_t)o->attributes.count, o->attributes.items);
  for (size_t i = 0; i < regions; i++)
    mlirOperationStateAddOwnedRegions(&state, 1, (MlirRegion[]){mlirRegionCreate()});
  return mlirOperationCreate(&state);
}

static graphferry_status read_op(op_reader *o, span *rest, region_scope *scope, MlirBlock block) {
  bytecode_reader *r = o->file;
  const op_name *name;
  unsigned parts;
  op_location place;
  size_t regions = 0;
  bool are_isolated = false;
  TRY(take_op_name(r, rest, &name));
  TRY(take_byte(r, rest, &parts));
  bool is_node = op_is_part_of_node(name->kind, parts & HAS_REGIONS);
  TRY(take_op_location(o, rest, is_node, &place));
  TRY(take_op_attributes(o, rest, name, parts));
  TRY(take_op_values(o, rest, scope, parts));
  if (parts & HAS_REGIONS) TRY(claim_count(o, rest, &regions, &are_isolated));

  MlirOperation op = create_op(o, name->text, place.location, regions);
  mlirBlockAppendOwnedOperation(block, op);
  TRY_ALLOC(r->error,
            !r->sources ||
                op_sources_add(r->sources, (op_source){.op = op, .name = place.table_name}));
  for (size_t i = 0; i < o->results.count; i++)
    TRY(define_value(o, *rest, scope, mlirOperationGetResult(op, (intptr_t)i)));
  return regions ? read_regions(o, rest, op, are_isolated) : GRAPHFERRY_OK;
}

static graphferry_status read_file(op_reader *o, MlirBlock top) {
  enum { BYTES_PER_OP = 8 };
  bytecode_reader *r = o->file;
  span rest;
  TRY(read_tables(r, &rest));
  TRY_ALLOC(r->error, !r->sources || op_sources_reserve(r->sources, rest.size / BYTES_PER_OP));
  o->unclaimed_bytes = rest.size;
  TRY(read_block(o, &rest, &(region_scope){.blocks = &top}, top));
  return rest.size ? damaged(r, rest, "something follows the last op") : GRAPHFERRY_OK;
}

graphferry_status module_read_bytecode(MlirContext context, span input,
                                       const module_read_options *options, MlirModule *out,
                                       graphferry_error *error) {
  bytecode_reader r = {.context = context,
                       .input = input,
                       .memory = arena_create(),
                       .error = error,
                       .weights = side_tables_weights(options->tables),
                       .sources = side_tables_sources(options->tables),
                       .unknown = mlirLocationUnknownGet(context)};
  TRY_ALLOC(error, r.memory);
  op_reader o = {.file = &r, .placeholders = mlirBlockCreate(0, NULL, NULL)};
  MlirModule file = mlirModuleCreateEmpty(r.unknown);
  graphferry_status status = read_file(&o, mlirModuleGetBody(file));
  if (status == GRAPHFERRY_OK)
    *out = module_unwrap(file);
  else
    mlirModuleDestroy(file);
  mlirBlockDestroy(o.placeholders);
  arena_destroy(r.memory);
  return status;
}
