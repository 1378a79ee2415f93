/* Hue and saturation. The last axis holds red, green and blue, or hue, saturation and value. */
#include "transforms/decompose/builders.h"

/* Each has a last axis of size 1. The chroma is the greatest channel less the least. */
typedef struct color {
  graph_edge hue, saturation, value, chroma;
} color;

static graph_edge split_channels(rewriter *rewrite) {
  return rewrite_emit_with(rewrite, "Split", "num_split", attr_int(rewrite->graph->memory, 3),
                           EDGES(rewrite_int(rewrite, -1), rewrite_input(rewrite, 0)));
}

static color read_rgb(rewriter *rewrite) {
  graph_edge x = rewrite_input(rewrite, 0), red = split_channels(rewrite),
             last = rewrite_int(rewrite, -1);
  color of = {.value = rewrite_reduce_keeping(rewrite, "Max", x, last)};
  of.chroma = EMIT(rewrite, "Sub", of.value, rewrite_reduce_keeping(rewrite, "Min", x, last));
  of.saturation = EMIT(rewrite, "DivNoNan", of.chroma, EMIT(rewrite, "Relu", of.value));
  /* The greatest channel, or the first such, picks a third of the circle. */
  for (uint32_t i = 3; i--;) {
    graph_edge lead =
        EMIT(rewrite, "Sub", sibling_output(red, (i + 1) % 3), sibling_output(red, (i + 2) % 3));
    graph_edge sixths = EMIT(rewrite, "Add", EMIT(rewrite, "DivNoNan", lead, of.chroma),
                             rewrite_scalar(rewrite, 2 * i));
    of.hue = i == 2
                 ? sixths
                 : EMIT(rewrite, "Select", EMIT(rewrite, "Equal", sibling_output(red, i), of.value),
                        sixths, of.hue);
  }
  of.hue = EMIT(rewrite, "RealDiv", of.hue, rewrite_scalar(rewrite, 6));
  of.hue = EMIT(rewrite, "FloorMod", of.hue, rewrite_scalar(rewrite, 1));
  return of;
}

static graph_edge per_channel(rewriter *rewrite, const int64_t values[3]) {
  return rewrite_cast(rewrite, rewrite_vector(rewrite, values, 3), rewrite_dtype(rewrite));
}

static graph_edge clip_to_unit(rewriter *rewrite, graph_edge x) {
  return EMIT(rewrite, "Minimum", EMIT(rewrite, "Relu", x), rewrite_scalar(rewrite, 1));
}

/* Each channel falls short of the value by a share of the chroma that follows from the hue. */
static bool give_rgb(rewriter *rewrite, graph_edge hue, graph_edge value, graph_edge chroma) {
  graph_edge x = EMIT(rewrite, "Mul", hue, rewrite_scalar(rewrite, 6));
  x = EMIT(rewrite, "Abs", EMIT(rewrite, "Sub", x, per_channel(rewrite, (int64_t[]){3, 2, 4})));
  x = EMIT(rewrite, "Mul", x, per_channel(rewrite, (int64_t[]){-1, 1, 1}));
  x = EMIT(rewrite, "Add", x, per_channel(rewrite, (int64_t[]){2, -1, -1}));
  return REPLACE(rewrite, "Sub", value, EMIT(rewrite, "Mul", chroma, clip_to_unit(rewrite, x)));
}

bool decompose_rgb_to_hsv(rewriter *rewrite) {
  color of = read_rgb(rewrite);
  return REPLACE(rewrite, "ConcatV2", of.hue, of.saturation, of.value, rewrite_int(rewrite, -1));
}

bool decompose_hsv_to_rgb(rewriter *rewrite) {
  graph_edge hue = split_channels(rewrite), value = sibling_output(hue, 2);
  return give_rgb(rewrite, hue, value, EMIT(rewrite, "Mul", sibling_output(hue, 1), value));
}

static graph_edge read_amount(rewriter *rewrite) {
  return rewrite_cast(rewrite, rewrite_input(rewrite, 1), rewrite_dtype(rewrite));
}

bool decompose_adjust_hue(rewriter *rewrite) {
  color of = read_rgb(rewrite);
  graph_edge hue = EMIT(rewrite, "Add", of.hue, read_amount(rewrite));
  return give_rgb(rewrite, EMIT(rewrite, "FloorMod", hue, rewrite_scalar(rewrite, 1)), of.value,
                  of.chroma);
}

bool decompose_adjust_saturation(rewriter *rewrite) {
  color of = read_rgb(rewrite);
  graph_edge saturation =
      clip_to_unit(rewrite, EMIT(rewrite, "Mul", of.saturation, read_amount(rewrite)));
  return give_rgb(rewrite, of.hue, of.value, EMIT(rewrite, "Mul", saturation, of.value));
}
