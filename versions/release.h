/* The TensorFlow releases that we know. */
#ifndef VERSIONS_RELEASE_H
#define VERSIONS_RELEASE_H

#include "graph/graph.h"

/* Who stamps graphs with `producer`: "2.4", "1.12 to 1.14", "between 2.4 and 2.5", "before 1.10" or
 * "after 2.19". In `memory`; NULL when that runs out. */
const char *release_of_producer(arena *memory, int32_t producer);

typedef struct release_bound {
  const char *release; /* Such as "1.14". NULL if the graph has nothing that the oldest lacks. */
  const char *reason;  /* "op AddV2" or "attribute explicit_paddings of Conv2D". */
} release_bound;

/* The oldest release that can have written the graph, going by its ops and attributes. Those that
 * no release has are passed over. */
graphferry_status release_lower_bound(arena *memory, const graphferry_graph *graph,
                                      release_bound *out, graphferry_error *error);

#endif
