/* The values that restoring a model gives its variables. */
#ifndef MODELS_VALUES_H
#define MODELS_VALUES_H

#include "models/checkpoint/checkpoint.h"
#include "models/model.h"

/* Where the checkpoint has a value. */
typedef struct saved_location {
  span key, slice;   /* As RestoreV2 takes them. */
  const char *fault; /* Why there is no such place, or NULL. */
} saved_location;

/* Reads a value that must be of the type `wanted`. It opens `*from` in `memory` if that is NULL. */
graphferry_status model_read_saved(arena *memory, const graphferry_model *model,
                                   const graphferry_listener *listener, checkpoint **from,
                                   const saved_location *location, value_type wanted,
                                   TensorProto **out, graphferry_error *error);

typedef struct model_values model_values;

/* Finds the key of each variable in the checkpoint, and opens no file yet. `*out` and the tensors
 * that it gives live as long as `memory`, and borrow `model` and `listener`, which may be NULL. */
graphferry_status model_values_create(arena *memory, const graphferry_model *model,
                                      const graphferry_listener *listener, model_values **out,
                                      graphferry_error *error);

/* Whether restoring gives `model->variables.items[index]` a value. It gives a local one none. */
bool model_values_has(const model_values *values, size_t index);

/* Its key in the checkpoint, if it has a value. */
span model_values_key(const model_values *values, size_t index);

/* Verifies that value, and gives it without copying. */
graphferry_status model_values_read(model_values *values, size_t index, TensorProto **out,
                                    graphferry_error *error);

/* Fails as restoring would: for a damaged file, or a value that is missing or of another type. */
graphferry_status model_values_verify(model_values *values, graphferry_error *error);

#endif
