/* Tensor values, to MLIR and from it. */
#ifndef DIALECT_TENSORS_H
#define DIALECT_TENSORS_H

#include "dialect/converter.h"

/* How a TensorProto holds its elements: one of these, or from 0 up the length of its list. */
typedef int64_t tensor_encoding;
enum {
  ENCODING_DEFAULT = -1, /* One value for a splat; else tensor_content, or a list for strings. */
  ENCODING_CONTENT = -2,
  ENCODING_FULL_LIST = -3,
  ENCODING_IRREGULAR = -4, /* None of the others gives the proto back. */
};

/* Unless `encoding` is NULL, it gets the one with which tensor_from_mlir gives `proto` back, and
 * the attribute may be a stand-in. */
graphferry_status tensor_to_mlir(converter *conv, const TensorProto *proto, MlirAttribute *out,
                                 tensor_encoding *encoding);

/* Whether there is room to spell out the elements that `tensor` only implies. If so, it is taken.
 */
bool tensor_may_expand(converter *conv, const tensor_view *tensor);

bool is_tensor_attribute(const converter *conv, MlirAttribute attribute);

/* An encoding that cannot hold the elements, as after an edit, gives way to the default. */
graphferry_status tensor_from_mlir(converter *conv, MlirAttribute attribute,
                                   tensor_encoding encoding, const TensorProto **out);

#endif
