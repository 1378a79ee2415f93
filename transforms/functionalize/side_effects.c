/* Tells which side effects a Session runs to fetch a node. An If runs all its nodes, so it may
 * serve two fetches only if they run the same ones. */
#include "transforms/functionalize/state.h"

bool flow_is_fetched_alone(const flow *f, const scope *where) {
  return !f->options.ignores_fetches && !f->function->name &&
         scope_contains(&f->root.header, where);
}

static bool tracks_effects(const flow *f, const frame *in) {
  return f->options.for_session && flow_is_fetched_alone(f, &in->header);
}

static effect_set *add_set(flow *f, const effect_set *later, const effect_set *earlier) {
  effect_set *set = ARENA_NEW(f->scratch, effect_set);
  if (set) *set = (effect_set){++f->effect_sets, {later, earlier}};
  return set;
}

bool effects_add(flow *f, const effect_set **into, const graph_node *source) {
  const effect_set *later = *into, *earlier = flow_of(f, source)->effects;
  if (!earlier) return true;
  if (!later) later = earlier;
  if (later->serial < earlier->serial) {
    later = earlier;
    earlier = *into;
  }
  *into = later;
  if (earlier == later || earlier == later->parts[0] || earlier == later->parts[1]) return true;
  const size_t key[] = {later->serial, earlier->serial};
  void **slot =
      string_map_slot_copying(f->scratch, &f->effect_unions, (span){(const char *)key, sizeof key});
  if (slot && !*slot) *slot = add_set(f, later, earlier);
  return slot && (*into = *slot);
}

graphferry_status flow_note_effects(flow *f, const graph_node *node) {
  flow_node *record = flow_of(f, node);
  if (!tracks_effects(f, record->frame)) return GRAPHFERRY_OK;
  record->effects = NULL;
  for (size_t i = 0; i < node_predecessor_count(node); i++)
    TRY_ALLOC(f->error, effects_add(f, &record->effects, node_predecessor(node, i)));
  if (record->has_effects && !node_has_trait(node, TRAIT_ONLY_READS_STATE))
    TRY_ALLOC(f->error, record->effects = add_set(f, record->effects, NULL));
  return GRAPHFERRY_OK;
}

/* An If may look through such a node or copy it, so its inputs are shared whenever it is. */
static bool is_transparent(const graph_node *node) {
  return node_is_switch(node) || node_has_trait(node, TRAIT_IDENTITY) ||
         node_has_trait(node, TRAIT_CONSTANT);
}

static void note_reader(flow_node *source, const flow_node *reader) {
  bool ends_here = reader->is_shared || !reader->leads_to || reader->node->kind == NODE_MERGE ||
                   reader->node->kind == NODE_ENTER;
  const graph_node *leads_to = ends_here ? reader->node : reader->leads_to;
  source->is_shared |= (source->leads_to && source->leads_to != leads_to) ||
                       (reader->is_shared && is_transparent(reader->node));
  source->leads_to = leads_to;
}

void flow_find_shared_nodes(flow *f, const node_list *order) {
  if (!tracks_effects(f, &f->root)) return;
  for (size_t i = 0; i < f->function->results.count; i++)
    flow_of(f, f->function->results.items[i].source.node)->is_shared = true;
  for (size_t i = 0; i < f->function->control_results.count; i++)
    flow_of(f, f->function->control_results.items[i].node)->is_shared = true;
  for (size_t i = order->count; i-- > 0;) {
    const graph_node *node = order->items[i];
    flow_node *reader = flow_of(f, node);
    for (size_t j = 0; j < node_predecessor_count(node); j++)
      note_reader(flow_of(f, node_predecessor(node, j)), reader);
  }
}
