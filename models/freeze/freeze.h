/* Turns a model's variables into constants. */
#ifndef MODELS_FREEZE_FREEZE_H
#define MODELS_FREEZE_FREEZE_H

#include "models/values.h"

/* On the Const that holds the path of an asset which a frozen graph needs: its file within assets/.
 */
#define ASSET_FILE_KEY "_asset_file"

/* Cuts `graph`, a clone of the model's, at the signature or tensors that `options` choose, inlines
 * its calls and freezes it. A node that fills its tables becomes its last control result. */
graphferry_status model_freeze(const graphferry_model *model, graphferry_graph *graph,
                               const graphferry_read_options *options, graphferry_error *error);

/* Fills one item of `out`, in `memory`, for each variable of the model. It ruins `graph`, a clone
 * of the model's. */
graphferry_status model_locate_variables(arena *memory, const graphferry_model *model,
                                         graphferry_graph *graph, saved_location *out,
                                         graphferry_error *error);

#endif
