/* Follows facts through calls, If, Case and While. */
#include "graph/resolve.h"
#include "transforms/shapes/inference.h"

/* Calls nested deeper than this have unknown results. It bounds the recursion. */
enum { CALL_DEPTH_LIMIT = 48 };

/* A Case with more branches than this, and also more values, is not followed: the work would be
 * their product. */
enum { CASE_WIDTH_LIMIT = 64 };

static size_t callee_count(const graph_node *node) {
  size_t count = node_callee_count(node), values = node->inputs.count + node->output_count;
  return count > CASE_WIDTH_LIMIT && values > CASE_WIDTH_LIMIT ? 0 : count;
}

/* The plan of a callee whose arguments fit the node's inputs, or NULL. */
static function_plan *callee_plan(const function_run *run, const graph_node *node, size_t index) {
  const graph_function *callee = node_callee(run->shared->graph, node, index);
  size_t first = node_is_conditional(node);
  if (!callee || callee->polymorphic || callee->arguments.count + first != node->inputs.count) {
    return NULL;
  }
  for (size_t i = 0; i < callee->arguments.count; i++) {
    DataType given = dtype_base(edge_type(node->inputs.items[first + i]).dtype);
    if (given != callee->arguments.items[i]->outputs->dtype) return NULL;
  }
  return &run->shared->plans[callee->id];
}

static bool results_fit(const graph_function *callee, const graph_node *node) {
  if (callee->results.count != node->output_count) return false;
  for (size_t i = 0; i < node->output_count; i++) {
    if (result_dtype(&callee->results.items[i]) != node->outputs[i].dtype) return false;
  }
  return true;
}

/* The fact of an input when the node runs its callee `index`. An If that reads another with the
 * same predicate gets the result of the same branch, and never a FakeParam from the other. */
static fact passed_input(const function_run *run, const graph_node *node, size_t input,
                         size_t index) {
  graph_edge edge = node->inputs.items[input];
  const fact **branches = node->kind == NODE_IF ? pointer_map_get(&run->branches, edge.node) : NULL;
  if (branches && branches[index] && edge.port < edge.node->output_count) {
    graph_edge ours = node->inputs.items[0], theirs = edge.node->inputs.items[0];
    if (edge_equal(ours, theirs) && !dtype_is_ref(edge_type(ours).dtype))
      return branches[index][edge.port];
  }
  return operand_fact(run, node, input);
}

fact *passed_inputs(const function_run *run, const graph_node *node, size_t index) {
  size_t first = node_is_conditional(node);
  fact *inputs = STORE_ARRAY(&run->shared->store, fact, node->inputs.count);
  for (size_t i = first; inputs && i < node->inputs.count; i++)
    inputs[i - first] = passed_input(run, node, i, index);
  return inputs;
}

fact fall_back_on(fact inferred, value_type declared) {
  value_type *type = &inferred.type;
  type->dtype = declared.dtype;
  if (!type->shape.ranked) type->shape = declared.shape;
  if (type->subtype_count == 0) {
    type->subtypes = declared.subtypes;
    type->subtype_count = declared.subtype_count;
  }
  return inferred;
}

/* The facts of the callee's arguments when it is passed `inputs`, or NULL. No run checks a value
 * against the shape that its argument declares, so only what a handle declares to hold counts. */
static const fact *bind_arguments(inference *shared, const function_plan *callee,
                                  const fact *inputs) {
  const node_list *declared = &callee->function->arguments;
  fact *arguments = inputs ? STORE_ARRAY(&shared->store, fact, declared->count) : NULL;
  for (size_t i = 0; arguments && i < declared->count; i++) {
    arguments[i] = fall_back_on(inputs[i], *declared->items[i]->outputs);
    arguments[i].type.shape = inputs[i].type.shape;
  }
  return arguments;
}

static bool facts_equal(const fact *a, const fact *b, size_t count) {
  for (size_t i = 0; i < count; i++) {
    if (!fact_equal(a[i], b[i])) return false;
  }
  return true;
}

static const fact *remembered_results(const function_plan *callee, const fact *arguments) {
  for (size_t i = 0; i < callee->call_count && i < REMEMBERED_CALLS; i++) {
    const known_call *known = &callee->known_calls[i];
    if (facts_equal(known->arguments, arguments, callee->function->arguments.count)) {
      return known->results;
    }
  }
  return NULL;
}

/* The callee's results, or NULL if they are not worked out. A contradiction within it only leaves
 * some unknown, since it may be in a branch that is never taken. */
static const fact *call_results(inference *shared, function_plan *callee, const fact *inputs) {
  const fact *arguments = bind_arguments(shared, callee, inputs);
  if (!arguments) return NULL;
  const fact *known = remembered_results(callee, arguments);
  if (known) return known;
  if (callee->is_running || shared->call_depth >= CALL_DEPTH_LIMIT ||
      shared->call_budget < callee->cost) {
    return NULL;
  }
  shared->call_budget -= callee->cost;

  const graph_function *function = callee->function;
  if (!callee->call_facts) {
    callee->call_facts = STORE_ARRAY(&shared->store, fact, plan_fact_count(callee));
  }
  fact *results = STORE_ARRAY(&shared->store, fact, function->results.count);
  if (!callee->call_facts || !results) return NULL;
  function_run run = {.shared = shared, .plan = callee, .facts = callee->call_facts};
  callee->is_running = true;
  shared->call_depth++;
  run_function(&run, arguments);
  shared->call_depth--;
  callee->is_running = false;

  for (size_t i = 0; i < function->results.count; i++)
    results[i] = edge_fact(&run, function->results.items[i].source);
  callee->known_calls[callee->call_count++ % REMEMBERED_CALLS] = (known_call){arguments, results};
  return results;
}

const fact *callee_results(const function_run *run, const graph_node *node, size_t index,
                           const fact *inputs) {
  function_plan *callee = callee_plan(run, node, index);
  if (!callee || !results_fit(callee->function, node)) return NULL;
  return call_results(run->shared, callee, inputs);
}

/* What holds of the variables of a While in every iteration, or NULL. */
static const fact *loop_variables(const function_run *run, const graph_node *node) {
  if (node->inputs.count != node->output_count) return NULL;
  fact *variables = passed_inputs(run, node, 0);
  for (size_t round = 0; round < LOOP_ROUND_LIMIT; round++) {
    const fact *next = callee_results(run, node, 0, variables);
    if (!next) break;
    if (!facts_widen(&run->shared->store, variables, next, node->output_count)) return variables;
  }
  return NULL;
}

bool find_choice(const tensor_view *predicate, size_t count, size_t *out) {
  if (!predicate || predicate->shape.rank != 0 || count == 0) return false;
  uint64_t index = (uint64_t)tensor_integer(predicate, 0);
  *out = index < count ? index : count - 1;
  return true;
}

bool find_live_branch(const graph_node *node, const tensor_view *predicate, size_t *out) {
  if (!find_choice(predicate, node_callee_count(node), out)) return false;
  if (node->kind == NODE_IF) *out = !*out;
  return predicate->dtype == (node->kind == NODE_IF ? DT(BOOL) : DT(INT32));
}

/* What holds of the results of every callee, or NULL. */
static const fact *joined_results(function_run *run, const graph_node *node) {
  fact_store *store = &run->shared->store;
  if (run->shared->takes_live_branches && node_is_conditional(node) && node->inputs.count) {
    const partial_tensor *predicate = operand_fact(run, node, 0).value;
    size_t live = 0;
    if (predicate && !predicate->unknown && find_live_branch(node, &predicate->view, &live))
      return callee_results(run, node, live, passed_inputs(run, node, live));
  }
  fact *joined = STORE_ARRAY(store, fact, node->output_count);
  const fact **each = STORE_ARRAY(store, const fact *, callee_count(node));
  if (!joined || !each) return NULL;
  if (node->kind == NODE_IF && !pointer_map_put(store->memory, &run->branches, node, each))
    store->exhausted = true;
  for (size_t i = 0, count = callee_count(node); i < count; i++) {
    if (!(each[i] = callee_results(run, node, i, passed_inputs(run, node, i)))) return NULL;
    if (i == 0) memcpy(joined, each[i], node->output_count * sizeof *joined);
    (void)facts_widen(store, joined, each[i], node->output_count);
  }
  return joined;
}

/* Nothing checks the output_shapes of an If, Case or While in a run. A While has those of its body,
 * which are wrong if it never iterates. */
void infer_call(function_run *run, const graph_node *node) {
  const fact *results = callee_count(node) == 0    ? NULL
                        : node->kind == NODE_WHILE ? loop_variables(run, node)
                                                   : joined_results(run, node);
  fact *outputs = node_facts(run, node);
  for (size_t i = 0; i < node->output_count; i++) {
    outputs[i] = results ? results[i] : (fact){0};
    outputs[i].type.dtype = node->outputs[i].dtype;
  }
}

void visit_callees(function_run *run, const graph_node *node, callee_visitor *visit, void *user) {
  size_t count = node->outputs_unknown ? 0 : callee_count(node);
  if (count == 0) return;
  bool is_loop = node->kind == NODE_WHILE;
  if (is_loop && node->inputs.count != node->output_count) return;
  for (size_t i = 0; i < count; i++) {
    /* A loop's results are its variables, so their facts hold in every iteration. */
    const fact *inputs = is_loop ? node_facts(run, node) : passed_inputs(run, node, i);
    function_plan *callee = callee_plan(run, node, i);
    const fact *arguments = callee ? bind_arguments(run->shared, callee, inputs) : NULL;
    if (arguments) visit(user, callee, arguments, is_loop || node_is_conditional(node));
  }
}
