/* Rules for ops that slide a window over an image, or cut it into blocks. */
#include <inttypes.h>

#include "transforms/shapes/rules.h"

enum { IMAGE_RANK_LIMIT = 5 };

/* Where an image has its axes. The batch is always first. */
typedef struct image_layout {
  int64_t rank, channels, first_spatial;
} image_layout;

/* False for a layout that packs channels into a further axis. */
static bool find_layout(const rule_context *c, image_layout *out) {
  span format = string_attr(c, "data_format");
  bool is_volume = strstr(c->node->op, "3D") || strstr(c->node->op, "Volume");
  bool channels_first = span_starts_with(format, "NC");
  out->rank = is_volume ? 5 : 4;
  out->channels = channels_first ? 1 : out->rank - 1;
  out->first_spatial = channels_first ? 2 : 1;
  return format.size <= IMAGE_RANK_LIMIT;
}

static int64_t list_item(const rule_context *c, const char *name, int64_t index, int64_t fallback) {
  const AttrValue__ListValue *list = attr_as_list(node_attr(c->node, name));
  return (size_t)index < list->n_i ? list->i[index] : fallback;
}

/* How many windows fit along an axis. */
static int64_t window_count(rule_context *c, int64_t axis, int64_t size, int64_t window,
                            int64_t stride) {
  span padding = string_attr(c, "padding");
  if (size < 0 || stride <= 0) return UNKNOWN_SIZE;
  if (span_is(padding, "SAME")) return size / stride + (size % stride != 0);
  if (span_is(padding, "EXPLICIT")) {
    size = size_add(size, size_add(list_item(c, "explicit_paddings", 2 * axis, UNKNOWN_SIZE),
                                   list_item(c, "explicit_paddings", 2 * axis + 1, UNKNOWN_SIZE)));
  }
  int64_t dilation = list_item(c, "dilations", axis, list_item(c, "rates", axis, 1));
  int64_t reach = window > 0 ? size_add(size_multiply(window - 1, dilation), 1) : UNKNOWN_SIZE;
  if (size < 0 || reach < 0) return UNKNOWN_SIZE;
  if (size >= reach) return (size - reach) / stride + 1;
  /* The kernels round towards zero, so a window that is only a little too large gives nothing. */
  if ((reach - size) / 2 >= stride) {
    contradict(c, "a window of %" PRId64 " does not fit an axis of %" PRId64, reach, size);
  }
  return 0;
}

/* Slides a window of the leading sizes of `window` over `image`. An unranked `window` leaves the
 * sizes that it slides along unknown. */
static void slide_over(rule_context *c, shape image, image_layout layout, shape window,
                       int64_t channels) {
  int64_t sizes[IMAGE_RANK_LIMIT] = {dim(image, 0)};
  sizes[layout.channels] = channels;
  for (int64_t i = 0; i < layout.rank - 2; i++) {
    int64_t axis = layout.first_spatial + i;
    int64_t stride = list_item(c, "strides", axis, UNKNOWN_SIZE);
    int64_t size = window.ranked ? dim(image, axis) : UNKNOWN_SIZE;
    sizes[axis] = window_count(c, axis, size, dim(window, i), stride);
  }
  set_output(c, 0, shape_of_sizes(c, sizes, (size_t)layout.rank));
}

static void slide(rule_context *c, image_layout layout, shape window, int64_t channels) {
  slide_over(c, input_of_rank(c, 0, layout.rank), layout, window, channels);
}

/* The last two inputs are the paddings and the filter. A fourth, before them, is a new size. */
void infer_padded_conv(rule_context *c) {
  image_layout layout;
  if (!find_layout(c, &layout)) return;
  size_t last = c->node->inputs.count - 1;
  shape image = input_of_rank(c, 0, 4);
  if (last == 3) {
    shape size = input_as_whole_shape(c, 1);
    image = with_dim(c, with_dim(c, image, 1, dim(size, 0)), 2, dim(size, 1));
  }
  shape filter = input_of_rank(c, last, 4);
  slide_over(c, apply_paddings(c, image, last - 1, true), layout, filter, dim(filter, 3));
}

void infer_conv(rule_context *c) {
  image_layout layout;
  if (!find_layout(c, &layout)) return;
  shape filter = input_of_rank(c, 1, layout.rank);
  (void)size_divide(c, dim(input(c, 0), layout.channels), dim(filter, -2)); /* Into groups. */
  slide(c, layout, filter, dim(filter, -1));
}

void infer_depthwise_conv(rule_context *c) {
  image_layout layout;
  if (!find_layout(c, &layout)) return;
  shape filter = input_of_rank(c, 1, 4);
  int64_t channels = size_merge(c, dim(input(c, 0), layout.channels), dim(filter, 2));
  slide(c, layout, filter, size_multiply(channels, dim(filter, 3)));
}

void infer_dilation(rule_context *c) {
  image_layout layout;
  if (!find_layout(c, &layout)) return;
  shape filter = input_of_rank(c, 1, 3);
  int64_t channels = size_merge(c, dim(input(c, 0), 3), dim(filter, 2));
  slide(c, layout, filter, channels);
}

void infer_patches(rule_context *c) {
  image_layout layout;
  const AttrValue__ListValue *sizes = attr_as_list(node_attr(c->node, "ksizes"));
  if (!find_layout(c, &layout) || sizes->n_i != (size_t)layout.rank) return;
  shape window = shape_of_sizes(c, sizes->i + 1, sizes->n_i - 2);
  int64_t channels = size_multiply(element_count(window), dim(input(c, 0), -1));
  slide(c, layout, window, channels);
}

/* The window and the strides are attributes, or the last two inputs. Channels may be pooled too. */
void infer_pool(rule_context *c) {
  image_layout layout;
  if (!find_layout(c, &layout)) return;
  bool by_inputs = strstr(c->node->op, "V2") != NULL;
  size_t last = c->node->inputs.count - 1;
  shape image = input_of_rank(c, 0, layout.rank);
  int64_t sizes[IMAGE_RANK_LIMIT] = {dim(image, 0)};
  for (int64_t axis = 1; axis < layout.rank; axis++) {
    int64_t window = list_item(c, "ksize", axis, UNKNOWN_SIZE);
    int64_t stride = list_item(c, "strides", axis, UNKNOWN_SIZE);
    if (by_inputs) {
      (void)input_item(c, last - 1, (size_t)axis, &window);
      (void)input_item(c, last, (size_t)axis, &stride);
    }
    sizes[axis] = window_count(c, axis, dim(image, axis), window, stride);
  }
  set_outputs(c, shape_of_sizes(c, sizes, (size_t)layout.rank));
}

/* Input 0 holds the sizes of the whole result, or only its height and width. */
void infer_conv_input_sizes(rule_context *c) {
  image_layout layout;
  if (!find_layout(c, &layout)) return;
  shape result = input_as_shape(c, 0);
  if (rank_of(result) == 2) {
    shape others = SHAPE(c, UNKNOWN_SIZE, dim(input_of_rank(c, 1, 4), 2));
    result = shape_splice(c, others, layout.first_spatial, 0, result);
  }
  set_output(c, 0, shape_merge(c, result, shape_of_rank(c, 4)));
}

void infer_conv_input_gradient(rule_context *c) {
  infer_conv_input_sizes(c);
  shape result = c->outputs->type.shape;
  int64_t batch = size_merge(c, dim(input_of_rank(c, 2, 4), 0), dim(result, 0));
  set_output(c, 0, with_dim(c, result, 0, batch));
}

static void move_blocks(rule_context *c, bool into_channels) {
  image_layout layout;
  if (!find_layout(c, &layout)) return;
  shape result = input_of_rank(c, 0, 4);
  int64_t block = int_attr(c, "block_size", UNKNOWN_SIZE);
  for (int64_t axis = 1; axis < 4; axis++) {
    bool is_channels = axis == layout.channels;
    int64_t factor = is_channels ? size_multiply(block, block) : block;
    int64_t size = is_channels == into_channels ? size_multiply(dim(result, axis), factor)
                                                : size_divide(c, dim(result, axis), factor);
    result = with_dim(c, result, axis, size);
  }
  set_output(c, 0, result);
}

void infer_space_to_depth(rule_context *c) {
  move_blocks(c, true);
}

void infer_depth_to_space(rule_context *c) {
  move_blocks(c, false);
}

/* The ND ops take the block as input 1. The older ones have a square one, as an attribute. */
static shape find_block(rule_context *c) {
  if (c->node->inputs.count > 2) return input_as_whole_shape(c, 1);
  int64_t size = int_attr(c, "block_size", UNKNOWN_SIZE);
  return SHAPE(c, size, size);
}

static void move_batch_blocks(rule_context *c, bool into_batch) {
  shape block = find_block(c);
  if (!block.ranked) return;
  size_t paddings = c->node->inputs.count - 1;
  shape result =
      paddings > 1 ? input_of_least_rank(c, 0, (int64_t)block.rank + 1) : input_of_rank(c, 0, 4);
  for (size_t i = 0; i < block.rank; i++) {
    int64_t before = UNKNOWN_SIZE;
    int64_t after = UNKNOWN_SIZE;
    (void)input_item(c, paddings, 2 * i, &before);
    (void)input_item(c, paddings, 2 * i + 1, &after);
    int64_t padding = size_add(before, after);
    int64_t size = dim(result, (int64_t)i + 1);
    size = into_batch ? size_divide(c, size_add(size, padding), block.dims[i])
                      : size_subtract(c, size_multiply(size, block.dims[i]), padding);
    result = with_dim(c, result, (int64_t)i + 1, size);
  }
  int64_t batch = into_batch ? size_multiply(dim(result, 0), element_count(block))
                             : size_divide(c, dim(result, 0), element_count(block));
  set_output(c, 0, with_dim(c, result, 0, batch));
}

void infer_space_to_batch(rule_context *c) {
  move_batch_blocks(c, true);
}

void infer_batch_to_space(rule_context *c) {
  move_batch_blocks(c, false);
}
