#include "versions/history.h"

typedef struct evidence {
  release_id oldest;
  const char *op, *attr;
} evidence;

/* Weighs an op or, unless `attr` is NULL, one of its attributes. */
static void weigh(evidence *best, const era_list *eras, const char *op, const char *attr) {
  release_set having = 0;
  for (size_t i = 0; i < eras->count; i++) {
    const op_era *era = &eras->items[i];
    if (era->def && (!attr || op_find_attr(era->def, attr))) having |= era->releases;
  }
  if (!having) return;
  /* It may have come with any release since the last list that lacks it. */
  release_id oldest = (release_id)__builtin_ctzll(releases_judged_by(having));
  if (oldest > best->oldest) *best = (evidence){oldest, op, attr};
}

graphferry_status release_lower_bound(arena *memory, const graphferry_graph *graph,
                                      release_bound *out, graphferry_error *error) {
  op_registry registry = {.memory = memory};
  op_history history = {.memory = memory, .registry = &registry};
  evidence best = {0};
  for (size_t id = 0; id < graph->functions.count; id++) {
    const node_list *nodes = &graph->functions.items[id]->nodes;
    for (size_t i = 0; i < nodes->count; i++) {
      const graph_node *node = nodes->items[i];
      const era_list *eras;
      TRY(history_find(&history, node->op, &eras, error));
      if (eras->count == 1) continue;
      weigh(&best, eras, node->op, NULL);
      for (size_t j = 0; j < node->attrs.count; j++)
        weigh(&best, eras, node->op, node->attrs.entries[j]->key);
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
