/* Tells whether a module was edited, and so whether export must doubt its _output_shapes. */
#ifndef DIALECT_EDIT_HASH_H
#define DIALECT_EDIT_HASH_H

#include "graph/graph.h"

/* A hash of all that shapes can follow from. A note stores it, so a change here makes every stored
 * module look edited. */
int64_t graph_edit_hash(const graphferry_graph *graph);

#endif
