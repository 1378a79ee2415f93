/* Turns SpaceToBatchND, Conv2D and BatchToSpaceND back into one dilated convolution. A convolution
 * along one axis has an ExpandDims and a Squeeze around its Conv2D.
 *
 * A depthwise or 3-D convolution stays as it is: on a CPU, some releases ignore or refuse their
 * dilations. */
#include "transforms/optimize/sweep.h"

/* TensorFlow 1.6, whose Conv2D was the first to dilate on a CPU, wrote this version. */
enum { FIRST_DILATING_PRODUCER = 26 };

typedef struct dilated_conv {
  graph_node *to_batch, *expand, *conv, *squeeze, *to_space;
  size_t axes;
} dilated_conv;

/* The node that gives input 0, if it is this op and has no other reader. */
static graph_node *sole_source(const sweep *s, const graph_node *node, const char *op) {
  graph_node *source = node ? node->inputs.items[0].node : NULL;
  if (!source || !text_equal(source->op, op)) return NULL;
  const node_state *state = state_of(s, source);
  return state->purity == PURE && !state->is_untouchable && state->reader_count == 1 ? source
                                                                                     : NULL;
}

static bool is_all_ones(const graph_node *node, const char *key) {
  const AttrValue__ListValue *list = attr_as_list(node_attr(node, key));
  for (size_t i = 0; i < list->n_i; i++)
    if (list->i[i] != 1) return false;
  return true;
}

/* Whether the two add and remove the height of an image. */
static bool add_height(sweep *s, const dilated_conv *found) {
  const tensor_view *added = known_value(s, found->expand->inputs.items[1]);
  const AttrValue__ListValue *removed = attr_as_list(node_attr(found->squeeze, "squeeze_dims"));
  int64_t axis = added && added->count == 1 ? tensor_integer(added, 0) : 0;
  return (axis == 1 || axis == -3) && removed->n_i == 1 && (*removed->i == 1 || *removed->i == -3);
}

static bool find_pattern(sweep *s, graph_node *last, dilated_conv *found) {
  *found = (dilated_conv){.to_space = last, .squeeze = sole_source(s, last, "Squeeze"), .axes = 2};
  graph_node *conv = found->conv = sole_source(s, found->squeeze ? found->squeeze : last, "Conv2D");
  if (found->squeeze) {
    found->expand = sole_source(s, conv, "ExpandDims");
    found->axes = 1;
  }
  found->to_batch = sole_source(s, found->squeeze ? found->expand : conv, "SpaceToBatchND");
  if (!conv || !found->to_batch || (found->squeeze && !add_height(s, found))) return false;
  /* A grouped convolution, too, has no dilations in some releases. */
  int64_t channels = dim(input_shape(s, conv, 0), 3);
  return channels >= 0 && channels == dim(input_shape(s, conv, 1), 2) &&
         conv->outputs->dtype == DT(FLOAT) && is_all_ones(conv, "strides") &&
         is_all_ones(conv, "dilations") &&
         span_is(attr_as_string(node_attr(conv, "padding")), "VALID") &&
         span_is(attr_as_string(node_attr(conv, "data_format")), "NHWC");
}

/* Fills in the dilations, and gives the padding that is left once the crops are taken off. NULL if
 * that is neither VALID nor SAME. */
static const char *find_padding(sweep *s, const dilated_conv *found, int64_t *dilations) {
  const tensor_view *block = known_value(s, found->to_batch->inputs.items[1]);
  const tensor_view *paddings = known_value(s, found->to_batch->inputs.items[2]);
  const tensor_view *block_back = known_value(s, found->to_space->inputs.items[1]);
  const tensor_view *crops = known_value(s, found->to_space->inputs.items[2]);
  if (!block || !paddings || !block_back || !crops || block->count != found->axes ||
      block_back->count != found->axes || paddings->count != 2 * found->axes ||
      crops->count != 2 * found->axes)
    return NULL;
  bool is_valid = true, is_same = true;
  for (size_t i = 0; i < found->axes; i++) {
    size_t axis = i + 3 - found->axes;
    int64_t rate = dilations[axis] = tensor_integer(block, i);
    int64_t window = dim(input_shape(s, found->conv, 1), (int64_t)axis - 1);
    if (rate < 1 || rate > INT32_MAX || rate != tensor_integer(block_back, i) || window < 1 ||
        window > INT32_MAX)
      return NULL;
    int64_t total = (window - 1) * rate, wanted[] = {total / 2, total - total / 2};
    for (size_t side = 0; side < COUNT_OF(wanted); side++) {
      int64_t added = tensor_integer(paddings, 2 * i + side);
      int64_t cropped = tensor_integer(crops, 2 * i + side);
      if (added < 0 || cropped < 0) return NULL;
      is_valid &= added == cropped;
      is_same &= added - cropped == wanted[side];
    }
  }
  /* SAME would pad the added height too. */
  is_same &= found->axes == 2 || dim(input_shape(s, found->conv, 1), 0) == 1;
  return is_valid ? "VALID" : is_same ? "SAME" : NULL;
}

static void dilate(sweep *s, const dilated_conv *found) {
  static const int64_t ones[] = {1, 1, 1, 1};
  arena *memory = s->graph->memory;
  int64_t *dilations = arena_copy(memory, ones, sizeof ones);
  const char *padding =
      sweep_require(s, dilations != NULL) ? find_padding(s, found, dilations) : NULL;
  if (!padding) return;
  graph_node *first = found->expand ? found->expand : found->conv;
  first->inputs.items[0] = found->to_batch->inputs.items[0];
  inherit_waits(s, first, found->to_batch, 0);
  sweep_set_attr(s, found->conv, "dilations", attr_int_list(memory, dilations, COUNT_OF(ones)));
  sweep_set_attr(s, found->conv, "padding", attr_string(memory, span_of(padding)));
  sweep_rename_node(s, found->conv);
  if (found->expand) {
    sweep_rename_node(s, found->expand);
    sweep_rename_node(s, found->squeeze);
  }
  replace_with_input(s, found->to_space, 0);
}

void restore_dilations(sweep *s) {
  for (size_t i = s->order.count; i-- > 0 && sweep_require(s, true);) {
    graph_node *node = s->order.items[i];
    const node_state *state = state_of(s, node);
    dilated_conv found;
    if (state->is_live && state->purity == PURE && text_equal(node->op, "BatchToSpaceND") &&
        find_pattern(s, node, &found) &&
        (graph_producer(s->graph) >= FIRST_DILATING_PRODUCER ||
         attr_find(found.conv->attrs, "dilations")))
      dilate(s, &found);
  }
}
