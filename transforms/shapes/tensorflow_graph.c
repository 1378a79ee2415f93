/* Infers a graph as TensorFlow's importer does: each function in one pass, for its declared
 * arguments. Nothing flows through If, Case and loops. */
#include "transforms/shapes/inference.h"

/* It has the shape that its inputs agree on, and nothing else of them. */
static void infer_merge(function_run *run, const graph_node *node) {
  if (node->output_count == 0) return;
  fact *outputs = node_facts(run, node);
  for (size_t i = 0; i < node->inputs.count; i++) {
    shape next = operand_fact(run, node, i).type.shape;
    outputs->type.shape = i ? shape_join(&run->shared->store, outputs->type.shape, next) : next;
  }
  if (node->output_count > 1) outputs[1].type.shape = SCALAR_SHAPE;
}

/* A While without output_shapes keeps the shapes of its inputs. */
static const fact *loop_results(function_run *run, const graph_node *node) {
  if (attr_as_list(attr_find(node->attrs, "output_shapes"))->n_shape > 0) return NULL;
  fact *inputs = node->inputs.count == node->output_count ? passed_inputs(run, node, 0) : NULL;
  for (size_t i = 0; inputs && i < node->output_count; i++)
    inputs[i] = (fact){.type.shape = inputs[i].type.shape};
  return inputs;
}

/* Only whole constants go into a call. */
static const fact *call_results(function_run *run, const graph_node *node) {
  if (attr_as_bool(attr_find(node->attrs, "_disable_call_shape_inference"), false)) return NULL;
  const graph_function *callee = node_callee(run->shared->graph, node, 0);
  /* Such a function has other ops for its arguments and results, which the inference misses. */
  if (callee && attr_as_bool(attr_find(callee->attrs, "experimental_ints_on_device"), false))
    return NULL;
  fact *inputs = passed_inputs(run, node, 0);
  for (size_t i = 0; inputs && i < node->inputs.count; i++)
    if (inputs[i].only_as_shape) inputs[i] = (fact){.type = inputs[i].type};
  return callee_results(run, node, 0, inputs);
}

/* No contents come out of a call. An If or a Case has only the shapes that it declares. */
static void infer_results(function_run *run, const graph_node *node) {
  const fact *results = node_is_conditional(node)  ? NULL
                        : node->kind == NODE_WHILE ? loop_results(run, node)
                                                   : call_results(run, node);
  for (size_t i = 0; i < node->output_count; i++)
    node_facts(run, node)[i] =
        fall_back_on(results ? (fact){.type = results[i].type} : (fact){0}, node->outputs[i]);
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

static void infer_any_node(function_run *run, graph_node *node, size_t round) {
  (void)round;
  if (node->kind == NODE_MERGE)
    infer_merge(run, node);
  else if (!node->outputs_unknown && node_passes_arguments(node))
    infer_results(run, node);
  else
    infer_plain_node(run, node);
  if (run->is_outermost &&
      (run->shared->trusts_output_shapes || node_has_trait(node, TRAIT_READS_VARIABLE)))
    take_output_shapes(
        &(rule_context){&run->shared->store, node, .outputs = node_facts(run, node)});
}

bool infer_facts_like_tensorflow(inference *shared) {
  shared->infer_node = infer_any_node;
  if (!plan_inference(shared) ||
      !op_tables_use_tensorflow_rules(shared->store.memory, &shared->tables))
    return false;
  function_run run;
  for (size_t i = 0; i < shared->graph->functions.count; i++)
    if (start_outermost_run(shared, &shared->plans[i], &run)) run_function(&run, NULL);
  return !shared->store.exhausted;
}
