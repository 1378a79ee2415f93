#include "transforms/fold/kernel.h"

#define UNARY(ops, op) {ops, run_elementwise, "p", op, false}
#define BINARY(ops, op) {ops, run_elementwise, "pp", op, false}
#define REDUCTION(ops, op) {ops, run_reduce, "pk", op, false}

// clang-format off
static const kernel kernels[] = {
    UNARY("Abs ComplexAbs", OP_ABS), UNARY("Neg", OP_NEG), UNARY("Sign", OP_SIGN),
    UNARY("Square", OP_SQUARE), UNARY("Reciprocal Inv", OP_RECIPROCAL),
    UNARY("Invert LogicalNot", OP_INVERT), UNARY("Floor", OP_FLOOR), UNARY("Ceil", OP_CEIL),
    UNARY("Rint Round", OP_RINT), UNARY("Sqrt", OP_SQRT), UNARY("Rsqrt", OP_RSQRT),
    UNARY("Exp", OP_EXP), UNARY("Expm1", OP_EXPM1), UNARY("Log", OP_LOG), UNARY("Log1p", OP_LOG1P),
    UNARY("Sin", OP_SIN), UNARY("Cos", OP_COS), UNARY("Tan", OP_TAN),
    UNARY("Asin", OP_ASIN), UNARY("Acos", OP_ACOS), UNARY("Atan", OP_ATAN),
    UNARY("Sinh", OP_SINH), UNARY("Cosh", OP_COSH), UNARY("Tanh", OP_TANH),
    UNARY("Asinh", OP_ASINH), UNARY("Acosh", OP_ACOSH), UNARY("Atanh", OP_ATANH),
    UNARY("Erf", OP_ERF), UNARY("Erfc", OP_ERFC),
    UNARY("IsNan", OP_IS_NAN), UNARY("IsInf", OP_IS_INF), UNARY("IsFinite", OP_IS_FINITE),
    UNARY("Real", OP_REAL), UNARY("Imag", OP_IMAG), UNARY("Conj", OP_CONJ),

    BINARY("Add AddV2", OP_ADD), BINARY("Sub", OP_SUB), BINARY("Mul", OP_MUL),
    BINARY("Div", OP_DIV), BINARY("RealDiv", OP_REAL_DIV), BINARY("TruncateDiv", OP_TRUNCATE_DIV),
    BINARY("FloorDiv", OP_FLOOR_DIV), BINARY("Mod TruncateMod", OP_TRUNCATE_MOD),
    BINARY("FloorMod", OP_FLOOR_MOD), BINARY("Pow", OP_POW), BINARY("Atan2", OP_ATAN2),
    BINARY("Maximum", OP_MAXIMUM), BINARY("Minimum", OP_MINIMUM),
    BINARY("BitwiseAnd LogicalAnd", OP_AND), BINARY("BitwiseOr LogicalOr", OP_OR),
    BINARY("BitwiseXor", OP_XOR), BINARY("LeftShift", OP_LEFT_SHIFT),
    BINARY("RightShift", OP_RIGHT_SHIFT), BINARY("Complex", OP_COMPLEX),
    BINARY("Equal", OP_EQUAL), BINARY("NotEqual", OP_NOT_EQUAL),
    BINARY("Less", OP_LESS), BINARY("LessEqual", OP_LESS_EQUAL),
    BINARY("Greater", OP_GREATER), BINARY("GreaterEqual", OP_GREATER_EQUAL),

    {"Cast", run_cast, .needs = "p"},
    {"Bitcast", run_bitcast, .needs = "k"},
    {"SelectV2", run_select, .needs = "ppp"},
    {"Select", run_select, "ppp", .variant = true},
    {"Range", run_range, .needs = "kkk"},

    REDUCTION("Sum", OP_ADD), REDUCTION("Prod", OP_MUL), REDUCTION("Max", OP_MAXIMUM),
    REDUCTION("Min", OP_MINIMUM), REDUCTION("All", OP_AND), REDUCTION("Any", OP_OR),
    {"ArgMax", run_arg_reduce, "kk", .operation = OP_GREATER},
    {"ArgMin", run_arg_reduce, "kk", .operation = OP_LESS},
    {"Cumsum", run_scan, "kk", .operation = OP_ADD},
    {"Cumprod", run_scan, "kk", .operation = OP_MUL},
    {"MatMul BatchMatMul BatchMatMulV2 BatchMatMulV3", run_matmul, .needs = "kk"},

    /* Whatever else these do, any output that they give is their first input. */
    {"Identity Snapshot StopGradient PreventGradient GuaranteeConst DeepCopy CheckNumerics "
     "CheckNumericsV2 DebugIdentity DebugIdentityV2 DebugGradientIdentity Print EnsureShape "
     "Switch RefSwitch _SwitchN Enter Exit NextIteration TPUReplicatedOutput",
     run_forward, .needs = "ps*"},
    {"IdentityN", run_forward_each, .needs = "s*"},
    {"Reshape", run_reshape, "pp", .variant = true},
    {"ExpandDims Squeeze", run_reshape, .needs = "pk*"},
    {"Fill", run_fill, .needs = "kp"},
    {"ZerosLike", run_fill_like, .needs = "s"},
    {"OnesLike", run_fill_like, "s", .variant = true},
    {"BroadcastTo", run_broadcast_to, .needs = "pk"},
    {"Tile", run_tile, .needs = "pk"},
    {"Transpose", run_transpose, .needs = "pk"},
    {"ReverseV2", run_reverse, .needs = "pk"},
    {"Pack", run_pack, .needs = "p*"},
    {"ConcatV2", run_concat, .needs = "p*k"},
    {"Concat", run_concat, "kp*", .variant = true},
    {"Pad PadV2", run_pad, .needs = "pkp*"},
    {"MirrorPad", run_mirror_pad, .needs = "pk"},

    {"Slice", run_slice, .needs = "pkk"},
    {"StridedSlice", run_strided_slice, .needs = "pkkk"},
    {"Unpack", run_unpack, .needs = "p"},
    {"SplitV", run_split, .needs = "pkk"},
    {"Split", run_split, "kp", .variant = true},
    {"Gather GatherV2", run_gather, .needs = "pkk*"},
    {"GatherNd", run_gather_nd, .needs = "pk"},
    {"DynamicPartition", run_dynamic_partition, .needs = "pk"},
    {"DynamicStitch ParallelDynamicStitch", run_dynamic_stitch, .needs = "p*"},

    {"Shape ShapeN VariableShape", run_shape, .needs = "s*"},
    {"Size", run_size, .needs = "s"},
    {"Rank", run_rank, .needs = "s"},
    {"BroadcastArgs", run_broadcast_args, .needs = "pp"},
    {"BroadcastGradientArgs", run_broadcast_gradient_args, .needs = "kk"},
    {"ConcatOffset", run_concat_offset, .needs = "kpp*"},
    {"InvertPermutation", run_invert_permutation, .needs = "k"},
    {"ListDiff", run_list_diff, .needs = "kk"},
};
// clang-format on

bool kernels_index(arena *memory, string_map *out) {
  for (size_t i = 0; i < COUNT_OF(kernels); i++)
    if (!string_map_put_words(memory, out, kernels[i].ops, &kernels[i])) return false;
  return true;
}

/* The letter of `needs` for an input, or 0 if the op cannot have `count` inputs. */
static char need_of(const char *needs, size_t index, size_t count) {
  size_t length = strlen(needs), star = span_find((span){needs, length}, '*');
  if (star == length) return count == length ? needs[index] : '\0';
  if (count < length - 2) return '\0';
  if (index < star - 1) return needs[index];
  return count - index < length - star ? needs[length - (count - index)] : needs[star - 1];
}

static bool is_numeric(DataType dtype) {
  const dtype_info *type = dtype_describe(dtype);
  return type && type->size && !dtype_is_ref(dtype);
}

/* Whether the inputs are known well enough that some element of an output may be. */
static bool can_start(const kernel_call *call) {
  size_t count = call->node->inputs.count;
  bool has_partial = false, has_value = false;
  for (size_t i = 0; i < count; i++) {
    const fold_operand *input = &call->inputs[i];
    char need = need_of(call->op->needs, i, count);
    uint64_t elements = 0;
    if (need == 's') continue;
    if (!need || (need == 'k' && (!input->value || input->value->unknown)) ||
        !is_numeric(input->dtype) || !shape_is_evaluable(input->shape, &elements))
      return false;
    has_partial |= need == 'p';
    has_value |= need == 'p' && input->value;
  }
  return count > 0 && call->node->output_count > 0 && is_numeric(call->outputs->dtype) &&
         (has_value || !has_partial);
}

/* Gives the inputs of which only the shape is known a value, so that kernels need not ask. */
static bool fill_in_values(kernel_call *call) {
  static const char zero[sizeof(double[2])];
  static const bool unknown = true;
  size_t count = call->node->inputs.count;
  fold_operand *inputs = NULL;
  for (size_t i = 0; i < count; i++) {
    fold_operand given = call->inputs[i];
    if (need_of(call->op->needs, i, count) != 'p') continue;
    call->is_partial |= !given.value || given.value->unknown;
    if (given.value) continue;
    if (!inputs) inputs = arena_copy(call->memory, call->inputs, count * sizeof *inputs);
    partial_tensor *value = ARENA_NEW(call->memory, partial_tensor);
    if (!inputs || !value) return false;
    *value =
        (partial_tensor){{.dtype = given.dtype, .shape = given.shape, .bytes = zero}, &unknown};
    (void)shape_element_count(given.shape, &value->view.count);
    value->view.stored = value->view.count > 0;
    inputs[i].value = value;
  }
  if (inputs) call->inputs = inputs;
  return true;
}

/* Drops the flags of a value that is all known, and a value that is all unknown. */
static void normalize(fold_operand *output) {
  partial_tensor *value = (partial_tensor *)output->value; /* The kernel has just made it. */
  if (!value || !value->unknown) return;
  if (!memchr(value->unknown, true, value->view.stored))
    value->unknown = NULL;
  else if (!memchr(value->unknown, false, value->view.stored))
    output->value = NULL;
}

fold_outcome fold_evaluate(arena *memory, const kernel *op, const graph_node *node,
                           const fold_operand *inputs, fold_operand *outputs, uint64_t *room) {
  kernel_call call = {memory, op, node, inputs, outputs, .room = *room};
  if (!can_start(&call)) return FOLD_DECLINED;
  if (!fill_in_values(&call)) return FOLD_NO_MEMORY;
  bool is_done = op->run(&call);
  *room = call.room;
  if (call.exhausted) return FOLD_NO_MEMORY;
  for (size_t i = 0; is_done && i < node->output_count; i++) normalize(&outputs[i]);
  return is_done ? FOLD_DONE : FOLD_DECLINED;
}
