/* TensorFlow looks into a function only when it is called, so graphs with broken, unused functions
 * load and run. Such a function is shelved: it is left empty, so that every pass can take the graph
 * as sound, and its definition is carried along untouched. */
#ifndef GRAPH_SHELF_H
#define GRAPH_SHELF_H

#include "graph/validate.h"

/* Shelves each function that has a fatal problem and that nothing reaches, and its callers. Warns
 * of it, and takes their problems off the list. */
graphferry_status graph_shelve_broken(arena *scratch, graphferry_graph *graph,
                                      problem_list *problems, graphferry_error *error);

#endif
