/* Builds or edits a GraphDef message, and then links it as loading does. So nodes may come in any
 * order, and every fault is reported as it is for a file. */
#ifndef TRANSFORMS_BUILDER_H
#define TRANSFORMS_BUILDER_H

#include "graph/graph.h"
#include "graphferry/builder.h"

struct graphferry_builder {
  graphferry_graph *start; /* The builder lies in its arena, and uses its ops. */
  GraphDef *def;
  string_map bodies; /* By the name of their function, and "" for the main graph. */
  VECTOR(struct edited_body *) edited;
};

/* The builder owns `start`, unless this fails. */
graphferry_status builder_create(graphferry_graph *start, graphferry_builder **out,
                                 graphferry_error *error);

graphferry_status builder_add_node(graphferry_builder *builder, const graphferry_node_def *node,
                                   graphferry_error *error);
graphferry_status builder_change_node(graphferry_builder *builder, const graphferry_node_def *node,
                                      graphferry_error *error);
graphferry_status builder_remove_node(graphferry_builder *builder, const char *function,
                                      const char *name, graphferry_error *error);

/* The definition of the node's op, or NULL. */
const OpDef *builder_op_def(graphferry_builder *builder, const graphferry_node_def *node);

/* The caller destroys `*out`, whatever the status, and `start`. */
graphferry_status builder_finish(graphferry_builder *builder, graphferry_graph **out,
                                 graphferry_error *error);

#endif
