/* Lowered modules, in a context that lasts as long as the graph's arena. */
#ifndef FORMATS_LOWERED_H
#define FORMATS_LOWERED_H

#include "lowering/lowering.h"
#include "support/writer.h"

/* These change `graph`. This one needs it to be valid. */
graphferry_status write_lowered(graphferry_graph *graph, bool as_text,
                                const graphferry_listener *listener, writer *out,
                                graphferry_error *error);

/* Nodes that cannot be lowered are no failure here. */
graphferry_status check_lowered(graphferry_graph *graph, graphferry_check *out,
                                graphferry_error *error);

#endif
