/* Where nodes run. */
#ifndef TRANSFORMS_DEVICES_H
#define TRANSFORMS_DEVICES_H

#include "graph/graph.h"

/* Leaves the choice of every device to whoever runs the graph. Colocation stays, since it names no
 * device and a ref must be where its variable is. */
void graph_clear_devices(graphferry_graph *graph);

#endif
