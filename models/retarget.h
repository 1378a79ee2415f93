/* Rewrites a whole model so that a release loads it and computes the same. */
#ifndef MODELS_RETARGET_H
#define MODELS_RETARGET_H

#include "models/model.h"
#include "versions/release.h"

/* The caller destroys `*out`, which is NULL on failure. */
graphferry_status model_retarget(const graphferry_model *model, const char *release,
                                 const graphferry_listener *listener, graphferry_model **out,
                                 graphferry_error *error);

/* What in the object graph tf.saved_model.load of the release would refuse or get wrong, such as
 * "a mutable table"; or NULL. */
const char *object_graph_obstacle(const SavedObjectGraph *objects, release_id release);

#endif
