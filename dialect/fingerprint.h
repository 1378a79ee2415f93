/* Tells whether a module was edited, and so whether export must doubt its _output_shapes. */
#ifndef DIALECT_FINGERPRINT_H
#define DIALECT_FINGERPRINT_H

#include "graph/graph.h"

/* A hash of all that shapes can follow from. A note stores it, so a change here makes every stored
 * module look edited. */
int64_t graph_fingerprint(const graphferry_graph *graph);

#endif
