#include "transforms/optimize/optimize.h"

#include "graph/order.h"
#include "graph/resolve.h"
#include "transforms/copy.h"
#include "transforms/effects.h"
#include "transforms/inline/inline.h"
#include "transforms/optimize/outputs.h"
#include "transforms/prune.h"

/* The rounds may go through the graph this many times, beyond a fixed number of nodes. Only a chain
 * of conditionals whose predicates come from large constants takes a round for each link. */
enum { ROUND_FACTOR = 64, ROUND_ALLOWANCE = 2 << 20 };

/* Folding may go through the graph's constants this many times, beyond a fixed allowance. */
enum { BUDGET_FACTOR = 8, BUDGET_ALLOWANCE = 256 << 20 };

typedef struct function_search {
  optimizer *shared;
  arena *memory;
  VECTOR(graph_function *) found;
} function_search;

static graphferry_status count_reference(void *user, graph_function *function) {
  function_search *search = user;
  if (search->shared->references[function->id]++ == 0)
    TRY_ALLOC(search->shared->error, VECTOR_PUSH(search->memory, &search->found, function));
  return GRAPHFERRY_OK;
}

/* Lists the functions that may change, each after the first that names it. One that may not change
 * counts as named twice, so that no caller takes it for its own. */
static graphferry_status find_functions(function_search *search) {
  optimizer *shared = search->shared;
  const graphferry_graph *graph = shared->graph;
  TRY(count_reference(search, graph_main(graph)));
  for (size_t next = 0; next < search->found.count; next++)
    TRY(function_visit_references(graph, search->found.items[next], count_reference, search));
  size_t kept = 0;
  for (size_t i = 0; i < search->found.count; i++) {
    graph_function *function = search->found.items[i];
    if (!function->name ||
        !(shared->keeps_library || function->polymorphic || function->broken_def))
      search->found.items[kept++] = function;
    else
      shared->references[function->id]++;
  }
  search->found.count = kept;
  return GRAPHFERRY_OK;
}

static bool changes_state(const graph_node *node) {
  return op_purity(node) == HAS_EFFECTS && !node_has_trait(node, TRAIT_ONLY_CHECKS);
}

static graphferry_status run_round(optimizer *shared, arena *scratch) {
  graphferry_graph *graph = shared->graph;
  graphferry_error *error = shared->error;
  TRY(graph_inline_everywhere(graph, scratch, shared->keeps_library, &shared->copy_allowance,
                              error));
  TRY(graph_prune_library(graph, error));
  shared->facts = (inference){.graph = graph, .takes_live_branches = true, .store.memory = scratch};
  shared->arguments_give_order = graph->functions.count > 1 && graph_any_node(graph, changes_state);
  shared->references = ARENA_ARRAY(scratch, size_t, graph->functions.count);
  shared->purities = ARENA_ARRAY(scratch, purity, graph->functions.count);
  TRY_ALLOC(error, shared->references && shared->purities && infer_facts(&shared->facts));
  function_search search = {.shared = shared, .memory = scratch};
  TRY(find_functions(&search));
  while (search.found.count) TRY(sweep_function(shared, search.found.items[--search.found.count]));
  return shared->changed ? graph_resolve(graph, error) : GRAPHFERRY_OK;
}

static uint64_t stored_size(const TensorProto *tensor) {
  return tensor ? tensor->tensor_content.len + tensor_list_length(tensor) * sizeof(double) : 0;
}

static bool survey_node(optimizer *shared, graph_node *node) {
  shared->keeps_library |= text_equal(node->op, "SymbolicGradient");
  shared->overwrites_tensors |= node_has_trait(node, TRAIT_UPDATES_IN_PLACE);
  for (size_t i = 0; i < node->output_count; i++)
    shared->overwrites_tensors |= dtype_is_ref(node->outputs[i].dtype);
  shared->fold_budget +=
      BUDGET_FACTOR * stored_size(attr_as_tensor(attr_find(node->attrs, "value")));
  if (shared->only_branches) return pointer_map_put(shared->memory, &shared->originals, node, node);
  /* They would go stale as nodes are inlined. Where no inference can tell the shapes, they stay. */
  return node_has_trait(node, TRAIT_INPUT) || node_is_stateful(node) ||
         attr_remove(shared->graph->memory, &node->attrs, "_output_shapes");
}

static bool sort_nodes(graphferry_graph *graph) {
  for (size_t id = 0; id < graph->functions.count; id++) {
    graph_function *function = graph->functions.items[id];
    node_list sorted;
    if (!graph_sort(graph->memory, function, &sorted, NULL)) return false;
    function->nodes = sorted;
  }
  return true;
}

static graphferry_status run_rounds(optimizer *shared) {
  graphferry_graph *graph = shared->graph;
  graphferry_error *error = shared->error;
  TRY_ALLOC(error, shared->memory && simplifiers_index(shared->memory, &shared->simplifiers));
  shared->fold_budget = BUDGET_ALLOWANCE;
  shared->copy_allowance = graph_copy_allowance(graph);
  size_t node_count = 1;
  for (size_t id = 0; id < graph->functions.count; id++)
    for (size_t i = 0; i < graph->functions.items[id]->nodes.count; i++, node_count++)
      TRY_ALLOC(error, survey_node(shared, graph->functions.items[id]->nodes.items[i]));
  if (!shared->only_branches && !shared->keeps_library) graph->gradients.count = 0;
  TRY(outputs_hold(shared));
  TRY(graph_resolve(graph, error));
  shared->changed = true;
  for (size_t left = ROUND_FACTOR + ROUND_ALLOWANCE / node_count; shared->changed && left; left--) {
    shared->changed = false;
    arena *scratch = arena_create();
    graphferry_status status = scratch ? run_round(shared, scratch) : error_no_memory(error);
    arena_destroy(scratch);
    TRY(status);
  }
  TRY(outputs_release(shared));
  TRY(graph_prune_library(graph, error));
  TRY_ALLOC(error, sort_nodes(graph));
  return graph_resolve(graph, error);
}

static graphferry_status run(optimizer *shared) {
  shared->memory = arena_create();
  graphferry_status status = run_rounds(shared);
  arena_destroy(shared->memory);
  return status;
}

typedef struct node_counts {
  size_t ops, constants, functions;
} node_counts;

static node_counts count_nodes(const graphferry_graph *graph) {
  node_counts counts = {.functions = graph->functions.count - 1};
  for (size_t id = 0; id < graph->functions.count; id++) {
    const node_list *nodes = &graph->functions.items[id]->nodes;
    for (size_t i = 0; i < nodes->count; i++) {
      if (node_has_trait(nodes->items[i], TRAIT_CONSTANT))
        counts.constants++;
      else if (!node_has_trait(nodes->items[i], TRAIT_PLACEHOLDER))
        counts.ops++;
    }
  }
  return counts;
}

static void tell_of_flags(const graph_function *main, const graphferry_listener *listener) {
  for (size_t i = 0; i < main->nodes.count; i++) {
    const graph_node *node = main->nodes.items[i];
    if (node_has_trait(node, TRAIT_INPUT) && node->inputs.count && node->output_count &&
        node->outputs->dtype == DT(BOOL))
      listener_tell(listener, GRAPHFERRY_SEVERITY_NOTE, NO_POSITION,
                    "'%s' may still be fed, so the branches that it picks stay; fix it with `set`",
                    node->name);
  }
}

graphferry_status graph_optimize(graphferry_graph *graph, const graphferry_listener *listener,
                                 graphferry_error *error) {
  node_counts before = count_nodes(graph);
  optimizer shared = {.graph = graph, .error = error};
  TRY(run(&shared));
  if (shared.changed)
    listener_tell(listener, GRAPHFERRY_SEVERITY_WARNING, NO_POSITION,
                  "optimizing stopped at its limit of work; another run will simplify more");
  node_counts after = count_nodes(graph);
  tell_of_flags(graph_main(graph), listener);
  listener_tell(listener, GRAPHFERRY_SEVERITY_NOTE, NO_POSITION,
                "optimized: ops %zu -> %zu, constants %zu -> %zu, functions %zu -> %zu", before.ops,
                after.ops, before.constants, after.constants, before.functions, after.functions);
  return GRAPHFERRY_OK;
}

graphferry_status graph_remove_dead_branches(graphferry_graph *graph, graphferry_error *error) {
  return run(&(optimizer){graph, error, .only_branches = true, .keeps_names = true});
}

graphferry_status graph_optimize_keeping_names(graphferry_graph *graph, graphferry_error *error) {
  return run(&(optimizer){graph, error, .keeps_names = true});
}
