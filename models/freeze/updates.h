/* Computes what a write of a resource variable would leave in it. */
#ifndef MODELS_FREEZE_UPDATES_H
#define MODELS_FREEZE_UPDATES_H

#include "transforms/rewriter.h"

/* Makes the write a pure op of `*value`, the variable's value before it, and sets that to the
 * value after it. False for a write that we have no such op for. */
bool update_as_value(rewriter *rewrite, value_type type, graph_edge *value);

#endif
