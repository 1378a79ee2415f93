/* Which releases load a model as it is saved. */
#ifndef MODELS_CHECK_H
#define MODELS_CHECK_H

#include "graphferry/versions.h"
#include "models/model.h"

/* As graph_check, on a clone of the model's graph. */
graphferry_status model_check(const graphferry_model *model, graphferry_graph *clone,
                              const char *release, graphferry_check *out, graphferry_error *error);

#endif
