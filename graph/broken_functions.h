/* TensorFlow looks into a function only when it is called, so graphs with broken, unused functions
 * load and run. For the length of a pass such a function is an empty stub, so that the pass can
 * take the graph as valid, and its definition is carried along untouched. */
#ifndef GRAPH_BROKEN_FUNCTIONS_H
#define GRAPH_BROKEN_FUNCTIONS_H

#include "graph/validate.h"

/* Makes a stub of each function that has a fatal problem and that nothing reaches, and of its
 * callers. Warns of it, and takes their problems off the list. */
graphferry_status graph_stub_broken_functions(arena *scratch, graphferry_graph *graph,
                                              problem_list *problems,
                                              const graphferry_listener *listener,
                                              graphferry_error *error);

#endif
