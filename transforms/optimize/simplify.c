/* Drops ops that change nothing, and joins those that follow one another. No rule here changes a
 * bit of any value: `x + 0.0` stays, since it turns -0 into 0. */
#include <math.h>

#include "transforms/fold/number.h"
#include "transforms/optimize/sweep.h"
#include "transforms/replace_op.h"

typedef bool simplifier(sweep *s, graph_node *node);

static shape output_shape(const sweep *s, graph_node *node) {
  return fact_of(s, (graph_edge){.node = node}).type.shape;
}

static size_t unknown_sizes(shape of) {
  size_t count = 0;
  for (uint32_t axis = 0; axis < of.rank; axis++) count += of.dims[axis] == UNKNOWN_SIZE;
  return count;
}

/* Whether the shape and the number of elements tell each other. */
static bool follows_from_count(shape of) {
  for (uint32_t axis = 0; axis < of.rank; axis++)
    if (of.dims[axis] == 0) return false;
  return of.ranked && unknown_sizes(of) <= 1;
}

/* A v1 variable lends its buffer to its readers, so `v * 1` is a way to keep its value of now. */
static bool needs_no_copy(const sweep *s, graph_edge edge) {
  return !s->shared->overwrites_tensors ||
         (!s->function->name && state_of(s, edge.node)->needs_no_wait);
}

static bool hand_on(sweep *s, graph_node *node, size_t index) {
  replace_with_input(s, node, index);
  return true;
}

/* The same for an op that would give a new buffer. */
static bool hand_on_uncopied(sweep *s, graph_node *node, size_t index) {
  return needs_no_copy(s, node->inputs.items[index]) && hand_on(s, node, index);
}

/* The node that gives input 0, if it is pure and is one of `ops`. */
static graph_node *producer(const sweep *s, const graph_node *node, const char *ops) {
  graph_node *source = node->inputs.items[0].node;
  const node_state *state = state_of(s, source);
  return state->purity == PURE && !state->is_untouchable && word_list_has(ops, source->op) ? source
                                                                                           : NULL;
}

/* Has the node read input 0 of its producer in place of the producer. */
static void skip_producer(sweep *s, graph_node *node) {
  const graph_node *skipped = node->inputs.items[0].node;
  node->inputs.items[0] = skipped->inputs.items[0];
  inherit_waits(s, node, skipped, 0);
  sweep_note_change(s, node);
}

/* For a node that undoes its producer. */
static bool cancel_producer(sweep *s, graph_node *node) {
  skip_producer(s, node);
  return hand_on(s, node, 0);
}

static void set_integers(sweep *s, graph_node *node, size_t index, const int64_t *items,
                         uint32_t count) {
  graph_edge old = node->inputs.items[index];
  DataType dtype = edge_type(old).dtype;
  char *bytes = arena_alloc(s->scratch, count, sizeof *items);
  int64_t *length = ARENA_NEW(s->scratch, int64_t);
  if (!sweep_require(s, bytes && length)) return;
  *length = count;
  for (size_t i = 0; i < count; i++)
    number_store(dtype, number_of(items[i]), bytes + i * dtype_describe(dtype)->size);
  tensor_view value = {dtype, {true, 1, length}, .count = count, .stored = count, .bytes = bytes};
  node->inputs.items[index] = sweep_add_constant(s, node, &value, old);
  sweep_note_change(s, node);
}

/* Whether every element of an input is this very number. */
static bool is_filled_with(sweep *s, const graph_node *node, size_t index, double wanted) {
  const tensor_view *value = known_value(s, node->inputs.items[index]);
  for (uint64_t i = 0; value && i < value->stored; i++) {
    double element = tensor_number(value, i, 0);
    if (element != wanted || !signbit(element) != !signbit(wanted)) return false;
  }
  return value && dtype_describe(value->dtype)->family != DTYPE_COMPLEX;
}

/* Whether broadcasting with `other` is sure to leave `of` as it is. */
static bool is_not_broadcast(shape of, shape other) {
  if (!other.ranked || other.rank > of.rank) return false;
  for (int64_t back = 1; back <= other.rank; back++)
    if (dim(other, -back) != 1 && (dim(other, -back) < 0 || dim(other, -back) != dim(of, -back)))
      return false;
  return true;
}

static bool drop_neutral(sweep *s, graph_node *node, size_t index, double neutral) {
  return is_filled_with(s, node, index, neutral) &&
         is_not_broadcast(input_shape(s, node, !index), input_shape(s, node, index)) &&
         hand_on_uncopied(s, node, !index);
}

static bool is_float(const graph_node *node) {
  return dtype_describe(node->outputs->dtype)->family == DTYPE_FLOAT;
}

static bool simplify_sum(sweep *s, graph_node *node) {
  double neutral = is_float(node) ? -0.0 : 0.0;
  return drop_neutral(s, node, 1, neutral) || drop_neutral(s, node, 0, neutral);
}

static bool simplify_difference(sweep *s, graph_node *node) {
  return drop_neutral(s, node, 1, 0);
}

static bool simplify_product(sweep *s, graph_node *node) {
  return drop_neutral(s, node, 1, 1) || drop_neutral(s, node, 0, 1);
}

static bool simplify_quotient(sweep *s, graph_node *node) {
  return drop_neutral(s, node, 1, 1);
}

static bool simplify_select(sweep *s, graph_node *node) {
  size_t chosen = is_filled_with(s, node, 0, 1) ? 1 : 2;
  shape kept = input_shape(s, node, chosen);
  bool has_its_shape =
      text_equal(node->op, "Select") || (is_not_broadcast(kept, input_shape(s, node, 0)) &&
                                         is_not_broadcast(kept, input_shape(s, node, 3 - chosen)));
  return (chosen == 1 || is_filled_with(s, node, 0, 0)) && has_its_shape &&
         hand_on_uncopied(s, node, chosen);
}

static bool simplify_involution(sweep *s, graph_node *node) {
  const graph_node *first = producer(s, node, node->op);
  return first && needs_no_copy(s, first->inputs.items[0]) && cancel_producer(s, node);
}

static bool simplify_alias(sweep *s, graph_node *node) {
  return hand_on(s, node, 0);
}

static bool simplify_copy(sweep *s, graph_node *node) {
  return hand_on_uncopied(s, node, 0);
}

static bool simplify_single_term(sweep *s, graph_node *node) {
  return node->inputs.count == 1 && hand_on(s, node, 0);
}

static bool simplify_single_part(sweep *s, graph_node *node) {
  return node->output_count == 1 && output_shape(s, node).ranked && hand_on(s, node, 1);
}

static bool simplify_tile(sweep *s, graph_node *node) {
  return input_shape(s, node, 0).ranked && is_filled_with(s, node, 1, 1) && hand_on(s, node, 0);
}

static bool simplify_pad(sweep *s, graph_node *node) {
  return input_shape(s, node, 0).ranked && is_filled_with(s, node, 1, 0) && hand_on(s, node, 0);
}

/* For ops that can keep the shape only by keeping every element where it is. */
static bool simplify_same_shape(sweep *s, graph_node *node) {
  shape result = output_shape(s, node);
  return result.ranked && !unknown_sizes(result) && shape_equal(result, input_shape(s, node, 0)) &&
         hand_on_uncopied(s, node, 0);
}

static bool simplify_strided_slice(sweep *s, graph_node *node) {
  return is_filled_with(s, node, 3, 1) && simplify_same_shape(s, node);
}

static bool simplify_slice(sweep *s, graph_node *node) {
  return is_filled_with(s, node, 1, 0) && simplify_same_shape(s, node);
}

static bool simplify_reverse(sweep *s, graph_node *node) {
  const tensor_view *axes = known_value(s, node->inputs.items[1]);
  return axes && axes->count == 1 && dim(input_shape(s, node, 0), tensor_integer(axes, 0)) == 1 &&
         hand_on_uncopied(s, node, 0);
}

static bool simplify_shape_check(sweep *s, graph_node *node) {
  const TensorShapeProto *wanted = attr_as_shape(node_attr(node, "shape"));
  shape known = input_shape(s, node, 0);
  if (!wanted || (!wanted->unknown_rank && rank_of(known) != (int64_t)wanted->n_dim)) return false;
  for (size_t axis = 0; axis < wanted->n_dim; axis++)
    if (wanted->dim[axis]->size >= 0 && wanted->dim[axis]->size != dim(known, (int64_t)axis))
      return false;
  return hand_on(s, node, 0);
}

/* The axis that an ExpandDims adds or a Squeeze removes, in the longer of its two shapes. */
static int64_t unit_axis(sweep *s, graph_node *node) {
  const AttrValue__ListValue *listed = attr_as_list(node_attr(node, "squeeze_dims"));
  const tensor_view *given = node->inputs.count > 1 ? known_value(s, node->inputs.items[1]) : NULL;
  if (given ? given->count != 1 : listed->n_i != 1) return -1;
  int64_t axis = given ? tensor_integer(given, 0) : listed->i[0];
  return axis < 0 ? axis + (given ? output_shape(s, node) : input_shape(s, node, 0)).rank : axis;
}

static const char reshaping_ops[] = "Reshape ExpandDims Squeeze";

static bool keeps_shape(shape before, shape after) {
  return follows_from_count(after) && shape_equal(before, after);
}

static bool simplify_unit_axis(sweep *s, graph_node *node) {
  shape result = output_shape(s, node);
  if (result.ranked && rank_of(input_shape(s, node, 0)) == result.rank) return hand_on(s, node, 0);
  graph_node *first = producer(s, node, reshaping_ops);
  if (!first) return false;
  bool is_inverse = !text_equal(first->op, node->op) && unit_axis(s, node) >= 0 &&
                    !text_equal(first->op, "Reshape") && unit_axis(s, node) == unit_axis(s, first);
  return (is_inverse || keeps_shape(input_shape(s, first, 0), result)) && cancel_producer(s, node);
}

/* Sizes that are computed become a constant if at most one is unknown, which -1 then stands for. */
static bool simplify_reshape(sweep *s, graph_node *node) {
  shape result = output_shape(s, node);
  const graph_node *sizes = node->inputs.items[1].node;
  bool is_own_shape =
      text_equal(sizes->op, "Shape") && edge_equal(sizes->inputs.items[0], node->inputs.items[0]);
  const tensor_view *given = known_value(s, node->inputs.items[1]);
  for (uint64_t i = 0; given && i < given->stored; i++)
    if (tensor_integer(given, i) < -1) return false;
  if (is_own_shape || keeps_shape(input_shape(s, node, 0), result)) return hand_on(s, node, 0);
  if (producer(s, node, reshaping_ops)) {
    skip_producer(s, node);
    return true;
  }
  if (given || !follows_from_count(result)) return false;
  for (uint32_t axis = 0; axis < result.rank; axis++)
    if (result.dims[axis] > INT32_MAX) return false;
  set_integers(s, node, 1, result.dims, result.rank);
  return true;
}

/* Gives the rank, or 0 unless input 1 is a known permutation that fits input 0. */
static uint32_t read_permutation(sweep *s, const graph_node *node, int64_t *out) {
  const tensor_view *order = known_value(s, node->inputs.items[1]);
  bool listed[FOLD_RANK_LIMIT] = {0};
  if (!order || order->shape.rank != 1 || order->count > FOLD_RANK_LIMIT) return 0;
  for (uint64_t i = 0; i < order->count; i++) {
    out[i] = tensor_integer(order, i);
    if ((uint64_t)out[i] >= order->count || listed[out[i]]) return 0;
    listed[out[i]] = true;
  }
  return rank_of(input_shape(s, node, 0)) == 1 && order->count != 1 ? 0 : (uint32_t)order->count;
}

static bool simplify_transpose(sweep *s, graph_node *node) {
  int64_t order[FOLD_RANK_LIMIT], earlier[FOLD_RANK_LIMIT];
  uint32_t rank = read_permutation(s, node, order), in_place = 0;
  while (in_place < rank && order[in_place] == in_place) in_place++;
  if (in_place == rank) return rank > 0 && hand_on(s, node, 0);
  const graph_node *first = producer(s, node, "Transpose");
  if (!first || read_permutation(s, first, earlier) != rank ||
      !needs_no_copy(s, first->inputs.items[0]))
    return false;
  for (uint32_t i = 0; i < rank; i++) order[i] = earlier[order[i]];
  skip_producer(s, node);
  set_integers(s, node, 1, order, rank);
  return true;
}

/* Whether `to` is of the same kind as `from`, and holds every value of it. */
static bool widens(const dtype_info *from, const dtype_info *to) {
  if (from->packed_as_proto || to->packed_as_proto) return false;
  if (from->family == DTYPE_FLOAT)
    return to->family == DTYPE_FLOAT && to->size > from->size && from->size > 1;
  if (from->family == DTYPE_BOOL) return to->family <= DTYPE_UNSIGNED && to->size > 1;
  bool are_integers = from->family >= DTYPE_SIGNED && from->family <= DTYPE_UNSIGNED;
  return are_integers && to->size > from->size &&
         (to->family == DTYPE_SIGNED || to->family == from->family);
}

static bool simplify_cast(sweep *s, graph_node *node) {
  const dtype_info *from = dtype_describe(edge_type(node->inputs.items[0]).dtype);
  const dtype_info *to = dtype_describe(node->outputs->dtype);
  if (from == to) return hand_on(s, node, 0);
  const graph_node *first = producer(s, node, "Cast");
  const dtype_info *origin = first ? dtype_describe(edge_type(first->inputs.items[0]).dtype) : NULL;
  /* Every release can cast to a type of 32 or 64 bits that is not unsigned. */
  bool has_kernel = origin == to || (to->size >= 4 && to->family != DTYPE_UNSIGNED);
  if (!origin || !from || !widens(origin, from) || !has_kernel ||
      attr_as_bool(node_attr(node, "Truncate"), false) || !needs_no_copy(s, first->inputs.items[0]))
    return false;
  skip_producer(s, node);
  sweep_set_attr(s, node, "SrcT", attr_type(s->graph->memory, origin->dtype));
  return true;
}

static bool is_scalar(sweep *s, const graph_node *node, size_t index, double wanted) {
  return rank_of(input_shape(s, node, index)) == 0 && is_filled_with(s, node, index, wanted);
}

/* The other term of a sum with the scalar `term`, or else the edge itself. */
static graph_edge without_term(sweep *s, graph_edge edge, double term) {
  const graph_node *sum = edge.node;
  for (size_t i = 0; word_list_has("Add AddV2", sum->op) && i < sum->inputs.count; i++)
    if (!state_of(s, sum)->is_untouchable && is_scalar(s, sum, i, term))
      return sum->inputs.items[!i];
  return edge;
}

/* The mask of a dropout that keeps everything is `floor(1 + noise)` or `noise >= 0`. */
static bool simplify_dropout_mask(sweep *s, graph_node *node) {
  bool is_floor = node->inputs.count == 1;
  graph_edge given = node->inputs.items[0], drawn = is_floor ? without_term(s, given, 1) : given;
  const graph_node *noise = without_term(s, drawn, 0).node;
  if (!text_equal(noise->op, "RandomUniform") || state_of(s, noise)->is_untouchable ||
      (is_floor ? edge_equal(drawn, given) : !is_scalar(s, node, 1, 0)) ||
      edge_type(noise->inputs.items[0]).dtype != DT(INT32))
    return false;
  DataType dtype = node->outputs->dtype;
  char *bytes = arena_alloc(s->scratch, 1, sizeof(double));
  if (!sweep_require(s, bytes != NULL)) return false;
  number_store(dtype, number_of(1), bytes);
  graph_edge sizes = noise->inputs.items[0];
  tensor_view value = {dtype, SCALAR_SHAPE, .count = 1, .stored = 1, .bytes = bytes};
  graph_edge one = sweep_add_constant(s, node, &value, sizes);
  inherit_waits(s, node, node, NO_INPUT);
  node_replace_op(node, "Fill");
  sweep_require(s, graph_add_input(s->graph, node, sizes) && graph_add_input(s->graph, node, one));
  sweep_set_attr(s, node, "T", attr_type(s->graph->memory, dtype));
  sweep_update_node(s, node);
  return true;
}

typedef struct simplifier_row {
  const char *ops; /* Separated by spaces. */
  simplifier *apply;
} simplifier_row;

static const simplifier_row simplifiers[] = {
    {"StopGradient PreventGradient", simplify_alias},
    {"Snapshot", simplify_copy},
    {"EnsureShape", simplify_shape_check},
    {"Add AddV2 LogicalOr", simplify_sum},
    {"Sub", simplify_difference},
    {"Mul LogicalAnd", simplify_product},
    {"Div RealDiv", simplify_quotient},
    {"Select SelectV2", simplify_select},
    {"Neg LogicalNot", simplify_involution},
    {"AddN", simplify_single_term},
    {"Split", simplify_single_part},
    {"Tile", simplify_tile},
    {"Pad PadV2", simplify_pad},
    {"BroadcastTo Sum Prod Max Min Mean All Any", simplify_same_shape},
    {"Slice", simplify_slice},
    {"StridedSlice", simplify_strided_slice},
    {"ReverseV2", simplify_reverse},
    {"ExpandDims Squeeze", simplify_unit_axis},
    {"Reshape", simplify_reshape},
    {"Transpose", simplify_transpose},
    {"Cast", simplify_cast},
    {"Floor GreaterEqual", simplify_dropout_mask},
};

bool simplifiers_index(arena *memory, string_map *out) {
  for (size_t i = 0; i < COUNT_OF(simplifiers); i++)
    if (!string_map_put_words(memory, out, simplifiers[i].ops, &simplifiers[i])) return false;
  return true;
}

bool simplify_node(sweep *s, graph_node *node) {
  const simplifier_row *row = string_map_get(&s->shared->simplifiers, span_of(node->op));
  const node_state *state = state_of(s, node);
  if (!row || node->outputs_unknown || !node->output_count || state->fails ||
      !dtype_describe(node->outputs->dtype))
    return false;
  for (size_t i = 0; i < node->inputs.count; i++)
    if (dtype_is_ref(edge_type(node->inputs.items[i]).dtype)) return false;
  return row->apply(s, node);
}
