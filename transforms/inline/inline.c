/* A call becomes a NoOp that waits for the callee's effects, so that whatever waited for the call
 * still does. Each argument and result passes through an Identity, which carries the control
 * dependencies in and out; graph_drop_redundant_edges removes those that carry nothing. */
#include "transforms/inline/inline.h"

#include "graph/colocation.h"
#include "graph/names.h"
#include "graph/order.h"
#include "graph/resolve.h"
#include "transforms/callees.h"
#include "transforms/copy.h"
#include "transforms/effects.h"
#include "transforms/inline/strict_calls.h"
#include "transforms/replace_op.h"

#define NEVER SIZE_MAX

typedef struct pending_call {
  graph_node *node;
  /* It follows a Switch or an Enter, so it may be dead or run many times. All of its body must then
   * wait for all its inputs. */
  bool is_guarded;
} pending_call;

typedef struct inliner {
  graphferry_graph *graph;
  graph_function *caller;
  arena *scratch;
  name_pool names;
  pointer_map *identities; /* NULL when inlining everywhere. */
  pointer_map results; /* For each inlined call, the array of nodes that stand for its outputs. */
  VECTOR(pending_call) pending;
  size_t allowance;
  size_t *costs; /* By function id: the weight of all that inlining it copies, or NEVER. */
} inliner;

/* Whether the attributes of a call or a function ask that it be compiled or matched as a unit. */
static bool asks_to_stay(attr_map attrs) {
  return attr_as_bool(attr_find(attrs, "_noinline"), false) ||
         attr_as_bool(attr_find(attrs, "_XlaMustCompile"), false) ||
         attr_find(attrs, "_implements") || attr_find(attrs, "_tpu_replicate");
}

static bool fits_call(const graph_function *callee, const graph_node *call) {
  return !callee->polymorphic && !callee->broken_def &&
         callee->arguments.count == call->inputs.count &&
         callee->results.count == call->output_count;
}

/* The function that `node` calls, unless it is no call or something on it forbids inlining. */
static const graph_function *plain_callee(const graphferry_graph *graph, const graph_node *node) {
  bool is_call = node->callee || node_has_trait(node, TRAIT_PARTITIONED_CALL);
  const graph_function *callee = is_call ? node_callee(graph, node, 0) : NULL;
  return callee && fits_call(callee, node) && !asks_to_stay(node->attrs) &&
                 !asks_to_stay(callee->attrs)
             ? callee
             : NULL;
}

/* The ports of a node with unknown outputs have no numbers, and the frames of two copies of a loop
 * would clash. */
static size_t own_cost(const graph_function *function) {
  for (size_t i = 0; i < function->nodes.count; i++)
    if (function->nodes.items[i]->outputs_unknown ||
        node_is_v1_control_flow(function->nodes.items[i]))
      return NEVER;
  return function_weight(function);
}

/* Works from the callees up, so that recursive functions and their callers are never reached. */
static bool compute_costs(inliner *in) {
  size_t count = in->graph->functions.count;
  typedef VECTOR(size_t) id_list;
  id_list ready = {0}, *callers = ARENA_ARRAY(in->scratch, id_list, count);
  size_t *waiting = ARENA_ARRAY(in->scratch, size_t, count);
  size_t *nested = ARENA_ARRAY(in->scratch, size_t, count);
  if (!(in->costs = ARENA_ARRAY(in->scratch, size_t, count)) || !callers || !waiting || !nested)
    return false;
  for (size_t id = 1; id < count; id++) {
    const graph_function *function = in->graph->functions.items[id];
    in->costs[id] = NEVER;
    for (size_t i = 0; i < function->nodes.count; i++) {
      const graph_function *callee = plain_callee(in->graph, function->nodes.items[i]);
      if (callee && !VECTOR_PUSH(in->scratch, &callers[callee->id], id)) return false;
      waiting[id] += callee != NULL;
    }
    if (!waiting[id] && !VECTOR_PUSH(in->scratch, &ready, id)) return false;
  }
  for (size_t next = 0; next < ready.count; next++) {
    size_t id = ready.items[next], own = own_cost(in->graph->functions.items[id]);
    if (own != NEVER && own + nested[id] <= in->allowance) in->costs[id] = own + nested[id];
    for (size_t i = 0; i < callers[id].count; i++) {
      size_t caller = callers[id].items[i];
      if (in->costs[id] != NEVER) nested[caller] += in->costs[id];
      if (!--waiting[caller] && !VECTOR_PUSH(in->scratch, &ready, caller)) return false;
    }
  }
  return true;
}

static size_t cost_of_call(const inliner *in, const graph_node *node) {
  const graph_function *callee = plain_callee(in->graph, node);
  return callee ? in->costs[callee->id] : NEVER;
}

static bool choose_calls(inliner *in) {
  bool *guarded = ARENA_ARRAY(in->scratch, bool, function_size(in->caller));
  node_list order = {0};
  if (!guarded || !graph_sort(in->scratch, in->caller, &order, NULL)) return false;
  for (size_t i = 0; i < order.count; i++) {
    graph_node *node = order.items[i];
    bool *flag = &guarded[node->id];
    *flag = node_is_v1_control_flow(node);
    for (size_t k = 0; k < node_predecessor_count(node); k++)
      *flag |= guarded[node_predecessor(node, k)->id];
    size_t cost = *flag && in->identities ? NEVER : cost_of_call(in, node);
    if (cost > in->allowance) continue;
    in->allowance -= cost;
    if (!VECTOR_PUSH(in->scratch, &in->pending, (pending_call){node, *flag})) return false;
  }
  return true;
}

static bool note_identity(inliner *in, graph_node *node) {
  return !in->identities || pointer_map_put(in->scratch, in->identities, node, node);
}

static graph_node *add_no_op(inliner *in, const graph_node *call, const char *role) {
  const char *name =
      name_pool_take(&in->names, arena_format(in->graph->memory, "%s/%s", call->name, role));
  return name ? graph_add_node(in->graph, in->caller, name, "NoOp") : NULL;
}

static graph_node *add_identity(inliner *in, const graph_node *call, const char *role,
                                graph_edge input, DataType dtype, graph_node *control) {
  graph_node *identity = add_no_op(in, call, role);
  bool made = identity && node_replace_with_identity(in->graph, identity, input, dtype) &&
              (!control || graph_add_control(in->graph, identity, control)) &&
              note_identity(in, identity);
  return made ? identity : NULL;
}

/* Gives the copies their place in the caller: a name, a device, and a time to start. */
static bool place_copies(inliner *in, pending_call call, const graph_function *callee,
                         graph_node **copies, graph_node *start) {
  string_map renamed = {0};
  for (size_t id = 0; id < function_size(callee); id++) {
    graph_node *copy = copies[id];
    if (!string_map_put(in->scratch, &renamed, span_of(function_node(callee, id)->name), copy))
      return false;
    if (id < callee->arguments.count) continue;
    if (!(copy->name = name_pool_take(&in->names, copy->name))) return false;
    if (!*copy->device) copy->device = call.node->device;
    if (start && !copy->inputs.count && !graph_add_control(in->graph, copy, start)) return false;
    if (cost_of_call(in, copy) != NEVER &&
        !VECTOR_PUSH(in->scratch, &in->pending, (pending_call){copy, call.is_guarded}))
      return false;
  }
  for (size_t id = callee->arguments.count; id < function_size(callee); id++)
    if (!colocation_update(in->graph->memory, copies[id], &renamed)) return false;
  return true;
}

/* Functions from before control results existed run every stateful node. */
static bool wait_for_effects(inliner *in, const graph_function *callee, graph_node **copies,
                             graph_node *effects) {
  bool *must_run = ARENA_ARRAY(in->scratch, bool, function_size(callee));
  if (!must_run) return false;
  for (size_t i = 0; i < callee->control_results.count; i++)
    must_run[callee->control_results.items[i].node->id] = true;
  for (size_t id = 0; id < function_size(callee); id++)
    if ((must_run[id] || node_is_stateful(function_node(callee, id))) &&
        !graph_add_control(in->graph, effects, copies[id]))
      return false;
  return true;
}

static bool join_results(inliner *in, graph_node *call, const graph_function *callee,
                         graph_node **copies, graph_node *effects) {
  graph_node **identities = ARENA_ARRAY(in->scratch, graph_node *, callee->results.count);
  if (!identities || !pointer_map_put(in->scratch, &in->results, call, identities)) return false;
  for (size_t i = 0; i < callee->results.count; i++) {
    graph_edge source = callee->results.items[i].source;
    graph_node *copy = copies[source.node->id];
    identities[i] =
        add_identity(in, call, "result", (graph_edge){.node = copy, .port = source.port},
                     call->outputs[i].dtype, effects);
    /* The callee's last node is usually an Identity that is only there to be returned. */
    if (!identities[i] || !note_identity(in, copy)) return false;
    /* To wait for a call that is spelt as an op is to wait for its outputs too. */
    if (call->callee && !graph_add_control(in->graph, call, identities[i])) return false;
  }
  return true;
}

/* Gives each argument its Identity. When optimizing, the effects that lead to an argument are kept
 * even if the callee does not read it. */
static bool join_arguments(inliner *in, pending_call pending, const graph_function *callee,
                           graph_node **copies, graph_node *start, graph_node *effects) {
  const graph_node *call = pending.node;
  for (size_t i = 0; i < callee->arguments.count; i++) {
    DataType dtype = callee->arguments.items[i]->outputs[0].dtype;
    graph_edge input = call->inputs.items[i];
    if (pending.is_guarded) {
      input = (graph_edge){.node = add_identity(in, call, "input", input, dtype, NULL)};
      if (!input.node || !graph_add_control(in->graph, start, input.node)) return false;
    }
    if (!(copies[i] = add_identity(in, call, "argument", input, dtype, start)) ||
        (!in->identities && !graph_add_control(in->graph, effects, copies[i])))
      return false;
  }
  return true;
}

static bool inline_call(inliner *in, pending_call pending) {
  graph_node *call = pending.node;
  const graph_function *callee = plain_callee(in->graph, call);
  graph_node **copies = ARENA_ARRAY(in->scratch, graph_node *, function_size(callee));
  graph_node *effects = add_no_op(in, call, "effects"), *start = NULL;
  if (!copies || !effects) return false;
  if (call->controls.count || pending.is_guarded) {
    if (!(start = add_no_op(in, call, "start")) || !graph_add_control(in->graph, effects, start))
      return false;
    start->controls = call->controls;
    call->controls = (node_list){0};
  }
  if (!join_arguments(in, pending, callee, copies, start, effects) ||
      !function_copy_nodes(in->graph, callee, in->caller, copies) ||
      !place_copies(in, pending, callee, copies, start) ||
      !wait_for_effects(in, callee, copies, effects) ||
      !join_results(in, call, callee, copies, effects))
    return false;
  node_replace_op(call, "NoOp");
  return graph_add_control(in->graph, call, effects);
}

static void redirect(const inliner *in, graph_edge *edge) {
  graph_node **identities = pointer_map_get(&in->results, edge->node);
  if (identities) *edge = (graph_edge){.node = identities[edge->port]};
}

static graphferry_status inline_into(inliner *in, graph_function *caller, graphferry_error *error) {
  in->caller = caller;
  in->names = (name_pool){.memory = in->graph->memory};
  in->pending.count = 0;
  TRY_ALLOC(error, choose_calls(in));
  if (!in->pending.count) return GRAPHFERRY_OK;
  TRY_ALLOC(error, name_pool_reserve_nodes(&in->names, caller));
  for (size_t i = 0; i < in->pending.count; i++)
    TRY_ALLOC(error, inline_call(in, in->pending.items[i]));
  for (size_t i = 0; i < caller->nodes.count; i++)
    for (size_t k = 0; k < caller->nodes.items[i]->inputs.count; k++)
      redirect(in, &caller->nodes.items[i]->inputs.items[k]);
  for (size_t i = 0; i < caller->results.count; i++) redirect(in, &caller->results.items[i].source);
  return graph_resolve_function(in->graph, caller, error);
}

graphferry_status graph_inline_calls(graphferry_graph *graph, arena *scratch,
                                     pointer_map *identities, graphferry_error *error) {
  TRY_ALLOC(error, graph_make_calls_strict(graph, scratch, false));
  inliner in = {graph, .scratch = scratch, .identities = identities,
                .allowance = graph_copy_allowance(graph)};
  TRY_ALLOC(error, compute_costs(&in));
  return inline_into(&in, graph_main(graph), error);
}

typedef struct function_queue {
  arena *memory;
  bool *is_listed; /* By function id. */
  VECTOR(graph_function *) functions;
} function_queue;

static graphferry_status enqueue(void *user, graph_function *function) {
  function_queue *queue = user;
  if (queue->is_listed[function->id] || function->polymorphic) return GRAPHFERRY_OK;
  queue->is_listed[function->id] = true;
  return VECTOR_PUSH(queue->memory, &queue->functions, function) ? GRAPHFERRY_OK
                                                                 : GRAPHFERRY_NO_MEMORY;
}

/* A function is taken only if a caller still names it after its own turn. */
graphferry_status graph_inline_everywhere(graphferry_graph *graph, arena *scratch, bool only_main,
                                          size_t *allowance, graphferry_error *error) {
  if (graph->functions.count == 1) return GRAPHFERRY_OK;
  inliner in = {graph, .scratch = scratch, .allowance = *allowance};
  TRY_ALLOC(error, graph_make_calls_strict(graph, scratch, true));
  function_queue queue = {scratch, ARENA_ARRAY(scratch, bool, graph->functions.count), {0}};
  TRY_ALLOC(error, queue.is_listed && compute_costs(&in) && !enqueue(&queue, graph_main(graph)));
  for (size_t next = 0; next < queue.functions.count; next++) {
    graph_function *function = queue.functions.items[next];
    TRY(inline_into(&in, function, error));
    TRY_ALLOC(error, only_main || !function_visit_references(graph, function, enqueue, &queue));
  }
  *allowance = in.allowance;
  return GRAPHFERRY_OK;
}
