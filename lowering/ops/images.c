/* Resizing and cropping of images, which are [batch, height, width, channels]. The coordinates are
 * computed in float32 and in TensorFlow's order, since a rounding error can pick another pixel. */
#include <float.h>
#include <math.h>

#include "lowering/ops/rule.h"

static scalar real(builder *b, scalar x) {
  return convert(b, x, DT(FLOAT));
}

static scalar number(builder *b, double value) {
  return scalar_number(b, DT(FLOAT), value);
}

static scalar interpolate(builder *b, scalar from, scalar to, scalar share) {
  return add(b, from, multiply(b, subtract(b, to, from), share));
}

/* One line of pixels, along the axis that is being resized. */
typedef struct line {
  tensor *image;
  dims position; /* In the result. */
  size_t axis;
  scalar scale; /* Of the input to the result. */
  bool aligns_corners, has_half_pixel_centers;
} line;

/* The pixel at a whole coordinate, or the nearest one at the border. */
static scalar pixel(builder *b, const line *on, scalar coordinate) {
  scalar last = plus(b, on->image->shape.at[on->axis], -1);
  scalar index = minimum(b, maximum(b, convert(b, coordinate, DT_INDEX), index_of(b, 0)), last);
  return read_element(b, on->image, dims_with(on->position, on->axis, index));
}

static scalar scaled(builder *b, const line *on) {
  scalar at = real(b, on->position.at[on->axis]);
  return multiply(b, on->has_half_pixel_centers ? add(b, at, number(b, 0.5)) : at, on->scale);
}

static scalar center(builder *b, const line *on) {
  return on->has_half_pixel_centers ? subtract(b, scaled(b, on), number(b, 0.5)) : scaled(b, on);
}

static scalar sample_nearest(builder *b, const line *on) {
  return pixel(b, on,
               apply_math(b, on->aligns_corners ? "math.round" : "math.floor", scaled(b, on)));
}

static scalar sample_linear(builder *b, const line *on) {
  scalar at = center(b, on), below = apply_math(b, "math.floor", at);
  scalar from = real(b, pixel(b, on, below)),
         to = real(b, pixel(b, on, apply_math(b, "math.ceil", at)));
  return interpolate(b, from, to, subtract(b, at, below));
}

static scalar cubic(builder *b, scalar x, const double coefficients[4]) {
  scalar value = number(b, coefficients[0]);
  for (int i = 1; i < 4; i++) value = add(b, multiply(b, value, x), number(b, coefficients[i]));
  return value;
}

/* Keys' kernel, for a distance of at most 2. */
static scalar keys_weight(builder *b, scalar distance, double a) {
  return choose(b, less(b, distance, number(b, 1)),
                cubic(b, distance, (double[]){a + 2, -(a + 3), 0, 1}),
                cubic(b, distance, (double[]){a, -5 * a, 8 * a, -4 * a}));
}

/* TensorFlow looks the weights up in a table of 1,024 steps. With half-pixel centers it leaves out
 * the pixels past the border, and otherwise repeats the last. */
static scalar sample_cubic(builder *b, const line *on) {
  scalar at = center(b, on), below = apply_math(b, "math.floor", at), steps = number(b, 1024);
  scalar share =
      divide(b, apply_math(b, "math.roundeven", multiply(b, subtract(b, at, below), steps)), steps);
  scalar sum = number(b, 0), total = sum;
  for (int tap = -1; tap <= 2; tap++) {
    scalar coordinate = add(b, below, number(b, tap));
    scalar distance = apply_math(b, "math.absf", subtract(b, share, number(b, tap)));
    scalar weight = keys_weight(b, distance, on->has_half_pixel_centers ? -0.5 : -0.75);
    if (on->has_half_pixel_centers)
      weight = choose(b, is_within(b, coordinate, real(b, on->image->shape.at[on->axis])), weight,
                      number(b, 0));
    sum = add(b, sum, multiply(b, weight, real(b, pixel(b, on, coordinate))));
    total = add(b, total, weight);
  }
  return divide(b, sum, total);
}

static scalar sample_area(builder *b, const line *on) {
  scalar start = scaled(b, on), first = apply_math(b, "math.floor", start);
  scalar end = multiply(b, real(b, plus(b, on->position.at[on->axis], 1)), on->scale);
  scalar count = subtract(b, apply_math(b, "math.ceil", end), first), sum = number(b, 0);
  for_loop each = {b, convert(b, count, DT_INDEX), .scalars = {&sum}};
  while (for_next(&each)) {
    scalar at = add(b, first, real(b, each.index));
    scalar covered = subtract(b, minimum(b, add(b, at, number(b, 1)), end), maximum(b, at, start));
    sum = add(b, sum, multiply(b, covered, real(b, pixel(b, on, at))));
  }
  return divide(b, sum, on->scale);
}

enum { NEAREST, LINEAR, CUBIC, AREA };
static scalar (*const samplers[])(builder *b, const line *on) = {sample_nearest, sample_linear,
                                                                 sample_cubic, sample_area};

/* The result's size along the axis, from input 1. */
static scalar resized_size(builder *b, const operation *op, const line *on) {
  (void)same_size(b, op->in[1]->shape.at[0], index_of(b, 2));
  scalar size = read_index(b, op->in[1], DIMS(index_of(b, (int64_t)on->axis - 1))),
         zero = index_of(b, 0);
  require(b, both(b, less(b, zero, on->image->shape.at[on->axis]), less(b, zero, size)),
          "an image is empty");
  return size;
}

/* The width first, and then the height. */
static tensor *lower_resize(builder *b, const operation *op) {
  line on = {.image = op->in[0],
             .aligns_corners = bool_attr(op, "align_corners"),
             .has_half_pixel_centers = bool_attr(op, "half_pixel_centers")};
  for (on.axis = 2; on.axis; on.axis--) {
    scalar from = on.image->shape.at[on.axis], zero = index_of(b, 0);
    scalar to = resized_size(b, op, &on);
    scalar inset = on.aligns_corners ? choose(b, equals(b, to, 1), zero, index_of(b, 1)) : zero;
    on.scale = divide(b, real(b, subtract(b, from, inset)), real(b, subtract(b, to, inset)));
    loop each = loop_over(b, output_dtype(op, 0), dims_with(on.image->shape, on.axis, to));
    while (loop_next(&each)) {
      on.position = each.position;
      each.value = samplers[op->rule->variant](b, &on);
    }
    on.image = each.result;
  }
  return on.image;
}

typedef enum kernel_type { BOX, TRIANGLE, GAUSSIAN, KEYS, MITCHELL, LANCZOS } kernel_type;

static const struct kernel {
  const char *name;
  kernel_type type;
  double radius;
} kernels[] = {
    {"box", BOX, 1},          {"triangle", TRIANGLE, 1},      {"gaussian", GAUSSIAN, 1.5},
    {"keyscubic", KEYS, 2},   {"mitchellcubic", MITCHELL, 2}, {"lanczos1", LANCZOS, 1},
    {"lanczos3", LANCZOS, 3}, {"lanczos5", LANCZOS, 5},
};

static scalar sinc(builder *b, scalar x) {
  scalar angle = multiply(b, x, number(b, M_PI));
  return divide(b, apply_math(b, "math.sin", angle), angle);
}

/* For a distance below the radius. */
static scalar kernel_weight(builder *b, const struct kernel *kernel, scalar x) {
  scalar one = number(b, 1), half = number(b, 0.5);
  switch (kernel->type) {
  case BOX: return choose(b, equal(b, x, half), half, real(b, less(b, x, half)));
  case TRIANGLE: return subtract(b, one, x);
  case GAUSSIAN: return apply_math(b, "math.exp", multiply(b, multiply(b, x, x), number(b, -2)));
  case KEYS: return keys_weight(b, x, -0.5);
  case MITCHELL:
    return choose(b, less(b, x, one), cubic(b, x, (double[]){7.0 / 6, -2, 0, 8.0 / 9}),
                  cubic(b, x, (double[]){-7.0 / 18, 2, -10.0 / 3, 16.0 / 9}));
  default:
    return choose(b, at_most(b, x, number(b, 1e-3)), one,
                  multiply(b, sinc(b, x), sinc(b, divide(b, x, number(b, kernel->radius)))));
  }
}

/* The weighted mean of the pixels around `at`, with the kernel stretched by `width`. */
static scalar sample_kernel(builder *b, const line *on, const struct kernel *kernel, scalar at,
                            scalar width) {
  scalar zero = number(b, 0), half = number(b, 0.5), radius = number(b, kernel->radius);
  scalar size = real(b, on->image->shape.at[on->axis]), last = subtract(b, size, number(b, 1));
  scalar reach = multiply(b, radius, width),
         is_inside = both(b, is_not_negative(b, at), at_most(b, at, size));
  scalar first =
      clamp(b, apply_math(b, "math.ceil", subtract(b, subtract(b, at, reach), half)), zero, last);
  scalar end =
      clamp(b, apply_math(b, "math.floor", subtract(b, add(b, at, reach), half)), zero, last);
  scalar steps = choose(b, is_inside, subtract(b, end, first), number(b, -1));
  scalar sum = zero, total = zero;
  for_loop each = {b, plus(b, convert(b, steps, DT_INDEX), 1), .scalars = {&sum, &total}};
  while (for_next(&each)) {
    scalar source = add(b, first, real(b, each.index));
    scalar offset = subtract(b, add(b, source, half), at);
    scalar distance =
        apply_math(b, "math.absf", multiply(b, offset, divide(b, number(b, 1), width)));
    scalar weight = choose(b, less(b, distance, radius), kernel_weight(b, kernel, distance), zero);
    sum = add(b, sum, multiply(b, weight, real(b, pixel(b, on, source))));
    total = add(b, total, weight);
  }
  return choose(b, less(b, apply_math(b, "math.absf", total), number(b, 1000 * FLT_MIN)), zero,
                divide(b, sum, total));
}

static tensor *lower_scale_and_translate(builder *b, const operation *op) {
  const struct kernel *kernel = kernels;
  while (kernel < kernels + COUNT_OF(kernels) && !attr_is(op, "kernel_type", kernel->name))
    kernel++;
  if (kernel == kernels + COUNT_OF(kernels)) return refuse(b, "its kernel_type is unknown");
  line on = {.image = op->in[0], .has_half_pixel_centers = true};
  for (size_t i = 2; i <= 3; i++) (void)same_size(b, op->in[i]->shape.at[0], index_of(b, 2));
  for (on.axis = 1; on.axis <= 2; on.axis++) {
    dims which = DIMS(index_of(b, (int64_t)on.axis - 1));
    scalar size = resized_size(b, op, &on), one = number(b, 1);
    on.scale = divide(b, one, read_element(b, op->in[2], which));
    scalar shift = multiply(b, on.scale, read_element(b, op->in[3], which));
    scalar width = bool_attr(op, "antialias") ? maximum(b, on.scale, one) : one;
    loop each = loop_over(b, DT(FLOAT), dims_with(on.image->shape, on.axis, size));
    while (loop_next(&each)) {
      on.position = each.position;
      each.value = sample_kernel(b, &on, kernel, subtract(b, scaled(b, &on), shift), width);
    }
    on.image = each.result;
  }
  return on.image;
}

/* The coordinate in the image of a row or a column of a crop. */
static scalar crop_coordinate(builder *b, tensor *boxes, const loop *crop, size_t axis,
                              scalar size) {
  scalar box = crop->position.at[0], last = real(b, plus(b, size, -1));
  scalar start = read_element(b, boxes, DIMS(box, index_of(b, (int64_t)axis - 1)));
  scalar end = read_element(b, boxes, DIMS(box, index_of(b, (int64_t)axis + 1)));
  scalar step = divide(b, multiply(b, subtract(b, end, start), last),
                       real(b, plus(b, crop->shape.at[axis], -1)));
  return choose(
      b, equals(b, crop->shape.at[axis], 1),
      multiply(b, multiply(b, number(b, 0.5), add(b, start, end)), last),
      add(b, multiply(b, start, last), multiply(b, real(b, crop->position.at[axis]), step)));
}

static scalar crop_pixel(builder *b, tensor *image, dims position, const scalar at[2],
                         const char *row, const char *column) {
  position.at[1] = convert(b, apply_math(b, row, at[0]), DT_INDEX);
  position.at[2] = convert(b, apply_math(b, column, at[1]), DT_INDEX);
  return real(b, read_element(b, image, position));
}

static scalar crop_bilinear(builder *b, tensor *image, dims position, const scalar at[2]) {
  static const char *const sides[] = {"math.floor", "math.ceil"};
  scalar rows[2], shares[2];
  for (int i = 0; i < 2; i++) shares[i] = subtract(b, at[i], apply_math(b, sides[0], at[i]));
  for (int i = 0; i < 2; i++) {
    scalar left = crop_pixel(b, image, position, at, sides[i], sides[0]);
    rows[i] =
        interpolate(b, left, crop_pixel(b, image, position, at, sides[i], sides[1]), shares[1]);
  }
  return interpolate(b, rows[0], rows[1], shares[0]);
}

static tensor *lower_crop_and_resize(builder *b, const operation *op) {
  tensor *image = op->in[0], *owners = op->in[2];
  tensor *boxes = tensor_assume(b, op->in[1], DIMS(owners->shape.at[0], index_of(b, 4)));
  dims size;
  if (!read_shape(b, op->in[3], &size) || size.rank != 2)
    return refuse(b, "its crop_size must have 2 entries");
  require(b, less(b, index_of(b, 0), multiply(b, image->shape.at[1], image->shape.at[2])),
          "an image is empty");
  const AttrValue *outside = node_attr(op->node, "extrapolation_value");
  loop each = loop_over(b, DT(FLOAT),
                        DIMS(owners->shape.at[0], size.at[0], size.at[1], image->shape.at[3]));
  while (loop_next(&each)) {
    scalar owner = checked_index(b, owners, DIMS(each.position.at[0]), image->shape.at[0]);
    dims source = dims_with(each.position, 0, owner);
    scalar at[2], is_inside = scalar_integer(b, DT(BOOL), 1);
    for (size_t i = 0; i < 2; i++) {
      at[i] = crop_coordinate(b, boxes, &each, i + 1, image->shape.at[i + 1]);
      is_inside = both(b, is_inside,
                       both(b, is_not_negative(b, at[i]),
                            at_most(b, at[i], real(b, plus(b, image->shape.at[i + 1], -1)))));
      at[i] = choose(b, is_inside, at[i], number(b, 0));
    }
    scalar value = attr_is(op, "method", "nearest")
                       ? crop_pixel(b, image, source, at, "math.round", "math.round")
                       : crop_bilinear(b, image, source, at);
    each.value = choose(b, is_inside, value, number(b, attr_as_float(outside, 0)));
  }
  return each.result;
}

const lowering_rule image_rules[] = {
    RULE("CropAndResize", lower_crop_and_resize, "421"),
    VARIANT("ResizeArea", lower_resize, "41", AREA),
    VARIANT("ResizeBicubic", lower_resize, "41", CUBIC),
    VARIANT("ResizeBilinear", lower_resize, "41", LINEAR),
    VARIANT("ResizeNearestNeighbor", lower_resize, "41", NEAREST),
    RULE("ScaleAndTranslate", lower_scale_and_translate, "41"),
    {0},
};
