/* Convolutions and pooling in terms of their plainest kind: channels last, one group, and no
 * dilation. */
#include "transforms/decompose/builders.h"

enum { IMAGE_RANK_LIMIT = 5, GROUP_LIMIT = 4096 };

static size_t image_rank(const graph_node *node) {
  return attr_as_string(node_attr(node, "data_format")).size;
}

/* Bits for the inputs that are images, and for those that have an item for each axis of one. */
typedef struct layout {
  const char *op_part;
  unsigned images, vectors;
  bool gives_image;
} layout;

/* The first row whose text is in the op's name counts. */
static const layout layouts[] = {
    {"BackpropInput", 4, 1, true}, {"BackpropFilter", 5, 0, false},
    {"BatchNormGrad", 3, 0, true}, {"AvgPoolGrad", 2, 1, true},
    {"AvgPool3DGrad", 2, 1, true}, {"MaxPoolGrad", 7, 0, true},
    {"MaxPoolV2", 1, 6, true},     {"", 1, 0, true},
};

/* Reorders a list that has `width` items for each axis. */
static void reorder_attr(rewriter *rewrite, graph_edge of, const char *key, const int64_t *order,
                         size_t width) {
  const AttrValue__ListValue *list = attr_as_list(node_attr(rewrite->node, key));
  if (list->n_i != image_rank(rewrite->node) * width) return;
  int64_t *items = ARENA_ARRAY(rewrite->graph->memory, int64_t, list->n_i);
  if (!rewrite_require(rewrite, items != NULL) || !items) return;
  for (size_t i = 0; i < list->n_i; i++)
    items[i] = list->i[(size_t)order[i / width] * width + i % width];
  rewrite_set_on(rewrite, of, key, attr_int_list(rewrite->graph->memory, items, list->n_i));
}

bool expand_channels_first(rewriter *rewrite) {
  graph_node *node = rewrite->node;
  if (!node_has_channels_first(node) || image_rank(node) < 4 || image_rank(node) > IMAGE_RANK_LIMIT)
    return false;
  const layout *row = layouts;
  while (!strstr(node->op, row->op_part)) row++;
  size_t rank = image_rank(node);
  const int64_t *there = rank == 4 ? (int64_t[]){0, 2, 3, 1} : (int64_t[]){0, 2, 3, 4, 1};
  const int64_t *back = rank == 4 ? (int64_t[]){0, 3, 1, 2} : (int64_t[]){0, 4, 1, 2, 3};
  graph_edge order = rewrite_vector(rewrite, there, rank);
  for (size_t i = 0; i < node->inputs.count; i++) {
    graph_edge input = rewrite_input(rewrite, i);
    bool is_spatial = shape_equal(edge_type(input).shape, (shape){true, 1, (int64_t[]){2}});
    if (row->images >> i & 1) input = EMIT(rewrite, "Transpose", input, order);
    if (row->vectors >> i & 1 && !is_spatial) input = EMIT(rewrite, "Gather", input, order);
    node->inputs.items[i] = input;
  }
  graph_edge copy = rewrite_copy(rewrite), result = copy;
  span format = span_of(rank == 4 ? "NHWC" : "NDHWC");
  rewrite_set_on(rewrite, copy, "data_format", attr_string(rewrite->graph->memory, format));
  reorder_attr(rewrite, copy, "strides", there, 1);
  reorder_attr(rewrite, copy, "ksize", there, 1);
  reorder_attr(rewrite, copy, "dilations", there, 1);
  reorder_attr(rewrite, copy, "explicit_paddings", there, 2);
  if (row->gives_image)
    result = EMIT(rewrite, "Transpose", copy, rewrite_vector(rewrite, back, rank));
  rewrite_forward_copy(rewrite, result, copy);
  return true;
}

bool node_is_dilated(const graph_node *node) {
  const AttrValue__ListValue *rates = attr_as_list(node_attr(node, "dilations"));
  for (size_t i = 0; i < rates->n_i; i++)
    if (rates->i[i] > 1) return true;
  return false;
}

/* Reads the dilations of the spatial axes, and gives their number: 0 if they are malformed. */
static size_t read_rates(const graph_node *node, int64_t rates[IMAGE_RANK_LIMIT]) {
  const AttrValue__ListValue *list = attr_as_list(node_attr(node, "dilations"));
  if (list->n_i != image_rank(node) || list->n_i < 4 || list->n_i > IMAGE_RANK_LIMIT) return 0;
  for (size_t i = 0; i + 2 < list->n_i; i++) {
    rates[i] = list->i[i + 1 + node_has_channels_first(node)];
    if (rates[i] < 1 || rates[i] > 1024) return 0;
  }
  return list->n_i - 2;
}

/* Puts zeros between the filter's taps. It is the first of a batch of zeros, which BatchToSpaceND
 * interleaves. */
bool expand_dilation(rewriter *rewrite) {
  int64_t rates[IMAGE_RANK_LIMIT], crops[2 * IMAGE_RANK_LIMIT] = {0}, batch = 1;
  size_t axes = read_rates(rewrite->node, rates);
  if (!axes) return false;
  for (size_t i = 0; i < axes; i++) {
    crops[2 * i + 1] = rates[i] - 1;
    batch *= rates[i];
  }
  graph_edge filter = rewrite_input(rewrite, 1), first = rewrite_int(rewrite, 0);
  int64_t pads[2 * (IMAGE_RANK_LIMIT + 1)] = {0, batch - 1};
  filter = EMIT(rewrite, "ExpandDims", filter, first);
  filter = EMIT(rewrite, "Pad", filter,
                rewrite_ints(rewrite, pads, (shape){true, 2, (int64_t[]){(int64_t)axes + 3, 2}}));
  graph_edge block = rewrite_vector(rewrite, rates, axes);
  filter = EMIT(rewrite, "BatchToSpaceND", filter, block,
                rewrite_ints(rewrite, crops, (shape){true, 2, (int64_t[]){(int64_t)axes, 2}}));
  rewrite->node->inputs.items[1] = EMIT(rewrite, "Gather", filter, first);
  rewrite_unset(rewrite, "dilations");
  return true;
}

/* Takes the gradient of the filter with the zeros, and then its taps. */
bool expand_filter_gradient_dilation(rewriter *rewrite) {
  int64_t rates[IMAGE_RANK_LIMIT] = {1, 1, 1, 1, 1};
  size_t rank = read_rates(rewrite->node, rates) + 2;
  if (rank == 2) return false;
  graph_edge steps = rewrite_vector(rewrite, rates, rank), one = rewrite_int(rewrite, 1);
  graph_edge sizes = EMIT(rewrite, "Sub", rewrite_input(rewrite, 1), one);
  sizes = EMIT(rewrite, "Add", EMIT(rewrite, "Mul", sizes, steps), one);
  rewrite->node->inputs.items[1] = sizes;
  rewrite_unset(rewrite, "dilations");
  graph_edge whole = rewrite_copy(rewrite);
  rewrite_replace(rewrite, "StridedSlice",
                  EDGES(whole, EMIT(rewrite, "ZerosLike", sizes), sizes, steps));
  return true;
}

int64_t convolution_groups(const graph_node *node, shape image, shape filter) {
  size_t rank = image_rank(node);
  if (rank < 4 || image.rank != rank || filter.rank != rank) return 0;
  int64_t channels = image.dims[node_has_channels_first(node) ? 1 : rank - 1];
  int64_t of_group = filter.dims[rank - 2];
  return channels > 0 && of_group > 0 && channels % of_group == 0 ? channels / of_group : 0;
}

static bool can_be_depthwise(const rewriter *rewrite, shape filter) {
  const graph_node *node = rewrite->node;
  const AttrValue__ListValue *strides = attr_as_list(node_attr(node, "strides"));
  return filter.rank == 4 && filter.dims[2] == 1 && strides->n_i == 4 &&
         rewrite_is_float(rewrite) &&
         strides->i[2] == strides->i[node_has_channels_first(node) ? 3 : 1] &&
         !node_is_dilated(node);
}

bool expand_groups(rewriter *rewrite) {
  graph_node *node = rewrite->node;
  graph_edge image = rewrite_input(rewrite, 0), filter = rewrite_input(rewrite, 1);
  int64_t groups = convolution_groups(node, edge_type(image).shape, edge_type(filter).shape);
  if (groups < 2) return false;
  if (can_be_depthwise(rewrite, edge_type(filter).shape)) {
    graph_edge window = rewrite_slice(rewrite, EMIT(rewrite, "Shape", filter), 0, 2);
    graph_edge sizes = rewrite_concat(rewrite, 0, EDGES(window, INTS(rewrite, groups, -1)));
    rewrite_replace(rewrite, "DepthwiseConv2dNative",
                    EDGES(image, EMIT(rewrite, "Reshape", filter, sizes)));
    return true;
  }
  if (groups > GROUP_LIMIT) return false;
  graph_edge *parts = ARENA_ARRAY(rewrite->scratch, graph_edge, (size_t)groups);
  if (!rewrite_require(rewrite, parts != NULL) || !parts) return false;
  int64_t channels = node_has_channels_first(node) ? 1 : -1;
  const AttrValue *count = attr_int(rewrite->graph->memory, groups);
  image = rewrite_emit_with(rewrite, "Split", "num_split", count,
                            EDGES(rewrite_int(rewrite, channels), image));
  filter = rewrite_emit_with(rewrite, "Split", "num_split", count,
                             EDGES(rewrite_int(rewrite, -1), filter));
  for (uint32_t i = 0; i < groups; i++) {
    node->inputs.items[0] = sibling_output(image, i);
    node->inputs.items[1] = sibling_output(filter, i);
    parts[i] = rewrite_copy(rewrite);
  }
  rewrite_forward(rewrite,
                  EDGES(rewrite_concat(rewrite, channels, (edge_list){parts, (size_t)groups})));
  return true;
}

/* The op Conv takes images of either rank. */
bool decompose_conv(rewriter *rewrite) {
  const graph_node *node = rewrite->node;
  size_t rank = attr_as_list(node_attr(node, "strides"))->n_i;
  if (attr_as_int(node_attr(node, "batch_dims"), 0) != 1 || (rank != 4 && rank != 5) ||
      (rank == 5 && attr_as_list(node_attr(node, "explicit_paddings"))->n_i))
    return false;
  static const char *const formats[2][2] = {{"NHWC", "NCHW"}, {"NDHWC", "NCDHW"}};
  bool is_first = span_is(attr_as_string(node_attr(node, "data_format")), "CHANNELS_FIRST");
  if (!attr_as_list(node_attr(node, "dilations"))->n_i) rewrite_unset(rewrite, "dilations");
  rewrite_rename(rewrite, rank == 4 ? "Conv2D" : "Conv3D");
  span format = span_of(formats[rank - 4][is_first]);
  rewrite_set(rewrite, "data_format", attr_string(rewrite->graph->memory, format));
  return true;
}
