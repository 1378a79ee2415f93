/* TensorFlow writes the arguments and results of a main function as _Arg and _Retval nodes. */
#ifndef TRANSFORMS_ENTRY_ARG_NODES_H
#define TRANSFORMS_ENTRY_ARG_NODES_H

#include "graph/graph.h"

/* Makes those nodes the arguments and results of a valid main function that has none. One part
 * of a partitioned graph has gaps among their indexes. */
graphferry_status entry_from_arg_nodes(graphferry_graph *graph, bool allow_gaps,
                                       graphferry_error *error);

/* The way back. */
graphferry_status entry_to_arg_nodes(graphferry_graph *graph, graphferry_error *error);

#endif
