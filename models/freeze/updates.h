/* Computes what a write of resource variables would leave in them. */
#ifndef MODELS_FREEZE_UPDATES_H
#define MODELS_FREEZE_UPDATES_H

#include "transforms/rewriter.h"

enum { UPDATED_VARIABLE_LIMIT = 3 };

/* The write's first inputs have become the values of its variables, the first of which is of
 * `type`. This makes it a pure op, sets their next values in `after`, and gives their number. It
 * gives 0 for a write that has no pure form. */
size_t update_as_values(rewriter *rewrite, value_type type, graph_edge *after);

/* The same for the step of an optimizer, but the node itself stays as it is. */
size_t optimizer_step_as_values(rewriter *rewrite, graph_edge *after);

#endif
