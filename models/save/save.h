/* Writes a model as a SavedModel. */
#ifndef MODELS_SAVE_SAVE_H
#define MODELS_SAVE_SAVE_H

#include "models/model.h"

/* graphferry_model_save says what this does. */
graphferry_status model_save(arena *scratch, const graphferry_model *model, const char *folder,
                             const graphferry_save_options *options, graphferry_error *error);

#endif
