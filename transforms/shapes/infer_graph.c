/* Infers a whole graph: each function once, after all its callers, for the join of their calls. */
#include "graph/declared_types.h"
#include "graph/references.h"
#include "transforms/effects.h"
#include "transforms/shapes/inference.h"

typedef struct graph_inference {
  inference *shared;
  VECTOR(function_plan *) ready; /* All their callers are inferred. */
  const function_plan *caller;
} graph_inference;

static graphferry_status count_mention(void *plans, graph_function *function) {
  if (function) ((function_plan *)plans)[function->id].unseen_callers++;
  return GRAPHFERRY_OK;
}

static graphferry_status mark_called(void *plans, graph_function *function) {
  ((function_plan *)plans)[function->id].is_called = true;
  return GRAPHFERRY_OK;
}

/* Counts every mention of a function, whether or not it is a call that inference follows. */
static void count_references(const graphferry_graph *graph, function_plan *plans) {
  if (graph->functions.count == 1) return;
  for (size_t f = 0; f < graph->functions.count; f++) {
    const graph_function *function = graph->functions.items[f];
    (void)function_visit_references(graph, function, count_mention, plans);
    for (size_t i = 0; i < function->nodes.count; i++)
      if (node_passes_arguments(function->nodes.items[i]))
        (void)node_visit_references(graph, function->nodes.items[i], mark_called, plans);
  }
  for (size_t i = 0; i < graph->gradients.count; i++)
    (void)count_mention(plans,
                        graph_find_function(graph, graph->gradients.items[i]->gradient_func));
}

static void note_call(void *user, function_plan *callee, const fact *arguments,
                      bool is_conditional) {
  graph_inference *state = user;
  fact_store *store = &state->shared->store;
  size_t count = callee->function->arguments.count;
  if (!callee->passed) {
    callee->passed = STORE_ARRAY(store, fact, count);
    if (!callee->passed) return;
    memcpy(callee->passed, arguments, count * sizeof *arguments);
  }
  (void)facts_widen(store, callee->passed, arguments, count);
  callee->always_runs |= state->caller->always_runs && !is_conditional;
  if (--callee->unseen_callers == 0 && !VECTOR_PUSH(store->memory, &state->ready, callee)) {
    store->exhausted = true;
  }
}

/* A function that the main one names in an attribute of its own is also called from outside the
 * graph, as by a loaded model's Python objects, with the arguments that it declares. */
static graphferry_status note_outside_call(void *user, const NameAttrList *named) {
  graph_inference *state = user;
  fact_store *store = &state->shared->store;
  const graph_function *function = graph_find_function(state->shared->graph, named->name);
  fact *declared = function ? STORE_ARRAY(store, fact, function->arguments.count) : NULL;
  if (!declared) return GRAPHFERRY_OK;
  for (size_t i = 0; i < function->arguments.count; i++) {
    declared[i].type = *function->arguments.items[i]->outputs;
    store->exhausted |= !declare_handle_data(store->memory, function, i, &declared[i].type);
  }
  note_call(state, &state->shared->plans[function->id], declared, true);
  return GRAPHFERRY_OK;
}

/* Makes the passed arguments no sharper than the declared ones. */
static void widen_to_declared(fact_store *store, function_plan *plan) {
  for (size_t i = 0; i < plan->function->arguments.count; i++) {
    fact declared = {.type = *plan->function->arguments.items[i]->outputs};
    plan->passed[i] = fact_join(store, declared, plan->passed[i]);
  }
}

/* What holds of a function's arguments in all its calls. NULL stands for the declared ones, which
 * are trusted only where no node of the graph passes any. */
static const fact *common_arguments(fact_store *store, const function_plan *plan) {
  if (plan->unseen_callers == 0) return plan->passed;
  const node_list *declared = &plan->function->arguments;
  fact *unknown = plan->is_called ? STORE_ARRAY(store, fact, declared->count) : NULL;
  for (size_t i = 0; unknown && i < declared->count; i++) {
    unknown[i].type = *declared->items[i]->outputs;
    unknown[i].type.shape = UNRANKED_SHAPE;
  }
  return unknown;
}

static bool is_conditional_switch(const graph_node *node) {
  if (node->kind == NODE_SWITCH_N) return true;
  return node->kind == NODE_SWITCH && node->inputs.count == 2 &&
         node->inputs.items[1].node->kind != NODE_LOOP_COND;
}

/* Sets `assumes_nothing` for the Switch nodes that lead to the plan's contradictions: the condition
 * may be just what keeps these shapes away from the branch. False if there are none. */
static bool mark_guarding_switches(inference *shared, function_plan *plan) {
  bool *leads_there = STORE_ARRAY(&shared->store, bool, function_size(plan->function));
  if (!leads_there) return false;
  for (size_t i = 0; i < plan->contradictions.count; i++) {
    leads_there[plan->contradictions.items[i].node->id] = true;
  }
  bool found = false;
  for (size_t i = plan->order.count; i-- > 0;) {
    const graph_node *node = plan->order.items[i];
    if (!leads_there[node->id] || node->kind == NODE_MERGE) continue;
    if (is_conditional_switch(node)) {
      plan->assumes_nothing[node->id] = found = true;
      continue;
    }
    for (size_t k = 0; k < node->inputs.count; k++) {
      const graph_node *source = node->inputs.items[k].node;
      if (source->kind != NODE_MISSING) leads_there[source->id] = true;
    }
  }
  return found;
}

static void infer_function(graph_inference *state, function_plan *plan) {
  inference *shared = state->shared;
  function_run run;
  if (!start_outermost_run(shared, plan, &run)) return;
  const fact *arguments = common_arguments(&shared->store, plan);
  run_function(&run, arguments);
  if (plan->contradictions.count > 0 && mark_guarding_switches(shared, plan)) {
    run_function(&run, arguments);
  }
  if (plan->contradictions.count > 0 && arguments && arguments == plan->passed &&
      !plan->always_runs) {
    /* The condition may be just what keeps these shapes away from the branch. */
    widen_to_declared(&shared->store, plan);
    run_function(&run, arguments);
  }
  state->caller = plan;
  for (size_t i = 0; i < plan->order.count; i++) {
    visit_callees(&run, plan->order.items[i], note_call, state);
  }
}

static void infer_with_callees(graph_inference *state, function_plan *plan) {
  infer_function(state, plan);
  while (state->ready.count > 0) infer_function(state, state->ready.items[--state->ready.count]);
}

static bool list_loop_merges(arena *memory, function_plan *plan) {
  const node_list *nodes = &plan->function->nodes;
  for (size_t i = 0; i < nodes->count; i++)
    if (node_closes_loop(nodes->items[i]) &&
        !VECTOR_PUSH(memory, &plan->loop_merges, nodes->items[i]))
      return false;
  return true;
}

bool infer_facts(inference *shared) {
  graph_inference state = {.shared = shared};
  size_t count = shared->graph->functions.count;
  shared->infer_node = infer_node;
  if (!plan_inference(shared) || !mark_reshaped_variables(shared)) return false;
  for (size_t i = 0; i < count; i++)
    if (!list_loop_merges(shared->store.memory, &shared->plans[i])) return false;
  count_references(shared->graph, shared->plans);
  shared->plans[0].always_runs = true;
  state.caller = &shared->plans[0];
  attr_map own_attrs = graph_main(shared->graph)->attrs;
  for (size_t i = 0; i < own_attrs.count; i++)
    (void)attr_visit_functions(own_attrs.entries[i]->value, note_outside_call, &state);

  /* First the functions that nothing calls; then those that are called in ways we do not follow. */
  for (size_t pass = 0; pass < 2; pass++) {
    for (size_t i = 0; i < count; i++) {
      function_plan *plan = &shared->plans[i];
      if (pass == 1 || plan->unseen_callers == 0) infer_with_callees(&state, plan);
    }
  }
  return !shared->store.exhausted;
}
