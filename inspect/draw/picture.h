/* A function reduced to the boxes, clusters and arrows that are drawn of it. */
#ifndef INSPECT_DRAW_PICTURE_H
#define INSPECT_DRAW_PICTURE_H

#include "graph/graph.h"
#include "inspect/histogram.h"

/* Deeper scopes get no clusters of their own. */
enum { SCOPE_DEPTH_LIMIT = 32 };

/* A node that gathers a whole model's reads or updates has control inputs from everywhere. As
 * arrows they would bury the picture, and take Graphviz many minutes, so its box counts them. */
static inline bool gathers_controls(const graph_node *node) {
  return node->controls.count > 12;
}

/* One node, a folded scope, or an input that names nothing. */
typedef struct box {
  size_t id;
  span name;
  node_list nodes;    /* Without those that are drawn as part of their reader. */
  size_t node_count;  /* With them. */
  graph_edge leaving; /* An output that another box reads, if there is one. */
  bool several_leave; /* Other boxes read more than that one. */
} box;

typedef struct scope {
  span path; /* With its last slash. */
  VECTOR(struct scope *) scopes;
  VECTOR(box *) boxes;
  size_t box_count; /* At any depth. */
} scope;

typedef struct arrow {
  const box *from, *to;
  graph_edge edge;  /* The first of those that it stands for. */
  bool is_control;  /* It stands for no data edge. */
  bool closes_loop; /* It stands only for edges out of a NextIteration. */
} arrow;

typedef struct picture {
  const graph_function *function;

  /* By node id. A constant or variable with one reader is a line in that reader's box. For it, and
   * for the reads in between, this is the reader; for any other node, the node itself. */
  graph_node **hosts;

  box **box_of; /* By node id. */
  size_t box_count;
  scope root;
  VECTOR(arrow) arrows;
} picture;

/* These return false when memory runs out. Call them in this order; the second is optional. */
bool picture_start(arena *memory, const graph_function *function, picture *out);

/* The depth that suits the size of the function, which may be GRAPHFERRY_DRAW_UNFOLDED. */
bool picture_choose_depth(arena *memory, const picture *drawing, size_t *out);

bool picture_fold(arena *memory, picture *drawing, size_t depth);

graphferry_status picture_write_dot(arena *memory, const picture *drawing, graphferry_sink sink,
                                    graphferry_error *error);

#endif
