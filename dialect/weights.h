/* Large tensors that pass through MLIR without being copied or hashed.
 *
 * A dense attribute owns a copy of its bytes. So a module that only we will see holds a stand-in,
 * an attribute of the same type, and the store knows its bytes. Our printer writes it as the
 * dense attribute that it stands for. Modules that go to a host or to bytecode use no store. */
#ifndef DIALECT_WEIGHTS_H
#define DIALECT_WEIGHTS_H

#include <mlir-c/IR.h>

#include "support/map.h"

/* Start with `{.memory = arena}`. */
typedef struct weight_store {
  arena *memory; /* Also holds the weights that our reader decodes. */
  pointer_map bytes_by_attribute;
} weight_store;

/* The attribute for all elements of the statically shaped tensor `type`, laid out in `bytes` as
 * in a dense attribute; one element makes a splat. It is a stand-in, which borrows `bytes`, if
 * `store` is not NULL and the tensor is large and no splat. Null on failure. */
MlirAttribute weights_attribute(weight_store *store, MlirType type, span bytes);

/* Whether `attribute` is a stand-in, and if so its bytes. `store` may be NULL. */
bool weights_find(const weight_store *store, MlirAttribute attribute, span *bytes);

#endif
