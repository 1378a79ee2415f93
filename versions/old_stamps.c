#include "versions/old_stamps.h"

#include "graph/resolve.h"
#include "transforms/decompose/builders.h"
#include "versions/findings.h"
#include "versions/node_context.h"
#include "versions/saved_types.h"

enum { FIRST_VERSION_WITH_AXES_IN_A_VECTOR = 21, FIRST_VERSION_WITH_SCALAR_PLACEHOLDERS = 22 };

static void upgrade_placeholder(rewriter *rewrite, const graphferry_listener *listener) {
  const TensorShapeProto *declared = attr_as_shape(attr_find(rewrite->node->attrs, "shape"));
  if (!declared || declared->n_dim || declared->unknown_rank) return;
  tell_change(listener, rewrite->function, rewrite->node,
              "wrote its empty shape as unknown, which it means before GraphDef version 22");
  rewrite_set(rewrite, "shape", attr_shape(rewrite->graph->memory, UNRANKED_SHAPE));
}

static void upgrade_reduction(rewriter *rewrite, const graphferry_listener *listener) {
  graph_edge *axes = &rewrite->node->inputs.items[1];
  if (edge_type(*axes).shape.ranked && edge_type(*axes).shape.rank <= 1) return;
  tell_change(listener, rewrite->function, rewrite->node,
              "made a vector of its axes, which may have any rank before GraphDef version 21");
  *axes = rewrite_flatten(rewrite, *axes);
}

graphferry_status old_stamps_spell_out(arena *scratch, graphferry_graph *graph,
                                       const graphferry_listener *listener,
                                       graphferry_error *error) {
  int32_t producer = graph_producer(graph);
  if (producer >= FIRST_VERSION_WITH_SCALAR_PLACEHOLDERS) return GRAPHFERRY_OK;
  TRY(types_infer(graph, error));
  for (size_t id = 0; id < graph->functions.count; id++) {
    rewriter rewrite = {graph, graph->functions.items[id], .error = error, .scratch = scratch};
    for (size_t i = 0; i < rewrite.function->nodes.count; i++) {
      const graph_node *node = rewrite.node = rewrite.function->nodes.items[i];
      /* PlaceholderV2 always meant what it said. */
      if (text_equal(node->op, "Placeholder")) upgrade_placeholder(&rewrite, listener);
      if (producer < FIRST_VERSION_WITH_AXES_IN_A_VECTOR && node_is_well_formed(node) &&
          word_list_has("All Any EuclideanNorm Max Mean Min Prod Sum", node->op))
        upgrade_reduction(&rewrite, listener);
    }
    TRY(rewrite.status);
  }
  return graph_resolve(graph, error);
}
