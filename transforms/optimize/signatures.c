/* Removes the unused arguments, results and loop variables of an If, a Case or a While, and moves
 * weights into the one function that reads them. The functions must have no other caller. */
#include "graph/resolve.h"
#include "transforms/callees.h"
#include "transforms/effects.h"
#include "transforms/optimize/sweep.h"
#include "transforms/prune.h"

typedef struct trimming {
  sweep *s;
  graph_node *node;
  bool is_loop;
  size_t first_argument; /* Among the node's inputs. */
  size_t argument_count, callee_count;
  graph_function **callees;
  bool *keeps_argument, *keeps_result; /* For a loop, one array. */
} trimming;

/* Whether the callee has results for the node's outputs. The condition of a loop has not. */
static bool gives_outputs(const trimming *job, size_t callee) {
  return !job->is_loop || callee == 0;
}

static bool find_callees(trimming *job) {
  const optimizer *shared = job->s->shared;
  for (size_t i = 0; i < job->callee_count; i++) {
    graph_function *callee = job->callees[i] = node_callee(shared->graph, job->node, i);
    if (!callee || shared->references[callee->id] != 1 ||
        callee->arguments.count != job->argument_count ||
        (gives_outputs(job, i) && callee->results.count != job->node->output_count))
      return false;
  }
  return !job->is_loop || job->argument_count == job->node->output_count;
}

/* Whether a callee hands the argument straight back as the same loop variable. */
static bool is_handed_back(const trimming *job, size_t callee, size_t index) {
  const graph_function *function = job->callees[callee];
  return job->is_loop && callee == 0 &&
         function->results.items[index].source.node == function->arguments.items[index];
}

/* Calls `visit` for each edge that reads an argument of a callee, but for those handed back. */
typedef void argument_visitor(void *user, size_t callee, graph_edge *edge);

static void visit_argument_edges(const trimming *job, argument_visitor *visit, void *user) {
  for (size_t i = 0; i < job->callee_count; i++) {
    graph_function *callee = job->callees[i];
    for (size_t n = 0; n < callee->nodes.count; n++)
      for (size_t k = 0; k < callee->nodes.items[n]->inputs.count; k++)
        if (callee->nodes.items[n]->inputs.items[k].node->kind == NODE_ARGUMENT)
          visit(user, i, &callee->nodes.items[n]->inputs.items[k]);
    for (size_t k = 0; k < callee->results.count; k++)
      if (callee->results.items[k].source.node->kind == NODE_ARGUMENT && !is_handed_back(job, i, k))
        visit(user, i, &callee->results.items[k].source);
  }
}

typedef struct argument_use {
  bool is_read, is_shared;
  size_t callee;
  graph_node *constant;
} argument_use;

static void note_use(void *user, size_t callee, graph_edge *edge) {
  argument_use *use = (argument_use *)user + edge->node->id;
  use->is_shared |= use->is_read && use->callee != callee;
  use->is_read = true;
  use->callee = callee;
}

static void read_constant(void *user, size_t callee, graph_edge *edge) {
  (void)callee;
  graph_node *constant = ((argument_use *)user)[edge->node->id].constant;
  if (constant) *edge = (graph_edge){.node = constant};
}

static bool move_constants_in(const trimming *job) {
  sweep *s = job->s;
  argument_use *uses = ARENA_ARRAY(s->scratch, argument_use, job->argument_count);
  name_pool *names = ARENA_ARRAY(s->scratch, name_pool, job->callee_count);
  if (!uses || !names) return false;
  visit_argument_edges(job, note_use, uses);
  for (size_t i = 0; i < job->argument_count; i++) {
    const graph_node *source = job->node->inputs.items[job->first_argument + i].node;
    const node_state *state = state_of(s, source);
    if (!uses[i].is_read || uses[i].is_shared || !node_has_trait(source, TRAIT_CONSTANT) ||
        state->reader_count != 1 || state->is_untouchable ||
        (job->is_loop && !is_handed_back(job, 0, i)))
      continue;
    graph_function *callee = job->callees[uses[i].callee];
    name_pool *pool = &names[uses[i].callee];
    if (!pool->memory && (pool->memory = s->graph->memory, !name_pool_reserve_nodes(pool, callee)))
      return false;
    const char *name = name_pool_take(pool, source->name);
    graph_node *copy = name ? graph_add_node(s->graph, callee, name, source->op) : NULL;
    if (!copy) return false;
    copy->attrs = source->attrs;
    if (!attr_remove(s->graph->memory, &copy->attrs, "_class") ||
        graph_resolve_node(s->graph, callee, copy, NULL) != GRAPHFERRY_OK)
      return false;
    uses[i].constant = copy;
    s->shared->changed = true;
  }
  visit_argument_edges(job, read_constant, uses);
  return true;
}

/* A result that is read stays. So does one that may be all that makes an effect run. */
static bool keep_needed_results(const trimming *job) {
  for (size_t port = 0; port < job->node->output_count; port++)
    job->keeps_result[port] = state_of(job->s, job->node)->port_readers[port] > 0;
  for (size_t i = 0; i < job->callee_count; i++) {
    const graph_function *callee = job->callees[i];
    if (!gives_outputs(job, i) || job->s->shared->purities[callee->id] != HAS_EFFECTS) continue;
    const bool *pure = graph_mark_pure(job->s->scratch, callee, false);
    if (!pure) return false;
    for (size_t port = 0; port < callee->results.count; port++)
      job->keeps_result[port] |= !pure[callee->results.items[port].source.node->id];
  }
  return true;
}

static bool mark(arena *memory, bool *needed, node_list *pending, graph_node *node) {
  if (needed[node->id]) return true;
  needed[node->id] = true;
  return VECTOR_PUSH(memory, pending, node);
}

/* Flags what a callee needs for its kept results and its effects, and keeps those arguments. A loop
 * variable that is kept needs its result in turn. NULL without memory. */
static bool *mark_needed(const trimming *job, size_t index) {
  arena *memory = job->s->scratch;
  const graph_function *callee = job->callees[index];
  bool *needed = ARENA_ARRAY(memory, bool, function_size(callee)), is_marked = needed != NULL;
  node_list pending = {0};
  for (size_t i = 0; is_marked && i < callee->results.count; i++)
    if (!gives_outputs(job, index) || job->keeps_result[i])
      is_marked = mark(memory, needed, &pending, callee->results.items[i].source.node);
  for (size_t i = 0; is_marked && i < callee->control_results.count; i++)
    is_marked = mark(memory, needed, &pending, callee->control_results.items[i].node);
  for (size_t i = 0; is_marked && i < callee->nodes.count; i++)
    if (node_is_stateful(callee->nodes.items[i]))
      is_marked = mark(memory, needed, &pending, callee->nodes.items[i]);
  while (is_marked && pending.count) {
    const graph_node *node = pending.items[--pending.count];
    for (size_t i = 0; is_marked && i < node_predecessor_count(node); i++)
      is_marked = mark(memory, needed, &pending, node_predecessor(node, i));
    if (node->kind != NODE_ARGUMENT) continue;
    job->keeps_argument[node->id] = true;
    if (job->is_loop && index == 0)
      is_marked &= mark(memory, needed, &pending, callee->results.items[node->id].source.node);
  }
  return is_marked ? needed : NULL;
}

/* Removes the items that are not kept from an array, and gives how many are left. */
static size_t keep_items(void *items, size_t item_size, size_t count, const bool *kept) {
  size_t left = 0;
  for (size_t i = 0; i < count; i++)
    if (kept[i])
      memmove((char *)items + left++ * item_size, (char *)items + i * item_size, item_size);
  return left;
}

static bool trim_callee(const trimming *job, size_t index, bool *needed) {
  graph_function *callee = job->callees[index];
  if (gives_outputs(job, index))
    callee->results.count = keep_items(callee->results.items, sizeof *callee->results.items,
                                       callee->results.count, job->keeps_result);
  if (!function_remove_unneeded(job->s->scratch, callee, needed)) return false;
  callee->arguments.count = keep_items((void *)callee->arguments.items, sizeof(graph_node *),
                                       callee->arguments.count, job->keeps_argument);
  callee->extra_fields = NULL; /* It describes arguments by their index. */
  function_renumber(callee);
  return attr_remove(job->s->graph->memory, &callee->attrs, "_input_shapes");
}

/* For a list of types or of shapes that has `count` items. */
static void trim_list(const trimming *job, const char *key, size_t count, const bool *kept) {
  arena *memory = job->s->graph->memory;
  const AttrValue__ListValue *old = attr_as_list(attr_find(job->node->attrs, key));
  if (!count || (old->n_type != count && old->n_shape != count)) return;
  size_t item_size = old->n_type ? sizeof *old->type : sizeof(TensorShapeProto *);
  void *items =
      arena_copy(memory, old->n_type ? (void *)old->type : (void *)old->shape, count * item_size);
  AttrValue *value = items ? attr_new(memory, ATTR_KIND(LIST)) : NULL;
  if (value && old->n_type) {
    value->list->n_type = keep_items(value->list->type = items, item_size, count, kept);
  } else if (value) {
    value->list->shape = (TensorShapeProto **)items;
    value->list->n_shape = keep_items(items, item_size, count, kept);
  }
  sweep_set_attr(job->s, job->node, key, value);
}

static void trim_node(const trimming *job) {
  static const char *const by_index[] = {"_num_original_outputs", "_output_shapes",
                                         "_read_only_resource_inputs"};
  graph_node *node = job->node;
  graph_edge *arguments = node->inputs.items + job->first_argument;
  for (size_t i = 0; i < job->argument_count; i++)
    if (!job->keeps_argument[i]) wait_for(job->s, node, arguments[i]);
  node->inputs.count = job->first_argument + keep_items(arguments, sizeof *arguments,
                                                        job->argument_count, job->keeps_argument);
  trim_list(job, job->is_loop ? "T" : "Tin", job->argument_count, job->keeps_argument);
  trim_list(job, "Tout", node->output_count, job->keeps_result);
  trim_list(job, "output_shapes", node->output_count, job->keeps_result);
  for (size_t i = 0; i < COUNT_OF(by_index); i++)
    sweep_require(job->s, attr_remove(job->s->graph->memory, &node->attrs, by_index[i]));
  node->extra_fields = NULL;
  job->s->shared->changed = true;
}

/* Notes in `new_ports` where the node's outputs have moved to, if any has. */
static bool renumber_ports(const trimming *job, pointer_map *new_ports) {
  uint32_t *ports = ARENA_ARRAY(job->s->scratch, uint32_t, job->node->output_count), next = 0;
  bool has_moved = false;
  for (uint32_t port = 0; ports && port < job->node->output_count; port++) {
    ports[port] = next;
    has_moved |= job->keeps_result[port] && next++ != port;
  }
  if (has_moved) sweep_rename_node(job->s, job->node);
  return ports && (!has_moved || pointer_map_put(job->s->scratch, new_ports, job->node, ports));
}

/* False when memory runs out. */
static bool trim(sweep *s, graph_node *node, pointer_map *new_ports) {
  trimming job = {s, node, node->kind == NODE_WHILE, node_is_conditional(node),
                  .callee_count = node_callee_count(node)};
  job.argument_count = node->inputs.count - job.first_argument;
  job.callees = ARENA_ARRAY(s->scratch, graph_function *, job.callee_count);
  job.keeps_result = ARENA_ARRAY(s->scratch, bool, node->output_count);
  job.keeps_argument =
      job.is_loop ? job.keeps_result : ARENA_ARRAY(s->scratch, bool, job.argument_count);
  bool **needed = ARENA_ARRAY(s->scratch, bool *, job.callee_count);
  if (!job.callees || !job.keeps_result || !job.keeps_argument || !needed) return false;
  if (!find_callees(&job)) return true;
  if (!move_constants_in(&job) || !keep_needed_results(&job)) return false;
  /* The body of a loop comes after its condition, whose variables it must give. */
  for (size_t i = job.callee_count; i-- > 0;)
    if (!(needed[i] = mark_needed(&job, i))) return false;
  bool has_unused = memchr(job.keeps_argument, false, job.argument_count) ||
                    memchr(job.keeps_result, false, node->output_count);
  if (!has_unused || (job.is_loop && !memchr(job.keeps_argument, true, job.argument_count)))
    return true;
  for (size_t i = 0; i < job.callee_count; i++)
    if (!trim_callee(&job, i, needed[i])) return false;
  trim_node(&job);
  return renumber_ports(&job, new_ports);
}

static void follow_port(const pointer_map *new_ports, graph_edge *edge) {
  const uint32_t *ports = pointer_map_get(new_ports, edge->node);
  if (ports) *edge = (graph_edge){.node = edge->node, .port = ports[edge->port]};
}

void trim_signatures(sweep *s) {
  graph_function *function = s->function;
  pointer_map new_ports = {0};
  for (size_t i = s->order.count; i-- > 0 && sweep_require(s, true);) {
    graph_node *node = s->order.items[i];
    const node_state *state = state_of(s, node);
    if ((node_is_conditional(node) || node->kind == NODE_WHILE) && !node->outputs_unknown &&
        state->is_live && !state->is_dead)
      sweep_require(s, trim(s, node, &new_ports));
  }
  for (size_t i = 0; new_ports.count && i < function->nodes.count; i++)
    for (size_t k = 0; k < function->nodes.items[i]->inputs.count; k++)
      follow_port(&new_ports, &function->nodes.items[i]->inputs.items[k]);
  for (size_t i = 0; i < function->results.count; i++)
    follow_port(&new_ports, &function->results.items[i].source);
}
