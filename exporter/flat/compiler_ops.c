/* Ops that compilers use in place of TensorFlow's own: calls, arith.constant, and the region
 * forms of If, Case and While, whose regions become functions. */
#include "dialect/types.h"
#include "exporter/flat/sequence.h"

typedef struct region_form {
  const char *op, *functional_op;
  const char *roles[2]; /* The attribute for each region; none where "branches" lists them. */
} region_form;

static const region_form region_forms[] = {
    {"tf.IfRegion", "tf.If", {"then_branch", "else_branch"}},
    {"tf.CaseRegion", "tf.Case", {NULL, NULL}},
    {"tf.WhileRegion", "tf.While", {"cond", "body"}},
};

typedef struct outliner {
  exporter *ex;
  MlirOperation op;
  const graph_node *node;
  bool is_loop;
  MlirOperation first_call; /* The sole_call of its first branch. */
  value_list captured;      /* What the regions read from outside, in order of first use. */
  pointer_map seen;
  bool out_of_memory;
} outliner;

static bool names_no_function(span key) {
  return !span_is(key, "callee") && !span_is(key, "_then_func_name") &&
         !span_is(key, "_else_func_name");
}

static bool is_device(span key) {
  return span_is(key, "device");
}

static bool suits_any_node(span key) {
  return is_device(key) || span_starts_with(key, "_");
}

/* Finishes the node as if its op were `name`, with `added` and those of its own attributes
 * that `is_kept` accepts. */
static graphferry_status finish_as(exporter *ex, exported_node *made, MlirOperation op,
                                   const char *name, const named_attribute_list *added,
                                   bool (*is_kept)(span key)) {
  const export_options *options = ex->options;
  TRY(load_op_attributes(ex, op));
  MlirOperationState state = mlirOperationStateGet(ref_of_text(name), mlirOperationGetLocation(op));
  for (size_t i = 0; i < ex->attributes.count; i++) {
    span key = identifier_text(ex->attributes.items[i].name);
    bool is_replaced = !is_kept(key);
    for (size_t j = 0; j < added->count; j++)
      is_replaced |= span_equal(key, identifier_text(added->items[j].name));
    if (!is_replaced) mlirOperationStateAddAttributes(&state, 1, &ex->attributes.items[i]);
  }
  mlirOperationStateAddAttributes(&state, (intptr_t)added->count, added->items);
  MlirOperation stand_in = mlirOperationCreate(&state);
  export_options plain = *options;
  plain.properties = NULL;
  ex->options = &plain;
  graphferry_status status = node_finish_as(ex, made, op, stand_in);
  ex->options = options;
  mlirOperationDestroy(stand_in);

  return status;
}

/* The call, if the region only yields what one call gives, as after
 * tf-functional-control-flow-to-regions. A loop's condition is converted to bool in any case. */
static MlirOperation sole_call(const outliner *job, intptr_t index) {
  MlirBlock block = mlirRegionGetFirstBlock(mlirOperationGetRegion(job->op, index));
  MlirOperation none = {NULL}, call = block.ptr ? mlirBlockGetFirstOperation(block) : none;
  if (!call.ptr || op_kind_of(call) != OP_CALL) return none;
  for (MlirOperation op = call, next; (next = mlirOperationGetNextInBlock(op)).ptr; op = next) {
    intptr_t count = mlirOperationGetNumResults(op);
    if (mlirOperationGetNumOperands(next) != count) break;
    for (intptr_t i = 0; i < count; i++)
      if (mlirOperationGetOperand(next, i).ptr != mlirOperationGetResult(op, i).ptr) return none;
    if (span_is(op_name_of(next), "tf.Yield")) return call;
    if (!job->is_loop || index || !span_is(op_name_of(next), "tf.ToBool")) break;
  }
  return none;
}

/* Whether the call passes just what a function for its region would take. A loop's body would have
 * to return what it captures too. */
static bool passes_all(const outliner *job, MlirOperation call) {
  MlirBlock block = mlirOperationGetBlock(call);
  intptr_t count = job->is_loop ? mlirBlockGetNumArguments(block) : (intptr_t)job->captured.count;
  if (mlirOperationGetNumOperands(call) != count || (job->is_loop && job->captured.count))
    return false;
  for (intptr_t i = 0; i < count; i++)
    if (mlirOperationGetOperand(call, i).ptr !=
        (job->is_loop ? mlirBlockGetArgument(block, i) : job->captured.items[i]).ptr)
      return false;
  return true;
}

/* Values that the regions define have no edge yet. A call that stands for a whole branch may pass
 * one value twice. */
static MlirWalkResult note_captures(MlirOperation op, void *user) {
  outliner *job = user;
  for (intptr_t i = 0; op.ptr != job->op.ptr && i < mlirOperationGetNumOperands(op); i++) {
    MlirValue value = mlirOperationGetOperand(op, i);
    if (!pointer_map_get(&job->ex->edges, value.ptr) ||
        (op.ptr != job->first_call.ptr && pointer_map_get(&job->seen, value.ptr)))
      continue;
    job->out_of_memory |= !pointer_map_put(job->ex->scratch, &job->seen, value.ptr, value.ptr) ||
                          !VECTOR_PUSH(job->ex->scratch, &job->captured, value);
  }
  return MlirWalkResultAdvance;
}

static graphferry_status add_argument(exporter *ex, MlirValue value) {
  value_type type;
  TRY(tensor_type_from_mlir(&ex->conv, mlirValueGetType(value), &type));
  graph_edge edge = {.node = graph_add_argument(ex->graph, ex->function, "", type)};
  TRY_ALLOC(ex->error, edge.node);
  return bind_value(ex, value, arena_copy(ex->scratch, &edge, sizeof edge));
}

/* A condition may also yield its arguments, unchanged, which a While passes to its body anyway. */
static bool yields_fit(const outliner *job, MlirBlock block, bool is_condition) {
  MlirOperation yield = block_last_op(block);
  intptr_t count = mlirOperationGetNumOperands(yield);
  intptr_t results = mlirOperationGetNumResults(job->op);
  if (!is_condition) {
    const graph_result *yielded = job->ex->function->results.items;
    for (intptr_t i = 0; i < count && count == results; i++)
      if (yielded[i].dtype != dtype_base(job->node->outputs[i].dtype)) return false;
    return count == results;
  }
  for (intptr_t i = 1; i < count && count == 1 + results; i++)
    if (mlirOperationGetOperand(yield, i).ptr != mlirBlockGetArgument(block, i - 1).ptr)
      return false;
  return count == 1 || count == 1 + results;
}

static graphferry_status fill_function(const outliner *job, MlirBlock block, bool is_condition) {
  exporter *ex = job->ex;
  graph_function *function = ex->function;
  size_t own = (size_t)mlirBlockGetNumArguments(block);
  for (size_t i = 0; i < own; i++) TRY(add_argument(ex, mlirBlockGetArgument(block, (intptr_t)i)));
  for (size_t i = 0; i < job->captured.count; i++) TRY(add_argument(ex, job->captured.items[i]));
  TRY(export_block(ex, block, "tf.Yield", is_condition ? 1 : SIZE_MAX));
  if (!yields_fit(job, block, is_condition))
    return refuse_op(ex, block_last_op(block),
                     is_condition
                         ? "it must yield a predicate, and then at most its block's arguments"
                         : "its operands are not the results of the op around it");
  for (size_t i = own; job->is_loop && !is_condition && i < function->arguments.count; i++)
    TRY_ALLOC(ex->error, VECTOR_PUSH(ex->memory, &function->results,
                                     (graph_result){.source.node = function->arguments.items[i]}));
  return name_function(ex, &(notes){0});
}

static graphferry_status outline_region(const outliner *job, intptr_t index, const char *role,
                                        MlirAttribute *symbol) {
  exporter *ex = job->ex;
  MlirBlock block = mlirRegionGetFirstBlock(mlirOperationGetRegion(job->op, index));
  intptr_t arguments = job->is_loop ? mlirOperationGetNumOperands(job->op) : 0;
  if (mlirBlockIsNull(block) || !mlirBlockIsNull(mlirBlockGetNextInRegion(block)) ||
      mlirBlockGetNumArguments(block) != arguments)
    return refuse_op(ex, job->op,
                     job->is_loop ? "each region must be one block that takes its operands"
                                  : "each region must be one block without arguments");
  /* A wrapper would do harm. Grappler inlines its call, and the branch then only waits for the
   * arguments that the callee ignores. Inside a lowered If, that makes the whole node dead. */
  MlirOperation call = sole_call(job, index);
  if (call.ptr && passes_all(job, call)) {
    *symbol = mlirOperationGetAttributeByName(call, ref_of_text("callee"));
    return GRAPHFERRY_OK;
  }
  const char *name;
  do {
    TRY_ALLOC(ex->error, name = arena_format(ex->memory, "region_%s_%zu", role, ex->regions++));
  } while (graph_find_function(ex->graph, name) ||
           string_map_get(&ex->conv.renames, span_of(name)));
  *symbol = mlirFlatSymbolRefAttrGet(ex->conv.context, ref_of_text(name));

  graph_function *outer = ex->function, *function = graph_add_function(ex->graph, name);
  TRY_ALLOC(ex->error, function);
  function->position = position_of_op(ex, job->op);
  pointer_map outer_edges = ex->edges;
  ex->function = function;
  ex->edges = (pointer_map){0};
  graphferry_status status = fill_function(job, block, job->is_loop && index == 0);
  ex->function = outer;
  ex->edges = outer_edges;
  if (status != GRAPHFERRY_OK) error_locate(ex->error, function->position);
  return status;
}

graphferry_status pass_captured_values(exporter *ex, exported_node *made, MlirOperation op,
                                       value_list captured, bool is_loop) {
  /* Every branch takes all that any of them reads, which for a Case is quadratic. */
  enum { MAX_BRANCH_ARGUMENTS = 1 << 18 };
  size_t regions = (size_t)mlirOperationGetNumRegions(op);
  if (regions > 2) ex->branch_arguments += regions * captured.count;
  if (ex->branch_arguments > MAX_BRANCH_ARGUMENTS) {
    error_describe(
        ex->error,
        "the branches of CaseRegion ops would take more than %d arguments in all, the limit",
        MAX_BRANCH_ARGUMENTS);
    error_locate(ex->error, position_of_op(ex, op));
    return GRAPHFERRY_TOO_LARGE;
  }
  graph_node *node = &made->node;
  value_type *types = ARENA_ARRAY(ex->memory, value_type, node->output_count + captured.count);
  TRY_ALLOC(ex->error, types);
  memcpy(types, node->outputs, node->output_count * sizeof *types);
  node->outputs = made->module_types = types;
  for (size_t i = 0; i < captured.count; i++) {
    graph_edge edge = edge_of_value(ex, captured.items[i]);
    if (edge.port == CONTROL_PORT || dtype_is_ref(edge_type(edge).dtype))
      return refuse_op(ex, op,
                       "its regions use a ref or a control from outside, which no "
                       "function can take");
    TRY_ALLOC(ex->error, graph_add_input(ex->graph, node, edge));
    if (is_loop) types[node->output_count++] = edge_type(edge);
  }
  made->module_type_count = node->output_count;
  return GRAPHFERRY_OK;
}

static graphferry_status outline(exporter *ex, exported_node *made, MlirOperation op,
                                 const region_form *form) {
  outliner job = {.ex = ex,
                  .op = op,
                  .node = &made->node,
                  .is_loop = text_equal(form->functional_op, "tf.While")};
  intptr_t count = mlirOperationGetNumRegions(op);
  if ((form->roles[0] ? count != 2 : count == 0) ||
      mlirOperationGetNumOperands(op) != (job.is_loop ? mlirOperationGetNumResults(op) : 1))
    return refuse_op(ex, op, "it has the wrong number of regions or operands");
  if (!job.is_loop) job.first_call = sole_call(&job, 0);
  mlirOperationWalk(op, note_captures, &job, MlirWalkPreOrder);
  MlirAttribute *symbols = ARENA_ARRAY(ex->scratch, MlirAttribute, (size_t)count);
  TRY_ALLOC(ex->error, symbols && !job.out_of_memory);
  TRY(pass_captured_values(ex, made, op, job.captured, job.is_loop));
  for (intptr_t i = 0; i < count; i++)
    TRY(outline_region(&job, i, form->roles[0] ? form->roles[i] : "branch", &symbols[i]));

  MlirNamedAttribute functions[2];
  named_attribute_list added = {.items = functions};
  for (; form->roles[0] && added.count < COUNT_OF(functions); added.count++)
    functions[added.count] =
        converter_named(&ex->conv, form->roles[added.count], symbols[added.count]);
  if (!form->roles[0])
    functions[added.count++] =
        converter_named(&ex->conv, "branches", mlirArrayAttrGet(ex->conv.context, count, symbols));
  return finish_as(ex, made, op, form->functional_op, &added, names_no_function);
}

static graphferry_status finish_call(exporter *ex, exported_node *made, MlirOperation call) {
  MlirAttribute callee = op_attribute(call, "callee");
  MlirNamedAttribute function = converter_named(&ex->conv, "f", callee);
  return finish_as(ex, made, call, CALL_OP, &(named_attribute_list){.items = &function, .count = 1},
                   names_no_function);
}

/* A partitioned call, as only that runs its function on the node's device. */
static graphferry_status finish_device_call(exporter *ex, exported_node *made, MlirOperation call) {
  MlirAttribute callee = op_attribute(call, "func");
  if (!callee.ptr || !mlirAttributeIsAFlatSymbolRef(callee))
    return refuse_op(ex, call, "it needs a callee, as in func = @function");
  MlirNamedAttribute function = converter_named(&ex->conv, "f", callee);
  /* The attributes of a cluster are left to mark_cluster. */
  bool is_cluster = span_is(op_name_of(call), "tf_device.cluster_func");
  return finish_as(ex, made, call, "tf.StatefulPartitionedCall",
                   &(named_attribute_list){.items = &function, .count = 1},
                   is_cluster ? is_device : suits_any_node);
}

static graphferry_status finish_device_ordinal(exporter *ex, exported_node *made,
                                               MlirOperation op) {
  int64_t ordinal;
  TRY(replica_device_ordinal(ex, op, &ordinal));
  MlirType scalar = mlirRankedTensorTypeGet(0, NULL, ex->conv.i64, mlirAttributeGetNull());
  MlirNamedAttribute value =
      converter_named(&ex->conv, "value", mlirDenseElementsAttrInt64SplatGet(scalar, ordinal));
  return finish_as(ex, made, op, "tf.Const", &(named_attribute_list){.items = &value, .count = 1},
                   suits_any_node);
}

graphferry_status export_plain_op(exporter *ex, MlirOperation op, exported_node **out) {
  span name = op_name_of(op);
  op_kind kind = op_kind_named(name);
  const region_form *form = NULL;
  for (size_t i = 0; i < COUNT_OF(region_forms); i++)
    if (span_is(name, region_forms[i].op)) form = &region_forms[i];
  bool is_device_call =
      span_is(name, "tf_device.launch_func") || span_is(name, "tf_device.cluster_func");
  if (kind != OP_CALL && kind != OP_CONSTANT && !is_device_call &&
      !span_starts_with(name, TF_PREFIX))
    return refuse_op(ex, op, "a GraphDef has no such op; lower it to the tf dialect");
  if (!form && mlirOperationGetNumRegions(op))
    return refuse_op(ex, op, "a GraphDef has no such op with a region");
  if (span_is(name, "tf.Yield")) return refuse_op(ex, op, "it can only end a region");
  TRY(start_node(ex, op, mlirOperationGetNumResults(op), out));
  TRY(take_operands(ex, *out, op, 0));
  if (form) return outline(ex, *out, op, form);
  if (kind == OP_CALL) return finish_call(ex, *out, op);
  if (kind == OP_CONSTANT)
    return finish_as(ex, *out, op, "tf.Const", &(named_attribute_list){0}, names_no_function);
  if (is_device_call) return finish_device_call(ex, *out, op);
  if (ex->replication && span_is(name, "tf._TPUDeviceOrdinalPlaceholder"))
    return finish_device_ordinal(ex, *out, op);
  return node_finish(ex, *out, op);
}
