#include "versions/casts.h"

#include "graph/signature.h"
#include "transforms/decompose/builders.h"
#include "versions/attributes.h"
#include "versions/kernels.h"
#include "versions/node_rules.h"

enum { ATTR_LIMIT = 4, CHOICE_LIMIT = 3 };

/* Attributes that give the type of indices and sizes, for which int32 is enough. */
static const char index_attrs[] =
    "Index TI Targmax Taxis Tblock_shape Tcrops Tidx Tindex Tindices Tk Tlabels Tlen Tmultiples "
    "Tnumsegments Tpaddings Tperm Tsegmentids Tshape Tshift index_type out_idx output_type "
    "shape_type";

/* Ops that copy or compare integers, or whose results wrap around: the low bits of the result
 * depend only on the low bits of the operands. So even uint64 can be run as int64. */
static const char wrapping_ops[] =
    "Add AddN AddV2 BatchMatMul BatchMatMulV2 BatchToSpaceND BiasAdd BiasAddGrad BitwiseAnd "
    "BitwiseOr BitwiseXor BroadcastTo Concat ConcatV2 ConjugateTranspose Cross Cumprod Cumsum "
    "DepthToSpace Diag DiagPart DynamicPartition DynamicStitch Einsum Equal ExtractImagePatches "
    "ExtractVolumePatches Fill Gather GatherNd GatherV2 Invert ListDiff MatMul MatrixBandPart "
    "MatrixDiag MatrixDiagPart MatrixDiagPartV2 MatrixDiagPartV3 MatrixDiagV2 MatrixDiagV3 "
    "MatrixSetDiag MatrixSetDiagV2 MatrixSetDiagV3 MirrorPad Mul Neg NotEqual OneHot OnesLike Pack "
    "Pad PadV2 ParallelDynamicStitch Prod ReverseSequence ReverseV2 Roll ScatterNd SegmentProd "
    "SegmentSum Select SelectV2 Slice Snapshot SpaceToBatchND SpaceToDepth SparseConcat "
    "SparseDenseCwiseAdd SparseDenseCwiseMul SparseFillEmptyRows SparseReduceSum "
    "SparseReduceSumSparse SparseReorder SparseSegmentSum SparseSegmentSumWithNumSegments "
    "SparseSlice SparseSplit SparseTensorDenseAdd SparseToDense Split SplitV Square "
    "SquaredDifference StridedSlice StridedSliceGrad Sub Sum TensorScatterAdd TensorScatterSub "
    "TensorScatterUpdate TensorStridedSliceUpdate Tile Transpose Unique UniqueV2 UniqueWithCounts "
    "Unpack UnsortedSegmentProd UnsortedSegmentSum Where ZerosLike";

/* Ops that give the same in any integer type that holds all values of the operands. */
static const char ordering_ops[] =
    "Abs ArgMax ArgMin AsString ClipByValue Div FloorDiv FloorMod Greater GreaterEqual Less "
    "LessEqual LowerBound MaxPool MaxPoolWithArgmax Maximum Mean Minimum Mod NthElement Pow Range "
    "Relu Relu6 ResizeBicubic ResizeBilinear ResizeNearestNeighbor SegmentMax SegmentMin Sign "
    "SparseReduceMax TensorScatterMax TensorScatterMin TopKV2 TruncateDiv TruncateMod UpperBound";

/* Likewise, but of no values they give the limit of their type. */
static const char limit_ops[] = "Max Min UnsortedSegmentMax UnsortedSegmentMin";

/* In float32, any other op on a shorter float differs only by rounding. */
static const char bit_ops[] =
    "Bitcast Cast Fingerprint NextAfter SerializeManySparse SerializeSparse "
    "SerializeTensor StatelessMultinomial UnsortedSegmentMax UnsortedSegmentMin";

typedef struct choice {
  const char *attr;
  DataType types[CHOICE_LIMIT]; /* The node's own comes first. */
  size_t count;
} choice;

static bool is_input_type(const OpDef *def, const char *attr) {
  for (size_t i = 0; i < def->n_input_arg; i++)
    if (text_equal(def->input_arg[i]->type_attr, attr)) return true;
  return false;
}

static void offer(choice *of, DataType dtype, bool is_exact) {
  if (is_exact && dtype != of->types[0]) of->types[of->count++] = dtype;
}

static choice list_types(const graph_node *node, const char *attr, const dtype_info *type) {
  choice found = {attr, {type->dtype}, 1};
  bool is_data = is_input_type(node->info->def, attr), is_signed = type->family == DTYPE_SIGNED;
  if (type->dtype == DT(HALF) || type->dtype == DT(BFLOAT16))
    offer(&found, DT(FLOAT), is_data && !word_list_has(bit_ops, node->op));
  if ((!is_signed && type->family != DTYPE_UNSIGNED && type->family != DTYPE_BOOL) ||
      *type->name == 'q')
    return found;
  bool is_ordered = word_list_has(ordering_ops, node->op) || word_list_has(limit_ops, node->op);
  /* Range calls the type of its values Tidx. */
  bool is_index = word_list_has(index_attrs, attr) && !text_equal(node->op, "Range");
  bool wraps = is_data && word_list_has(wrapping_ops, node->op);
  if (!is_index && !wraps && !(is_data && is_ordered)) return found;
  offer(&found, DT(INT32), is_index || type->size < 4 || (wraps && type->size == 4));
  offer(&found, DT(INT64), is_index || wraps || type->size < 8);
  return found;
}

static bool has_plain_operands(const graph_node *node) {
  const OpDef *def = node->info->def;
  for (size_t i = 0; i < def->n_input_arg; i++)
    if (def->input_arg[i]->is_ref) return false;
  for (size_t i = 0; i < node->inputs.count + node->output_count; i++) {
    value_type type = i < node->output_count
                          ? node->outputs[i]
                          : edge_type(node->inputs.items[i - node->output_count]);
    if (dtype_describe(type.dtype)->family == DTYPE_HANDLE) return false;
  }
  return node->output_count && !def->is_stateful && node->kind == NODE_OP &&
         !node_has_trait(node, TRAIT_INPUT);
}

static bool target_runs(const node_context *context, release_id target, attr_map attrs) {
  graph_node trial = *context->rewrite->node;
  trial.attrs = attrs;
  arena *scratch = context->rewrite->scratch;
  return !(kernels_missing(context, attrs) & release_bit(target)) &&
         rewrite_require(context->rewrite,
                         attributes_adapt(scratch, &trial, context->revisions, target)) &&
         node_rules_accept(&trial, context->revisions, target);
}

bool casts_find(const node_context *context, release_id target, attr_map *out) {
  rewriter *rewrite = context->rewrite;
  const graph_node *node = rewrite->node;
  if (!has_plain_operands(node)) return false;
  choice choices[ATTR_LIMIT];
  size_t count = 0, combinations = 1;
  for (size_t i = 0; i < node->info->def->n_attr && count < ATTR_LIMIT; i++) {
    const char *attr = node->info->def->attr[i]->name;
    const dtype_info *type = dtype_describe(attr_as_type(node_attr(node, attr)));
    if (!type) continue;
    choices[count] = list_types(node, attr, type);
    combinations *= choices[count].count;
    count += choices[count].count > 1;
  }
  for (size_t combination = 1; combination < combinations; combination++) {
    *out = node->attrs;
    for (size_t i = 0, rest = combination; i < count; rest /= choices[i++].count) {
      const AttrValue *type =
          attr_type(rewrite->scratch, choices[i].types[rest % choices[i].count]);
      if (!rewrite_require(rewrite, attr_set(rewrite->scratch, out, choices[i].attr, type)))
        return false;
    }
    if (target_runs(context, target, *out)) return true;
  }
  return false;
}

/* Brings the limits of the wider type into those of `type`. */
static graph_edge clamp(rewriter *rewrite, graph_edge value, const dtype_info *type) {
  DataType wide = edge_type(value).dtype;
  bool is_signed = type->family == DTYPE_SIGNED;
  graph_edge bound = rewrite_number(rewrite, (float)(1ULL << (8 * type->size - is_signed)), wide);
  graph_edge lowest = EMIT(rewrite, is_signed ? "Neg" : "ZerosLike", bound);
  graph_edge highest = EMIT(rewrite, "Sub", bound, rewrite_number(rewrite, 1, wide));
  return EMIT(rewrite, "Minimum", EMIT(rewrite, "Maximum", value, lowest), highest);
}

void casts_apply(rewriter *rewrite, attr_map attrs) {
  graph_node *node = rewrite->node;
  graph_edge *results = ARENA_ARRAY(rewrite->scratch, graph_edge, node->output_count);
  graph_edge copy = rewrite_copy(rewrite);
  for (size_t i = 0; i < attrs.count; i++) {
    const AttrEntry *entry = attrs.entries[i];
    if (entry->value->value_case == ATTR_KIND(TYPE))
      rewrite_set_on(rewrite, copy, entry->key,
                     attr_type(rewrite->graph->memory, entry->value->type));
  }
  if (!rewrite_require(rewrite, results != NULL) || !results) return;
  input_cursor cursor = node_expected_inputs(copy.node);
  DataType expected;
  for (size_t i = 0; i < node->inputs.count && input_cursor_next(&cursor, &expected); i++)
    copy.node->inputs.items[i] = rewrite_cast(rewrite, rewrite_input(rewrite, i), expected);
  for (uint32_t port = 0; port < node->output_count; port++) {
    const dtype_info *type = dtype_describe(node->outputs[port].dtype);
    graph_edge result = sibling_output(copy, port);
    if (edge_type(result).dtype != type->dtype && type->family != DTYPE_FLOAT &&
        word_list_has(limit_ops, node->op))
      result = clamp(rewrite, result, type);
    results[port] = rewrite_cast(rewrite, result, type->dtype);
  }
  rewrite_forward(rewrite, (edge_list){results, node->output_count});
}
