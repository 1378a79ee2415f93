#include "versions/stale_attrs.h"

#include "graph/colocation.h"
#include "graph/resolve.h"
#include "transforms/shapes/shapes.h"
#include "versions/findings.h"

typedef struct attr_removal {
  graphferry_graph *graph;
  const graphferry_listener *listener;
  graphferry_error *error;
  bool dropped_shapes;
} attr_removal;

static graphferry_status drop_shapes(void *user, graph_function *function, graph_node *node,
                                     const char *reason) {
  attr_removal *state = user;
  state->dropped_shapes = true;
  tell_change(state->listener, function, node, "dropped a stale attribute: %s", reason);
  TRY_ALLOC(state->error, attr_remove(state->graph->memory, &node->attrs, "_output_shapes"));
  return GRAPHFERRY_OK;
}

graphferry_status stale_attrs_drop(arena *scratch, graphferry_graph *graph,
                                   const graphferry_listener *listener, graphferry_error *error) {
  graph_function *main = graph_main(graph);
  attr_removal state = {.graph = graph, .listener = listener, .error = error};
  string_map names = {0};
  bool has_colocations = function_has_attr(main, "_class");
  bool has_any = has_colocations || function_has_attr(main, "_output_shapes");
  if (has_colocations) TRY_ALLOC(error, function_index_names(scratch, main, &names));
  for (size_t id = 0; has_any && id < function_size(main); id++) {
    graph_node *node = function_node(main, id);
    span gone = colocation_find_stale(node, &names);
    if (gone.data) {
      tell_change(listener, main, node,
                  "dropped a stale attribute: _class names '%.*s', which is gone",
                  SPAN_FORMAT(gone));
      TRY_ALLOC(error, colocation_update(graph->memory, node, &names));
    }
    const AttrValue *shapes = attr_find(node->attrs, "_output_shapes");
    if (shapes && !node->outputs_unknown && attr_as_list(shapes)->n_shape < node->output_count)
      TRY(drop_shapes(&state, main, node,
                      "_output_shapes has fewer shapes than there are outputs"));
  }
  TRY(shapes_find_stale_output_shapes(graph, drop_shapes, &state, error));
  return state.dropped_shapes ? graph_resolve(graph, error) : GRAPHFERRY_OK;
}
