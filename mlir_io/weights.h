/* Large tensors that pass through MLIR without being copied or hashed.
 *
 * A dense attribute owns a copy of its bytes. So a module with side tables holds a stand-in, an
 * opaque attribute of the same type, and the store has its bytes. It prints as the dense attribute.
 */
#ifndef MLIR_IO_WEIGHTS_H
#define MLIR_IO_WEIGHTS_H

#include <mlir-c/IR.h>

#include "support/error.h"
#include "support/map.h"

/* MLIR prints a tensor of more elements as hex. */
enum { MAX_DECIMAL_ELEMENTS = 100 };

/* Start with `{.memory = arena}`. */
typedef struct weight_store {
  arena *memory; /* Also holds the weights that our reader decodes. */
  pointer_map bytes_by_attribute;
} weight_store;

/* The attribute for all elements of the statically shaped tensor `type`, laid out in `bytes` as
 * in a dense attribute; one element makes a splat, and a bool may take a bit or a byte. It is a
 * stand-in, which borrows `bytes`, if `store` is not NULL and the tensor is large and no splat.
 * Null on failure. */
MlirAttribute weights_attribute(weight_store *store, MlirType type, span bytes);

/* The same for the bytes of a dense_resource, in which an i1 takes a byte and nothing is a splat.
 * Null also if there are too few bytes. */
MlirAttribute weights_from_blob(weight_store *store, MlirType type, span blob);

/* The bits of an integer, index or float type, or 0 for any other. */
size_t weights_number_width(MlirType type);

/* The bytes that an element of the shaped `type` takes, or 0 unless it is a number that fills 1, 2,
 * 4 or 8 bytes, or a complex pair of those. */
size_t weights_element_size(MlirType type);

bool weights_are_boolean(MlirType type);

/* The elements of `type`, or -1 unless it is a tensor or vector with a static shape that fits. */
int64_t weights_element_count(MlirType type);

/* Whether `attribute` is a dense tensor with a weights_element_size, and if so its bytes: those of
 * one element for a splat. */
bool weights_dense_bytes(MlirAttribute attribute, span *bytes);

/* Whether `attribute` is a stand-in, and if so its bytes. `store` may be NULL. */
bool weights_find(const weight_store *store, MlirAttribute attribute, span *bytes);

/* The blob of a dense_resource attribute, or an error if it is elided, missing or too short. */
graphferry_status dense_resource_bytes(MlirAttribute attribute, span *out, graphferry_error *error);

#endif
