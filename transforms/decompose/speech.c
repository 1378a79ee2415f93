/* The ops at the two ends of a speech model. Like TensorFlow's kernels, the first two compute in
 * float64. */
#include <math.h>

#include "transforms/decompose/builders.h"

static graph_edge wide(rewriter *rewrite, graph_edge x) {
  return rewrite_cast(rewrite, x, DT(DOUBLE));
}

static graph_edge with_number(rewriter *rewrite, const char *op, graph_edge x, double y) {
  return EMIT(rewrite, op, x, rewrite_number(rewrite, y, DT(DOUBLE)));
}

static graph_edge column(rewriter *rewrite, graph_edge vector) {
  return EMIT(rewrite, "ExpandDims", vector, rewrite_int(rewrite, 1));
}

static graph_edge range_to(rewriter *rewrite, int64_t count) {
  return rewrite_range(rewrite, rewrite_int(rewrite, count));
}

/* 0 unless it is positive and leaves room to compute with. */
static int64_t count_attr(const rewriter *rewrite, const char *key) {
  int64_t count = attr_as_int(node_attr(rewrite->node, key), 0);
  return count > 0 && count < INT32_MAX / 2 ? count : 0;
}

/* From [sample, channel] to [channel, frame, frequency], under a Hann window. */
bool decompose_audio_spectrogram(rewriter *rewrite) {
  int64_t size = count_attr(rewrite, "window_size"), stride = count_attr(rewrite, "stride"),
          length = 2;
  if (size < 2 || !stride) return false;
  while (length < size) length *= 2;
  graph_edge x = wide(rewrite, rewrite_input(rewrite, 0)), offsets = range_to(rewrite, size);
  graph_edge end = rewrite_item(rewrite, EMIT(rewrite, "Shape", x), 0);
  end = EMIT(rewrite, "Relu", EMIT(rewrite, "Sub", end, rewrite_int(rewrite, size - 1)));
  graph_edge starts =
      EMIT(rewrite, "Range", rewrite_int(rewrite, 0), end, rewrite_int(rewrite, stride));
  x = EMIT(rewrite, "Gather", x, EMIT(rewrite, "Add", column(rewrite, starts), offsets));
  x = EMIT(rewrite, "Transpose", x, INTS(rewrite, 2, 0, 1));
  graph_edge angles = with_number(rewrite, "Mul", wide(rewrite, offsets), M_PI / (double)size);
  x = EMIT(rewrite, "Mul", x, EMIT(rewrite, "Square", EMIT(rewrite, "Sin", angles)));
  arena *memory = rewrite->graph->memory;
  x = rewrite_emit_with(rewrite, "RFFT", "Tcomplex", attr_type(memory, DT(COMPLEX128)),
                        EDGES(x, INTS(rewrite, length)));
  x = rewrite_emit_with(rewrite, "ComplexAbs", "Tout", attr_type(memory, DT(DOUBLE)), EDGES(x));
  if (attr_as_bool(node_attr(rewrite->node, "magnitude_squared"), false))
    x = EMIT(rewrite, "Square", x);
  return REPLACE(rewrite, "Identity", rewrite_cast(rewrite, x, DT(FLOAT)));
}

/* Triangles that are evenly spaced in mels, as [frequency, channel]. */
static graph_edge mel_filters(rewriter *rewrite, graph_edge bin_count, int64_t channels) {
  double low = attr_as_float(node_attr(rewrite->node, "lower_frequency_limit"), 0);
  double high = attr_as_float(node_attr(rewrite->node, "upper_frequency_limit"), 0);
  double spacing = (log1p(high / 700) - log1p(low / 700)) / (double)(channels + 1);
  graph_edge step = with_number(rewrite, "Mul", wide(rewrite, rewrite_input(rewrite, 1)), 0.5);
  step = EMIT(rewrite, "RealDiv", step, with_number(rewrite, "Sub", wide(rewrite, bin_count), 1));
  graph_edge hertz =
      EMIT(rewrite, "Mul", column(rewrite, wide(rewrite, rewrite_range(rewrite, bin_count))), step);
  graph_edge x = EMIT(rewrite, "Log1p", with_number(rewrite, "RealDiv", hertz, 700));
  x = with_number(rewrite, "RealDiv", with_number(rewrite, "Sub", x, log1p(low / 700) + spacing),
                  spacing);
  x = EMIT(rewrite, "Abs", EMIT(rewrite, "Sub", x, wide(rewrite, range_to(rewrite, channels))));
  x = EMIT(rewrite, "Relu", with_number(rewrite, "Add", EMIT(rewrite, "Neg", x), 1));
  /* A bin counts only if all of its width is above the lower limit. */
  graph_edge edge = EMIT(rewrite, "Sub", hertz, with_number(rewrite, "Mul", step, 0.5));
  return EMIT(rewrite, "Mul", x, wide(rewrite, with_number(rewrite, "Greater", edge, low)));
}

bool decompose_mfcc(rewriter *rewrite) {
  int64_t channels = count_attr(rewrite, "filterbank_channel_count");
  int64_t kept = count_attr(rewrite, "dct_coefficient_count");
  if (!kept || kept > channels) return false;
  graph_edge x = EMIT(rewrite, "Sqrt", wide(rewrite, rewrite_input(rewrite, 0)));
  graph_edge bin_count = rewrite_item(rewrite, EMIT(rewrite, "Shape", x), 2);
  x = EMIT(rewrite, "BatchMatMulV2", x, mel_filters(rewrite, bin_count, channels));
  x = EMIT(rewrite, "Log", with_number(rewrite, "Maximum", x, 1e-12));
  graph_edge angles = with_number(rewrite, "Add", wide(rewrite, range_to(rewrite, channels)), 0.5);
  angles = column(rewrite, with_number(rewrite, "Mul", angles, M_PI / (double)channels));
  angles = EMIT(rewrite, "Mul", angles, wide(rewrite, range_to(rewrite, kept)));
  x = EMIT(rewrite, "BatchMatMulV2", x, EMIT(rewrite, "Cos", angles));
  x = with_number(rewrite, "Mul", x, sqrt(2 / (double)channels));
  return REPLACE(rewrite, "Identity", rewrite_cast(rewrite, x, DT(FLOAT)));
}

/* From logits as [time, batch, class] to a sparse matrix of labels, and each row's cost. */
bool decompose_ctc_greedy_decoder(rewriter *rewrite) {
  int64_t blank = attr_as_int(node_attr(rewrite->node, "blank_index"), -1);
  graph_edge x = EMIT(rewrite, "Transpose", rewrite_input(rewrite, 0), INTS(rewrite, 1, 0, 2));
  graph_edge sizes = EMIT(rewrite, "Shape", x), time = rewrite_int(rewrite, 1),
             last = rewrite_int(rewrite, 2);
  graph_edge steps = rewrite_range(rewrite, rewrite_item(rewrite, sizes, 1));
  graph_edge is_step = EMIT(rewrite, "Less", steps, column(rewrite, rewrite_input(rewrite, 1)));
  graph_edge costs = EMIT(rewrite, "Neg", EMIT(rewrite, "Max", x, last));
  costs = EMIT(rewrite, "SelectV2", is_step, costs, rewrite_scalar(rewrite, 0));

  graph_edge labels = EMIT(rewrite, "ArgMax", x, last);
  graph_edge unwanted =
      EMIT(rewrite, "FloorMod", rewrite_int(rewrite, blank), rewrite_item(rewrite, sizes, 2));
  graph_edge is_kept =
      EMIT(rewrite, "NotEqual", labels, rewrite_cast(rewrite, unwanted, DT(INT64)));
  is_kept = EMIT(rewrite, "LogicalAnd", is_kept, is_step);
  if (attr_as_bool(node_attr(rewrite->node, "merge_repeated"), false)) {
    graph_edge is_new =
        EMIT(rewrite, "NotEqual", labels, EMIT(rewrite, "Roll", labels, time, time));
    is_new = EMIT(rewrite, "LogicalOr", is_new, EMIT(rewrite, "Less", steps, time));
    is_kept = EMIT(rewrite, "LogicalAnd", is_kept, is_new);
  }
  graph_edge lengths = EMIT(rewrite, "Sum", rewrite_cast(rewrite, is_kept, DT(INT32)), time);
  graph_edge longest =
      EMIT(rewrite, "Relu", EMIT(rewrite, "Max", lengths, rewrite_int(rewrite, 0)));
  graph_edge is_filled =
      EMIT(rewrite, "Less", rewrite_range(rewrite, longest), column(rewrite, lengths));
  graph_edge dense_shape = rewrite_cast(rewrite, EMIT(rewrite, "Shape", is_filled), DT(INT64));
  rewrite_forward(rewrite, EDGES(EMIT(rewrite, "Where", is_filled),
                                 EMIT(rewrite, "GatherNd", labels, EMIT(rewrite, "Where", is_kept)),
                                 dense_shape, rewrite_reduce_keeping(rewrite, "Sum", costs, time)));
  return true;
}
