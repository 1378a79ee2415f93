/* The names of values and blocks. TensorFlow's syntaxes follow MLIR, which names a whole region
 * before those inside it. Portable syntax numbers values as it meets them. */
#include "mlir_io/text/printer.h"

typedef enum stem {
  STEM_NONE,
  STEM_OUTPUTS, /* All results but the last. */
  STEM_OUTPUT,
  STEM_FALSE,
  STEM_TRUE,
  STEM_INDEX,
  STEM_TOKEN,
  STEM_CONTROL,
  STEM_CONSTANT,
} stem;

static const char *const stem_names[] = {"%",           "%outputs",     "%output", "%falseOutput",
                                         "%trueOutput", "%value_index", "%token",  "%control",
                                         "%cst"};

enum { MAX_GROUPS = 3 };

static const unsigned char stems_by_kind[OP_KIND_COUNT][MAX_GROUPS] = {
    [OP_CONSTANT] = {STEM_CONSTANT},
    [OP_ISLAND] = {STEM_OUTPUTS, STEM_CONTROL},
    [OP_SWITCH] = {STEM_FALSE, STEM_TRUE, STEM_CONTROL},
    [OP_SWITCH_N] = {STEM_OUTPUTS, STEM_CONTROL},
    [OP_MERGE] = {STEM_OUTPUT, STEM_INDEX, STEM_CONTROL},
    [OP_ENTER] = {STEM_OUTPUT, STEM_CONTROL},
    [OP_EXIT] = {STEM_OUTPUT, STEM_CONTROL},
    [OP_LOOP_COND] = {STEM_OUTPUT, STEM_CONTROL},
    [OP_SOURCE] = {STEM_OUTPUT, STEM_TOKEN, STEM_CONTROL},
};

/* How the results of an op are named, packed as a map's value. Each group of results has a stem.
 * Without one, `number` names them; with one, it is the first suffix. */
typedef union result_names {
  struct {
    unsigned number;
    unsigned char stems[MAX_GROUPS];
    unsigned char suffixed; /* A bit for each group, and IS_NAMED. */
  };
  void *packed;
} result_names;
_Static_assert(sizeof(result_names) == sizeof(void *), "names are kept as pointers");

enum { IS_NAMED = 1 << MAX_GROUPS };

static void choose_stems(MlirOperation op, unsigned char stems[MAX_GROUPS]) {
  op_kind kind = span_is(op_name_of(op), "tf.Const") ? OP_CONSTANT : op_kind_of(op);
  const unsigned char *wanted = stems_by_kind[kind];
  intptr_t groups = 0, results = mlirOperationGetNumResults(op);
  while (groups < MAX_GROUPS && wanted[groups]) groups++;
  if (wanted[0] == STEM_OUTPUTS && results == 1)
    stems[0] = STEM_CONTROL;
  else if (wanted[0] == STEM_OUTPUTS || groups == results)
    memcpy(stems, wanted, MAX_GROUPS);
}

static result_names name_results(printer *p, MlirOperation op) {
  name_counters *next = &p->names.next;
  result_names names = {.suffixed = IS_NAMED};
  if (p->options.syntax == SYNTAX_CUSTOM) choose_stems(op, names.stems);
  names.number = names.stems[0] ? next->suffix : next->value++;
  for (size_t i = 0; i < MAX_GROUPS && names.stems[i]; i++) {
    if (next->used_stems & 1U << names.stems[i]) {
      names.suffixed |= (unsigned char)(1U << i);
      next->suffix++;
    }
    next->used_stems |= 1U << names.stems[i];
  }
  return names;
}

static result_names names_of(printer *p, MlirOperation op) {
  void **slot = pointer_map_slot(p->memory, &p->names.by_owner, op.ptr);
  if (!printer_allocated(p, slot != NULL)) return (result_names){.packed = NULL};
  if (!*slot) *slot = name_results(p, op).packed;
  return (result_names){.packed = *slot};
}

static bool is_entry_block(MlirBlock block) {
  return mlirRegionGetFirstBlock(mlirBlockGetParentRegion(block)).ptr == block.ptr;
}

static size_t first_argument_number(printer *p, MlirBlock block) {
  void **slot = pointer_map_slot(p->memory, &p->names.by_owner, block.ptr);
  if (!printer_allocated(p, slot != NULL)) return 0;
  if (!*slot) {
    uint32_t *next = is_entry_block(block) ? &p->names.next.argument : &p->names.next.value;
    *slot = map_value_of_index(*next);
    *next += (uint32_t)mlirBlockGetNumArguments(block);
  }
  return map_index_of_value(*slot);
}

typedef struct unnamed_region {
  MlirRegion region;
  name_counters start;
} unnamed_region;

typedef VECTOR(unnamed_region) region_stack;

static void push_regions(printer *p, region_stack *stack, MlirOperation op) {
  for (intptr_t i = 0, count = mlirOperationGetNumRegions(op); i < count; i++) {
    unnamed_region added = {.region = mlirOperationGetRegion(op, i)};
    printer_allocated(p, VECTOR_PUSH(p->memory, stack, added));
  }
}

void assign_names(printer *p, MlirOperation module) {
  region_stack stack = {0};
  push_regions(p, &stack, module);
  while (stack.count && printer_ok(p)) {
    unnamed_region taken = stack.items[--stack.count];
    size_t first_inner = stack.count;
    /* Generic syntax never uses a number twice. */
    if (p->options.syntax == SYNTAX_CUSTOM) p->names.next = taken.start;
    FOR_EACH_BLOCK (block, taken.region) {
      if (mlirBlockGetNumArguments(block)) first_argument_number(p, block);
      FOR_EACH_OP (op, block) {
        if (mlirOperationGetNumResults(op)) names_of(p, op);
        push_regions(p, &stack, op);
      }
    }
    for (size_t i = first_inner; i < stack.count; i++) stack.items[i].start = p->names.next;
  }
}

/* Consecutive results that share a name. */
typedef struct result_group {
  intptr_t first, count;
} result_group;

/* Prints the name of the group that holds result `index`. */
static result_group print_group(printer *p, MlirOperation op, intptr_t index) {
  intptr_t results = mlirOperationGetNumResults(op);
  if (op.ptr == p->wrapped.ptr) {
    print_text(p, "%r");
    return (result_group){0, results};
  }
  result_names names = names_of(p, op);
  if (!names.stems[0]) {
    print_text(p, "%");
    writer_uint(p->out, names.number);
    return (result_group){0, results};
  }
  bool has_outputs = names.stems[0] == STEM_OUTPUTS;
  intptr_t group = has_outputs ? index == results - 1 : index;
  print_text(p, stem_names[names.stems[group]]);
  if (names.suffixed & 1U << group) {
    print_text(p, "_");
    unsigned earlier = (unsigned)__builtin_popcount(names.suffixed & ((1U << group) - 1));
    writer_uint(p->out, names.number + earlier);
  }
  return has_outputs && !group ? (result_group){0, results - 1} : (result_group){index, 1};
}

void print_value(printer *p, MlirValue value) {
  if (p->tfg_names.count && print_tfg_value(p, value)) return;
  if (mlirValueIsABlockArgument(value)) {
    MlirBlock block = mlirBlockArgumentGetOwner(value);
    print_text(p, is_entry_block(block) ? "%arg" : "%");
    writer_uint(p->out,
                first_argument_number(p, block) + (size_t)mlirBlockArgumentGetArgNumber(value));
    return;
  }
  intptr_t index = mlirOpResultGetResultNumber(value);
  result_group group = print_group(p, mlirOpResultGetOwner(value), index);
  if (group.count == 1) return;
  print_text(p, "#");
  writer_int(p->out, index - group.first);
}

void print_operands(printer *p, MlirOperation op, intptr_t first, intptr_t end) {
  for (intptr_t i = first; i < end; i++) {
    print_comma(p, i - first);
    print_value(p, mlirOperationGetOperand(op, i));
  }
}

void print_result_names(printer *p, MlirOperation op) {
  if (p->tfg_names.count && print_tfg_result_names(p, op)) return;
  intptr_t results = mlirOperationGetNumResults(op);
  for (intptr_t i = 0; i < results;) {
    print_comma(p, i);
    result_group group = print_group(p, op, i);
    i += group.count;
    if (group.count == 1) continue;
    print_text(p, ":");
    writer_int(p->out, group.count);
  }
  if (results) print_text(p, " = ");
}

void print_block_label(printer *p, MlirBlock block) {
  pointer_map *labels = &p->names.block_labels;
  if (!pointer_map_get(labels, block.ptr)) {
    size_t number = 0;
    FOR_EACH_BLOCK (each, mlirBlockGetParentRegion(block))
      printer_allocated(p,
                        pointer_map_put(p->memory, labels, each.ptr, map_value_of_index(number++)));
  }
  print_text(p, "^bb");
  writer_uint(p->out, map_index_of_value(pointer_map_get(labels, block.ptr)));
}
