#include "versions/history.h"

typedef struct bound {
  release_id oldest;
  const char *op, *attr;
} bound;

/* Weighs an op or, unless `attr` is NULL, one of its attributes. */
static void raise_bound(bound *best, const revision_list *revisions, const char *op,
                        const char *attr) {
  release_set having = 0;
  for (size_t i = 0; i < revisions->count; i++) {
    const op_revision *revision = &revisions->items[i];
    if (revision->def && (!attr || op_find_attr(revision->def, attr))) having |= revision->releases;
  }
  if (!having) return;
  /* It may have come with any release since the last list that lacks it. */
  release_id oldest = (release_id)__builtin_ctzll(releases_with_neighbours(having));
  if (oldest > best->oldest) *best = (bound){oldest, op, attr};
}

graphferry_status release_lower_bound(arena *memory, const graphferry_graph *graph,
                                      release_bound *out, graphferry_error *error) {
  op_registry registry = {.memory = memory};
  op_history history = {.memory = memory, .registry = &registry};
  bound best = {0};
  for (size_t id = 0; id < graph->functions.count; id++) {
    const node_list *nodes = &graph->functions.items[id]->nodes;
    for (size_t i = 0; i < nodes->count; i++) {
      const graph_node *node = nodes->items[i];
      const revision_list *revisions;
      TRY(history_find(&history, node->op, &revisions, error));
      if (revisions->count == 1) continue;
      raise_bound(&best, revisions, node->op, NULL);
      for (size_t j = 0; j < node->attrs.count; j++)
        raise_bound(&best, revisions, node->op, node->attrs.entries[j]->key);
    }
  }
  *out = (release_bound){0};
  if (!best.op) return GRAPHFERRY_OK;
  out->release = release_table[best.oldest].name;
  out->reason = best.attr ? arena_format(memory, "attribute %s of %s", best.attr, best.op)
                          : arena_format(memory, "op %s", best.op);
  TRY_ALLOC(error, out->reason);
  return GRAPHFERRY_OK;
}
