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

/* Leaves of `graph`, a clone of the model's, only what the restore op does to tables and other
 * state that is no variable, with the saved values as constants. If there is any, that is a control
 * result. */
graphferry_status model_keep_table_restores(const graphferry_model *model, graphferry_graph *graph,
                                            const graphferry_listener *listener,
                                            graphferry_error *error);

/* Fills one item of `out`, in `memory`, for each variable of the model. It ruins `graph`, a clone
 * of the model's. */
graphferry_status model_locate_variables(arena *memory, const graphferry_model *model,
                                         graphferry_graph *graph, saved_location *out,
                                         graphferry_error *error);

#endif
