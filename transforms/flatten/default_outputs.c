/* Chooses the results of a graph for which the user named none. A flat function runs all its ops,
 * so it may hold only the writes that each of its results ran before. */
#include "graph/graph_def.h"
#include "graph/order.h"
#include "transforms/effects.h"
#include "transforms/flatten/steps.h"
#include "transforms/prune.h"

/* The arrays are indexed by node id. */
typedef struct chooser {
  arena *memory;
  graph_function *main;
  node_list order;
  const uint8_t *effects;
  bool *used;
  bool *after_write;    /* It is a write or depends on one. */
  bool *after_training; /* The same for saving, restoring and training. */
  bool *in_flow;        /* It lies in a v1 loop or branch. */
  bool *kept;
} chooser;

/* Flags the nodes that something reads or waits for. A NoOp that is unused itself only groups its
 * inputs, and has nothing to return in their place. NULL without memory. */
static bool *mark_used(arena *memory, const graph_function *function, node_list *order) {
  bool *used = ARENA_ARRAY(memory, bool, function_size(function));
  if (!used || !graph_sort(memory, function, order, NULL)) return NULL;
  for (size_t i = order->count; i-- > 0;) {
    const graph_node *node = order->items[i];
    for (size_t j = 0; j < node->inputs.count; j++) used[node->inputs.items[j].node->id] = true;
    for (size_t j = 0; j < node->controls.count; j++)
      used[node->controls.items[j]->id] |= used[node->id] || !node_has_trait(node, TRAIT_NO_OP);
  }
  return used;
}

bool flatten_return_sinks(arena *memory, graph_function *main) {
  const bool *used = mark_used(memory, main, &(node_list){0});
  for (size_t i = 0; used && i < main->nodes.count; i++) {
    graph_node *node = main->nodes.items[i];
    for (uint32_t port = 0; !used[node->id] && port < node->output_count; port++) {
      graph_result result = {.source = {.node = node, .port = port}};
      result.name = edge_spelling(memory, main, result.source);
      if (!result.name || !VECTOR_PUSH(memory, &main->results, result)) return false;
    }
  }
  return used != NULL;
}

static bool *mark_after(const chooser *choice, unsigned effects) {
  bool *marked = ARENA_ARRAY(choice->memory, bool, function_size(choice->main));
  for (size_t id = 0; marked && id < function_size(choice->main); id++)
    marked[id] = choice->effects[id] & effects;
  return marked && graph_mark_dependents(choice->memory, choice->main, NULL, marked) ? marked
                                                                                     : NULL;
}

/* Counts the Enters and Switches before each node that no Exit or Merge has closed. */
static bool *mark_in_flow(const chooser *choice) {
  bool *marked = ARENA_ARRAY(choice->memory, bool, function_size(choice->main));
  ptrdiff_t *depths = ARENA_ARRAY(choice->memory, ptrdiff_t, function_size(choice->main));
  for (size_t i = 0; marked && depths && i < choice->order.count; i++) {
    const graph_node *node = choice->order.items[i];
    ptrdiff_t depth = 0;
    bool starts_loop = false;
    for (size_t k = 0; k < node_predecessor_count(node); k++) {
      const graph_node *source = node_predecessor(node, k);
      starts_loop |= source->kind == NODE_NEXT_ITERATION;
      if (!starts_loop && depth < depths[source->id]) depth = depths[source->id];
    }
    depth += node->kind == NODE_ENTER || node_is_switch(node);
    depth -= node->kind == NODE_EXIT ? 2 : node->kind == NODE_MERGE && !starts_loop;
    depths[node->id] = depth;
    marked[node->id] = depth > 0;
  }
  return depths ? marked : NULL;
}

/* Flags what depends on an input or, with `or_variable`, on a variable. */
static bool *mark_varying(const chooser *choice, bool or_variable) {
  bool *marked = ARENA_ARRAY(choice->memory, bool, function_size(choice->main));
  for (size_t id = 0; marked && id < function_size(choice->main); id++) {
    const graph_node *node = function_node(choice->main, id);
    marked[id] = node->kind == NODE_ARGUMENT || node_has_trait(node, TRAIT_PLACEHOLDER) ||
                 (or_variable && (node_has_trait(node, TRAIT_REF_VARIABLE) ||
                                  node_has_trait(node, TRAIT_RESOURCE_VARIABLE)));
  }
  return marked && graph_mark_dependents(choice->memory, choice->main, NULL, marked) ? marked
                                                                                     : NULL;
}

static bool is_sink(const chooser *choice, const graph_node *node) {
  return !choice->used[node->id] && node->output_count && !choice->in_flow[node->id];
}

/* TensorFlow leaves a read beside each variable, and an Exit for each counter, that nobody uses. */
static bool computes(const graph_node *node) {
  if (node->kind == NODE_EXIT) return false;
  for (int step = 0; step < 2 && node_has_trait(node, TRAIT_IDENTITY) && node->inputs.count; step++)
    node = node->inputs.items[0].node;
  return node->inputs.count && !node_has_trait(node, TRAIT_READS_VARIABLE) &&
         !node_has_trait(node, TRAIT_TESTS_VARIABLE) && !node_has_trait(node, TRAIT_INPUT);
}

/* As a result, the one beside an optimizer's variable would make every call need that variable. */
static bool comes_with_variable(const graph_node *node) {
  return !computes(node) && (node_has_trait(node, TRAIT_TESTS_VARIABLE) ||
                             span_ends_with(span_of(node->name), "/read") ||
                             span_ends_with(span_of(node->name), "/Read/ReadVariableOp"));
}

/* Keeps the sinks that write nothing. The model's output is no sink if a loss reads it, so all else
 * that is computed from inputs and variables stays too, but for the gradients of a training step.
 */
static bool keep_free_of_writes(const chooser *choice) {
  const graph_function *main = choice->main;
  bool *varies = mark_varying(choice, true), trains = false, found = false;
  if (!varies) return false;
  for (size_t id = 0; id < function_size(main); id++)
    trains |= choice->effects[id] & EFFECT_TRAINING;
  for (size_t i = 0; i < main->nodes.count; i++) {
    const graph_node *node = main->nodes.items[i];
    if (choice->after_write[node->id] || choice->in_flow[node->id] ||
        (trains && node_is_gradient(node)))
      continue;
    if (is_sink(choice, node) ? comes_with_variable(node)
                              : !(varies[node->id] && node->output_count && computes(node)))
      continue;
    choice->kept[node->id] = true;
    found |= computes(node);
  }
  for (size_t id = 0; !found && id < function_size(main); id++)
    choice->kept[id] |= !choice->after_write[id] && is_sink(choice, function_node(main, id));
  return true;
}

/* Keeps those of `outputs` that run all the writes that any of them runs. */
static graphferry_status keep_stateful(const chooser *choice, node_list outputs,
                                       graphferry_error *error) {
  size_t size = function_size(choice->main), total = 0, complete = 0;
  bool *needed = ARENA_ARRAY(choice->memory, bool, size);
  const size_t *writes = graph_count_writes(choice->memory, choice->main, choice->effects, outputs);
  TRY_ALLOC(error, needed && writes);
  for (size_t i = 0; i < outputs.count; i++) needed[outputs.items[i]->id] = true;
  TRY_ALLOC(error, graph_mark_dependencies(choice->memory, choice->main, needed));
  for (size_t id = 0; id < size; id++) total += needed[id] && (choice->effects[id] & EFFECT_WRITE);
  for (size_t i = 0; i < outputs.count; i++)
    complete += choice->kept[outputs.items[i]->id] = writes[i] == total;
  if (complete) return GRAPHFERRY_OK;
  return error_set(error, GRAPHFERRY_INVALID_ARGUMENT,
                   "the graph's outputs, such as '%s' and '%s', write different state, and a flat "
                   "function would run it all for each; choose among them with `outputs`",
                   outputs.items[0]->name, outputs.items[outputs.count - 1]->name);
}

static void report_left_out(const chooser *choice, node_list outputs,
                            const graphferry_listener *listener) {
  const graph_node *example = NULL;
  size_t count = 0;
  for (size_t i = 0; i < choice->main->nodes.count; i++) {
    const graph_node *node = choice->main->nodes.items[i];
    if (choice->kept[node->id] || !(choice->effects[node->id] & EFFECT_WRITE)) continue;
    if (!count++) example = node;
  }
  if (!example) return;
  if (outputs.count && !choice->kept[outputs.items[0]->id]) example = outputs.items[0];
  listener_tell(listener, GRAPHFERRY_SEVERITY_NOTE, example->position,
                "left out %zu write%s of state and all that follows, such as '%s' (%s); name in "
                "`outputs` or `control_outputs` what should run on every call",
                count, count == 1 ? "" : "s", example->name, example->op);
}

static graphferry_status choose(chooser *choice, const graphferry_listener *listener,
                                graphferry_error *error) {
  node_list stateful = {0}; /* The sinks that may be outputs of a model with state. */
  bool has_plain_output = false;
  for (size_t i = 0; i < choice->main->nodes.count; i++) {
    graph_node *node = choice->main->nodes.items[i];
    bool is_write = (choice->effects[node->id] & EFFECT_WRITE) && !node_may_be_split(node);
    choice->kept[node->id] =
        node_has_trait(node, TRAIT_PLACEHOLDER) && !choice->after_write[node->id];
    if (!is_sink(choice, node) || is_write || choice->after_training[node->id]) continue;
    has_plain_output |= !choice->after_write[node->id] && computes(node);
    if (choice->after_write[node->id])
      TRY_ALLOC(error, VECTOR_PUSH(choice->memory, &stateful, node));
  }
  /* Beside one that depends on an input, the others are calls that initialize. */
  const bool *fed = mark_varying(choice, false);
  size_t count = 0;
  TRY_ALLOC(error, fed);
  for (size_t i = 0; i < stateful.count; i++)
    if (fed[stateful.items[i]->id]) stateful.items[count++] = stateful.items[i];
  if (count) stateful.count = count;
  /* All the outputs of a traced tf.function wait for its writes, so any other sink is dead code. */
  bool is_traced = function_has_attr(choice->main, "_user_specified_name");
  if (stateful.count && (is_traced || !has_plain_output))
    TRY(keep_stateful(choice, stateful, error));
  else
    TRY_ALLOC(error, keep_free_of_writes(choice));
  TRY_ALLOC(error, graph_mark_dependencies(choice->memory, choice->main, choice->kept));
  report_left_out(choice, stateful, listener);
  return GRAPHFERRY_OK;
}

graphferry_status flatten_keep_model(graphferry_graph *graph, const graphferry_listener *listener,
                                     graphferry_error *error) {
  chooser choice = {.memory = graph->memory, .main = graph_main(graph)};
  bool writes = false;
  TRY_ALLOC(error, choice.effects = graph_lasting_effects(choice.memory, graph));
  for (size_t i = 0; i < choice.main->nodes.count; i++) {
    const graph_node *node = choice.main->nodes.items[i];
    if (node_has_trait(node, TRAIT_RETVAL)) return GRAPHFERRY_OK;
    writes |= choice.effects[node->id] & EFFECT_WRITE;
  }
  if (!writes) return GRAPHFERRY_OK;
  TRY_ALLOC(
      error,
      (choice.used = mark_used(choice.memory, choice.main, &choice.order)) &&
          (choice.after_write = mark_after(&choice, EFFECT_WRITE)) &&
          (choice.after_training = mark_after(&choice, EFFECT_TRAINING | EFFECT_CHECKPOINT)) &&
          (choice.in_flow = mark_in_flow(&choice)) &&
          (choice.kept = ARENA_ARRAY(choice.memory, bool, function_size(choice.main))));
  TRY(choose(&choice, listener, error));
  TRY(graph_prune_keeping(graph, choice.main, choice.kept, error));
  return graph_prune_library(graph, error);
}
