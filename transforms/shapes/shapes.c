/* Reports what an inference found, or gives it to the graph's nodes. */
#include "transforms/shapes/inference.h"

/* How many inputs a report of a contradiction describes. */
enum { DESCRIBED_INPUTS = 6 };

/* The cause, followed by the node's inputs and their shapes. NULL when memory runs out. */
static const char *explain(inference *shared, function_plan *plan, contradiction found) {
  function_run run = {.shared = shared, .plan = plan, .facts = plan->inferred};
  const graph_node *node = found.node;
  writer text = {0};
  writer_text(&text, found.cause);
  for (size_t i = 0; i < node->inputs.count && i < DESCRIBED_INPUTS; i++) {
    graph_edge edge = node->inputs.items[i];
    writer_text(&text, i ? ", " : "; its inputs are ");
    writer_format(&text, "'%.*s", SPAN_FORMAT(span_of(edge.node->name)));
    if (edge.port) writer_format(&text, ":%u", (unsigned)edge.port);
    shape given = operand_fact(&run, node, i).type.shape;
    writer_text(&text, "' ");
    shape_write(&text, given);
    if (rank_of(given) == 0) writer_text(&text, " (a scalar)");
  }
  if (node->inputs.count > DESCRIBED_INPUTS) writer_text(&text, " and more");
  return writer_take(&text, shared->store.memory);
}

/* A contradiction in a function that nothing reaches does no harm. */
static graphferry_status visit_contradictions(inference *shared, shape_fault_visitor *visit,
                                              void *user, graphferry_error *error) {
  const bool *reached = graph_reached_functions(shared->store.memory, shared->graph);
  TRY_ALLOC(error, reached);
  for (size_t f = 0; f < shared->graph->functions.count; f++) {
    function_plan *plan = &shared->plans[f];
    for (size_t i = 0; reached[f] && i < plan->contradictions.count; i++) {
      contradiction found = plan->contradictions.items[i];
      const char *reason = explain(shared, plan, found);
      TRY_ALLOC(error, reason);
      TRY(visit(user, plan->function, found.node, reason));
    }
  }
  return GRAPHFERRY_OK;
}

graphferry_status shapes_find_contradictions(graphferry_graph *graph, shape_fault_visitor *visit,
                                             void *user, graphferry_error *error) {
  SCOPED_ARENA scratch = arena_create();
  inference shared = {.graph = graph, .store.memory = scratch};
  TRY_ALLOC(error, infer_facts_like_tensorflow(&shared));
  return visit_contradictions(&shared, visit, user, error);
}

static graphferry_status refuse(void *error, graph_function *function, graph_node *node,
                                const char *reason) {
  return node_error(error, GRAPHFERRY_INVALID_GRAPH, function, node,
                    "%s; correct the shapes that lead here, or import without inferring shapes",
                    reason);
}

static bool copy_shape(arena *memory, shape *value) {
  if (value->rank == 0) return true;
  value->dims = arena_copy(memory, value->dims, value->rank * sizeof *value->dims);
  return value->dims != NULL;
}

/* Moves a type from working memory to the graph's. */
static bool copy_type(arena *memory, value_type *type) {
  bool is_handle = type->dtype == DT(RESOURCE) || type->dtype == DT(VARIANT);
  if (!is_handle || type->subtype_count == 0) {
    *type = (value_type){.dtype = type->dtype, .shape = type->shape};
    return copy_shape(memory, &type->shape);
  }
  value_type *subtypes = ARENA_ARRAY(memory, value_type, type->subtype_count);
  if (!subtypes) return false;
  for (uint32_t i = 0; i < type->subtype_count; i++) {
    subtypes[i] = (value_type){.dtype = type->subtypes[i].dtype, .shape = type->subtypes[i].shape};
    if (!copy_shape(memory, &subtypes[i].shape)) return false;
  }
  type->subtypes = subtypes;
  return copy_shape(memory, &type->shape);
}

static bool store_types(arena *memory, const function_plan *plan) {
  value_type *types = ARENA_ARRAY(memory, value_type, plan_fact_count(plan));
  if (!types) return false;
  for (size_t id = 0; id < function_size(plan->function); id++) {
    graph_node *node = function_node(plan->function, id);
    size_t first = plan->first_output[id];
    for (size_t i = 0; i < node->output_count; i++) {
      types[first + i] = plan->inferred[first + i].type;
      types[first + i].dtype = node->outputs[i].dtype;
      if (!copy_type(memory, &types[first + i])) return false;
    }
    node->outputs = types + first;
  }
  return true;
}

static graphferry_status infer_and_store(inference shared, bool (*infer)(inference *),
                                         graphferry_error *error) {
  graphferry_graph *graph = shared.graph;
  SCOPED_ARENA scratch = arena_create();
  shared.store.memory = scratch;
  TRY_ALLOC(error, infer(&shared));
  TRY(visit_contradictions(&shared, refuse, error, error));
  for (size_t i = 0; i < graph->functions.count; i++)
    if (shared.plans[i].inferred) TRY_ALLOC(error, store_types(graph->memory, &shared.plans[i]));
  graph->has_inferred_shapes = true;
  return GRAPHFERRY_OK;
}

graphferry_status shapes_infer(graphferry_graph *graph, graphferry_error *error) {
  return infer_and_store((inference){.graph = graph}, infer_facts, error);
}

graphferry_status shapes_infer_like_tensorflow(graphferry_graph *graph, bool trusts_output_shapes,
                                               graphferry_error *error) {
  inference shared = {.graph = graph, .trusts_output_shapes = trusts_output_shapes};
  return infer_and_store(shared, infer_facts_like_tensorflow, error);
}

static bool has_output_shapes(const graph_node *node) {
  return !node->outputs_unknown && attr_find(node->attrs, "_output_shapes");
}

/* Sets `*reason` if the node's _output_shapes cannot be right. False when memory runs out. */
static bool check_output_shapes(arena *memory, const graph_node *node, const fact *outputs,
                                const char **reason) {
  const AttrValue__ListValue *listed = attr_as_list(attr_find(node->attrs, "_output_shapes"));
  if (listed->n_shape < node->output_count) {
    *reason = arena_format(memory, "_output_shapes has %zu shapes, but the node has %zu outputs",
                           listed->n_shape, node->output_count);
    return *reason != NULL;
  }
  for (size_t i = 0; i < node->output_count; i++) {
    shape declared;
    if (!shape_from_proto(memory, listed->shape[i], &declared)) return false;
    if (shape_compatible(declared, outputs[i].type.shape)) continue;
    *reason =
        arena_format(memory, "_output_shapes gives output %zu the shape %s, but it has %s", i,
                     shape_label_of(declared).text, shape_label_of(outputs[i].type.shape).text);
    return *reason != NULL;
  }
  return true;
}

graphferry_status shapes_find_stale_output_shapes(graphferry_graph *graph,
                                                  shape_fault_visitor *visit, void *user,
                                                  graphferry_error *error) {
  if (!graph_any_node(graph, has_output_shapes)) return GRAPHFERRY_OK;
  SCOPED_ARENA scratch = arena_create();
  inference shared = {.graph = graph, .store.memory = scratch};
  TRY_ALLOC(error, infer_facts(&shared));
  for (size_t f = 0; f < graph->functions.count; f++) {
    const function_plan *plan = &shared.plans[f];
    for (size_t i = 0; plan->inferred && i < plan->function->nodes.count; i++) {
      graph_node *node = plan->function->nodes.items[i];
      if (!has_output_shapes(node)) continue;
      const fact *outputs = plan->inferred + plan->first_output[node->id];
      const char *reason = NULL;
      TRY_ALLOC(error, check_output_shapes(scratch, node, outputs, &reason));
      if (reason) TRY(visit(user, plan->function, node, reason));
    }
  }
  return GRAPHFERRY_OK;
}
