#include "versions/release.h"

const char *release_of_producer(arena *memory, int32_t producer) {
  return arena_format(memory, "with GraphDef version %d", producer);
}

graphferry_status release_lower_bound(arena *memory, const graphferry_graph *graph,
                                      release_bound *out, graphferry_error *error) {
  (void)memory;
  (void)graph;
  (void)error;
  *out = (release_bound){0};
  return GRAPHFERRY_OK;
}
