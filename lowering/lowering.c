#include "lowering/lowering.h"

#include <mlir-c/Dialect/Func.h>

#include "graph/resolve.h"
#include "lowering/function.h"
#include "mlir_io/capture.h"
#include "mlir_io/upstream.h"
#include "transforms/decompose/decompose.h"
#include "transforms/flatten/flatten.h"
#include "transforms/optimize/optimize.h"
#include "transforms/shapes/shapes.h"

static const char *const dialects[] = {"arith",  "cf",   "complex", "func",
                                       "linalg", "math", "scf",     "tensor"};

/* The key under which TensorFlow's own StableHLO export names arguments and results. */
static MlirAttribute name_attributes(builder *b, const char *name) {
  MlirNamedAttribute named = {mlirIdentifierGet(b->context, ref_of_text("ml_program.identifier")),
                              mlirStringAttrGet(b->context, ref_of_text(name))};
  return mlirDictionaryAttrGet(b->context, 1, &named);
}

/* The types and the names on one side of @main. */
typedef struct signature {
  MlirType *types;
  MlirAttribute *names;
} signature;

static tensor *add_argument(lowering *job, const graph_node *argument, const signature *inputs) {
  builder *b = &job->builder;
  value_type type = argument->outputs[0];
  dims extents;
  builder_enter_node(b, argument->name);
  if (!declared_dims(b, type, &extents)) {
    if (!dtype_is_lowered(type.dtype))
      refuse(b, "an input of type %s is not lowered; feed a later tensor with `inputs`",
             dtype_enum_name(type.dtype));
    if (type.shape.ranked) refuse(b, "it has more than %d dimensions", MAX_RANK);
    refuse(b, "its rank is unknown; give its shape with `inputs` and `input_shapes`");
    note_refusal(job, graph_main(job->graph), argument, b->refusal);
    b->refusal = NULL;
    return NULL;
  }
  inputs->types[argument->id] = tensor_type(b, dtype_base(type.dtype), extents);
  inputs->names[argument->id] = name_attributes(b, argument->name);
  return tensor_wrap(b, dtype_base(type.dtype), extents,
                     scope_add_argument(b, inputs->types[argument->id]));
}

/* Asked for a contiguous result, MLIR 22 bufferizes a slice by a mere cast wherever the strides are
 * unknown, and the caller would read the wrong elements. */
static tensor *without_view(builder *b, tensor *x) {
  if (!b->has_slices || dims_known_count(dims_from(x->shape, 1)) >= 0) return x;
  MlirValue source = tensor_value(b, x);
  return build_named(b, "linalg.copy", &source, 1, build_empty(b, x->dtype, x->shape), NULL);
}

/* The flow of a TensorArray is a float, which is 0. */
static tensor *as_result(lowering *job, const graph_result *result, tensor *x) {
  builder *b = &job->builder;
  builder_enter_node(b, result->source.node->name);
  if (!x || x->kind == TENSOR_PLAIN) return x ? without_view(b, x) : NULL;
  if (result_dtype(result) == DT(FLOAT)) return build_zeros(b, DT(FLOAT), NO_DIMS);
  note_refusal(job, graph_main(job->graph), result->source.node,
               "its result is not a tensor of numbers; choose others with `outputs`");
  return NULL;
}

/* Fills the current block, which is the body of @main, and sets that op's attributes. */
static void build_main(lowering *job, MlirOperationState *op) {
  builder *b = &job->builder;
  const graph_function *main = graph_main(job->graph);
  size_t taken = main->arguments.count, given = main->results.count;
  signature inputs = {BUILDER_ARRAY(b, MlirType, taken), BUILDER_ARRAY(b, MlirAttribute, taken)};
  signature outputs = {BUILDER_ARRAY(b, MlirType, given), BUILDER_ARRAY(b, MlirAttribute, given)};
  tensor **arguments = BUILDER_ARRAY(b, tensor *, taken);
  MlirValue *returned = BUILDER_ARRAY(b, MlirValue, given);
  if (b->out_of_memory) return;
  for (size_t i = 0; i < taken; i++)
    arguments[i] = add_argument(job, main->arguments.items[i], &inputs);
  tensor **results = lower_function(job, main, arguments);
  for (size_t i = 0; results && i < given; i++) {
    const graph_result *result = &main->results.items[i];
    tensor *x = as_result(job, result, results[i]);
    if (!x && !job->refusals.count)
      note_refusal(job, main, result->source.node, "this output of the op is not lowered");
    if (!x) continue;
    returned[i] = tensor_value(b, x);
    outputs.types[i] = mlirValueGetType(returned[i]);
    outputs.names[i] = name_attributes(b, result->name);
  }
  if (job->refusals.count || b->out_of_memory) return;
  builder_enter_node(b, "main");
  scope_close(b, "func.return", returned, given);
  op_set(b, op, "sym_name", mlirStringAttrGet(b->context, ref_of_text("main")));
  op_set(b, op, "function_type",
         mlirTypeAttrGet(mlirFunctionTypeGet(b->context, (intptr_t)taken, inputs.types,
                                             (intptr_t)given, outputs.types)));
  if (taken)
    op_set(b, op, "arg_attrs", mlirArrayAttrGet(b->context, (intptr_t)taken, inputs.names));
  if (given)
    op_set(b, op, "res_attrs", mlirArrayAttrGet(b->context, (intptr_t)given, outputs.names));
}

/* The rules check what TensorFlow would, so this finds only what they have missed. */
static graphferry_status verify(MlirModule module, graphferry_error *error) {
  diagnostic_capture capture;
  diagnostics_start(&capture, mlirModuleGetContext(module));
  bool is_valid = mlirOperationVerify(mlirModuleGetOperation(module));
  diagnostics_stop(&capture);
  if (is_valid) return GRAPHFERRY_OK;
  MlirStringRef name = ref_of_text("main");
  if (!mlirLocationIsNull(capture.location) && mlirLocationIsAName(capture.location))
    name = mlirIdentifierStr(mlirLocationNameGetName(capture.location));
  return error_set(error, GRAPHFERRY_INCOMPATIBLE,
                   "node '%.*s': MLIR refuses what it was lowered to: %s",
                   SPAN_FORMAT(((span){name.data, name.length})), capture.message);
}

static graphferry_status build_module(lowering *job, const lowering_options *options,
                                      MlirModule *out, graphferry_error *error) {
  builder *b = &job->builder;
  builder_enter_node(b, "main");
  TRY_ALLOC(error, builder_start(b) && lowering_start(job));
  *out = mlirModuleCreateEmpty(b->location);
  MlirOperationState op = op_start(b, "func.func");
  scope body;
  scope_open(b, &body);
  build_main(job, &op);
  op_add_region(&op, &body);
  mlirBlockAppendOwnedOperation(mlirModuleGetBody(*out), mlirOperationCreate(&op));
  TRY_ALLOC(error, !b->out_of_memory);
  if (job->refusals.count)
    return report_refusals(job->graph->memory, &job->refusals, options->listener, options->findings,
                           error);
  if (options->weights) *options->weights = b->weights;
  (void)remove_dead_ops(b, body.block);
  TRY_ALLOC(error, !b->out_of_memory);
  return verify(*out, error);
}

/* Control flow without a structured form is one more thing that cannot be lowered. Shapes that
 * contradict each other are found again by the rules, which list them with the rest. */
static graphferry_status prepare(graphferry_graph *graph, const graphferry_listener *listener,
                                 graphferry_error *error) {
  graphferry_status status = graph_flatten(graph, listener, error);
  if (status != GRAPHFERRY_OK)
    return status == GRAPHFERRY_UNSUPPORTED ? GRAPHFERRY_INCOMPATIBLE : status;
  TRY(graph_optimize_keeping_names(graph, error));
  status = shapes_infer(graph, error);
  return status == GRAPHFERRY_INVALID_GRAPH ? GRAPHFERRY_OK : status;
}

graphferry_status graph_lower(MlirContext context, graphferry_graph *graph,
                              const lowering_options *options, MlirModule *out,
                              graphferry_error *error) {
  *out = (MlirModule){NULL};
  TRY(prepare(graph, options->listener, error));
  upstream_register_dialects(context);
  mlirDialectHandleRegisterDialect(mlirGetDialectHandle__func__(), context);
  for (size_t i = 0; i < COUNT_OF(dialects); i++)
    (void)mlirContextGetOrLoadDialect(context, ref_of_text(dialects[i]));
  lowering job = {.graph = graph,
                  .builder = {.memory = arena_create(),
                              .graph_memory = graph->memory,
                              .context = context,
                              .copies_weights = options->copies_weights}};
  TRY_ALLOC(error, job.builder.memory);
  arena_watch(job.builder.memory, options->listener);
  graphferry_status status =
      arena_unwatch(job.builder.memory, build_module(&job, options, out, error), error);
  arena_destroy(job.builder.memory);
  if (status == GRAPHFERRY_OK || mlirModuleIsNull(*out)) return status;
  mlirModuleDestroy(*out);
  *out = (MlirModule){NULL};
  return status;
}

/* The first of all ops that come after `previous`, as they are visited. */
typedef struct next_op {
  const char *previous, *found;
} next_op;

static void consider_op(next_op *next, const char *op) {
  if (strcmp(op, next->previous) > 0 && (!next->found || strcmp(op, next->found) < 0))
    next->found = op;
}

static void consider_rule(void *user, const lowering_rule *rule) {
  consider_op(user, rule->op);
}

void write_lowered_ops(writer *out) {
  for (next_op next = {.previous = ""};; next = (next_op){.previous = next.found}) {
    visit_lowering_rules(consider_rule, &next);
    for (size_t i = 0; decomposed_op(i); i++) consider_op(&next, decomposed_op(i));
    if (!next.found) return;
    writer_format(out, "%s\n", next.found);
  }
}
