/* Rules for ops that decode examples, bytes, images, sound and checkpoints. */
#include "graph/tensor.h"
#include "transforms/shapes/rules.h"

void infer_decode_image(rule_context *c) {
  if (bool_attr(c, "expand_animations")) return; /* A GIF has a further axis. */
  int64_t channels = int_attr(c, "channels", 0); /* 0 leaves it to the file. */
  shape crop = input_as_whole_shape(c, 1); /* DecodeAndCropJpeg has its y, x, height and width. */
  set_output(c, 0, SHAPE(c, dim(crop, 2), dim(crop, 3), channels ? channels : UNKNOWN_SIZE));
}

/* Input 1 is a length in bytes, which TensorFlow takes for a number of elements. */
void infer_padded_bytes(rule_context *c) {
  const dtype_info *element = dtype_describe(attr_as_type(node_attr(c->node, "out_type")));
  int64_t length = size_divide(c, input_as_size(c, 1), element ? (int64_t)element->size : 0);
  set_output(c, 0, shape_concat(c, input(c, 0), SHAPE(c, length)));
}

/* How often each field occurs, and then the values of each. */
void infer_decode_proto(rule_context *c) {
  set_outputs(c, shape_concat(c, input(c, 0), shape_of_rank(c, 1)));
  set_output(c, 0, shape_concat(c, input(c, 0), SHAPE(c, (int64_t)c->node->output_count - 1)));
}

static size_t type_count(const rule_context *c, const char *name) {
  return attr_as_list(node_attr(c->node, name))->n_type;
}

/* The attributes that list the types and shapes of some features. */
typedef struct feature_attrs {
  const char *sparse_types, *dense_types, *dense_shapes;
} feature_attrs;

/* From `*output` on come the indices, the values and the shapes of the sparse features, and then
 * the dense features. Each feature has the axes `leading` in front of its own. */
static void set_features(rule_context *c, size_t *output, feature_attrs attrs, shape leading) {
  int64_t rank = size_add(rank_of(leading), 1);
  shape sparse[] = {SHAPE(c, UNKNOWN_SIZE, rank), shape_of_rank(c, 1), SHAPE(c, rank)};
  for (size_t part = 0; part < COUNT_OF(sparse); part++) {
    for (size_t i = type_count(c, attrs.sparse_types); i > 0; i--) {
      set_output(c, (*output)++, sparse[part]);
    }
  }
  for (size_t i = 0, count = type_count(c, attrs.dense_types); i < count; i++) {
    set_output(c, (*output)++, shape_concat(c, leading, shape_attr(c, attrs.dense_shapes, i)));
  }
}

/* The values of the ragged features, and then how each is split among the examples. */
static void set_ragged_features(rule_context *c, size_t *output, const char *types, shape batch) {
  size_t count = type_count(c, types);
  shape values = shape_of_rank(c, 1);
  shape splits = SHAPE(c, size_add(dim(batch, 0), 1));
  for (size_t i = 0; i < 2 * count; i++) set_output(c, (*output)++, i < count ? values : splits);
}

void infer_parse_example(rule_context *c) {
  shape batch = input(c, 0);
  if (text_equal(c->node->op, "ParseExample")) batch = input_of_rank(c, 0, 1);
  if (text_equal(c->node->op, "ParseSingleExample")) batch = input_of_rank(c, 0, 0);
  size_t output = 0;
  set_features(c, &output, (feature_attrs){"sparse_types", "Tdense", "dense_shapes"}, batch);
  set_ragged_features(c, &output, "ragged_value_types", batch);
}

/* The context's features, its ragged ones, the features of each step, the lengths of the dense ones
 * among those, and their ragged ones, whose splits among the steps are the last vectors. */
void infer_parse_sequence(rule_context *c) {
  static const feature_attrs context = {"context_sparse_types", "Tcontext_dense",
                                        "context_dense_shapes"};
  static const feature_attrs steps = {"feature_list_sparse_types", "feature_list_dense_types",
                                      "feature_list_dense_shapes"};
  shape batch = input(c, 0);
  if (text_equal(c->node->op, "ParseSequenceExample")) batch = input_of_rank(c, 0, 1);
  if (text_equal(c->node->op, "ParseSingleSequenceExample")) batch = input_of_rank(c, 0, 0);
  shape vector = shape_of_rank(c, 1);
  set_outputs(c, vector);
  size_t output = 0;
  set_features(c, &output, context, batch);
  set_ragged_features(c, &output, "context_ragged_value_types", batch);
  set_features(c, &output, steps, shape_concat(c, batch, vector));
  for (size_t i = type_count(c, steps.dense_types); i > 0; i--) set_output(c, output++, batch);
  set_ragged_features(c, &output, "feature_list_ragged_value_types", batch);
}

/* Each window is padded to a power of two, and half of its spectrum is kept. */
void infer_spectrogram(rule_context *c) {
  shape sound = input_of_rank(c, 0, 2);
  int64_t window = int_attr(c, "window_size", 0);
  int64_t stride = int_attr(c, "stride", 0);
  if (window <= 1 || window > INT32_MAX || stride <= 0) return;
  int64_t length = dim(sound, 0);
  int64_t slices = length < window ? 0 : (length - window) / stride + 1;
  int64_t padded = 1;
  while (padded < window) padded *= 2;
  set_output(c, 0, SHAPE(c, dim(sound, 1), length < 0 ? UNKNOWN_SIZE : slices, padded / 2 + 1));
}

/* Reads a size from the front of `*text`, and skips one separator. */
static int64_t take_size(span *text) {
  int64_t size = UNKNOWN_SIZE;
  for (size_t digits = 0; text->size > 0; digits++) {
    char next = text->data[0];
    *text = span_after(*text, 1);
    if (next < '0' || next > '9') break;
    size = size_add(size_multiply(digits ? size : 0, 10), next - '0');
  }
  return size;
}

/* "10 4 2,5:-" is 5 rows from row 2, and all columns, of a 10 by 4 tensor. */
static shape shape_of_slice_spec(rule_context *c, span spec) {
  int64_t sizes[RANK_LIMIT];
  size_t rank = 0;
  while (span_find(spec, ' ') < spec.size && rank < RANK_LIMIT) sizes[rank++] = take_size(&spec);
  for (size_t axis = 0; axis < rank; axis++) {
    span extent = span_take(&spec, ':');
    if (span_is(extent, "-")) continue;
    (void)take_size(&extent);
    sizes[axis] = take_size(&extent);
  }
  return rank ? shape_of_sizes(c, sizes, rank) : UNRANKED_SHAPE;
}

/* The graph tells the shape only of a slice of a variable, in input 2. */
void infer_restore(rule_context *c) {
  if (c->node->inputs.count < 3) return;
  const graph_node *source = c->node->inputs.items[2].node;
  const TensorProto *proto = attr_as_tensor(attr_find(source->attrs, "value"));
  tensor_view specs;
  if (!node_has_trait(source, TRAIT_CONSTANT) || !proto || proto->dtype != DT(STRING) ||
      element_count(input(c, 2)) != (int64_t)c->node->output_count ||
      tensor_decode(c->store->memory, proto, &specs, NULL) != GRAPHFERRY_OK) {
    return;
  }
  for (size_t i = 0; i < c->node->output_count && i < specs.count; i++) {
    set_output(c, i, shape_of_slice_spec(c, tensor_element(&specs, i)));
  }
}
