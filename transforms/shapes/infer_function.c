/* Infers the nodes of one function in order, and again until the facts of its v1 loops stop
 * changing. */
#include "graph/order.h"
#include "transforms/effects.h"
#include "transforms/shapes/inference.h"

/* Calls may take this many times the work of one pass over the graph, beyond a fixed allowance. */
enum { CALL_WORK_FACTOR = 24, CALL_WORK_ALLOWANCE = 200000 };

static bool is_back_edge(graph_edge edge) {
  return edge.node->kind == NODE_NEXT_ITERATION;
}

static bool plan_function(arena *memory, function_plan *plan) {
  const graph_function *function = plan->function;
  size_t size = function_size(function);
  plan->first_output = ARENA_ARRAY(memory, size_t, size + 1);
  plan->assumes_nothing = ARENA_ARRAY(memory, bool, size);
  if (!plan->first_output || !plan->assumes_nothing) return false;
  for (size_t id = 0; id < size; id++) {
    graph_node *node = function_node(function, id);
    plan->first_output[id + 1] = plan->first_output[id] + node->output_count;
    plan->cost += 1 + node->inputs.count + node->output_count;
  }
  return graph_sort(memory, function, &plan->order, NULL);
}

bool plan_inference(inference *shared) {
  arena *memory = shared->store.memory;
  size_t count = shared->graph->functions.count;
  if (!memory || !op_tables_index(memory, &shared->tables) ||
      !(shared->plans = ARENA_ARRAY(memory, function_plan, count)))
    return false;
  shared->call_budget = CALL_WORK_ALLOWANCE;
  for (size_t i = 0; i < count; i++) {
    shared->plans[i].function = shared->graph->functions.items[i];
    if (!plan_function(memory, &shared->plans[i])) return false;
    shared->call_budget += CALL_WORK_FACTOR * shared->plans[i].cost;
  }
  return true;
}

size_t plan_fact_count(const function_plan *plan) {
  return plan->first_output[function_size(plan->function)];
}

fact edge_fact(const function_run *run, graph_edge edge) {
  if (edge.node->kind == NODE_MISSING || edge.port >= edge.node->output_count) return (fact){0};
  return node_facts(run, edge.node)[edge.port];
}

fact operand_fact(const function_run *run, const graph_node *user, size_t index) {
  graph_edge edge = user->inputs.items[index];
  /* A NextIteration may come later in the order. Only a Merge takes it into account. */
  return is_back_edge(edge) ? (fact){.type.dtype = edge_type(edge).dtype} : edge_fact(run, edge);
}

static void declare_outputs(const function_run *run, const graph_node *node) {
  fact *outputs = node_facts(run, node);
  for (size_t i = 0; i < node->output_count; i++) outputs[i] = (fact){.type = node->outputs[i]};
}

static void forget_outputs(const function_run *run, const graph_node *node) {
  fact *outputs = node_facts(run, node);
  for (size_t i = 0; i < node->output_count; i++) {
    outputs[i] = (fact){.type.dtype = node->outputs[i].dtype};
  }
}

/* A Merge that closes a loop only ever widens, so that the rounds come to an end. */
static void infer_merge(function_run *run, const graph_node *node, size_t round) {
  if (node->output_count == 0) return;
  fact *outputs = node_facts(run, node);
  bool has_start = round > 0 && node_closes_loop(node);
  fact joined = has_start ? outputs[0] : (fact){0};
  for (size_t i = 0; i < node->inputs.count; i++) {
    if (is_back_edge(node->inputs.items[i])) continue;
    fact next = operand_fact(run, node, i);
    joined = has_start ? fact_join(&run->shared->store, joined, next) : next;
    has_start = true;
  }
  joined.type.dtype = node->outputs->dtype;
  outputs[0] = joined;
  if (node->output_count > 1) outputs[1].type.shape = SCALAR_SHAPE;
}

/* Widens each loop's Merge by what the loop gives back. False if none changed. */
static bool widen_loops(function_run *run, bool give_up) {
  bool changed = false;
  for (size_t m = 0; m < run->plan->loop_merges.count; m++) {
    const graph_node *merge = run->plan->loop_merges.items[m];
    fact *variable = node_facts(run, merge);
    fact before = *variable;
    for (size_t i = 0; i < merge->inputs.count; i++) {
      fact next = give_up ? (fact){0} : edge_fact(run, merge->inputs.items[i]);
      *variable = fact_join(&run->shared->store, *variable, next);
    }
    changed |= !fact_equal(before, *variable);
  }
  return changed;
}

void infer_plain_node(function_run *run, graph_node *node) {
  inference *shared = run->shared;
  declare_outputs(run, node);
  if (!VECTOR_RESERVE(shared->store.memory, &shared->operands, node->inputs.count)) {
    shared->store.exhausted = true;
    return;
  }
  for (size_t i = 0; i < node->inputs.count; i++)
    shared->operands.items[i] = operand_fact(run, node, i);
  rule_context c = {&shared->store, node, shared->operands.items, node_facts(run, node), NULL};
  infer_op(&shared->tables, &c);
  if (c.contradiction && run->is_outermost)
    shared->store.exhausted |= !VECTOR_PUSH(shared->store.memory, &run->plan->contradictions,
                                            (contradiction){node, c.contradiction});
}

void infer_node(function_run *run, graph_node *node, size_t round) {
  if (node->kind == NODE_MERGE)
    infer_merge(run, node, round);
  else if (run->plan->assumes_nothing[node->id])
    forget_outputs(run, node);
  else if (!node->outputs_unknown && node_passes_arguments(node))
    infer_call(run, node);
  else
    infer_plain_node(run, node);
}

void run_function(function_run *run, const fact *arguments) {
  const graph_function *function = run->plan->function;
  for (size_t id = 0; id < function_size(function); id++) {
    const graph_node *node = function_node(function, id);
    declare_outputs(run, node);
    if (arguments && id < function->arguments.count) *node_facts(run, node) = arguments[id];
  }
  size_t round = 0;
  do {
    /* An early round sees only some of the iterations. */
    if (run->is_outermost) run->plan->contradictions.count = 0;
    for (size_t i = 0; i < run->plan->order.count; i++) {
      run->shared->infer_node(run, run->plan->order.items[i], round);
    }
  } while (widen_loops(run, ++round >= LOOP_ROUND_LIMIT));
}

bool start_outermost_run(inference *shared, function_plan *plan, function_run *out) {
  if (plan->inferred || plan->function->polymorphic) return false;
  plan->inferred = STORE_ARRAY(&shared->store, fact, plan_fact_count(plan));
  *out =
      (function_run){.shared = shared, .plan = plan, .facts = plan->inferred, .is_outermost = true};
  return plan->inferred != NULL;
}
