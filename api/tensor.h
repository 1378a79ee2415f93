/* The public forms of types and tensors. */
#ifndef API_TENSOR_H
#define API_TENSOR_H

#include "graph/tensor.h"
#include "graphferry/tensor.h"

graphferry_tensor_type public_type(value_type type);
graphferry_tensor public_tensor(const tensor_view *view);

#endif
