/* A call starts once all its inputs are there, and TensorFlow leaves out the control edges that
 * this implies. An inlined node waits only for the inputs that it reads. */
#ifndef TRANSFORMS_INLINE_STRICT_CALLS_H
#define TRANSFORMS_INLINE_STRICT_CALLS_H

#include "graph/graph.h"

/* Gives each stateful call a control edge from the inputs that order it: those that follow a write
 * or, if the call writes, any use of state. With `in_loops`, so may an argument or a loop variable,
 * as iterations overlap. False when memory runs out. */
bool graph_make_calls_strict(graphferry_graph *graph, arena *scratch, bool in_loops);

#endif
