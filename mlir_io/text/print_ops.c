/* The walk over a module, and generic syntax. */
#include <mlir-c/BuiltinAttributes.h>

#include "mlir_io/text/printer.h"
#include "mlir_io/text/tokens.h"
#include "mlir_io/tfg_ops.h"

/* The properties of the ops that have no OpDef. */
static const struct {
  const char *op, *names[6];
} other_properties[] = {
    {"builtin.module", {"sym_name", "sym_visibility"}},
    {"func.func", {"arg_attrs", "function_type", "res_attrs", "sym_name", "sym_visibility"}},
    {"func.call", {"callee"}},
    {"arith.constant", {"value"}},
    {"tf_executor.Enter", {"frame_name", "is_constant", "parallel_iterations"}},
    {"tf_executor._SwitchN", {"num_outs"}},
    {"tf_device.cluster", {"policy"}},
    {"tf_device.cluster_func", {"func"}},
    {"tf_device.launch", {"device"}},
    {"tf_device.launch_func", {"device", "func"}},
    {"tf_device.receive", {"key", "src_host"}},
    {"tf_device.remote_run", {"callee", "host"}},
    {"tf_device.replicate", {"devices", "n", "operandSegmentSizes"}},
    {"tf_device.send", {"dst_host", "key"}},
    {"tf_saved_model.asset", {"filename", "sym_name"}},
    {"tf_saved_model.global_tensor", {"is_mutable", "sym_name", "type", "value"}},
    {"tf_saved_model.session_initializer", {"initializers"}},
    {"tf.LegacyCall", {"_disable_call_shape_inference", "arg_attrs", "f", "res_attrs"}},
    {"tf.IfRegion", {"_else_func_name", "_then_func_name", "is_stateless"}},
    {"tf.CaseRegion", {"is_stateless"}},
    {"tf.WhileRegion", {"is_stateless", "parallel_iterations", "shape_invariant"}},
};

/* Says which attributes of one op TensorFlow prints in <{ }>. */
typedef struct property_filter {
  const op_info *op;
  const char *const *names;
} property_filter;

static property_filter property_filter_of(printer *p, span op_name) {
  property_filter filter = {0};
  if (p->options.syntax == SYNTAX_PORTABLE || !p->attributes.count) return filter;
  if (span_starts_with(op_name, "tf.") && printer_ok(p))
    p->status = op_registry_find(&p->registry, span_after(op_name, 3), &filter.op, p->error);
  for (size_t i = 0; i < COUNT_OF(other_properties) && !filter.op; i++)
    if (span_is(op_name, other_properties[i].op)) filter.names = other_properties[i].names;
  if (!filter.op && !filter.names) filter.names = tfg_properties(op_name);
  return filter;
}

static bool is_property(property_filter filter, MlirIdentifier name) {
  if (filter.op) return op_attr_is_property(filter.op, identifier_text(name));
  for (size_t i = 0; filter.names && filter.names[i]; i++)
    if (span_is(identifier_text(name), filter.names[i])) return true;
  return false;
}

void load_attributes(printer *p, MlirOperation op) {
  p->attributes.count = 0;
  if (p->status == GRAPHFERRY_OK)
    p->status = op_attributes(p->memory, p->options.properties, op, &p->attributes, p->error);
}

MlirAttribute take_loaded_attribute(printer *p, const char *name) {
  return named_attributes_take(&p->attributes, name);
}

static void print_filtered(printer *p, property_filter filter, bool properties, const char *lead) {
  size_t printed = 0;
  for (size_t i = 0; i < p->attributes.count; i++) {
    if (is_property(filter, p->attributes.items[i].name) != properties) continue;
    if (printed++) {
      print_text(p, ", ");
    } else {
      print_text(p, lead);
      print_text(p, "{");
    }
    print_entry(p, p->attributes.items[i]);
  }
  if (printed) print_text(p, properties ? "}>" : "}");
}

void print_loaded_attributes(printer *p, const char *lead) {
  print_filtered(p, (property_filter){0}, false, lead);
}

static void print_head(printer *p, MlirOperation op) {
  token_write_string(p->out, op_name_of(op));
  print_text(p, "(");
  print_operands(p, op, 0, mlirOperationGetNumOperands(op));
  print_text(p, ")");
  intptr_t successors = mlirOperationGetNumSuccessors(op);
  for (intptr_t i = 0; i < successors; i++) {
    print_text(p, i ? ", " : "[");
    print_block_label(p, mlirOperationGetSuccessor(op, i));
  }
  if (successors) print_text(p, "]");
}

void print_generic_op(printer *p, MlirOperation op) {
  print_head(p, op);
  load_attributes(p, op);
  property_filter filter = property_filter_of(p, op_name_of(op));
  if (filter.op || filter.names) print_filtered(p, filter, true, " <");
  intptr_t regions = mlirOperationGetNumRegions(op);
  for (intptr_t i = 0; i < regions; i++) {

    print_text(p, i ? ", " : " (");
    print_region(p, mlirOperationGetRegion(op, i), OP_OTHER, true);
  }
  if (regions) {
    print_text(p, ")");
    load_attributes(p, op);
  }
  print_filtered(p, filter, false, " ");
  print_text(p, " : ");
  print_signature(p, op);
}

static bool has_attributes(printer *p, MlirOperation op) {
  load_attributes(p, op);
  return p->attributes.count != 0;
}

MlirOperation wrapped_op(printer *p, MlirOperation island) {
  const MlirOperation none = {NULL};
  MlirBlock block = op_only_block(island);
  MlirOperation inner = block.ptr ? mlirBlockGetFirstOperation(block) : none;
  MlirOperation yield = inner.ptr ? mlirOperationGetNextInBlock(inner) : none;
  if (!yield.ptr || mlirOperationGetNextInBlock(yield).ptr || op_kind_of(yield) != OP_YIELD ||
      mlirBlockGetNumArguments(block) || has_attributes(p, island) || has_attributes(p, yield))
    return none;
  const void *location = mlirOperationGetLocation(inner).ptr;
  intptr_t count = mlirOperationGetNumResults(inner);
  if (mlirOperationGetLocation(island).ptr != location ||
      mlirOperationGetLocation(yield).ptr != location ||
      mlirOperationGetNumOperands(yield) != count || mlirOperationGetNumResults(yield) ||
      mlirOperationGetNumRegions(yield) || mlirOperationGetNumResults(island) != count + 1)
    return none;
  for (intptr_t i = 0; i < count; i++)
    if (mlirOperationGetOperand(yield, i).ptr != mlirOperationGetResult(inner, i).ptr ||
        result_type(island, i).ptr != result_type(inner, i).ptr)
      return none;
  return inner;
}

static void print_indent(printer *p, size_t depth) {
  writer_spaces(p->out, 2 * depth);
}

/* Only the inner op shows the location, which a reader gives to the other two. */
static bool print_portable_island(printer *p, MlirOperation island) {
  MlirOperation inner = wrapped_op(p, island);
  if (!inner.ptr || mlirOperationGetNumRegions(inner)) return false;
  MlirOperation yield = mlirOperationGetNextInBlock(inner);
  print_head(p, island);
  print_text(p, " ({\n");
  p->wrapped = inner;
  print_indent(p, p->region_depth + 1);
  print_result_names(p, inner);
  print_generic_op(p, inner);
  if (mlirOperationGetLocation(inner).ptr != p->unknown.ptr) print_op_location(p, inner);
  print_text(p, "\n");
  print_indent(p, p->region_depth + 1);
  print_text(p, "\"tf_executor.yield\"(");
  print_operands(p, yield, 0, mlirOperationGetNumOperands(yield));
  print_text(p, ") : (");
  print_operand_types(p, yield);
  print_text(p, ") -> ()\n");
  p->wrapped = (MlirOperation){NULL};
  print_indent(p, p->region_depth);
  print_text(p, "}) : ");
  print_signature(p, island);
  return true;
}

static bool print_short_form(printer *p, MlirOperation op, op_kind kind) {
  if (kind == OP_OTHER)
    return p->options.syntax == SYNTAX_CUSTOM &&
           (print_tfg_form(p, op) || print_device_form(p, op));
  if (p->options.syntax == SYNTAX_GENERIC) return false;
  if (p->options.syntax == SYNTAX_PORTABLE && kind > OP_RETURN) return false;
  return kind < OP_GRAPH ? print_builtin_form(p, op, kind) : print_executor_form(p, op, kind);
}

static void print_op(printer *p, MlirOperation op) {
  op_kind kind = op_kind_of(op);
  bool portable = p->options.syntax == SYNTAX_PORTABLE;
  print_indent(p, p->region_depth);
  print_result_names(p, op);
  if (portable && kind == OP_ISLAND && print_portable_island(p, op)) return;
  if (!print_short_form(p, op, kind)) print_generic_op(p, op);
  MlirLocation location = mlirOperationGetLocation(op);
  bool is_implied =
      portable && location.ptr == p->unknown.ptr && kind != OP_ISLAND && kind != OP_YIELD;
  if (!is_implied) print_op_location(p, op);
}

static void print_block_head(printer *p, MlirBlock block) {
  print_indent(p, p->region_depth - 1);
  print_block_label(p, block);
  intptr_t count = mlirBlockGetNumArguments(block);
  for (intptr_t i = 0; i < count; i++) {
    MlirValue argument = mlirBlockGetArgument(block, i);
    print_text(p, i ? ", " : "(");
    print_value(p, argument);
    print_text(p, ": ");
    print_type(p, mlirValueGetType(argument));
    print_argument_location(p, argument);
  }
  print_text(p, count ? "):\n" : ":\n");
}

void print_region(printer *p, MlirRegion region, op_kind parent, bool with_entry_label) {
  if (!printer_descend(p, &p->region_depth, MAX_REGION_DEPTH)) return;
  op_kind outer_parent = p->parent;
  p->parent = parent;
  print_text(p, "{\n");
  MlirBlock entry = mlirRegionGetFirstBlock(region);
  for (MlirBlock block = entry; block.ptr; block = mlirBlockGetNextInRegion(block)) {
    MlirOperation op = mlirBlockGetFirstOperation(block);
    if (block.ptr != entry.ptr ||
        (with_entry_label && (!op.ptr || mlirBlockGetNumArguments(block))))
      print_block_head(p, block);
    for (; op.ptr && printer_ok(p); op = mlirOperationGetNextInBlock(op)) {
      print_op(p, op);
      print_text(p, "\n");
    }
  }
  p->parent = outer_parent;
  print_indent(p, --p->region_depth);
  print_text(p, "}");
}

static void print_module(printer *p, MlirOperation module) {
  if (p->options.syntax != SYNTAX_PORTABLE) assign_names(p, module);
  if (module_print_has_aliases(&p->options)) assign_location_aliases(p, module);
  print_location_aliases(p, true);
  print_op(p, module);
  /* TensorFlow leaves the last line open under -mlir-print-local-scope. */
  if (!p->options.local_scope || !p->options.lossy) print_text(p, "\n");
  print_location_aliases(p, false);
}

/* Prints `attribute`, or if that is null, `module`. */
static graphferry_status run_printer(MlirContext context, MlirModule module,
                                     MlirAttribute attribute, const module_print_options *options,
                                     writer *out, graphferry_error *error) {
  SCOPED_ARENA memory = arena_create();
  TRY_ALLOC(error, memory);
  printer p = {.options = *options,
               .sources = side_tables_sources(options->tables),
               .weights = side_tables_weights(options->tables),
               .out = out,
               .memory = memory,
               .error = error,
               .types = executor_types_of(context),
               .unknown = mlirLocationUnknownGet(context),
               .parent = OP_MODULE,
               .registry = {.memory = memory}};
  if (attribute.ptr)
    print_attribute(&p, attribute);
  else
    print_module(&p, mlirModuleGetOperation(module));
  writer_release(&p.scratch);
  return p.status == GRAPHFERRY_OK && out->failure ? writer_finish(out, error) : p.status;
}

graphferry_status module_print(MlirModule module, const module_print_options *options, writer *out,
                               graphferry_error *error) {
  return run_printer(mlirModuleGetContext(module), module, mlirAttributeGetNull(), options, out,
                     error);
}

graphferry_status attribute_print(MlirAttribute attribute, side_tables *tables, writer *out,
                                  graphferry_error *error) {
  return run_printer(mlirAttributeGetContext(attribute), (MlirModule){NULL}, attribute,
                     &(module_print_options){.tables = tables}, out, error);
}
