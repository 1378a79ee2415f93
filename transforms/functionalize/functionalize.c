#include "transforms/functionalize/functionalize.h"

#include "transforms/effects.h"
#include "transforms/functionalize/ref_reads.h"
#include "transforms/functionalize/state.h"

/* A value is passed through every function between it and its reader, and each side effect that a
 * Session could run alone gets nested Ifs of its own. So the result could be quadratic in the
 * graph; it may have this many functions and crossing edges for each node and edge, beyond an
 * allowance. */
enum { GROWTH_FACTOR = 16, GROWTH_ALLOWANCE = 200000 };

static const graph_node *first_v1_node(const graph_function *function) {
  for (size_t i = 0; i < function->nodes.count; i++)
    if (node_is_v1_control_flow(function->nodes.items[i])) return function->nodes.items[i];
  return NULL;
}

static void note_read(flow *f, graph_edge edge) {
  flow_of(f, edge.node)->is_read = true;
  if (edge.port < 2) flow_of(f, edge.node)->ports_read |= 1U << edge.port;
}

static graphferry_status record_nodes(flow *f) {
  const graph_function *function = f->function;
  TRY_ALLOC(f->error, name_pool_reserve_nodes(&f->node_names, function));
  for (size_t id = 0; id < function_size(function); id++)
    TRY_ALLOC(f->error, flow_track(f, function_node(function, id)));
  for (size_t i = 0; i < function->nodes.count; i++) {
    const graph_node *node = function->nodes.items[i];
    *f->growth_left += GROWTH_FACTOR * (1 + node_predecessor_count(node));
    if (!node_is_v1_control_flow(node)) {
      flow_of(f, node)->has_effects = node->callee || node_is_stateful(node);
      flow_of(f, node)->takes_refs = node_gets_its_refs(node);
    }
    for (size_t j = 0; j < node->inputs.count; j++) note_read(f, node->inputs.items[j]);
    for (size_t j = 0; j < node->controls.count; j++)
      note_read(f, output_of(node->controls.items[j], CONTROL_PORT));
  }
  for (size_t i = 0; i < function->results.count; i++)
    note_read(f, function->results.items[i].source);
  return GRAPHFERRY_OK;
}

static graphferry_status rewrite(flow *f) {
  node_list order;
  TRY(record_nodes(f));
  TRY(flow_find_frames(f, &order));
  flow_find_shared_nodes(f, &order);
  for (size_t i = 0; i < order.count; i++) {
    graph_node *node = order.items[i];
    /* A NextIteration is visited with its loop. */
    if (flow_of(f, node)->needed && node->kind != NODE_NEXT_ITERATION) TRY(flow_visit(f, node));
  }
  TRY(flow_keep_unmerged(f, &order));
  return flow_finish(f);
}

/* `common` holds what all functions share. */
static graphferry_status functionalize_function(const flow *common, graph_function *function) {
  const graph_node *example = first_v1_node(function);
  if (!example) return GRAPHFERRY_OK;
  flow f = *common;
  f.function = function;
  if (function->polymorphic)
    return flow_refuse(&f, example, "its function's types depend on attributes");
  SCOPED_ARENA scratch = arena_create();
  TRY_ALLOC(f.error, f.scratch = f.node_names.memory = scratch);
  frame_init(&f.root);
  return rewrite(&f);
}

graphferry_status graph_functionalize(graphferry_graph *graph, functionalize_options options,
                                      const graphferry_listener *listener,
                                      graphferry_error *error) {
  size_t growth_left = GROWTH_ALLOWANCE;
  size_t count = graph->functions.count;
  name_pool function_names = {.memory = graph->memory};
  const flow common = {.graph = graph,
                       .options = options,
                       .listener = listener,
                       .error = error,
                       .function_names = &function_names,
                       .growth_left = &growth_left};
  TRY_ALLOC(error, name_pool_reserve_functions(&function_names, graph));
  for (size_t id = 0; id < count; id++)
    TRY(functionalize_function(&common, graph->functions.items[id]));
  bool has_changed = graph->functions.count > count;
  return has_changed && options.for_session ? graph_spell_out_ref_reads(graph, error)
                                            : GRAPHFERRY_OK;
}
