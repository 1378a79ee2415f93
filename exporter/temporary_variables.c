/* A TemporaryVariable without a var_name goes by its node's name, which its
 * DestroyTemporaryVariable repeats in an attribute. */
#include "exporter/state.h"

/* Follows the ref that `node` takes back to its source. `seen` ends loops, and repeated walks. */
static graphferry_status find_source(exporter *ex, graph_node *node, pointer_map *seen,
                                     graph_node **out) {
  while (node->inputs.count && !pointer_map_get(seen, node)) {
    TRY_ALLOC(ex->error, pointer_map_put(ex->scratch, seen, node, node));
    graph_node *first = node->inputs.items[0].node;
    bool closes_loop = first->kind == NODE_NEXT_ITERATION;
    node = closes_loop ? node->inputs.items[node->inputs.count - 1].node : first;
  }
  *out = node;
  return GRAPHFERRY_OK;
}

graphferry_status link_temporary_variables(exporter *ex) {
  pointer_map seen = {0};
  for (size_t i = 0; i < ex->function->nodes.count; i++) {
    graph_node *destroyer = ex->function->nodes.items[i], *variable;
    if (!node_has_trait(destroyer, TRAIT_DESTROYS_TEMPORARY)) continue;
    TRY(find_source(ex, destroyer, &seen, &variable));
    if (!node_has_trait(variable, TRAIT_TEMPORARY_VARIABLE) ||
        attr_as_string(attr_find(variable->attrs, "var_name")).size)
      continue;
    /* The name that import wrote fits the destroyer as well as it ever did. */
    if ((ex->has_notes || ex->conv.is_tfg) && !exported(variable)->renamed) continue;
    const AttrValue *name = attr_string(ex->memory, span_of(variable->name));
    TRY_ALLOC(ex->error, attr_set(ex->memory, &destroyer->attrs, "var_name", name));
  }
  return GRAPHFERRY_OK;
}
