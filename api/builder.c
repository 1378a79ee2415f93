#include "transforms/builder.h"

#include "formats/load.h"
#include "graph/clone.h"

static graphferry_status start_empty(const graphferry_read_options *options,
                                     graphferry_graph **start, graphferry_builder **out,
                                     graphferry_error *error) {
  TRY(load_start(arena_create(), options, start, error));
  VersionDef *versions = message_new((*start)->memory, &version_def__descriptor);
  TRY_ALLOC(error, versions);
  versions->producer = GRAPH_VERSION;
  (*start)->versions = versions;
  return builder_create(*start, out, error);
}

graphferry_status graphferry_builder_create(const graphferry_read_options *options,
                                            graphferry_builder **out, graphferry_error *error) {
  graphferry_graph *start = NULL;
  graphferry_status status = load_finish(start_empty(options, &start, out, error), &start, error);
  if (!start) *out = NULL;
  return status;
}

graphferry_status graphferry_graph_edit(const graphferry_graph *graph, graphferry_builder **out,
                                        graphferry_error *error) {
  graphferry_graph *start = graph_clone(graph);
  graphferry_status status = load_finish(
      start ? builder_create(start, out, error) : error_no_memory(error), &start, error);
  if (!start) *out = NULL;
  return status;
}

graphferry_status graphferry_builder_add_node(graphferry_builder *builder,
                                              const graphferry_node_def *node,
                                              graphferry_error *error) {
  return builder_add_node(builder, node, error);
}

graphferry_status graphferry_builder_change_node(graphferry_builder *builder,
                                                 const graphferry_node_def *node,
                                                 graphferry_error *error) {
  return builder_change_node(builder, node, error);
}

graphferry_status graphferry_builder_remove_node(graphferry_builder *builder, const char *function,
                                                 const char *name, graphferry_error *error) {
  return builder_remove_node(builder, function, name, error);
}

const char *graphferry_builder_attr_type(graphferry_builder *builder,
                                         const graphferry_node_def *node, const char *key) {
  const OpDef *op = builder_op_def(builder, node);
  const AttrDef *attr = op ? op_find_attr(op, key) : NULL;
  return attr ? attr->type : NULL;
}

graphferry_status graphferry_builder_finish(graphferry_builder *builder, graphferry_graph **out,
                                            graphferry_error *error) {
  graphferry_status status = load_finish(builder_finish(builder, out, error), out, error);
  graph_destroy(builder->start);
  return status;
}

void graphferry_builder_discard(graphferry_builder *builder) {
  if (builder) graph_destroy(builder->start);
}
