#include "inspect/equality.h"

#include <fnmatch.h>
#include <math.h>

bool attr_is_ignored(const graphferry_diff_options *options, const char *key) {
  for (size_t i = 0; i < options->ignore_attributes.count; i++)
    if (fnmatch(options->ignore_attributes.items[i], key, 0) == 0) return true;
  return false;
}

bool attr_pairs_next(attr_pairs *pairs) {
  const AttrEntry *heads[2];
  for (int side = 0; side < 2; side++) {
    attr_map map = pairs->maps[side];
    heads[side] = pairs->next[side] < map.count ? map.entries[pairs->next[side]] : NULL;
  }
  if (heads[0] && heads[1]) {
    int order = strcmp(heads[0]->key, heads[1]->key);
    if (order) heads[order < 0] = NULL;
  }
  for (int side = 0; side < 2; side++) {
    pairs->values[side] = heads[side] ? heads[side]->value : NULL;
    if (!heads[side]) continue;
    pairs->key = heads[side]->key;
    pairs->next[side]++;
  }
  return heads[0] || heads[1];
}

static double error_between(double a, double b) {
  if (a == b || (isnan(a) && isnan(b))) return 0;
  return isnan(a) || isnan(b) ? INFINITY : fabs(a - b);
}

static bool is_tolerated(const graphferry_diff_options *options, double error, double magnitude) {
  return has_tolerance(options) && isfinite(error) &&
         (error <= options->absolute_tolerance ||
          error <= options->absolute_tolerance + options->relative_tolerance * magnitude);
}

/* Through integers, since a double cannot tell large ones apart. */
static double integer_error(const tensor_view *a, const tensor_view *b, uint64_t index) {
  int64_t x = tensor_integer(a, index);
  int64_t y = tensor_integer(b, index);
  bool x_is_less = a->dtype == DT(UINT64) ? (uint64_t)x < (uint64_t)y : x < y;
  return (double)(x_is_less ? (uint64_t)y - (uint64_t)x : (uint64_t)x - (uint64_t)y);
}

static bool element_differs(const graphferry_diff_options *options, const tensor_view *a,
                            const tensor_view *b, uint64_t index, double *error) {
  if (span_equal(tensor_element(a, index), tensor_element(b, index))) return false;
  dtype_family family = dtype_describe(a->dtype)->family;
  if (family != DTYPE_FLOAT && family != DTYPE_COMPLEX) {
    *error = family == DTYPE_STRING ? -1 : integer_error(a, b, index);
    return true;
  }
  double magnitude = 0;
  *error = 0;
  for (int part = 0; part <= (family == DTYPE_COMPLEX); part++) {
    double reference = tensor_number(b, index, part);
    *error = hypot(*error, error_between(tensor_number(a, index, part), reference));
    magnitude = hypot(magnitude, reference);
  }
  return !is_tolerated(options, *error, magnitude);
}

graphferry_tensor_difference tensor_compare(const graphferry_diff_options *options,
                                            const tensor_view *a, const tensor_view *b) {
  graphferry_tensor_difference found = {.element_count = a->count};
  uint64_t stored = a->stored > b->stored ? a->stored : b->stored;
  size_t size = dtype_describe(a->dtype)->size;
  if (size && stored && a->stored == b->stored && memcmp(a->bytes, b->bytes, stored * size) == 0)
    return found;
  for (uint64_t i = 0; i < stored; i++) {
    double error;
    if (!element_differs(options, a, b, i, &error)) continue;
    if (!found.differing) found.first = i;
    if (!found.differing || error > found.largest_error) found.largest_error = error;
    found.differing += i + 1 == stored ? a->count - i : 1; /* The last stands for the rest. */
  }
  return found;
}

bool tensor_read(equality *rules, const TensorProto *proto, tensor_view *out) {
  graphferry_status status = tensor_decode(rules->memory, proto, out, NULL);
  if (status == GRAPHFERRY_NO_MEMORY) rules->out_of_memory = true;
  return status == GRAPHFERRY_OK && dtype_describe(out->dtype)->family != DTYPE_HANDLE;
}

/* All of a tensor but its elements and their encoding. */
static TensorProto tensor_frame(const TensorProto *proto) {
  TensorProto residual = {.base = proto->base, .dtype = proto->dtype};
  if (proto->tensor_shape && !message_is_empty(&proto->tensor_shape->base))
    residual.tensor_shape = proto->tensor_shape;
  return residual;
}

static bool tensors_same(equality *rules, const TensorProto *a, const TensorProto *b) {
  if (message_equal(&a->base, &b->base)) return true;
  if (rules->options.exact && !has_tolerance(&rules->options)) return false;
  TensorProto residuals[2] = {tensor_frame(a), tensor_frame(b)};
  tensor_view views[2];
  if (!message_equal(&residuals[0].base, &residuals[1].base) || !tensor_read(rules, a, &views[0]) ||
      !tensor_read(rules, b, &views[1]))
    return false;
  bool same_encoding = a->tensor_content.len == b->tensor_content.len &&
                       tensor_list_length(a) == tensor_list_length(b) &&
                       a->version_number == b->version_number &&
                       !a->tensor_shape == !b->tensor_shape;
  return (same_encoding || !rules->options.exact) &&
         !tensor_compare(&rules->options, &views[0], &views[1]).differing;
}

static bool floats_same(const equality *rules, const float *a, const float *b) {
  return span_equal((span){(const char *)a, sizeof *a}, (span){(const char *)b, sizeof *b}) ||
         is_tolerated(&rules->options, error_between(*a, *b), fabsf(*b));
}

static bool names_same(equality *rules, span a, span b, bool is_note) {
  if (!rules->same_function) return span_equal(a, b);
  return rules->same_function(rules->user, (function_reference){a, is_note},
                              (function_reference){b, is_note});
}

AttrValue unknown_fields_of(const ProtobufCMessage *message) {
  AttrValue holder = ATTR_VALUE__INIT;
  holder.base.n_unknown_fields = message->n_unknown_fields;
  holder.base.unknown_fields = message->unknown_fields;
  return holder;
}

static bool unknown_fields_same(const ProtobufCMessage *a, const ProtobufCMessage *b) {
  if (!a->n_unknown_fields && !b->n_unknown_fields) return true;
  AttrValue holders[2] = {unknown_fields_of(a), unknown_fields_of(b)};
  return attr_equal(&holders[0], &holders[1]);
}

/* This and the next go on after a difference, so that `same_function` sees every call site. */
static bool funcs_same(equality *rules, const NameAttrList *a, const NameAttrList *b) {
  bool same = names_same(rules, span_of(a->name), span_of(b->name), false);
  for (attr_pairs pairs = {.maps = {attrs_of_func(a), attrs_of_func(b)}}; attr_pairs_next(&pairs);)
    if (!attr_is_ignored(&rules->options, pairs.key))
      same &= attrs_same(rules, pairs.key, pairs.values[0], pairs.values[1]);
  return same && unknown_fields_same(&a->base, &b->base);
}

static bool lists_same(equality *rules, AttrValue__ListValue a, AttrValue__ListValue b) {
  if (a.n_f != b.n_f || a.n_tensor != b.n_tensor || a.n_func != b.n_func) return false;
  bool same = true;
  for (size_t i = 0; i < a.n_f; i++) same &= floats_same(rules, &a.f[i], &b.f[i]);
  for (size_t i = 0; i < a.n_tensor; i++) same &= tensors_same(rules, a.tensor[i], b.tensor[i]);
  for (size_t i = 0; i < a.n_func; i++) same &= funcs_same(rules, a.func[i], b.func[i]);
  a.n_f = b.n_f = a.n_tensor = b.n_tensor = a.n_func = b.n_func = 0;
  return same && message_equal(&a.base, &b.base);
}

bool attrs_same(equality *rules, const char *key, const AttrValue *a, const AttrValue *b) {
  if (!a || !b) return a == b;
  if (a->value_case != b->value_case || !unknown_fields_same(&a->base, &b->base)) return false;
  if (attr_notes_function(key, a))
    return names_same(rules, attr_as_string(a), attr_as_string(b), true);
  switch (a->value_case) {
  case ATTR_KIND(F): return floats_same(rules, &a->f, &b->f);
  case ATTR_KIND(TENSOR): return tensors_same(rules, a->tensor, b->tensor);
  case ATTR_KIND(FUNC): return funcs_same(rules, a->func, b->func);
  case ATTR_KIND(LIST): return lists_same(rules, *a->list, *b->list);
  default: return attr_equal(a, b);
  }
}

bool attr_is_default(equality *rules, const graph_node *node, const AttrEntry *entry) {
  equality plain = {.memory = rules->memory};
  bool same = attrs_same(&plain, entry->key, entry->value, node_default(node, entry->key));
  rules->out_of_memory |= plain.out_of_memory;
  return same;
}
