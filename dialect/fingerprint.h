/* Tells whether a module was edited, so that export knows when to doubt its _output_shapes hints.
 */
#ifndef DIALECT_FINGERPRINT_H
#define DIALECT_FINGERPRINT_H

#include "graph/graph.h"

/* A hash of all that shapes can follow from. A note stores it, so a change here makes every stored
 * module look edited. */
int64_t graph_fingerprint(const graphferry_graph *graph);

#endif
