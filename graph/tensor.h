/* The elements of a TensorProto, whatever its encoding, without expanding it. */
#ifndef GRAPH_TENSOR_H
#define GRAPH_TENSOR_H

#include "graph/shape.h"

typedef struct tensor_view {
  DataType dtype;
  shape shape;
  uint64_t count;
  /* How many elements are held: at least 1 unless `count` is 0. The last stands for the rest. */
  uint64_t stored;
  const char *bytes;                  /* Laid out as in tensor_content, and maybe unaligned. */
  const ProtobufCBinaryData *strings; /* In place of `bytes`, for strings. */
} tensor_view;

/* As TensorFlow reads it, which ignores `unknown_rank` here. False when memory runs out. */
bool tensor_shape_of(arena *memory, const TensorProto *proto, shape *out);

/* Checks `proto` and views it, borrowing from it where it can. For resources and variants only
 * `dtype`, `shape` and `count` are set. */
graphferry_status tensor_decode(arena *memory, const TensorProto *proto, tensor_view *out,
                                graphferry_error *error);

/* The bytes of one element, or its text for strings. `index` is below `count`. */
span tensor_element(const tensor_view *tensor, uint64_t index);

/* An element of an integer, quantized or bool tensor. */
int64_t tensor_integer(const tensor_view *tensor, uint64_t index);

/* An element of any numeric tensor. Of a complex one, `part` 0 is real and 1 imaginary. */
double tensor_number(const tensor_view *tensor, uint64_t index, int part);

/* Rounds `value` to the nearest of a float type, and writes it as tensor_content has it. */
void tensor_store_float(DataType dtype, double value, void *element);

/* The fewest leading elements that give the whole tensor when the last repeats. At most 1 for
 * a splat. It reads from the end, so it is quick on ordinary weights. */
uint64_t tensor_shortest_list(const tensor_view *tensor);

/* Whether every bit of every element is zero, or every string empty. */
bool tensor_is_zero(const tensor_view *tensor);

/* All `count` elements as tensor_content holds them. It expands, so bound `count` first. False
 * when memory runs out. */
bool tensor_content(arena *memory, const tensor_view *tensor, span *out);

/* A proto with tensor_content, or with the first `length` elements in the list for its dtype. Both
 * may borrow from `tensor`, and give NULL when memory runs out. */
TensorProto *tensor_encode_content(arena *memory, const tensor_view *tensor);
TensorProto *tensor_encode_list(arena *memory, const tensor_view *tensor, uint64_t length);

/* How many elements the list for the proto's dtype has. */
uint64_t tensor_list_length(const TensorProto *proto);

#endif
