/* The walk over a graph, and the problems of versions, names, ops and functions. */
#include "graph/validate.h"

#include <stdarg.h>
#include <stdio.h>

#include "graph/checker.h"
#include "graph/colocation.h"
#include "graph/graph_def.h"
#include "graph/names.h"
#include "graph/node_cache.h"
#include "graph/order.h"
#include "graph/references.h"

void checker_report(checker *check, problem_kind kind, bool fatal, const char *format, ...) {
  char text[700];
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  graph_problem problem = {kind, fatal, check->function, check->node,
                           arena_text(check->memory, span_of(text))};
  if (!problem.message || !VECTOR_PUSH(check->memory, check->problems, problem))
    check->out_of_memory = true;
}

const string_map *names_of_function(checker *check) {
  if (!check->names.count && !function_index_names(check->memory, check->function, &check->names))
    check->out_of_memory = true;
  return &check->names;
}

static void check_versions(checker *check, const VersionDef *versions) {
  if (versions->producer < 0)
    checker_report(check, PROBLEM_VERSION, true,
                   "GraphDef producer version %d below min producer 0", versions->producer);
  if (versions->min_consumer > GRAPH_VERSION)
    checker_report(
        check, PROBLEM_VERSION, true,
        "GraphDef min consumer version %d above current version %d (TensorFlow 2.19); it "
        "needs a newer reader, or writing again with an older release",
        versions->min_consumer, GRAPH_VERSION);
  for (size_t i = 0; i < versions->n_bad_consumers; i++)
    if (versions->bad_consumers[i] == GRAPH_VERSION)
      checker_report(check, PROBLEM_VERSION, true,
                     "GraphDef disallows consumer version %d (TensorFlow 2.19) in bad_consumers",
                     GRAPH_VERSION);
}

static void check_op(checker *check) {
  const graph_node *node = check->node;
  if (!node->info) {
    if (!*node->op)
      checker_report(check, PROBLEM_UNKNOWN_OP, true, "it has no op");
    else if (!node->callee)
      checker_report(
          check, PROBLEM_UNKNOWN_OP, false,
          "op '%s' is neither one of TensorFlow 2.19's nor a function of the graph; `op_files` "
          "gives its definition",
          node->op);
    return;
  }
  const OpDeprecation *retired = node->info->def->deprecation;
  if (retired && graph_producer(check->graph) >= retired->version)
    checker_report(
        check, PROBLEM_RETIRED_OP, false,
        "the op was retired at GraphDef version %d and the graph is version %d, so TensorFlow "
        "will refuse it; `retarget` to 2.19 rewrites retired ops",
        retired->version, graph_producer(check->graph));
  check_attrs_against_op(check, node->info->def);
}

/* TensorFlow checks these in the main graph only. */
static void check_stale_attrs(checker *check) {
  const graph_node *node = check->node;
  span stale = attr_find(node->attrs, "_class")
                   ? colocation_find_stale(node, names_of_function(check))
                   : (span){0};
  if (stale.data)
    checker_report(check, PROBLEM_STALE_COLOCATION, false,
                   "_class asks for the device of '%.*s', which is not in the graph; `repair` "
                   "drops it",
                   SPAN_FORMAT(stale));
  const AttrValue *shapes = attr_find(node->attrs, "_output_shapes");
  if (shapes && !node->outputs_unknown && attr_as_list(shapes)->n_shape < node->output_count)
    checker_report(check, PROBLEM_STALE_SHAPES, false,
                   "_output_shapes has %zu shapes for %zu outputs; `repair` drops it",
                   attr_as_list(shapes)->n_shape, node->output_count);
}

static void check_name_is_unique(checker *check) {
  const graph_node *node = check->node;
  if (check->function->has_unique_names || (node->kind == NODE_ARGUMENT && !check->function->name))
    return;
  const string_map *names = names_of_function(check);
  if (names->count < function_size(check->function) &&
      string_map_get(names, span_of(node->name)) != node)
    checker_report(check, PROBLEM_DUPLICATE_NAME, true, "its name is not unique");
}

static void check_node(checker *check, const graph_node *node) {
  check->node = node;
  check_name_is_unique(check);
  size_t earlier_problems = check->problems->count;
  const graph_node **cached = &check->sound_nodes[node_cache_slot(node)];
  bool is_cached = nodes_are_alike(node, *cached);
  if (!is_cached) check_values(check, node->attrs);
  if (node->kind == NODE_ARGUMENT) {
    if (!check->function->name && !*node->name)
      checker_report(check, PROBLEM_ILLEGAL_NAME, true, "an input has no name");
    return;
  }
  if (!name_is_legal(node->name))
    checker_report(
        check, PROBLEM_ILLEGAL_NAME, !*node->name,
        "TensorFlow will refuse this name, as it allows only letters, digits and . _ / - >; "
        "`repair` renames the node");
  if (!is_cached) check_op(check);
  check_inputs(check, is_cached);
  if (!check->function->name) check_stale_attrs(check);
  if (check->problems->count == earlier_problems && !may_read_whole_list(check, node))
    *cached = node;
}

static void check_function_name(checker *check) {
  const graph_function *function = check->function;
  const graph_function *first = graph_find_function(check->graph, function->name);
  const op_info *op = NULL;
  if (op_registry_find(&check->graph->ops, span_of(function->name), &op, NULL) != GRAPHFERRY_OK)
    check->out_of_memory = true;
  if (!*function->name) checker_report(check, PROBLEM_ILLEGAL_NAME, true, "it has no name");
  if (op && op->record)
    checker_report(check, PROBLEM_DUPLICATE_NAME, true, "an op of the same name already exists");
  if (!first || first == function) return;
  /* TensorFlow accepts a second definition that is the same as the first. */
  const FunctionDef *a = pointer_map_get(&check->first_definitions, first);
  if (!a && (a = function_to_def(check->memory, first)))
    check->out_of_memory |= !pointer_map_put(check->memory, &check->first_definitions, first, a);
  const FunctionDef *b = function_to_def(check->memory, function);
  if (!a || !b)
    check->out_of_memory = true;
  else if (!message_equal(&a->base, &b->base))
    checker_report(check, PROBLEM_DUPLICATE_NAME, true,
                   "the library has another function of this name");
}

static void check_function(checker *check, const graph_function *function) {
  check->function = function;
  check->node = NULL;
  node_list sorted;
  const graph_node *in_cycle;
  check->names = (string_map){0};
  if (!graph_sort(check->memory, function, &sorted, &in_cycle)) {
    check->out_of_memory = true;
    return;
  }
  if (function->name) check_function_name(check);
  if (function->fault) checker_report(check, PROBLEM_BAD_RESULTS, true, "%s", function->fault);
  check_values(check, function->attrs);
  for (size_t id = 0; id < function_size(function); id++) {
    check_node(check, function_node(function, id));
  }

  check->node = in_cycle;
  if (in_cycle)
    checker_report(check, PROBLEM_CYCLE, true,
                   "it depends on itself, and not through a NextIteration");
  check->node = NULL;
  for (size_t i = 0; !function->fault && i < function->results.count; i++)
    check_edge(check, "result", i, function->results.items[i].source,
               function->results.items[i].dtype);
}

static void check_gradients(checker *check) {
  string_map gradients = {0};
  check->node = NULL;
  for (size_t i = 0; i < check->graph->gradients.count; i++) {
    const GradientDef *entry = check->graph->gradients.items[i];
    check->function = graph_find_function(check->graph, entry->function_name);
    if (check->function && !graph_find_function(check->graph, entry->gradient_func))
      checker_report(check, PROBLEM_MISSING_FUNCTION, false, "the library lacks its gradient, '%s'",
                     entry->gradient_func);
    const char *earlier = string_map_get(&gradients, span_of(entry->function_name));
    if (earlier && !text_equal(earlier, entry->gradient_func))
      checker_report(check, PROBLEM_DUPLICATE_NAME, false,
                     "'%s' has two gradients, '%s' and '%s', so TensorFlow will refuse the graph",
                     entry->function_name, earlier, entry->gradient_func);
    check->out_of_memory |= !string_map_put(check->memory, &gradients,
                                            span_of(entry->function_name), entry->gradient_func);
  }
}

graphferry_status graph_find_problems(arena *memory, graphferry_graph *graph, problem_list *out,
                                      graphferry_error *error) {
  checker check = {.memory = memory, .graph = graph, .problems = out};
  TRY_ALLOC(error, check.reached = graph_reached_functions(memory, graph));
  TRY_ALLOC(error, check.sound_nodes = ARENA_ARRAY(memory, const graph_node *, NODE_CACHE_SLOTS));
  if (graph->versions) check_versions(&check, graph->versions);
  for (size_t id = 0; id < graph->functions.count; id++) {
    check_function(&check, graph->functions.items[id]);
  }
  check_gradients(&check);
  TRY_ALLOC(error, !check.out_of_memory);
  return GRAPHFERRY_OK;
}
