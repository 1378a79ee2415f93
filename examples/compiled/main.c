/* Calls the compiled stripes model on two images. docs/lowering.md shows how to build it. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { IMAGES = 2, SIDE = 8 };

/* A memref, which is how a tensor is passed. Its elements are in row-major order. */
#define MEMREF(type, rank)                                                                         \
  struct {                                                                                         \
    type *allocated, *aligned;                                                                     \
    intptr_t offset, sizes[rank], strides[rank];                                                   \
  }
typedef MEMREF(float, 4) image_batch;
typedef MEMREF(float, 2) score_batch;

/* The results come first, in one struct if there are several. */
// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): MLIR chooses the name.
void _mlir_ciface_main(score_batch *scores, image_batch *images);

int main(void) {
  float pixels[IMAGES][SIDE][SIDE];
  for (int row = 0; row < SIDE; row++) {
    for (int column = 0; column < SIDE; column++) {
      pixels[0][row][column] = (float)(row % 2);
      pixels[1][row][column] = (float)(column % 2);
    }
  }
  image_batch images = {**pixels, **pixels, 0, {IMAGES, SIDE, SIDE, 1}, {SIDE * SIDE, SIDE, 1, 1}};
  score_batch scores;
  _mlir_ciface_main(&scores, &images);
  for (int i = 0; i < IMAGES; i++) {
    const float *own = scores.aligned + scores.offset + i * scores.strides[0];
    printf("image %d: level %.3f, upright %.3f\n", i, own[0], own[1]);
  }
  free(scores.allocated);
  return 0;
}
