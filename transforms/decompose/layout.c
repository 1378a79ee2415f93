/* Ops that fill tensors, and that move blocks of pixels between the axes. */
#include "transforms/decompose/builders.h"

static bool fill(rewriter *rewrite, graph_edge sizes, int value, DataType dtype) {
  return REPLACE(rewrite, "Fill", sizes, rewrite_number(rewrite, value, dtype));
}

static bool is_number(DataType dtype) {
  const dtype_info *type = dtype_describe(dtype);
  return type && type->size && !type->packed_as_proto;
}

static bool fill_like(rewriter *rewrite, int value) {
  return is_number(rewrite_dtype(rewrite)) &&
         fill(rewrite, EMIT(rewrite, "Shape", rewrite_input(rewrite, 0)), value,
              rewrite_dtype(rewrite));
}

bool decompose_zeros_like(rewriter *rewrite) {
  return fill_like(rewrite, 0);
}

bool decompose_ones_like(rewriter *rewrite) {
  return fill_like(rewrite, 1);
}

bool decompose_empty(rewriter *rewrite) {
  DataType dtype = attr_as_type(node_attr(rewrite->node, "dtype"));
  return is_number(dtype) && fill(rewrite, rewrite_input(rewrite, 0), 0, dtype);
}

bool decompose_pad(rewriter *rewrite) {
  return is_number(rewrite_dtype(rewrite)) &&
         REPLACE(rewrite, "PadV2", rewrite_input(rewrite, 0), rewrite_input(rewrite, 1),
                 rewrite_scalar(rewrite, 0));
}

bool decompose_gather(rewriter *rewrite) {
  return REPLACE(rewrite, "GatherV2", rewrite_input(rewrite, 0), rewrite_input(rewrite, 1),
                 rewrite_int(rewrite, 0));
}

/* The axis moves from first to last. */
bool decompose_concat(rewriter *rewrite) {
  size_t count = rewrite->node->inputs.count;
  graph_edge *inputs = ARENA_ARRAY(rewrite->scratch, graph_edge, count);
  if (!rewrite_require(rewrite, inputs != NULL) || !inputs) return false;
  for (size_t i = 0; i < count; i++) inputs[i] = rewrite_input(rewrite, (i + 1) % count);
  return rewrite_replace(rewrite, "ConcatV2", (edge_list){inputs, count});
}

bool decompose_conjugate_transpose(rewriter *rewrite) {
  return REPLACE(rewrite, "Transpose", rewrite_conjugate(rewrite, rewrite_input(rewrite, 0)),
                 rewrite_input(rewrite, 1));
}

bool decompose_one_hot(rewriter *rewrite) {
  enum { INDICES, DEPTH, ON, OFF };
  int64_t axis = attr_as_int(node_attr(rewrite->node, "axis"), -1);
  if (axis < -1 || axis > RANK_LIMIT) return false;
  graph_edge indices =
      EMIT(rewrite, "ExpandDims", rewrite_input(rewrite, INDICES), rewrite_int(rewrite, axis));
  graph_edge classes = rewrite_range(rewrite, rewrite_input(rewrite, DEPTH));
  if (axis >= 0) classes = rewrite_along_axis(rewrite, classes, indices, axis);
  DataType dtype = dtype_base(edge_type(indices).dtype) == DT(INT64) ? DT(INT64) : DT(INT32);
  graph_edge is_on = EMIT(rewrite, "Equal", rewrite_cast(rewrite, indices, dtype),
                          rewrite_cast(rewrite, classes, dtype));
  return REPLACE(rewrite, "SelectV2", is_on, rewrite_input(rewrite, ON),
                 rewrite_input(rewrite, OFF));
}

/* The last value is the stop itself, unless it is the only one. */
bool decompose_lin_space(rewriter *rewrite) {
  graph_edge start = rewrite_input(rewrite, 0), stop = rewrite_input(rewrite, 1),
             one = rewrite_int(rewrite, 1);
  graph_edge count = rewrite_cast(rewrite, rewrite_input(rewrite, 2), DT(INT32)),
             places = rewrite_range(rewrite, count);
  graph_edge steps = EMIT(rewrite, "Maximum", EMIT(rewrite, "Sub", count, one), one);
  graph_edge step = EMIT(rewrite, "RealDiv", EMIT(rewrite, "Sub", stop, start),
                         rewrite_cast(rewrite, steps, rewrite_dtype(rewrite)));
  graph_edge values =
      EMIT(rewrite, "Add", start,
           EMIT(rewrite, "Mul", step, rewrite_cast(rewrite, places, rewrite_dtype(rewrite))));
  return REPLACE(rewrite, "SelectV2", EMIT(rewrite, "Equal", places, steps), stop, values);
}

/* Reshapes to the first list of sizes, transposes, and reshapes to the second. */
static graph_edge rearrange(rewriter *rewrite, graph_edge x, edge_list split, const int64_t *order,
                            edge_list joined) {
  x = EMIT(rewrite, "Reshape", x, rewrite_emit(rewrite, "Pack", split));
  x = EMIT(rewrite, "Transpose", x, rewrite_vector(rewrite, order, split.count));
  return EMIT(rewrite, "Reshape", x, rewrite_emit(rewrite, "Pack", joined));
}

static bool move_blocks(rewriter *rewrite, bool to_depth) {
  int64_t block_size = attr_as_int(node_attr(rewrite->node, "block_size"), 0);
  if (block_size < 1 || block_size > INT16_MAX ||
      span_is(attr_as_string(node_attr(rewrite->node, "data_format")), "NCHW_VECT_C"))
    return false;
  graph_edge x = rewrite_input(rewrite, 0), block = rewrite_int(rewrite, block_size), from[4],
             to[4];
  if (rewrite_has_channels_first(rewrite))
    x = EMIT(rewrite, "Transpose", x, INTS(rewrite, 0, 2, 3, 1));
  graph_edge sizes = EMIT(rewrite, "Shape", x);
  for (int i = 0; i < 4; i++) to[i] = from[i] = rewrite_item(rewrite, sizes, i);
  for (int i = 1; i < 3; i++) to[i] = EMIT(rewrite, to_depth ? "Div" : "Mul", from[i], block);
  to[3] = EMIT(rewrite, to_depth ? "Mul" : "Div", from[3],
               rewrite_int(rewrite, block_size * block_size));
  x = rearrange(rewrite, x,
                to_depth ? EDGES(to[0], to[1], block, to[2], block, from[3])
                         : EDGES(from[0], from[1], from[2], block, block, to[3]),
                (int64_t[]){0, 1, 3, 2, 4, 5}, (edge_list){to, 4});
  if (rewrite_has_channels_first(rewrite))
    x = EMIT(rewrite, "Transpose", x, INTS(rewrite, 0, 3, 1, 2));
  return REPLACE(rewrite, "Identity", x);
}

bool decompose_space_to_depth(rewriter *rewrite) {
  return move_blocks(rewrite, true);
}

bool decompose_depth_to_space(rewriter *rewrite) {
  return move_blocks(rewrite, false);
}

enum { BLOCKED_RANK_LIMIT = 8, SPLIT_RANK_LIMIT = 2 * BLOCKED_RANK_LIMIT };

/* What SpaceToBatchND and BatchToSpaceND share. Axes 1 to `count` are cut into blocks. */
typedef struct blocking {
  size_t rank, count;
  graph_edge block[BLOCKED_RANK_LIMIT], block_size;
  graph_edge borders; /* The paddings or the crops, for every axis. */
} blocking;

/* SpaceToBatch and BatchToSpace have square blocks, whose size is an attribute. */
static bool read_blocking(rewriter *rewrite, blocking *out) {
  const AttrValue *side = node_attr(rewrite->node, "block_size");
  shape of_input = edge_type(rewrite_input(rewrite, 0)).shape,
        of_block = edge_type(rewrite_input(rewrite, 1)).shape;
  int64_t count = side ? 2 : of_block.rank == 1 ? of_block.dims[0] : UNKNOWN_SIZE;
  if (count < 0 || count >= of_input.rank || of_input.rank > BLOCKED_RANK_LIMIT) return false;
  *out = (blocking){.rank = of_input.rank, .count = (size_t)count};
  graph_edge block = side ? INTS(rewrite, attr_as_int(side, 0), attr_as_int(side, 0))
                          : rewrite_cast(rewrite, rewrite_input(rewrite, 1), DT(INT32));
  for (int64_t i = 0; i < count; i++) out->block[i] = rewrite_item(rewrite, block, i);
  out->block_size = rewrite_product(rewrite, block);
  graph_edge given = rewrite_cast(rewrite, rewrite_input(rewrite, side ? 1 : 2), DT(INT32));
  out->borders = EMIT(rewrite, "Pad", given,
                      rewrite_ints(rewrite, (int64_t[]){1, of_input.rank - 1 - count, 0, 0},
                                   (shape){true, 2, (int64_t[]){2, 2}}));
  return true;
}

/* The axes are split as [batch, size 1, block 1, ..., rest], and then the blocks go first. This
 * gives where each axis of that order comes from. */
static void order_blocks_first(const blocking *cut, int64_t order[SPLIT_RANK_LIMIT]) {
  int64_t count = (int64_t)cut->count;
  for (int64_t i = 0; i < (int64_t)cut->rank + count; i++)
    order[i] = i < count ? 2 * i + 2 : i == count ? 0 : i <= 2 * count ? 2 * (i - count) - 1 : i;
}

bool decompose_space_to_batch(rewriter *rewrite) {
  blocking cut;
  if (!is_number(rewrite_dtype(rewrite)) || !read_blocking(rewrite, &cut)) return false;
  graph_edge x = EMIT(rewrite, "Pad", rewrite_input(rewrite, 0), cut.borders),
             sizes = EMIT(rewrite, "Shape", x);
  graph_edge split[SPLIT_RANK_LIMIT], joined[BLOCKED_RANK_LIMIT];
  size_t rank = 0;
  for (size_t i = 0; i < cut.rank; i++) {
    bool is_cut = i && i <= cut.count;
    joined[i] = rewrite_item(rewrite, sizes, (int64_t)i);
    if (is_cut) joined[i] = EMIT(rewrite, "Div", joined[i], cut.block[i - 1]);
    split[rank++] = joined[i];
    if (is_cut) split[rank++] = cut.block[i - 1];
    if (!i) joined[i] = EMIT(rewrite, "Mul", joined[i], cut.block_size);
  }
  int64_t order[SPLIT_RANK_LIMIT];
  order_blocks_first(&cut, order);
  return REPLACE(
      rewrite, "Identity",
      rearrange(rewrite, x, (edge_list){split, rank}, order, (edge_list){joined, cut.rank}));
}

bool decompose_batch_to_space(rewriter *rewrite) {
  blocking cut;
  if (!read_blocking(rewrite, &cut)) return false;
  graph_edge x = rewrite_input(rewrite, 0), sizes = EMIT(rewrite, "Shape", x);
  graph_edge split[SPLIT_RANK_LIMIT], joined[BLOCKED_RANK_LIMIT];
  memcpy(split, cut.block, cut.count * sizeof *split);
  for (size_t i = 0; i < cut.rank; i++) {
    joined[i] = rewrite_item(rewrite, sizes, (int64_t)i);
    if (!i) joined[i] = EMIT(rewrite, "Div", joined[i], cut.block_size);
    split[cut.count + i] = joined[i];
    if (i && i <= cut.count) joined[i] = EMIT(rewrite, "Mul", joined[i], cut.block[i - 1]);
  }
  int64_t order[SPLIT_RANK_LIMIT], inverse[SPLIT_RANK_LIMIT];
  order_blocks_first(&cut, order);
  for (size_t i = 0; i < cut.rank + cut.count; i++) inverse[order[i]] = (int64_t)i;
  x = rearrange(rewrite, x, (edge_list){split, cut.rank + cut.count}, inverse,
                (edge_list){joined, cut.rank});
  graph_edge sides = EMIT(rewrite, "Transpose", cut.borders, INTS(rewrite, 1, 0));
  graph_edge kept = EMIT(rewrite, "Sub", EMIT(rewrite, "Shape", x),
                         EMIT(rewrite, "Sum", sides, rewrite_int(rewrite, 0)));
  return REPLACE(rewrite, "Slice", x, rewrite_item(rewrite, sides, 0), kept);
}

/* The window moves from inputs to attributes. */
bool decompose_max_pool_v2(rewriter *rewrite) {
  static const char *const keys[] = {"ksize", "strides"};
  enum { RANK = 4 };
  tensor_view given[2];
  int64_t *values = ARENA_ARRAY(rewrite->graph->memory, int64_t, 2 * RANK);
  if (!rewrite_require(rewrite, values != NULL) || !values) return false;
  for (size_t i = 0; i < 2; i++)
    if (!rewrite_read_constant(rewrite, rewrite_input(rewrite, i + 1), &given[i]) ||
        given[i].count != RANK)
      return false;
  REPLACE(rewrite, "MaxPool", rewrite_input(rewrite, 0));
  for (size_t i = 0; i < 2; i++, values += RANK) {
    for (size_t k = 0; k < RANK; k++) values[k] = tensor_integer(&given[i], k);
    rewrite_set(rewrite, keys[i], attr_int_list(rewrite->graph->memory, values, RANK));
  }
  return true;
}
