/* The names of values in TFG's custom syntax: %Neg and %ctl for a node, and %x and %x.ctl for an
 * argument. As in MLIR, a name that is taken gets the next suffix of one running count. */
#include <mlir-c/BuiltinAttributes.h>

#include "mlir_io/text/printer.h"
#include "mlir_io/text/tokens.h"
#include "mlir_io/tfg_ops.h"

/* For an op, or with `data` alone for a block argument. */
typedef struct tfg_names {
  span data, control;
} tfg_names;

typedef struct namer {
  printer *p;
  string_map taken;
  VECTOR(span) in_scope; /* A stack of the keys of `taken`. */
  name_counters next;
  size_t depth;
} namer;

static span keep_scratch(printer *p) {
  span text = writer_contents(&p->scratch);
  p->scratch.size = 0;
  text.data = p->scratch.failure ? NULL : arena_text(p->memory, text);
  return printer_allocated(p, text.data != NULL) ? text : span_of("");
}

/* Takes the name in `p->scratch`, with a suffix if need be. */
static span take_name(namer *n) {
  printer *p = n->p;
  size_t stem = p->scratch.size;
  while (!p->scratch.failure && string_map_get(&n->taken, writer_contents(&p->scratch))) {
    p->scratch.size = stem;
    writer_char(&p->scratch, '_');
    writer_uint(&p->scratch, n->next.suffix++);
  }
  span name = keep_scratch(p);
  printer_allocated(p, string_map_put(p->memory, &n->taken, name, name.data) &&
                           VECTOR_PUSH(p->memory, &n->in_scope, name));
  return name;
}

/* A number if `wanted` is empty. */
static span choose_name(namer *n, span wanted) {
  writer *text = &n->p->scratch;
  if (!wanted.size) {
    writer_uint(text, n->next.value++);
    return keep_scratch(n->p);
  }
  if (is_digit(*wanted.data)) writer_char(text, '_');
  for (size_t i = 0; i < wanted.size; i++) {
    char c = wanted.data[i];
    if (continues_word(c) || c == '-' || c == ' ')
      writer_char(text, c == ' ' ? '_' : c);
    else
      writer_format(text, "%X", (unsigned char)c);
  }
  return take_name(n);
}

static void keep_names(printer *p, const void *owner, tfg_names names) {
  const tfg_names *kept = arena_copy(p->memory, &names, sizeof names);
  printer_allocated(p, kept && pointer_map_put(p->memory, &p->tfg_names, owner, kept));
}

static void name_function_arguments(namer *n, MlirBlock block, MlirAttribute dictionaries) {
  printer *p = n->p;
  for (intptr_t i = 0; i < mlirBlockGetNumArguments(block); i += 2) {
    MlirAttribute given =
        dictionary_member(mlirArrayAttrGetElement(dictionaries, i), TFG_VALUE_NAME_ATTR);
    bool is_named = given.ptr && mlirAttributeIsAString(given);
    span name = choose_name(n, is_named ? span_of_ref(mlirStringAttrGetValue(given)) : span_of(""));
    keep_names(p, mlirBlockGetArgument(block, i).ptr, (tfg_names){.data = name});
    writer_span(&p->scratch, name);
    writer_text(&p->scratch, ".ctl");
    keep_names(p, mlirBlockGetArgument(block, i + 1).ptr, (tfg_names){.data = take_name(n)});
  }
}

/* The ops that call functions are registered, and name their results otherwise than the rest. */
static span data_name(MlirOperation op) {
  bool calls_functions = tfg_kind_of(op) == TFG_NODE && tfg_properties(op_name_of(op));
  return calls_functions ? span_of("outs") : span_after(op_name_of(op), strlen(TFG_PREFIX));
}

static void name_block(namer *n, MlirBlock block, bool is_entry) {
  printer *p = n->p;
  for (intptr_t i = 0; i < mlirBlockGetNumArguments(block); i++) {
    const void *argument = mlirBlockGetArgument(block, i).ptr;
    if (pointer_map_get(&p->tfg_names, argument)) continue;
    if (is_entry) writer_format(&p->scratch, "arg%u", n->next.argument++);
    keep_names(p, argument,
               (tfg_names){.data = is_entry ? take_name(n) : choose_name(n, span_of(""))});
  }
  for (MlirOperation op = mlirBlockGetFirstOperation(block); op.ptr && printer_ok(p);
       op = mlirOperationGetNextInBlock(op)) {
    intptr_t results = mlirOperationGetNumResults(op);
    bool is_node = tfg_kind_of(op) >= TFG_NODE;
    tfg_names names = {0};
    if (results > is_node) names.data = choose_name(n, is_node ? data_name(op) : span_of(""));
    if (results && is_node) names.control = choose_name(n, span_of("ctl"));
    if (results) keep_names(p, op.ptr, names);
  }
}

/* A region is named before those inside it, each of which goes on from where it ended. */
static void name_region(namer *n, MlirRegion region) {
  printer *p = n->p;
  if (!printer_descend(p, &n->depth, MAX_REGION_DEPTH)) return;
  size_t outer_names = n->in_scope.count;
  name_counters outer = n->next;
  MlirBlock entry = mlirRegionGetFirstBlock(region);
  for (MlirBlock block = entry; block.ptr; block = mlirBlockGetNextInRegion(block))
    name_block(n, block, block.ptr == entry.ptr);
  for (MlirBlock block = entry; block.ptr; block = mlirBlockGetNextInRegion(block))
    FOR_EACH_OP (op, block)
      for (intptr_t i = 0, count = mlirOperationGetNumRegions(op); i < count; i++)
        name_region(n, mlirOperationGetRegion(op, i));
  n->depth--;
  while (n->depth && n->in_scope.count > outer_names)
    printer_allocated(
        p, string_map_put(p->memory, &n->taken, n->in_scope.items[--n->in_scope.count], NULL));
  n->next = outer;
}

void assign_tfg_names(printer *p, MlirOperation op, MlirAttribute argument_attributes) {
  namer n = {.p = p};
  if (argument_attributes.ptr) name_function_arguments(&n, op_only_block(op), argument_attributes);
  name_region(&n, mlirOperationGetRegion(op, 0));
}

static void print_name(printer *p, span name) {
  print_text(p, "%");
  writer_span(p->out, name);
}

bool print_tfg_value(printer *p, MlirValue value) {
  bool is_result = mlirValueIsAOpResult(value);
  MlirOperation op = is_result ? mlirOpResultGetOwner(value) : (MlirOperation){NULL};
  const tfg_names *names = pointer_map_get(&p->tfg_names, is_result ? op.ptr : value.ptr);
  if (!names) return false;
  intptr_t index = is_result ? mlirOpResultGetResultNumber(value) : 0;
  intptr_t data = is_result ? mlirOperationGetNumResults(op) - (names->control.data != NULL) : 1;
  print_name(p, index < data ? names->data : names->control);
  if (index == data || data == 1) return true;
  print_text(p, "#");
  writer_int(p->out, index);
  return true;
}

bool print_tfg_result_names(printer *p, MlirOperation op) {
  const tfg_names *names = pointer_map_get(&p->tfg_names, op.ptr);
  if (!names) return false;
  intptr_t data = mlirOperationGetNumResults(op) - (names->control.data != NULL);
  if (data) print_name(p, names->data);
  if (data > 1) writer_format(p->out, ":%td", data);
  if (data && names->control.data) print_text(p, ", ");
  if (names->control.data) print_name(p, names->control);
  print_text(p, " = ");
  return true;
}
