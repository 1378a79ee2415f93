#include "graph/broken_functions.h"

#include "graph/graph_def.h"
#include "graph/references.h"
#include "graph/resolve.h"

typedef VECTOR(graph_function *) function_list;

/* A bad name of a function counts even if nothing calls it, as TensorFlow indexes them all. */
static bool is_inside_function(const graph_problem *problem) {
  return problem->function && problem->function->name &&
         (problem->node ||
          (problem->kind != PROBLEM_DUPLICATE_NAME && problem->kind != PROBLEM_ILLEGAL_NAME));
}

/* function_to_def cannot write bad results or misplaced controls, so those keep the original. */
static const FunctionDef *definition_of(arena *memory, const graph_function *function) {
  bool needs_original = function->fault;
  for (size_t i = 0; i < function->nodes.count; i++)
    needs_original |= function->nodes.items[i]->data_after_control;
  return needs_original ? function->extra_fields : function_to_def(memory, function);
}

/* For each function id, the functions that have it as an op. */
static function_list *index_callers(arena *scratch, const graphferry_graph *graph) {
  function_list *callers = ARENA_ARRAY(scratch, function_list, graph->functions.count);
  for (size_t id = 1; callers && id < graph->functions.count; id++) {
    graph_function *function = graph->functions.items[id];
    for (size_t i = 0; i < function->nodes.count; i++) {
      const graph_function *callee = function->nodes.items[i]->callee;
      if (callee && !VECTOR_PUSH(scratch, &callers[callee->id], function)) return NULL;
    }
  }
  return callers;
}

/* A stub takes its function's place in the graph's list, which may share the function itself. */
static bool stub_with_callers(arena *scratch, graphferry_graph *graph, function_list waiting) {
  const function_list *callers = index_callers(scratch, graph);
  if (!callers) return false;
  while (waiting.count) {
    const graph_function *function = waiting.items[--waiting.count];
    if (graph->functions.items[function->id]->broken_def) continue;
    graph_function *stub = ARENA_NEW(graph->memory, graph_function);
    if (!stub) return false;
    *stub = (graph_function){.name = function->name,
                             .position = function->position,
                             .broken_def = definition_of(graph->memory, function),
                             .id = function->id};
    if (!stub->broken_def) return false;
    graph->functions.items[function->id] = stub;
    for (size_t i = 0; i < callers[function->id].count; i++)
      if (!VECTOR_PUSH(scratch, &waiting, callers[function->id].items[i])) return false;
  }
  return graph_index_functions(graph);
}

graphferry_status graph_stub_broken_functions(arena *scratch, graphferry_graph *graph,
                                              problem_list *problems,
                                              const graphferry_listener *listener,
                                              graphferry_error *error) {
  const bool *reached = NULL;
  function_list broken = {0};
  graphferry_error first;
  for (size_t i = 0; i < problems->count; i++) {
    const graph_problem *problem = &problems->items[i];
    if (!problem->fatal || !is_inside_function(problem)) continue;
    if (!reached) TRY_ALLOC(error, reached = graph_reached_functions(scratch, graph));
    if (reached[problem->function->id]) return GRAPHFERRY_OK;
    if (!broken.count) (void)problem_to_error(problem, &first);
    TRY_ALLOC(error, VECTOR_PUSH(scratch, &broken, graph->functions.items[problem->function->id]));
  }
  if (!broken.count) return GRAPHFERRY_OK;
  TRY_ALLOC(error, stub_with_callers(scratch, graph, broken));
  listener_tell(listener, GRAPHFERRY_SEVERITY_WARNING, first.position,
                "a broken function is kept as it is, since the graph never calls it: %s",
                first.message);
  size_t kept = 0;
  for (size_t i = 0; i < problems->count; i++)
    if (!is_inside_function(&problems->items[i]) ||
        !graph->functions.items[problems->items[i].function->id]->broken_def)
      problems->items[kept++] = problems->items[i];
  problems->count = kept;
  return GRAPHFERRY_OK;
}
