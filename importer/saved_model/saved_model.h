/* Builds a module of the tf_saved_model dialect. */
#ifndef IMPORTER_SAVED_MODEL_SAVED_MODEL_H
#define IMPORTER_SAVED_MODEL_SAVED_MODEL_H

#include "importer/importer.h"
#include "models/exports/exports.h"

/* Adds the dialect to `module`, which import_graph made with these options, of the graph of their
 * `exports`. What the module may borrow goes in `memory`. */
graphferry_status import_exports(arena *memory, const import_options *options, MlirModule module,
                                 graphferry_error *error);

#endif
