/* Spells the arguments and results of the main function as nodes, since a GraphDef has none. */
#ifndef TRANSFORMS_ENTRY_PLACEHOLDERS_H
#define TRANSFORMS_ENTRY_PLACEHOLDERS_H

#include "graph/graph.h"

/* Turns arguments into Placeholders, and makes each result a tensor of its name, by renaming nodes
 * or adding an Identity. Does nothing to a graph that has neither. */
graphferry_status entry_to_placeholders(graphferry_graph *graph,
                                        const graphferry_listener *listener,
                                        graphferry_error *error);

#endif
