/* Loading also fills lookup tables and the like, which no constant can stand for. Those steps stay
 * in the graph, behind one node, if the results use what they fill. */
#include "graph/order.h"
#include "models/freeze/freezer.h"
#include "models/variables.h"
#include "transforms/effects.h"

typedef struct keeper {
  freezer *freeze;
  const load_trace *trace;
  string_map fillers; /* For each resource's key, the node_list of steps that take it. */
  bool *needed, *kept, *by_results; /* By id. */
  node_list unvisited;
} keeper;

static bool need(keeper *keep, graph_node *node) {
  if (keep->needed[node->id]) return true;
  keep->needed[node->id] = true;
  return VECTOR_PUSH(keep->freeze->scratch, &keep->unvisited, node);
}

static bool keep_step(keeper *keep, graph_node *step) {
  keep->kept[step->id] = true;
  return need(keep, step);
}

/* Keeps the steps that fill the resource, if `node` makes one. */
static bool keep_fillers(keeper *keep, const graph_node *node) {
  if (!node_makes_resource(node)) return true;
  const char *key = resource_key(keep->freeze->scratch, node);
  if (!key) return false;
  node_list *steps = string_map_get(&keep->fillers, span_of(key));
  for (; steps && steps->count; steps->count--)
    if (!keep_step(keep, steps->items[steps->count - 1])) return false;
  return true;
}

static bool file_under(keeper *keep, const graph_node *resource, graph_node *step) {
  arena *scratch = keep->freeze->scratch;
  const char *key = resource_key(scratch, resource);
  void **slot = key ? string_map_slot(scratch, &keep->fillers, span_of(key)) : NULL;
  if (!slot || (!*slot && !(*slot = ARENA_NEW(scratch, node_list)))) return false;
  node_list *steps = *slot;
  return VECTOR_PUSH(scratch, steps, step);
}

/* Files a stateful step of loading under the resources that it takes. One that takes something
 * that we cannot trace, or that an init op runs for no output, is kept in any case. */
static bool file_step(keeper *keep, graph_node *step, bool gives_data) {
  bool takes_handle = false;
  for (size_t k = 0; k < step->inputs.count; k++) {
    const graph_node *origin = load_trace_origin(keep->trace, step->inputs.items[k]).node;
    const variable *taken = pointer_map_get(&keep->freeze->variable_of, origin);
    if (taken) {
      takes_handle |= variable_use_of(step, k, taken->is_ref).kind != USE_VALUE;
      continue;
    }
    DataType dtype = edge_type(step->inputs.items[k]).dtype;
    bool assigns = k == 0 && node_has_trait(step, TRAIT_ASSIGNS);
    if (dtype != DT(RESOURCE) && !dtype_is_ref(dtype) && !assigns) continue;
    takes_handle = true;
    if (origin->kind == NODE_ARGUMENT) continue; /* Whoever feeds it has prepared it. */
    if (!(node_makes_resource(origin) ? file_under(keep, origin, step) : keep_step(keep, step)))
      return false;
  }
  /* A call that was not inlined may open a table by its name. */
  bool calls = node_calls_function(step);
  if (takes_handle || (!calls && (gives_data || node_makes_resource(step)))) return true;
  return !keep->trace->runs[STAGE_INIT][step->id] || keep_step(keep, step);
}

static bool file_steps(keeper *keep) {
  const graph_function *main = keep->freeze->main;
  bool *gives_data = ARENA_ARRAY(keep->freeze->scratch, bool, function_size(main));
  if (!gives_data) return false;
  for (size_t i = 0; i < main->nodes.count; i++)
    for (size_t k = 0; k < main->nodes.items[i]->inputs.count; k++)
      gives_data[main->nodes.items[i]->inputs.items[k].node->id] = true;
  for (size_t i = 0; i < main->nodes.count; i++) {
    graph_node *node = main->nodes.items[i];
    bool loads =
        keep->trace->runs[STAGE_RESTORE][node->id] || keep->trace->runs[STAGE_INIT][node->id];
    if (loads && node_is_stateful(node) && !keep->trace->origins[node->id].node &&
        !file_step(keep, node, gives_data[node->id]))
      return false;
  }
  return true;
}

static bool mark_needed(keeper *keep) {
  const graphferry_graph *graph = keep->freeze->graph;
  const graph_function *main = keep->freeze->main;
  for (size_t i = 0; i < main->results.count; i++)
    if (!need(keep, main->results.items[i].source.node)) return false;
  for (size_t i = 0; i < main->control_results.count; i++)
    if (!need(keep, main->control_results.items[i].node)) return false;
  memcpy(keep->by_results, keep->needed, function_size(main) * sizeof *keep->needed);
  if (!graph_mark_dependencies(keep->freeze->scratch, main, keep->by_results)) return false;
  /* A function may open a table by its name. */
  for (size_t id = 1; id < graph->functions.count; id++)
    for (size_t i = 0; i < graph->functions.items[id]->nodes.count; i++)
      if (!keep_fillers(keep, graph->functions.items[id]->nodes.items[i])) return false;
  while (keep->unvisited.count) {
    const graph_node *node = keep->unvisited.items[--keep->unvisited.count];
    for (size_t k = 0; k < node_predecessor_count(node); k++)
      if (!need(keep, node_predecessor(node, k))) return false;
    if (!keep_fillers(keep, node)) return false;
  }
  return true;
}

/* Points each stage's NoOp at the steps that are kept. Those of the init ops wait for the rest. */
static bool gather_kept(const keeper *keep) {
  freezer *freeze = keep->freeze;
  graph_node *restored = freeze->stages[STAGE_RESTORE], *initialized = freeze->stages[STAGE_INIT];
  restored->controls.count = initialized->controls.count = 0;
  for (size_t id = 0; id < function_size(freeze->main); id++) {
    graph_node *stage = keep->trace->runs[STAGE_RESTORE][id] ? restored : initialized;
    if (keep->kept[id] && !graph_add_control(freeze->graph, stage, function_node(freeze->main, id)))
      return false;
  }
  if (!restored->controls.count) return true;
  for (size_t i = 0; i < initialized->controls.count; i++)
    if (!keep->by_results[initialized->controls.items[i]->id] &&
        !graph_add_control(freeze->graph, initialized->controls.items[i], restored))
      return false;
  return graph_add_control(freeze->graph, initialized, restored);
}

bool freezer_keep_initializers(freezer *freeze, const load_trace *trace) {
  keeper keep = {.freeze = freeze, .trace = trace};
  keep.needed = ARENA_ARRAY(freeze->scratch, bool, function_size(freeze->main));
  keep.kept = ARENA_ARRAY(freeze->scratch, bool, function_size(freeze->main));
  keep.by_results = ARENA_ARRAY(freeze->scratch, bool, function_size(freeze->main));
  if (!keep.needed || !keep.kept || !keep.by_results || !file_steps(&keep) || !mark_needed(&keep) ||
      !gather_kept(&keep))
    return false;
  graph_node *initializer = freeze->stages[STAGE_INIT];
  if (!initializer->controls.count) return true;
  freeze->initializer = initializer;
  return (freeze->request->only_restores ||
          freezer_fill_on_first_use(freeze, trace, keep.by_results)) &&
         VECTOR_PUSH(freeze->graph->memory, &freeze->main->control_results,
                     (graph_control_result){.name = initializer->name, .node = initializer});
}
