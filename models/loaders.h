/* What the loaders of older releases need of a MetaGraph, beyond its graph. */
#ifndef MODELS_LOADERS_H
#define MODELS_LOADERS_H

#include "models/model.h"
#include "versions/release.h"

bool release_is_before(release_id release, const char *name);

/* What a loader of the release would refuse or get wrong, such as "a mutable table"; or NULL. */
const char *loader_obstacle(const graphferry_model *model, release_id release);

/* The same for what model_fit_loaders cannot mend in an object graph. */
const char *object_graph_obstacle(const SavedObjectGraph *objects, release_id release);

/* Rewrites the MetaGraph, which model_with_graph has copied. `had_objects` tells of the original.
 */
graphferry_status model_fit_loaders(graphferry_model *model, release_id release, bool had_objects,
                                    const graphferry_listener *listener, graphferry_error *error);

#endif
