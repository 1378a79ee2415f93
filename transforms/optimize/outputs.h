/* What the main function must keep through optimizing: its inputs, its outputs and their names. */
#ifndef TRANSFORMS_OPTIMIZE_OUTPUTS_H
#define TRANSFORMS_OPTIMIZE_OUTPUTS_H

#include "transforms/optimize/sweep.h"

/* Lists the roots. If there are no results, the nodes that nothing reads become results for now. */
graphferry_status outputs_hold(optimizer *shared);

/* Gives the nodes that are results their names, and undoes what outputs_hold did. */
graphferry_status outputs_release(optimizer *shared);

#endif
