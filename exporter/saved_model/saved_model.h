/* Makes a model of a module of the tf_saved_model dialect. */
#ifndef EXPORTER_SAVED_MODEL_SAVED_MODEL_H
#define EXPORTER_SAVED_MODEL_SAVED_MODEL_H

#include "exporter/exporter.h"
#include "models/model.h"

/* A module with only functions is a graph as it is if the caller names its entry, or if it has a
 * @main and the caller `wants_graph`. */
bool module_is_saved_model(MlirModule module, bool wants_graph, bool has_entry);

/* Fills the empty `graph`, and makes its model. It strips the dialect from the module, which has no
 * properties. The files that the module only names are in `folder`. */
graphferry_status export_saved_model(MlirModule module, const export_options *options,
                                     const char *folder, graphferry_graph *graph,
                                     graphferry_model **out, graphferry_error *error);

#endif
