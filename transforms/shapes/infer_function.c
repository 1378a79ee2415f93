/* Infers the nodes of one function in order, and again until the facts of its v1 loops stop
 * changing. */
#include "graph/order.h"
#include "transforms/effects.h"
#include "transforms/shapes/inference.h"

static bool is_back_edge(graph_edge edge) {
  return edge.node->kind == NODE_NEXT_ITERATION;
}

bool plan_function(inference *shared, function_plan *plan) {
  arena *memory = shared->store.memory;
  const graph_function *function = plan->function;
  size_t size = function_size(function);
  plan->first_output = ARENA_ARRAY(memory, size_t, size + 1);
  plan->assumes_nothing = ARENA_ARRAY(memory, bool, size);
  if (!plan->first_output || !plan->assumes_nothing) return false;
  for (size_t id = 0; id < size; id++) {
    graph_node *node = function_node(function, id);
    plan->first_output[id + 1] = plan->first_output[id] + node->output_count;
    plan->cost += 1 + node->inputs.count + node->output_count;
    if (shared->options.as_tensorflow) continue;
    if (node_closes_loop(node) && !VECTOR_PUSH(memory, &plan->loop_merges, node)) return false;
  }
  return graph_sort(memory, function, &plan->order, NULL);
}

static bool is_conditional_switch(const graph_node *node) {
  if (node->kind == NODE_SWITCH_N) return true;
  return node->kind == NODE_SWITCH && node->inputs.count == 2 &&
         node->inputs.items[1].node->kind != NODE_LOOP_COND;
}

bool mark_guarding_switches(inference *shared, function_plan *plan) {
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
  bool follows_loop = !run->shared->options.as_tensorflow && node_closes_loop(node);
  bool has_start = follows_loop && round > 0;
  fact joined = has_start ? outputs[0] : (fact){0};
  for (size_t i = 0; i < node->inputs.count; i++) {
    if (follows_loop && is_back_edge(node->inputs.items[i])) continue;
    fact next = operand_fact(run, node, i);
    joined = has_start ? fact_join(&run->shared->store, joined, next) : next;
    has_start = true;
  }
  if (run->shared->options.as_tensorflow) joined = (fact){.type.shape = joined.type.shape};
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

static void take_output_shapes(rule_context *c) {
  if (attr_as_list(attr_find(c->node->attrs, "_output_shapes"))->n_shape != c->node->output_count) {
    return;
  }
  for (size_t i = 0; i < c->node->output_count; i++) {
    shape declared = shape_attr(c, "_output_shapes", i);
    if (!shape_equal(declared, c->outputs[i].type.shape)) c->outputs[i].value = NULL;
    set_output(c, i, declared);
  }
}

static void infer_plain_node(function_run *run, rule_context *c) {
  inference *shared = run->shared;
  const graph_node *node = c->node;
  if (!VECTOR_RESERVE(shared->store.memory, &shared->operands, node->inputs.count)) {
    shared->store.exhausted = true;
    return;
  }
  for (size_t i = 0; i < node->inputs.count; i++)
    shared->operands.items[i] = operand_fact(run, node, i);
  c->inputs = shared->operands.items;
  infer_op(&shared->tables, c);
}

static void infer_node(function_run *run, graph_node *node, size_t round) {
  const shape_options *options = &run->shared->options;
  rule_context c = {.store = &run->shared->store,
                    .node = node,
                    .outputs = node_facts(run, node),
                    .as_tensorflow = options->as_tensorflow};
  if (node->kind == NODE_MERGE) {
    infer_merge(run, node, round);
  } else if (run->plan->assumes_nothing[node->id]) {
    forget_outputs(run, node);
  } else {
    declare_outputs(run, node);
    if (!node->outputs_unknown && node_passes_arguments(node)) {
      infer_call(run, node);
    } else {
      infer_plain_node(run, &c);
    }
  }
  if (!run->is_outermost) return;
  bool is_trusted = options->trust_output_shapes ||
                    (options->as_tensorflow && node_has_trait(node, TRAIT_READS_VARIABLE));
  if (is_trusted) take_output_shapes(&c);
  if (c.contradiction && !VECTOR_PUSH(c.store->memory, &run->plan->contradictions,
                                      (contradiction){node, c.contradiction})) {
    c.store->exhausted = true;
  }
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
      infer_node(run, run->plan->order.items[i], round);
    }
  } while (widen_loops(run, ++round >= LOOP_ROUND_LIMIT));
}
