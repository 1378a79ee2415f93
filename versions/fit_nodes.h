/* Rewrites the nodes that a release would refuse, or would run in another way. */
#ifndef VERSIONS_FIT_NODES_H
#define VERSIONS_FIT_NODES_H

#include "versions/findings.h"
#include "versions/node_context.h"

/* How many nodes of the given graph were rewritten in one way. */
typedef struct rewrite_count {
  const char *op;
  const char *with; /* An op, or what else took its place. */
  size_t count;
} rewrite_count;

/* Start with the first five fields set. */
typedef struct node_fitting {
  graphferry_graph *graph;
  release_id target;
  arena *scratch;
  graphferry_error *error;
  release_tables tables;

  VECTOR(rewrite_count) counts;
  release_set origin;
  bool needs_defaults;
  bool has_added;         /* Nodes, which have no shapes yet. */
  findings remaining;     /* Kernels and quirks. The op lists are for check_releases. */
  const char *retired_op; /* One that has no rewrite, so that `producer` cannot rise. */
} node_fitting;

/* Call graph_resolve afterwards. */
graphferry_status fit_nodes(node_fitting *job);

#endif
