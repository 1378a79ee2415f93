/* TensorFlow reads these attributes as it infers shapes, so an op list does not show the rules.
 * It does not read those of most gradients. The facts come from running 1.14, 2.4 and 2.19. */
#include "versions/window_attrs.h"

/* The axes on which a list must be positive. */
enum { NO_AXES = 0, BATCH = 1, SPACE = 2, CHANNELS = 4 };

typedef struct window_op {
  const char *op; /* With a last '*', all that start so. */
  size_t rank;
  unsigned strides, dilations;
  bool is_depthwise;
} window_op;

static const window_op window_ops[] = {
    {"Conv2D", 4, SPACE, .dilations = SPACE},
    {"_FusedConv2D", 4, SPACE, .dilations = SPACE},
    {"QuantizedConv2D*", 4, SPACE, .dilations = SPACE},
    {"Conv3D", 5, SPACE, .dilations = SPACE},
    {"_FusedConv3D", 5, SPACE, .dilations = SPACE},
    {"DepthwiseConv2dNative", 4, SPACE, SPACE, .is_depthwise = true},
    {"_FusedDepthwiseConv2dNative", 4, SPACE, SPACE, .is_depthwise = true},
    {"QuantizedDepthwiseConv2D*", 4, SPACE, SPACE, .is_depthwise = true},
    {"FusedPadConv2D", 4, .strides = SPACE},
    {"FusedResizeAndPadConv2D", 4, .strides = SPACE},
    {"AvgPool", 4, .strides = SPACE},
    {"QuantizedAvgPool", 4, .strides = SPACE},
    {"AvgPool3D", 5, .strides = SPACE},
    {"MaxPool3D", 5, .strides = SPACE},
    {"_QuantizedMaxPool3D", 5, .strides = SPACE},
    {"MaxPool3DGradGrad", 5, .strides = SPACE},
    {"MaxPool", 4, .strides = SPACE | CHANNELS},
    {"MaxPoolGradGrad", 4, .strides = SPACE | CHANNELS},
    {"MaxPoolWithArgmax", 4, .strides = SPACE | CHANNELS},
    {"MaxPoolGradGradWithArgmax", 4, .strides = SPACE | CHANNELS},
    {"QuantizedMaxPool", 4, .strides = SPACE | CHANNELS},
    /* Their strides matter only once the image has a size, which is for the shape rules. */
    {"Dilation2D", 4, .strides = NO_AXES},
    {"ExtractImagePatches", 4, .strides = NO_AXES},
    {"ExtractVolumePatches", 5, .strides = NO_AXES},
};

/* A list with an item for each axis of the image. */
typedef struct list_rule {
  const char *name;
  unsigned positive_on;
  bool takes_int64;
  release_set releases;
} list_rule;

static const window_op *find_window_op(const char *op) {
  for (size_t i = 0; i < COUNT_OF(window_ops); i++) {
    const char *pattern = window_ops[i].op;
    size_t size = strcspn(pattern, "*");
    if (strncmp(op, pattern, size) == 0 && (pattern[size] || !op[size])) return &window_ops[i];
  }
  return NULL;
}

static unsigned kind_of_axis(const graph_node *node, size_t rank, size_t axis) {
  bool channels_first = op_find_attr(node->info->def, "data_format") &&
                        span_starts_with(attr_as_string(node_attr(node, "data_format")), "NC");
  if (axis == 0) return BATCH;
  return axis == (channels_first ? 1 : rank - 1) ? CHANNELS : SPACE;
}

/* NULL if the op has no such list, if a caller supplies it, or if it breaks the op's definition,
 * which other rules report. */
static const AttrValue__ListValue *find_list(const graph_node *node, const char *name) {
  const AttrDef *attr = op_find_attr(node->info->def, name);
  const AttrValue *value = attr ? node_attr(node, name) : NULL;
  if (!value || value->value_case != ATTR_KIND(LIST)) return NULL;
  return attr->has_minimum && (int64_t)value->list->n_i < attr->minimum ? NULL : value->list;
}

static void check_list(findings *found, size_t rank, list_rule rule) {
  const graph_node *node = found->node;
  const AttrValue__ListValue *list = find_list(node, rule.name);
  if (!list) return;
  finding_kind what = {CAUSE_ATTR_VALUE, .releases = rule.releases};
  if (list->n_i != rank) {
    findings_add(found, what, "%s needs %zu values in '%s', not %zu", node->op, rank, rule.name,
                 list->n_i);
    return;
  }
  for (size_t axis = 0; axis < rank; axis++) {
    int64_t item = list->i[axis];
    if (item < 1 && (rule.positive_on & kind_of_axis(node, rank, axis)))
      findings_add(found, what, "%s needs '%s' to be positive, not %lld", node->op, rule.name,
                   (long long)item);
    else if (!rule.takes_int64 && (item < INT32_MIN || item > INT32_MAX))
      findings_add(found, what, "%s needs '%s' to fit in 32 bits", node->op, rule.name);
  }
}

/* NULL if there is none. */
static const char *fault_of_paddings(const graph_node *node, size_t rank) {
  const AttrValue__ListValue *list = find_list(node, "explicit_paddings");
  span padding = attr_as_string(node_attr(node, "padding"));
  if (!list || !padding.size) return NULL;
  if (!span_is(padding, "EXPLICIT")) return list->n_i ? "only with EXPLICIT padding" : NULL;
  if (list->n_i != 2 * rank) return "only with two values for each axis";
  for (size_t i = 0; i < list->n_i; i++) {
    if (list->i[i] < 0) return "only if none is negative";
    if (list->i[i] && kind_of_axis(node, rank, i / 2) != SPACE)
      return "only if those of the batch and the channels are 0";
  }
  return NULL;
}

/* The releases from `name` on. */
static release_set releases_since(const char *name) {
  return releases_with_op_lists() & ~releases_before(name);
}

void window_attrs_check(findings *found) {
  const graph_node *node = found->node;
  bool has_strides = node_is_built_in(node) && attr_find(node->attrs, "strides");
  const window_op *row = has_strides ? find_window_op(node->op) : NULL;
  if (!row) return;
  release_set all = release_all();
  const list_rule rules[] = {
      {"strides", row->strides, .releases = all},
      {"ksize", NO_AXES, .releases = all},
      {"ksizes", NO_AXES, .releases = all},
      {"rates", NO_AXES, .releases = all},
      {"dilations", row->dilations, row->is_depthwise,
       row->is_depthwise ? releases_since("1.15") : all},
  };
  for (size_t i = 0; i < COUNT_OF(rules); i++) check_list(found, row->rank, rules[i]);
  if (text_equal(node->op, "MaxPoolWithArgmax"))
    check_list(found, row->rank,
               (list_rule){"ksize", BATCH | SPACE | CHANNELS, .releases = releases_since("2.5")});
  const char *fault = fault_of_paddings(node, row->rank);
  if (fault)
    findings_add(found, (finding_kind){CAUSE_ATTR_VALUE, .releases = all},
                 "%s takes 'explicit_paddings' %s", node->op, fault);
}
