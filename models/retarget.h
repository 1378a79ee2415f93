/* Rewrites a whole model so that a release loads it and computes the same. */
#ifndef MODELS_RETARGET_H
#define MODELS_RETARGET_H

#include "models/model.h"
#include "versions/release.h"

/* The caller destroys `*out`, which is NULL on failure. */
graphferry_status model_retarget(const graphferry_model *model, const char *release,
                                 const graphferry_listener *listener, graphferry_model **out,
                                 graphferry_error *error);

/* Makes every function count as called, since tf.saved_model.load imports them all. False when
 * memory runs out. */
bool reach_whole_library(graphferry_graph *graph);

#endif
