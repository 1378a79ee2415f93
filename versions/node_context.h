/* A node, with all that decides how releases run it. */
#ifndef VERSIONS_NODE_CONTEXT_H
#define VERSIONS_NODE_CONTEXT_H

#include "transforms/rewriter.h"
#include "versions/history.h"

/* What is known of releases, parsed when first needed. Start with `history` set. */
typedef struct release_tables {
  op_history history;
  string_map kernel_lines, kernels, quirks;
} release_tables;

/* The rewrites that led to a node, the latest first. None is made twice, so rewriting ends. */
typedef struct rewrite_trail {
  const void *rewrite;
  const struct rewrite_trail *earlier;
} rewrite_trail;

typedef struct node_context {
  rewriter *rewrite; /* It has the node. Checking only reads through it. */
  release_tables *tables;
  const revision_list *revisions;
  /* The release whose kernel gives the node its meaning. Empty for the meaning that TensorFlow
   * documents, which is that of a new node, and of a graph without a `producer`. */
  release_set origin;
  bool is_new; /* A rewrite added it. */
  const rewrite_trail *trail;
  uint8_t read_ports;  /* A bit for each of its first outputs that the graph reads. */
  bool may_be_fetched; /* Nothing read it in the given graph, so it is there for a caller. */
} node_context;

void trail_add(node_context *context, const void *rewrite);
bool trail_has(const rewrite_trail *trail, const void *rewrite);

/* `read_ports` for each node id. NULL when memory runs out. */
uint8_t *function_read_ports(arena *memory, const graph_function *function);

/* Whether the node has a built-in op and the inputs for it, with known types. Rewrites and the
 * conditions of quirks rely on that. */
bool node_is_well_formed(const graph_node *node);

/* Whether the node asks for a device whose kernels we know nothing of. */
bool node_is_off_cpu(const graph_node *node);

#endif
