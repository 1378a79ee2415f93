/* Where TensorFlow's own inference knows less than ours, or believes what need not be true. These
 * rules replace the others for graphferry-translate, and for finding what TensorFlow would refuse.
 */
#include <inttypes.h>

#include "transforms/shapes/infer_op.h"

/* A copy of the facts of the inputs, for a rule to see less of them. NULL without memory. */
static fact *copy_inputs(rule_context *c) {
  fact *inputs = STORE_ARRAY(c->store, fact, c->node->inputs.count);
  for (size_t i = 0; inputs && i < c->node->inputs.count; i++) inputs[i] = c->inputs[i];
  if (inputs) c->inputs = inputs;
  return inputs;
}

static void set_elements(rule_context *c, shape held) {
  set_subtype(c, 0, attr_as_type(node_attr(c->node, "element_dtype")), held);
}

/* It does not follow loops, so it gives up on their variables at once. */
static void enter(rule_context *c) {
  infer_forward(c);
  if (!bool_attr(c, "is_constant")) set_output(c, 0, UNRANKED_SHAPE);
}

/* It trusts each gradient to have the shape of its argument. */
static void symbolic_gradient(rule_context *c) {
  for (size_t i = 0; i < c->node->output_count; i++) {
    bool is_variable = input_fact(c, i).type.dtype == DT(RESOURCE);
    set_output(c, i, is_variable ? input_subshape(c, i, 0) : input(c, i));
  }
}

/* A sum of tensor lists holds what the last one does. */
static void sum(rule_context *c) {
  infer_same(c);
  hold_like_inputs(c, c->node->inputs.count - 1, c->node->inputs.count);
}

/* A handle that does not say what it holds is taken to hold what the others do. */
static void pack(rule_context *c) {
  infer_pack(c);
  size_t count = 0;
  fact *told = c->outputs->type.dtype == DT(VARIANT) || c->outputs->type.dtype == DT(RESOURCE)
                   ? copy_inputs(c)
                   : NULL;
  for (size_t i = 0; told && i < c->node->inputs.count; i++)
    if (told[i].type.subtype_count) told[count++] = told[i];
  if (count) hold_like_inputs(c, 0, count);
}

/* Two unknown sizes are taken to be equal. */
static void equal(rule_context *c) {
  compare_shapes(c, true);
}

/* Inputs that could be alike are taken to be so, though one may yet be broadcast. */
static void cross_entropy(rule_context *c) {
  if (shape_compatible(input(c, 0), input(c, 1)))
    apply_pattern(c, "bc,bc->b,bc");
  else
    infer_cross_entropy(c);
}

static void strided_slice(rule_context *c) {
  hold_like_inputs(c, 0, 1);
  if (!input_constant(c, 3)) return;
  fact *inputs = input_constant(c, 1) && input_constant(c, 2) ? NULL : copy_inputs(c);
  if (inputs) inputs[1].value = inputs[2].value = NULL;
  infer_strided_slice(c);
}

static void unique_slices(rule_context *c) {
  infer_unique_slices(c);
  set_output(c, 0, shape_of_rank(c, rank_of(input(c, 0))));
}

static void dense_bincount(rule_context *c) {
  if (input_constant(c, 1))
    infer_dense_bincount(c);
  else if (input(c, 0).rank > 0)
    set_output(c, 0, shape_of_rank(c, input(c, 0).rank));
}

static void fingerprint(rule_context *c) {
  bool is_named =
      c->node->inputs.count == 2 && node_has_trait(c->node->inputs.items[1].node, TRAIT_CONSTANT);
  apply_pattern(c, is_named ? "b*->b8" : "b*->b?");
}

/* The vectors that are not computed are taken to be empty. The kernels give another shape. */
static void svd(rule_context *c) {
  if (!bool_attr(c, "compute_uv")) set_outputs(c, SHAPE(c, 0));
  infer_svd(c);
}

static void eigenvalues(rule_context *c) {
  if (!bool_attr(c, "compute_v")) set_outputs(c, SHAPE(c, 0));
  infer_eigenvalues(c);
}

static void cudnn_rnn(rule_context *c) {
  infer_cudnn_rnn(c);
  set_output(c, 1, input(c, 1));
  shape cell = input(c, text_equal(c->node->op, "CudnnRNNV3") ? 2 : 1);
  set_output(c, 2, span_is(string_attr(c, "rnn_mode"), "lstm") ? cell : SCALAR_SHAPE);
}

static void require_stride(rule_context *c, int64_t stride) {
  if (stride < 1) contradict(c, "a stride must be positive, not %" PRId64, stride);
}

/* The sizes along the `axes` of an image are worked out all or none, and only in the first case
 * are their strides checked. */
static void slide_all_or_none(rule_context *c, rule *plain, int64_t axes, bool knows_window) {
  const AttrValue__ListValue *strides = attr_as_list(node_attr(c->node, "strides"));
  shape image = input(c, 0);
  if (knows_window && element_count(dims_before(dims_from(image, 1), axes)) != UNKNOWN_SIZE) {
    for (size_t axis = 1; axis <= (size_t)axes && axis < strides->n_i; axis++)
      require_stride(c, strides->i[axis]);
  } else if (image.rank > axes) {
    fact *inputs = copy_inputs(c);
    if (inputs) inputs->type.shape = shape_splice(c, image, 1, axes, shape_of_rank(c, axes));
  }
  plain(c);
}

static void dilation(rule_context *c) {
  slide_all_or_none(c, infer_dilation, 2, element_count(dims_before(input(c, 1), 2)) >= 0);
  set_output(c, 0, with_dim(c, c->outputs->type.shape, 3, dim(input(c, 1), 2)));
}

static void patches(rule_context *c) {
  slide_all_or_none(c, infer_patches, strstr(c->node->op, "Volume") ? 3 : 2, true);
}

/* The window and the strides are the last two inputs. */
static void pool_by_inputs(rule_context *c) {
  size_t last = c->node->inputs.count - 1;
  (void)size_merge(c, dim(input_of_rank(c, last - 1, 1), 0), 4);
  (void)size_merge(c, dim(input_of_rank(c, last, 1), 0), 4);
  if (!input_constant(c, last - 1) || !input_constant(c, last)) return;
  int64_t stride = 0;
  for (size_t axis = 1; input_item(c, last, axis, &stride); axis++) require_stride(c, stride);
  infer_pool(c);
}

static void conv_input_gradient(rule_context *c) {
  infer_conv_input_sizes(c);
  set_output(c, 0, with_dim(c, c->outputs->type.shape, 0, dim(input_of_rank(c, 2, 4), 0)));
}

/* An element shape counts only if it is all known. */
static void tensor_array(rule_context *c) {
  if (element_count(shape_attr(c, "element_shape", 0)) >= 0 ||
      bool_attr(c, "identical_element_shapes"))
    infer_tensor_array(c);
  else
    apply_pattern(c, "->2,");
}

static void tensor_array_gather(rule_context *c) {
  if (input_fact(c, 0).type.subtype_count == 0)
    infer_tensor_array_gather(c);
  else
    set_output(c, 0, shape_concat(c, input_of_rank(c, 1, 1), input_subshape(c, 0, 0)));
}

/* A list is taken to hold what it was declared to, whatever is put into it. */
static void list_from_tensor(rule_context *c) {
  infer_list_from_tensor(c);
  set_elements(c, input_as_shape(c, 1));
}

static void list_update(rule_context *c) {
  set_output(c, 0, SCALAR_SHAPE);
  set_elements(c, input_subshape(c, 0, 0));
}

static void list_resize(rule_context *c) {
  infer_forward(c);
  set_output(c, 0, SCALAR_SHAPE);
}

static void list_push_batch(rule_context *c) {
  infer_list_push_batch(c);
  set_elements(c, input_subshape(c, 0, 0));
}

static void list_append(rule_context *c) {
  infer_list_append(c);
  set_elements(c, input_subshape(c, !input_subshape(c, 0, 0).ranked, 0));
}

static void list_element_shape(rule_context *c) {
  if (input_subshape(c, 0, 0).ranked) set_output(c, 0, SHAPE(c, input_subshape(c, 0, 0).rank));
}

/* The op's element_shape, which is that of elements that were never set, is taken for all. */
static void list_get(rule_context *c) {
  set_output(c, 0, shape_merge(c, input_subshape(c, 0, 0), input_as_shape(c, 2)));
}

static const op_rule rules[] = {
    {"Enter", .infer = enter},
    {"SymbolicGradient", .infer = symbolic_gradient},
    {"AddN", .infer = sum},
    {"Pack", .infer = pack},
    {"Equal NotEqual", .infer = equal},
    {"SoftmaxCrossEntropyWithLogits", .infer = cross_entropy},
    {"Slice", .infer = infer_slice_sizes},
    {"StridedSlice", .infer = strided_slice},
    {"UniqueV2 UniqueWithCountsV2", .infer = unique_slices},
    {"DenseBincount", .infer = dense_bincount},
    {"LowerBound UpperBound", .pattern = "??,A->A"},
    {"SegmentMaxV2 SegmentMinV2 SegmentProdV2 SegmentSumV2", .pattern = "AB,A,#n->nB"},
    {"QueueSizeV2", .pattern = "A->A"},
    {"Fingerprint", .infer = fingerprint},
    {"Svd", .infer = svd},
    {"Eig SelfAdjointEigV2", .infer = eigenvalues},
    {"CudnnRNN CudnnRNNV2 CudnnRNNV3", .infer = cudnn_rnn},
    {"Dilation2D", .infer = dilation},
    {"ExtractImagePatches ExtractVolumePatches", .infer = patches},
    {"MaxPoolV2 MaxPoolGradGradV2", .infer = pool_by_inputs},
    {"Conv2DBackpropInput", .infer = conv_input_gradient},
    {"TensorArrayV3", .infer = tensor_array},
    {"TensorArrayGatherV3", .infer = tensor_array_gather},
    {"TensorListFromTensor", .infer = list_from_tensor},
    {"TensorListPushBack TensorListScatterIntoExistingList TensorListSetItem",
     .infer = list_update},
    {"TensorListResize", .infer = list_resize},
    {"TensorListPushBackBatch", .infer = list_push_batch},
    {"TensorListConcatLists", .infer = list_append},
    {"TensorListElementShape", .infer = list_element_shape},
    {"TensorListGetItem", .infer = list_get},
};

/* Whether the node is `tf.shape(x)[literal]`, or unpacks a shape. */
static bool picks_one_size(const rule_context *c) {
  const graph_node *node = c->node;
  for (size_t i = 0; i < node->inputs.count; i++) {
    const graph_node *source = node->inputs.items[i].node;
    if (i == 0 ? !text_equal(source->op, "Shape") : !node_has_trait(source, TRAIT_CONSTANT))
      return false;
  }
  return text_equal(node->op, "Unpack") || int_attr(c, "shrink_axis_mask", 0) == 1;
}

/* Whether it works out all the contents of the node's outputs: it runs stateless ops on constants,
 * and reads sizes off shapes. */
static bool folds_whole(const rule_context *c) {
  const graph_node *node = c->node;
  if (word_list_has("Shape Size Rank", node->op)) return true;
  if (node->kind == NODE_ENTER && !bool_attr(c, "is_constant")) return false;
  for (size_t i = picks_one_size(c); i < node->inputs.count; i++)
    if (!c->inputs[i].value || c->inputs[i].only_as_shape) return false;
  return !node->info->def->is_stateful && !text_equal(node->op, "ShapeN");
}

/* It knows the contents of some tensors without knowing their shapes, so the folding has its own
 * copy of both the inputs and the outputs. It knows nothing of a list but its type. */
static void fold(const op_tables *tables, rule_context *given) {
  rule_context c = *given;
  const graph_node *node = c.node;
  fact *outputs = c.outputs;
  for (size_t i = 0; i < node->output_count; i++) outputs[i].list = NULL;
  bool is_folded = folds_whole(&c);
  bool follows_sizes =
      word_list_has("Cast Concat ConcatV2 Pack Shape ShapeN StridedSlice VariableShape", node->op);
  fact *inputs = is_folded || follows_sizes ? copy_inputs(&c) : NULL;
  if (!inputs || !(c.outputs = STORE_ARRAY(c.store, fact, node->output_count))) return;
  for (size_t i = 0; i < node->inputs.count; i++)
    if (inputs[i].value) inputs[i].type.shape = inputs[i].value->view.shape;
  memcpy(c.outputs, outputs, node->output_count * sizeof *outputs);
  apply_op_rule(&c, string_map_get(&tables->rules, span_of(node->op)));
  fold_small_outputs(tables, &c);
  for (size_t i = 0; i < node->output_count; i++) {
    const partial_tensor *value = c.outputs[i].value;
    bool is_whole = value && is_folded && !value->unknown;
    outputs[i].only_as_shape = value && !is_whole && follows_sizes && value->view.shape.rank == 1;
    if (is_whole || outputs[i].only_as_shape) outputs[i].value = value;
  }
}

bool op_tables_use_tensorflow_rules(arena *memory, op_tables *tables) {
  tables->fold = fold;
  return index_op_rules(memory, rules, COUNT_OF(rules), &tables->rules);
}
