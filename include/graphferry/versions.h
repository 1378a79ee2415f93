/* Which TensorFlow releases can run a graph, and making it run there. */
#ifndef GRAPHFERRY_VERSIONS_H
#define GRAPHFERRY_VERSIONS_H

#include "graphferry/model.h"

/* Where a finding applies. */
typedef struct graphferry_place {
  const char *function;  /* NULL for the main graph. */
  const char *node, *op; /* NULL for a function as a whole. */
  graphferry_position position;
} graphferry_place;

/* One problem, with all the places that have it. */
typedef struct graphferry_finding {
  const char *cause; /* One of a few fixed words, such as "missing-op". */
  const char *message;
  const char *remedy;   /* May be NULL. */
  const char *releases; /* Those that it concerns, such as "1.10 to 1.14, 2.0". */
  bool blocks;          /* They refuse the graph, or run it wrongly. Otherwise this is a warning. */
  const graphferry_place *places;
  size_t place_count; /* 0 for a problem of the whole graph. */
} graphferry_finding;

typedef struct graphferry_check {
  const char *target; /* NULL if every release was considered. */
  /* It is about lowering: `loads` says that this works, a cause is an op, and no release is named.
   */
  bool is_for_lowering;
  bool loads; /* And runs right, in the target or, without one, in some release. */
  /* The releases, of those considered, that load the graph: one by one, and as a range. */
  graphferry_strings releases;
  const char *range;
  graphferry_strings notes; /* What the answer rests on, where a release has no list of ops. */
  const graphferry_finding *findings; /* Those of one cause are together. */
  size_t finding_count;

  bool is_of_model; /* Then one of the next two is set, unless the options said `whole_graph`. */
  const struct graphferry_check *frozen;
  const char *why_not_frozen;
} graphferry_check;

/* Finds all that keeps `release`, or with NULL any release, from loading the graph and running it
 * as it ran where it was made. The graph may have faults. A graph that none loads is no failure
 * here. The caller destroys `*out`. */
GRAPHFERRY_API graphferry_status graphferry_graph_check(const graphferry_graph *graph,
                                                        const char *release, graphferry_check **out,
                                                        const graphferry_listener *listener,
                                                        graphferry_error *error);

/* The same for every node that keeps a valid graph from being lowered. */
GRAPHFERRY_API graphferry_status
graphferry_graph_check_lowering(const graphferry_graph *graph, graphferry_check **out,
                                const graphferry_listener *listener, graphferry_error *error);

/* The same for a model as it is saved, and beside that for the graph that graphferry_model_freeze
 * makes of it with `options`. A model that cannot be frozen is no failure here. */
GRAPHFERRY_API graphferry_status graphferry_model_check(const graphferry_model *model,
                                                        const char *release,
                                                        const graphferry_read_options *options,
                                                        graphferry_check **out,
                                                        graphferry_error *error);

GRAPHFERRY_API void graphferry_check_destroy(graphferry_check *check);

/* Writes the result for a terminal, or as JSON. */
GRAPHFERRY_API graphferry_status graphferry_check_write(const graphferry_check *check, bool as_json,
                                                        graphferry_sink sink,
                                                        graphferry_error *error);

/* Rewrites the graph so that `release`, such as "1.14", loads it and computes the same. When that
 * cannot be done, the listener hears every blocker and the status is GRAPHFERRY_INCOMPATIBLE. */
GRAPHFERRY_API graphferry_status graphferry_graph_retarget(graphferry_graph *graph,
                                                           const char *release,
                                                           const graphferry_listener *listener,
                                                           graphferry_error *error);

/* Repairs well-known damage. The listener hears each change. */
GRAPHFERRY_API graphferry_status graphferry_graph_repair(graphferry_graph *graph,
                                                         const graphferry_listener *listener,
                                                         graphferry_error *error);

#endif
