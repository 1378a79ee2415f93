/* Turns a graph's problems into one error, or into a warning for each kind. */
#include "graph/broken_functions.h"

enum { LISTED_OP_LIMIT = 100 };

graphferry_status problem_to_error(const graph_problem *problem, graphferry_error *error) {
  return node_error(error, GRAPHFERRY_INVALID_GRAPH, problem->function, problem->node, "%s",
                    problem->message);
}

static graphferry_status warn_of_unknown_ops(arena *memory, const graphferry_listener *listener,
                                             const problem_list *problems,
                                             graphferry_error *error) {
  string_map seen = {0};
  const char *names = "", *meant = NULL;
  for (size_t i = 0; i < problems->count; i++) {
    if (problems->items[i].kind != PROBLEM_UNKNOWN_OP) continue;
    const char *op = problems->items[i].node->op;
    size_t before = seen.count;
    TRY_ALLOC(error, string_map_put(memory, &seen, span_of(op), op));
    if (seen.count == before || seen.count > LISTED_OP_LIMIT) continue;
    TRY_ALLOC(error, names = arena_format(memory, "%s%s%.60s", names, before ? ", " : "", op));
  }
  if (seen.count == 1) meant = op_registry_suggest(memory, span_of(names));
  listener_tell(listener, GRAPHFERRY_SEVERITY_WARNING, NO_POSITION,
                "unknown ops are kept, with types worked out from their attributes and uses "
                "(`op_files` gives definitions): %s%s%s%s",
                names, seen.count > LISTED_OP_LIMIT ? ", ..." : "", meant ? "; did you mean " : "",
                meant ? meant : "");
  return GRAPHFERRY_OK;
}

static graphferry_status warn(arena *memory, const graphferry_listener *listener,
                              const problem_list *problems, graphferry_error *error) {
  size_t counts[PROBLEM_KIND_COUNT] = {0};
  for (size_t i = 0; i < problems->count; i++) counts[problems->items[i].kind]++;
  for (size_t i = 0; i < problems->count; i++) {
    const graph_problem *problem = &problems->items[i];
    size_t count = counts[problem->kind];
    counts[problem->kind] = 0;
    if (!count) continue;
    if (problem->kind == PROBLEM_UNKNOWN_OP) {
      TRY(warn_of_unknown_ops(memory, listener, problems, error));
      continue;
    }
    graphferry_error first;
    (void)problem_to_error(problem, &first);
    const char *more =
        count > 1 ? arena_format(memory, " (`check` lists %zu more)", count - 1) : "";
    TRY_ALLOC(error, more);
    listener_tell(listener, GRAPHFERRY_SEVERITY_WARNING, first.position, "%s%s", first.message,
                  more);
  }
  return GRAPHFERRY_OK;
}

graphferry_status graph_require_sound(arena *memory, graphferry_graph *graph,
                                      graphferry_error *error) {
  problem_list problems = {0};
  TRY(graph_find_problems(memory, graph, &problems, error));
  for (size_t i = 0; i < problems.count; i++)
    if (problems.items[i].fatal) return problem_to_error(&problems.items[i], error);
  return GRAPHFERRY_OK;
}

graphferry_status graph_validate(graphferry_graph *graph, const graphferry_listener *listener,
                                 graphferry_error *error) {
  if (graph->validated) return GRAPHFERRY_OK;
  if (graph->problems_reported) listener = NULL;
  SCOPED_ARENA scratch = arena_create();
  TRY_ALLOC(error, scratch);
  problem_list problems = {0};
  TRY(graph_find_problems(scratch, graph, &problems, error));
  TRY(graph_stub_broken_functions(scratch, graph, &problems, listener, error));
  for (size_t i = 0; i < problems.count; i++)
    if (problems.items[i].fatal) return problem_to_error(&problems.items[i], error);
  TRY(warn(scratch, listener, &problems, error));
  graph->validated = true;
  return GRAPHFERRY_OK;
}
