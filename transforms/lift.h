/* TensorFlow writes the arguments and results of a main function as _Arg and _Retval nodes. */
#ifndef TRANSFORMS_LIFT_H
#define TRANSFORMS_LIFT_H

#include "graph/graph.h"

/* Makes those nodes the arguments and results of a valid main function that has none. One part
 * of a partitioned graph has gaps among their indexes. */
graphferry_status lift_entry_nodes(graphferry_graph *graph, bool allow_gaps,
                                   graphferry_error *error);

/* The way back. */
graphferry_status lower_entry_to_nodes(graphferry_graph *graph, graphferry_error *error);

#endif
