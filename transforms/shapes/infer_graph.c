/* Infers a whole graph: each function once, after all its callers, for the join of their calls. */
#include "graph/order.h"
#include "graph/references.h"
#include "transforms/shapes/inference.h"

/* Calls may take this many times the work of one pass over the graph, beyond a fixed allowance. */
enum { CALL_WORK_FACTOR = 24, CALL_WORK_ALLOWANCE = 200000 };

/* How many inputs a report of a contradiction describes. */
enum { DESCRIBED_INPUTS = 6 };

typedef struct graph_inference {
  inference shared;
  VECTOR(function_plan *) ready; /* All their callers are inferred. */
  const bool *reached;           /* By function id. */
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
  fact_store *store = &state->shared.store;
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

static void infer_function(graph_inference *state, function_plan *plan) {
  inference *shared = &state->shared;
  if (plan->inferred || plan->function->polymorphic) return;
  plan->inferred = STORE_ARRAY(&shared->store, fact, plan_fact_count(plan));
  if (!plan->inferred) return;
  function_run run = {
      .shared = shared, .plan = plan, .facts = plan->inferred, .is_outermost = true};
  const fact *arguments =
      shared->options.as_tensorflow ? NULL : common_arguments(&shared->store, plan);
  run_function(&run, arguments);
  if (shared->options.as_tensorflow) return;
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

static bool plan_functions(inference *shared) {
  size_t count = shared->graph->functions.count;
  shared->plans = ARENA_ARRAY(shared->store.memory, function_plan, count);
  if (!shared->plans) return false;
  shared->call_budget = CALL_WORK_ALLOWANCE;
  for (size_t i = 0; i < count; i++) {
    shared->plans[i].function = shared->graph->functions.items[i];
    if (!plan_function(shared, &shared->plans[i])) return false;
    shared->call_budget += CALL_WORK_FACTOR * shared->plans[i].cost;
  }
  return shared->options.as_tensorflow || mark_reshaped_variables(shared);
}

/* False when memory runs out. */
static bool infer_graph(graph_inference *state) {
  inference *shared = &state->shared;
  arena *memory = shared->store.memory;
  if (!memory || !op_tables_index(memory, shared->options.as_tensorflow, &shared->tables) ||
      !plan_functions(shared))
    return false;
  state->reached = graph_reached_functions(memory, shared->graph);
  if (!state->reached) return false;
  count_references(shared->graph, shared->plans);
  shared->plans[0].always_runs = true;

  /* First the functions that nothing calls; then those that are called in ways we do not follow. */
  size_t count = shared->graph->functions.count;
  for (size_t pass = 0; pass < 2; pass++) {
    for (size_t i = 0; i < count; i++) {
      function_plan *plan = &shared->plans[i];
      if (pass == 1 || plan->unseen_callers == 0) infer_with_callees(state, plan);
    }
  }
  return !shared->store.exhausted;
}

bool infer_facts(inference *shared) {
  graph_inference state = {.shared = *shared};
  bool is_done = infer_graph(&state);
  *shared = state.shared;
  return is_done;
}

/* The cause, followed by the node's inputs and their shapes. NULL when memory runs out. */
static const char *explain(inference *shared, function_plan *plan, contradiction found) {
  function_run run = {.shared = shared, .plan = plan, .facts = plan->inferred};
  const graph_node *node = found.node;
  writer text = {0};
  writer_text(&text, found.cause);
  for (size_t i = 0; i < node->inputs.count && i < DESCRIBED_INPUTS; i++) {
    graph_edge edge = node->inputs.items[i];
    writer_text(&text, i ? ", " : "; its inputs are ");
    writer_format(&text, "'%.*s", SPAN_FORMAT(span_of(edge.node->name)));
    if (edge.port) writer_format(&text, ":%u", (unsigned)edge.port);
    shape given = operand_fact(&run, node, i).type.shape;
    writer_text(&text, "' ");
    shape_write(&text, given);
    if (rank_of(given) == 0) writer_text(&text, " (a scalar)");
  }
  if (node->inputs.count > DESCRIBED_INPUTS) writer_text(&text, " and more");
  return writer_take(&text, shared->store.memory);
}

/* A contradiction in a function that nothing reaches does no harm. */
static graphferry_status visit_contradictions(graph_inference *state, shape_fault_visitor *visit,
                                              void *user, graphferry_error *error) {
  TRY_ALLOC(error, infer_graph(state));
  for (size_t f = 0; f < state->shared.graph->functions.count; f++) {
    function_plan *plan = &state->shared.plans[f];
    for (size_t i = 0; state->reached[f] && i < plan->contradictions.count; i++) {
      contradiction found = plan->contradictions.items[i];
      const char *reason = explain(&state->shared, plan, found);
      TRY_ALLOC(error, reason);
      TRY(visit(user, plan->function, found.node, reason));
    }
  }
  return GRAPHFERRY_OK;
}

graphferry_status shapes_find_contradictions(graphferry_graph *graph, shape_fault_visitor *visit,
                                             void *user, graphferry_error *error) {
  graph_inference state = {
      .shared = {.graph = graph, .options.as_tensorflow = true, .store.memory = arena_create()}};
  graphferry_status status = visit_contradictions(&state, visit, user, error);
  arena_destroy(state.shared.store.memory);
  return status;
}

static graphferry_status refuse(void *error, graph_function *function, graph_node *node,
                                const char *reason) {
  return node_error(error, GRAPHFERRY_INVALID_GRAPH, function, node,
                    "%s; correct the shapes that lead here, or import without inferring shapes",
                    reason);
}

static bool copy_shape(arena *memory, shape *value) {
  if (value->rank == 0) return true;
  value->dims = arena_copy(memory, value->dims, value->rank * sizeof *value->dims);
  return value->dims != NULL;
}

/* Moves a type from working memory to the graph's. */
static bool copy_type(arena *memory, value_type *type) {
  bool is_handle = type->dtype == DT(RESOURCE) || type->dtype == DT(VARIANT);
  if (!is_handle || type->subtype_count == 0) {
    *type = (value_type){.dtype = type->dtype, .shape = type->shape};
    return copy_shape(memory, &type->shape);
  }
  value_type *subtypes = ARENA_ARRAY(memory, value_type, type->subtype_count);
  if (!subtypes) return false;
  for (uint32_t i = 0; i < type->subtype_count; i++) {
    subtypes[i] = (value_type){.dtype = type->subtypes[i].dtype, .shape = type->subtypes[i].shape};
    if (!copy_shape(memory, &subtypes[i].shape)) return false;
  }
  type->subtypes = subtypes;
  return copy_shape(memory, &type->shape);
}

static bool store_types(arena *memory, const function_plan *plan) {
  value_type *types = ARENA_ARRAY(memory, value_type, plan_fact_count(plan));
  if (!types) return false;
  for (size_t id = 0; id < function_size(plan->function); id++) {
    graph_node *node = function_node(plan->function, id);
    size_t first = plan->first_output[id];
    for (size_t i = 0; i < node->output_count; i++) {
      types[first + i] = plan->inferred[first + i].type;
      types[first + i].dtype = node->outputs[i].dtype;
      if (!copy_type(memory, &types[first + i])) return false;
    }
    node->outputs = types + first;
  }
  return true;
}

static graphferry_status infer_and_store(graph_inference *state, graphferry_error *error) {
  graphferry_graph *graph = state->shared.graph;
  TRY(visit_contradictions(state, refuse, error, error));
  for (size_t i = 0; i < graph->functions.count; i++) {
    const function_plan *plan = &state->shared.plans[i];
    if (plan->inferred) TRY_ALLOC(error, store_types(graph->memory, plan));
  }
  return GRAPHFERRY_OK;
}

graphferry_status shapes_infer(graphferry_graph *graph, const shape_options *options,
                               graphferry_error *error) {
  graph_inference state = {
      .shared = {.graph = graph, .options = *options, .store.memory = arena_create()}};
  graphferry_status status = infer_and_store(&state, error);
  graph->has_inferred_shapes |= status == GRAPHFERRY_OK;
  arena_destroy(state.shared.store.memory);
  return status;
}

static const AttrValue *output_shapes_of(const graph_node *node) {
  return attr_find(node->attrs, "_output_shapes");
}

static bool has_output_shapes(const graphferry_graph *graph) {
  for (size_t f = 0; f < graph->functions.count; f++)
    if (function_has_attr(graph->functions.items[f], "_output_shapes")) return true;
  return false;
}

/* Sets `*reason` if the node's listed cannot be right. False when memory runs out. */
static bool check_output_shapes(arena *memory, const graph_node *node, const fact *outputs,
                                const char **reason) {
  const AttrValue__ListValue *listed = attr_as_list(output_shapes_of(node));
  if (listed->n_shape < node->output_count) {
    *reason = arena_format(memory, "_output_shapes has %zu shapes, but the node has %zu outputs",
                           listed->n_shape, node->output_count);
    return *reason != NULL;
  }
  for (size_t i = 0; i < node->output_count; i++) {
    shape declared;
    if (!shape_from_proto(memory, listed->shape[i], &declared)) return false;
    if (shape_compatible(declared, outputs[i].type.shape)) continue;
    *reason =
        arena_format(memory, "_output_shapes gives output %zu the shape %s, but it has %s", i,
                     shape_label_of(declared).text, shape_label_of(outputs[i].type.shape).text);
    return *reason != NULL;
  }
  return true;
}

static graphferry_status visit_stale_output_shapes(graph_inference *state,
                                                   shape_fault_visitor *visit, void *user,
                                                   graphferry_error *error) {
  TRY_ALLOC(error, infer_graph(state));
  for (size_t f = 0; f < state->shared.graph->functions.count; f++) {
    const function_plan *plan = &state->shared.plans[f];
    for (size_t i = 0; plan->inferred && i < plan->function->nodes.count; i++) {
      graph_node *node = plan->function->nodes.items[i];
      if (node->outputs_unknown || !output_shapes_of(node)) continue;
      const fact *outputs = plan->inferred + plan->first_output[node->id];
      const char *reason = NULL;
      TRY_ALLOC(error, check_output_shapes(state->shared.store.memory, node, outputs, &reason));
      if (reason) TRY(visit(user, plan->function, node, reason));
    }
  }
  return GRAPHFERRY_OK;
}

graphferry_status shapes_find_stale_output_shapes(graphferry_graph *graph,
                                                  shape_fault_visitor *visit, void *user,
                                                  graphferry_error *error) {
  if (!has_output_shapes(graph)) return GRAPHFERRY_OK;
  graph_inference state = {.shared = {.graph = graph, .store.memory = arena_create()}};
  graphferry_status status = visit_stale_output_shapes(&state, visit, user, error);
  arena_destroy(state.shared.store.memory);
  return status;
}
