/* Fake quantization, and quantized weights. The steps come in the order of TensorFlow's kernels, as
 * a rounding error may move a value by a whole level. */
#include "transforms/decompose/builders.h"

static graph_edge real(rewriter *rewrite, double value) {
  return rewrite_number(rewrite, value, DT(FLOAT));
}

static graph_edge round_half_up(rewriter *rewrite, graph_edge x) {
  return EMIT(
      rewrite, "Floor",
      EMIT(rewrite, "Add", x, rewrite_number(rewrite, 0.5, dtype_base(edge_type(x).dtype))));
}

static bool is_narrow(const rewriter *rewrite) {
  return attr_as_bool(node_attr(rewrite->node, "narrow_range"), false);
}

/* The range is first nudged so that zero is one of the levels. A range of 0 to 0 gives zeros. */
bool decompose_fake_quant(rewriter *rewrite) {
  const graph_node *node = rewrite->node;
  int64_t bits = attr_as_int(node_attr(node, "num_bits"), 0);
  if (bits < 2 || bits > 16) return false;
  graph_edge range[2],
      levels[2] = {real(rewrite, is_narrow(rewrite)), real(rewrite, (1 << bits) - 1)}, nudged[2];
  for (size_t i = 0; i < 2; i++)
    range[i] = node->inputs.count > 1
                   ? rewrite_input(rewrite, i + 1)
                   : real(rewrite, attr_as_float(node_attr(node, i ? "max" : "min"), 0));
  graph_edge width = EMIT(rewrite, "Sub", range[1], range[0]),
             steps = real(rewrite, (1 << bits) - 1 - is_narrow(rewrite));
  graph_edge step = EMIT(rewrite, "RealDiv", width, steps),
             inverse = EMIT(rewrite, "RealDiv", steps, width);
  graph_edge zero_level = EMIT(rewrite, "Sub", levels[0], EMIT(rewrite, "RealDiv", range[0], step));
  zero_level =
      round_half_up(rewrite, EMIT(rewrite, "ClipByValue", zero_level, levels[0], levels[1]));
  for (size_t i = 0; i < 2; i++)
    nudged[i] = EMIT(rewrite, "Mul", EMIT(rewrite, "Sub", levels[i], zero_level), step);

  graph_edge x = EMIT(rewrite, "Maximum",
                      EMIT(rewrite, "Minimum", rewrite_input(rewrite, 0), nudged[1]), nudged[0]);
  x = EMIT(rewrite, "Mul", EMIT(rewrite, "Sub", x, nudged[0]), inverse);
  x = round_half_up(rewrite, EMIT(rewrite, "Sub", x, EMIT(rewrite, "Sub", zero_level, levels[0])));
  graph_edge zero = real(rewrite, 0);
  graph_edge is_unset = EMIT(rewrite, "LogicalAnd", EMIT(rewrite, "Equal", range[0], zero),
                             EMIT(rewrite, "Equal", range[1], zero));
  return REPLACE(rewrite, "SelectV2", is_unset, zero, EMIT(rewrite, "Mul", x, step));
}

/* Input 1 or 2, the least or the greatest value, shaped to broadcast against input 0. */
static graph_edge given_bound(rewriter *rewrite, size_t input) {
  int64_t axis = attr_as_int(node_attr(rewrite->node, "axis"), -1);
  graph_edge bound = rewrite_input(rewrite, input);
  return axis < 0 ? bound : rewrite_along_axis(rewrite, bound, rewrite_input(rewrite, 0), axis);
}

static graph_edge measured_bound(rewriter *rewrite, const char *reduction) {
  int64_t axis = attr_as_int(node_attr(rewrite->node, "axis"), -1);
  graph_edge x = rewrite_input(rewrite, 0), axes = rewrite_range(rewrite, EMIT(rewrite, "Rank", x));
  if (axis >= 0)
    axes = rewrite_concat(rewrite, 0,
                          EDGES(rewrite_slice(rewrite, axes, 0, axis),
                                rewrite_slice(rewrite, axes, axis + 1, INT32_MAX)));
  return rewrite_reduce_keeping(rewrite, reduction, x, axes);
}

/* The scale is the largest that fits both ends of the range into the levels. */
bool decompose_quantize_and_dequantize(rewriter *rewrite) {
  const graph_node *node = rewrite->node;
  double bits = (double)attr_as_int(node_attr(node, "num_bits"), 0);
  if ((node->inputs.count > 3 && !rewrite_read_number(rewrite, 3, &bits)) || bits < 1 || bits > 61)
    return false;
  bool is_signed = attr_as_bool(node_attr(node, "signed_input"), true);
  bool is_given = attr_as_bool(node_attr(node, "range_given"), false);
  double count = (double)(INT64_C(1) << ((int)bits - is_signed));
  graph_edge levels[2] = {rewrite_scalar(rewrite, is_signed ? is_narrow(rewrite) - count : 0),
                          rewrite_scalar(rewrite, count - 1)};
  graph_edge range[2], scales[2], steps[2], x = rewrite_input(rewrite, 0);
  for (size_t i = 0; i < 2; i++) {
    range[i] = is_given ? given_bound(rewrite, i + 1) : measured_bound(rewrite, i ? "Max" : "Min");
    graph_edge counts = EMIT(rewrite, "Greater", EMIT(rewrite, "Mul", levels[i], range[i]),
                             rewrite_scalar(rewrite, 0));
    scales[i] =
        EMIT(rewrite, "SelectV2", counts, EMIT(rewrite, "RealDiv", levels[i], range[i]),
             rewrite_scalar(rewrite, rewrite_dtype(rewrite) == DT(HALF) ? 0x1.ffcp15 : 0x1.fep127));
    steps[i] = EMIT(rewrite, "RealDiv", range[i], levels[i]);
  }
  graph_edge by_least = EMIT(rewrite, "Less", scales[0], scales[1]);
  graph_edge step = EMIT(rewrite, "SelectV2", by_least, steps[0], steps[1]);
  if (is_given) {
    graph_edge high =
        EMIT(rewrite, "SelectV2", by_least, EMIT(rewrite, "Mul", levels[1], step), range[1]);
    graph_edge low =
        EMIT(rewrite, "SelectV2", by_least, range[0], EMIT(rewrite, "Mul", levels[0], step));
    x = EMIT(rewrite, "Maximum", EMIT(rewrite, "Minimum", x, high), low);
  }
  x = EMIT(rewrite, "Mul", x, EMIT(rewrite, "Minimum", scales[0], scales[1]));
  bool rounds_up = span_is(attr_as_string(node_attr(node, "round_mode")), "HALF_UP");
  return REPLACE(rewrite, "Mul", rounds_up ? round_half_up(rewrite, x) : EMIT(rewrite, "Rint", x),
                 step);
}

/* std::round, for MIN_FIRST. */
static graph_edge round_half_away(rewriter *rewrite, graph_edge x) {
  return EMIT(rewrite, "Mul", EMIT(rewrite, "Sign", x),
              round_half_up(rewrite, EMIT(rewrite, "Abs", x)));
}

bool decompose_dequantize(rewriter *rewrite) {
  static const DataType plain[][2] = {{DT(QINT8), DT(INT8)},
                                      {DT(QUINT8), DT(UINT8)},
                                      {DT(QINT16), DT(INT16)},
                                      {DT(QUINT16), DT(UINT16)},
                                      {DT(QINT32), DT(INT32)}};
  size_t row = 0;
  while (row < COUNT_OF(plain) && plain[row][0] != rewrite_dtype(rewrite)) row++;
  if (row == COUNT_OF(plain)) return false;
  const dtype_info *type = dtype_describe(plain[row][1]);
  double count = (double)(INT64_C(1) << 8 * type->size),
         least = type->family == DTYPE_SIGNED ? -count / 2 : 0;
  span mode = attr_as_string(node_attr(rewrite->node, "mode"));
  graph_edge x =
      rewrite_emit_with(rewrite, "Bitcast", "type", attr_type(rewrite->graph->memory, type->dtype),
                        EDGES(rewrite_input(rewrite, 0)));
  x = rewrite_cast(rewrite, x, DT(FLOAT));
  graph_edge low = given_bound(rewrite, 1), high = given_bound(rewrite, 2);
  if (span_is(mode, "SCALED")) {
    graph_edge step = EMIT(rewrite, "RealDiv", high, real(rewrite, least + count - 1));
    if (least < 0)
      step = EMIT(rewrite, "Maximum", step,
                  EMIT(rewrite, "RealDiv", low, real(rewrite, least + is_narrow(rewrite))));
    x = EMIT(rewrite, "Mul", x, step);
  } else {
    graph_edge step =
        EMIT(rewrite, "RealDiv", EMIT(rewrite, "Sub", high, low), real(rewrite, count - 1));
    if (span_is(mode, "MIN_FIRST"))
      low = EMIT(rewrite, "SelectV2", EMIT(rewrite, "Equal", low, high), low,
                 EMIT(rewrite, "Mul", round_half_away(rewrite, EMIT(rewrite, "RealDiv", low, step)),
                      step));
    x = EMIT(rewrite, "Add",
             EMIT(rewrite, "Mul", EMIT(rewrite, "Sub", x, real(rewrite, least)), step), low);
  }
  return REPLACE(rewrite, "Identity",
                 rewrite_cast(rewrite, x, attr_as_type(node_attr(rewrite->node, "dtype"))));
}
