/* A Session runs only the part of a v1 loop that the fetched Exit needs, but a While runs whole. So
 * an Exit that needs fewer writes than its loop gets a loop of its own, or the graph is refused. */
#include "graph/order.h"
#include "graph/resolve.h"
#include "transforms/copy.h"
#include "transforms/effects.h"
#include "transforms/functionalize/state.h"

/* Each round takes one more While out of every loop that needs it. */
enum { SPLIT_LIMIT = 4 };

/* Counting the writes of each fetch is the one step that is not linear. */
#define FETCHES_TIMES_NODES_LIMIT (UINT64_C(1) << 29)

static bool is_outermost_exit(const flow *f, const graph_node *node) {
  return node->kind == NODE_EXIT && flow_of(f, node)->frame == &f->root;
}

static const frame *loop_of(const flow *f, const graph_node *exit) {
  return flow_of(f, exit->inputs.items[0].node)->frame;
}

static bool list_exits(flow *f, node_list *out) {
  *out = (node_list){0};
  for (size_t i = 0; i < f->function->nodes.count; i++) {
    graph_node *node = f->function->nodes.items[i];
    if (is_outermost_exit(f, node) && !VECTOR_PUSH(f->scratch, out, node)) return false;
  }
  return true;
}

/* What a Session may be asked for. Without results that is any node, for which the Exits stand. */
static bool list_fetches(flow *f, node_list *out) {
  const graph_function *function = f->function;
  *out = (node_list){0};
  for (size_t i = 0; i < function->results.count; i++)
    if (!VECTOR_PUSH(f->scratch, out, function->results.items[i].source.node)) return false;
  for (size_t i = 0; i < function->control_results.count; i++)
    if (!VECTOR_PUSH(f->scratch, out, function->control_results.items[i].node)) return false;
  return out->count || list_exits(f, out);
}

/* Makes each Exit wait for the one before it in its loop, and the first for the last. */
static bool tie_exits(flow *f, node_list exits) {
  pointer_map latest = {0};
  for (size_t i = 0; i < 2 * exits.count; i++) {
    graph_node *exit = exits.items[i % exits.count];
    void **slot = pointer_map_slot(f->scratch, &latest, loop_of(f, exit));
    if (!slot || (i >= exits.count && !graph_add_control(f->graph, exit, *slot))) return false;
    *slot = exit;
  }
  return true;
}

static void untie_exits(node_list exits) {
  for (size_t i = 0; i < exits.count; i++) exits.items[i]->controls.count--;
}

/* Keeps only the nodes that follow a write once loops run whole. No others need counting. */
static bool keep_after_write(flow *f, const uint8_t *effects, node_list *nodes) {
  size_t size = function_size(f->function), kept = 0;
  bool *after_write = ARENA_ARRAY(f->scratch, bool, size);
  node_list exits;
  if (!after_write || !list_exits(f, &exits) || !tie_exits(f, exits)) return false;
  for (size_t id = 0; id < size; id++) after_write[id] = effects[id] & EFFECT_WRITE;
  if (!graph_mark_dependents(f->scratch, f->function, NULL, after_write)) return false;
  untie_exits(exits);
  for (size_t i = 0; i < nodes->count; i++)
    if (after_write[nodes->items[i]->id]) nodes->items[kept++] = nodes->items[i];
  nodes->count = kept;
  return true;
}

/* Those of `fetches` that would run more writes if their loops ran whole. */
static bool find_changed(flow *f, const uint8_t *effects, node_list fetches, node_list *out) {
  node_list exits;
  const size_t *before = graph_count_writes(f->scratch, f->function, effects, fetches);
  if (!before || !list_exits(f, &exits) || !tie_exits(f, exits)) return false;
  const size_t *after = graph_count_writes(f->scratch, f->function, effects, fetches);
  untie_exits(exits);
  *out = (node_list){0};
  for (size_t i = 0; after && i < fetches.count; i++)
    if (after[i] > before[i] && !VECTOR_PUSH(f->scratch, out, fetches.items[i])) return false;
  return after != NULL;
}

/* To make a node in a loop wait for a ref outside, tf.while_loop adds an Identity that nothing
 * reads. */
static bool uses_state(const flow *f, const graph_node *node) {
  const flow_node *record = flow_of(f, node);
  bool takes_ref = false;
  for (size_t k = 0; k < node->inputs.count; k++)
    takes_ref |= dtype_is_ref(edge_type(node->inputs.items[k]).dtype);
  return record->has_effects || (takes_ref && record->ports_read && !node_is_v1_control_flow(node));
}

/* Of the Exits of each loop, keeps those that need the fewest writes. */
static bool keep_fewest_writes(flow *f, const uint8_t *effects, node_list *exits) {
  const size_t *writes = graph_count_writes(f->scratch, f->function, effects, *exits);
  pointer_map fewest = {0};
  size_t kept = 0;
  for (size_t i = 0; writes && i < exits->count; i++) {
    void **slot = pointer_map_slot(f->scratch, &fewest, loop_of(f, exits->items[i]));
    if (!slot) return false;
    if (!*slot || writes[i] < map_index_of_value(*slot)) *slot = map_value_of_index(writes[i]);
  }
  for (size_t i = 0; writes && i < exits->count; i++)
    if (pointer_map_get(&fewest, loop_of(f, exits->items[i])) == map_value_of_index(writes[i]))
      exits->items[kept++] = exits->items[i];
  exits->count = kept;
  return writes != NULL;
}

/* Sets `copies`, by id, to NULL for the nodes that `exits` need within their loops, and to the node
 * itself for all others. An Exit that needs state is left out: two loops could not share that. */
static bool choose_copied(flow *f, node_list exits, graph_node **copies) {
  size_t size = function_size(f->function);
  bool *in_loop = ARENA_ARRAY(f->scratch, bool, size),
       *stateful = ARENA_ARRAY(f->scratch, bool, size);
  if (!in_loop || !stateful) return false;
  for (size_t id = 0; id < size; id++) {
    graph_node *node = copies[id] = function_node(f->function, id);
    in_loop[id] = flow_of(f, node)->frame != &f->root;
    stateful[id] = in_loop[id] && uses_state(f, node);
  }
  if (!graph_mark_dependents(f->scratch, f->function, in_loop, stateful)) return false;
  node_list pending = {0};
  while (exits.count || pending.count) {
    const graph_node *node =
        pending.count ? pending.items[--pending.count] : exits.items[--exits.count];
    for (size_t k = 0; k < node_predecessor_count(node); k++) {
      graph_node *source = node_predecessor(node, k);
      if (stateful[source->id] || !in_loop[source->id] || !copies[source->id]) continue;
      copies[source->id] = NULL;
      flow_of(f, source)->was_copied = true;
      if (!VECTOR_PUSH(f->scratch, &pending, source)) return false;
    }
  }
  return true;
}

static bool rename_copy(flow *f, graph_node *copy, const flow_node *original) {
  arena *memory = f->graph->memory;
  const char *name = name_pool_take(&f->node_names, copy->name);
  if (!name || !(copy->name = arena_text(memory, span_of(name))) || !flow_track(f, copy))
    return false;
  flow_node *record = f->nodes.items[f->nodes.count - 1];
  record->is_read = true;
  record->ports_read = original->ports_read;
  if (copy->kind != NODE_ENTER) return true;
  const char *frame_name = arena_format(memory, "%s (copy %zu)", original->frame->name, f->splits);
  return frame_name &&
         attr_set(memory, &copy->attrs, "frame_name", attr_string(memory, span_of(frame_name)));
}

/* Gives the Exits that need fewer writes a copy of their part of the loop. */
static bool split_loops(flow *f, const uint8_t *effects, node_list exits) {
  graph_function *function = f->function;
  size_t size = function_size(function);
  graph_node **copies = ARENA_ARRAY(f->scratch, graph_node *, size);
  node_list changed;
  if (!copies || !find_changed(f, effects, exits, &changed)) return false;
  if (!keep_fewest_writes(f, effects, &changed) || !choose_copied(f, changed, copies) ||
      !function_copy_nodes(f->graph, function, function, copies))
    return false;
  for (size_t id = size; id < function_size(function); id++)
    if (!rename_copy(f, function_node(function, id), flow_of(f, function_node(function, id))))
      return false;
  for (size_t i = 0; i < changed.count; i++) {
    graph_node *exit = changed.items[i];
    if (!exit->controls.count) exit->inputs.items->node = copies[exit->inputs.items->node->id];
  }
  function_renumber(function);
  return true;
}

static graphferry_status refuse_fetch(flow *f, const uint8_t *effects, const graph_node *fetch) {
  size_t size = function_size(f->function), id = 0;
  bool *before = ARENA_ARRAY(f->scratch, bool, size), *after = ARENA_ARRAY(f->scratch, bool, size);
  node_list exits;
  TRY_ALLOC(f->error, before && after && list_exits(f, &exits));
  before[fetch->id] = after[fetch->id] = true;
  TRY_ALLOC(f->error, graph_mark_dependencies(f->scratch, f->function, before) &&
                          tie_exits(f, exits) &&
                          graph_mark_dependencies(f->scratch, f->function, after));
  while (before[id] || !after[id] || !(effects[id] & EFFECT_WRITE)) id++;
  const graph_node *write = function_node(f->function, id);
  return flow_refuse(
      f, fetch,
      "a While runs whole, so fetching this node would also run the write '%s' (%s); "
      "name in `outputs` only tensors that need the same writes",
      write->name, write->op);
}

static graphferry_status check_work(const flow *f, node_list fetches) {
  if ((uint64_t)fetches.count * function_size(f->function) <= FETCHES_TIMES_NODES_LIMIT)
    return GRAPHFERRY_OK;
  return error_set(
      f->error, GRAPHFERRY_TOO_LARGE,
      "the graph cannot be functionalized: %zu of its Exits or results follow writes, which is too "
      "many to tell what each of them runs; cut it with `outputs`",
      fetches.count);
}

graphferry_status flow_separate_loop_writes(flow *f, bool *has_split) {
  const uint8_t *effects = graph_lasting_effects(f->scratch, f->graph);
  node_list fetches, exits, changed;
  *has_split = false;
  TRY_ALLOC(f->error, effects && list_exits(f, &exits) && keep_after_write(f, effects, &exits));
  if (!exits.count) return GRAPHFERRY_OK;
  TRY_ALLOC(f->error, list_fetches(f, &fetches) && keep_after_write(f, effects, &fetches));
  TRY(check_work(f, fetches));
  TRY_ALLOC(f->error, find_changed(f, effects, fetches, &changed));
  if (!changed.count) return GRAPHFERRY_OK;
  if (f->splits++ == SPLIT_LIMIT) return refuse_fetch(f, effects, changed.items[0]);
  TRY(check_work(f, exits));
  TRY_ALLOC(f->error, *has_split = split_loops(f, effects, exits));
  return GRAPHFERRY_OK;
}
