/* Grappler drops a control edge that a data path implies, and later the inputs of an If or a Case
 * that no branch reads. Where such an input was that path, the side effects before the node lose
 * their order, or never run. So the node takes a FakeParam in its place. */
#include "exporter/body.h"
#include "graph/order.h"
#include "transforms/callees.h"
#include "transforms/effects.h"
#include "transforms/prune.h"
#include "transforms/rewriter.h"

/* A depth-first search through the branches of Ifs and Cases. */
typedef struct branch_search {
  VECTOR(graph_function *) stack;
  bool *opened;
} branch_search;

static bool push_function(exporter *ex, branch_search *search, graph_function *function) {
  return !function || search->opened[function->id] || function->polymorphic || function->fault ||
         function->broken_def || VECTOR_PUSH(ex->scratch, &search->stack, function);
}

static bool push_branches(exporter *ex, branch_search *search, const graph_node *node) {
  for (size_t i = 0; node_is_conditional(node) && i < node_callee_count(node); i++)
    if (!push_function(ex, search, node_callee(ex->graph, node, i))) return false;
  return true;
}

static bool open_function(exporter *ex, branch_search *search, const graph_function *function) {
  search->opened[function->id] = true;
  for (size_t i = 0; i < function->nodes.count; i++)
    if (!push_branches(ex, search, function->nodes.items[i])) return false;
  return true;
}

/* `needed` has the flags of each function's nodes, or NULL where those are not known. */
static bool is_ignored(const exporter *ex, bool *const *needed, const graph_node *node,
                       size_t input) {
  if (!node_is_conditional(node) || !input) return false;
  for (size_t i = 0; i < node_callee_count(node); i++) {
    const graph_function *branch = node_callee(ex->graph, node, i);
    if (!branch || !needed[branch->id] || branch->arguments.count + 1 != node->inputs.count ||
        needed[branch->id][input - 1])
      return false;
  }
  return true;
}

static void replace_input(rewriter *rewrite, graph_edge *input) {
  arena *memory = rewrite->graph->memory;
  const AttrValue *dtype = attr_type(memory, dtype_base(edge_type(*input).dtype));
  graph_edge fake = rewrite_emit_with(rewrite, "FakeParam", "dtype", dtype, (edge_list){0});
  if (rewrite->status == GRAPHFERRY_OK &&
      rewrite_require(rewrite, attr_set(memory, &fake.node->attrs, "shape",
                                        attr_shape(memory, UNRANKED_SHAPE))))
    *input = fake;
}

/* Flags, by id, the nodes that TensorFlow may run, whole or in part, though no other needs them. */
static bool *mark_roots(arena *memory, const graph_function *function) {
  bool *flags = ARENA_ARRAY(memory, bool, function_size(function));
  if (!flags) return NULL;
  for (size_t i = 0; i < function->nodes.count; i++) {
    const graph_node *node = function->nodes.items[i];
    flags[node->id] =
        node_is_stateful(node) || node_is_v1_control_flow(node) || node_may_be_split(node);
  }
  for (size_t i = 0; i < function->results.count; i++)
    flags[function->results.items[i].source.node->id] = true;
  for (size_t i = 0; i < function->control_results.count; i++)
    flags[function->control_results.items[i].node->id] = true;
  return flags;
}

/* `faked` gets the branches that now take a FakeParam. */
static graphferry_status visit_function(exporter *ex, bool **needed, branch_search *faked,
                                        graph_function *function) {
  rewriter rewrite = {
      .graph = ex->graph, .function = function, .error = ex->error, .scratch = ex->scratch};
  bool *flags = mark_roots(ex->scratch, function);
  node_list order;
  TRY_ALLOC(ex->error, flags && graph_sort(ex->scratch, function, &order, NULL));
  for (size_t i = order.count; i-- > 0;) {
    graph_node *node = rewrite.node = order.items[i];
    if (!flags[node->id]) continue;
    for (size_t k = 0; k < node->controls.count; k++) flags[node->controls.items[k]->id] = true;
    bool replaced = false;
    for (size_t k = 0; k < node->inputs.count; k++) {
      graph_edge *input = &node->inputs.items[k];
      bool ignored = is_ignored(ex, needed, node, k);
      if (ignored && exported(node)->step && node_predecessor_count(input->node)) {
        replace_input(&rewrite, input);
        replaced = true;
      } else if (!ignored || input->node->kind != NODE_ARGUMENT) {
        flags[input->node->id] = true;
      }
    }
    TRY_ALLOC(ex->error, !replaced || push_branches(ex, faked, node));
  }
  needed[function->id] = flags;
  return rewrite.status;
}

/* XLA compiles even the dead nodes of a branch, and they may fail on a FakeParam. */
static graphferry_status prune_branches(exporter *ex, branch_search *faked) {
  while (faked->stack.count) {
    graph_function *branch = faked->stack.items[--faked->stack.count];
    if (faked->opened[branch->id]) continue;
    bool *kept = mark_roots(ex->scratch, branch);
    TRY_ALLOC(ex->error, kept && open_function(ex, faked, branch));
    TRY(graph_prune_keeping(ex->graph, branch, kept, ex->error));
  }
  return GRAPHFERRY_OK;
}

graphferry_status replace_ignored_inputs(exporter *ex) {
  size_t count = ex->graph->functions.count;
  if (!ex->steps || count == 1) return GRAPHFERRY_OK;
  bool **needed = ARENA_ARRAY(ex->scratch, bool *, count);
  branch_search search = {.opened = ARENA_ARRAY(ex->scratch, bool, count)};
  branch_search faked = {.opened = ARENA_ARRAY(ex->scratch, bool, count)};
  TRY_ALLOC(ex->error, needed && search.opened && faked.opened);
  for (size_t id = 0; id < count; id++)
    TRY_ALLOC(ex->error, push_function(ex, &search, ex->graph->functions.items[id]));
  while (search.stack.count) { /* Each function after its branches. */
    graph_function *function = search.stack.items[search.stack.count - 1];
    if (!search.opened[function->id]) {
      TRY_ALLOC(ex->error, open_function(ex, &search, function));
      continue;
    }
    search.stack.count--;
    if (!needed[function->id]) TRY(visit_function(ex, needed, &faked, function));
  }
  return prune_branches(ex, &faked);
}
