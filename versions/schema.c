#include "versions/schema.h"

#include "transforms/rewriter.h"

/* Each is true where the target may lack the fields. */
typedef struct missing_fields {
  bool control_results, function_origins, aliasing, handle_data, registered_gradients, full_types,
      stack_traces, compiler;
} missing_fields;

static missing_fields fields_missing_in(release_id target) {
  const release_id oldest_source = release_table[target].sources[0];
#define BEFORE(name) ((releases_before(name) & release_bit(oldest_source)) != 0)
  return (missing_fields){
      .control_results = BEFORE("1.14"), /* And argument attributes, and the origins of nodes. */
      .function_origins = BEFORE("2.4"),
      .aliasing = BEFORE("2.4"),
      .handle_data = BEFORE("2.6"),
      .registered_gradients = BEFORE("2.6"),
      .full_types = BEFORE("2.12"), /* The field came earlier, but not all of its words. */
      .stack_traces = BEFORE("2.14"),
      .compiler = (releases_without_xla() & release_bit(target)) != 0,
  };
#undef BEFORE
}

static bool fit_node(arena *memory, missing_fields lacks, graph_node *node) {
  const NodeDef *old = node->extra_fields;
  if (!old || !lacks.full_types || (!old->experimental_type && !old->experimental_debug_info))
    return true;
  NodeDef *fields = message_shallow_copy(memory, &old->base);
  if (!fields) return false;
  node->extra_fields = fields;
  fields->experimental_type = NULL;
  if (lacks.control_results) fields->experimental_debug_info = NULL;
  if (!lacks.function_origins || !fields->experimental_debug_info) return true;
  fields->experimental_debug_info =
      message_shallow_copy(memory, &old->experimental_debug_info->base);
  if (fields->experimental_debug_info) fields->experimental_debug_info->n_original_func_names = 0;
  return fields->experimental_debug_info != NULL;
}

static bool fit_arguments(arena *memory, missing_fields lacks, ArgDef ***args, size_t count) {
  ArgDef **copies = ARENA_ARRAY(memory, ArgDef *, count);
  for (size_t i = 0; copies && i < count; i++) {
    copies[i] = message_shallow_copy(memory, &(*args)[i]->base);
    if (!copies[i]) return false;
    copies[i]->experimental_full_type = NULL;
    if (lacks.handle_data) copies[i]->n_handle_data = 0;
  }
  *args = copies;
  return copies != NULL;
}

static bool fit_signature(arena *memory, missing_fields lacks, graph_function *function) {
  if (!function->extra_fields || !function->extra_fields->signature || !lacks.full_types)
    return true;
  FunctionDef *fields = message_shallow_copy(memory, &function->extra_fields->base);
  OpDef *signature = message_shallow_copy(memory, &function->extra_fields->signature->base);
  if (!fields || !signature) return false;
  function->extra_fields = fields;
  fields->signature = signature;
  signature->is_distributed_communication = false;
  if (lacks.aliasing) fields->n_resource_arg_unique_id = 0;
  if (lacks.control_results) fields->n_arg_attr = 0;
  return fit_arguments(memory, lacks, &signature->input_arg, signature->n_input_arg) &&
         fit_arguments(memory, lacks, &signature->output_arg, signature->n_output_arg);
}

/* Makes the results wait for the nodes that must run. Those of a function without results are
 * stateful, and these releases never prune a stateful node. */
static graphferry_status fold_control_results(graphferry_graph *graph, graph_function *function,
                                              graphferry_error *error) {
  rewriter rewrite = {.graph = graph, .function = function, .error = error};
  graph_node *all = NULL;
  for (size_t i = 0; function->control_results.count && i < function->results.count; i++) {
    graph_result *result = &function->results.items[i];
    rewrite.node = &(graph_node){.op = "NoOp", .name = result->name, .device = ""};
    if (!all) {
      all = rewrite_emit(&rewrite, "NoOp", (edge_list){0}).node;
      for (size_t j = 0; j < function->control_results.count; j++)
        TRY_ALLOC(error, graph_add_control(graph, all, function->control_results.items[j].node));
    }
    result->source = rewrite_emit(&rewrite, "Identity", EDGES(result->source));
    TRY(rewrite.status);
    TRY_ALLOC(error, graph_add_control(graph, result->source.node, all));
  }
  function->control_results.count = 0;
  function->stray_controls = (stray_controls){0};
  return GRAPHFERRY_OK;
}

static bool fit_graph(arena *memory, missing_fields lacks, graphferry_graph *graph) {
  if (!graph->extra_fields || !lacks.stack_traces) return true;
  GraphDef *fields = message_shallow_copy(memory, &graph->extra_fields->base);
  if (!fields) return false;
  graph->extra_fields = fields;
  fields->debug_info = NULL;
  if (!lacks.registered_gradients || !fields->library) return true;
  fields->library = message_shallow_copy(memory, &fields->library->base);
  if (fields->library) fields->library->n_registered_gradients = 0;
  return fields->library != NULL;
}

graphferry_status schema_fit(graphferry_graph *graph, release_id target, graphferry_error *error) {
  missing_fields lacks = fields_missing_in(target);
  TRY_ALLOC(error, fit_graph(graph->memory, lacks, graph));
  for (size_t id = 0; id < graph->functions.count; id++) {
    graph_function *function = graph->functions.items[id];
    for (size_t i = 0; i < function->nodes.count; i++)
      TRY_ALLOC(error, fit_node(graph->memory, lacks, function->nodes.items[i]));
    TRY_ALLOC(error, fit_signature(graph->memory, lacks, function));
    if (lacks.compiler) TRY_ALLOC(error, attr_remove(graph->memory, &function->attrs, XLA_KEY));
    if (!function->name || !lacks.control_results) continue;
    for (size_t i = 0; i < function->arguments.count; i++)
      function->arguments.items[i]->attrs = (attr_map){0};
    TRY(fold_control_results(graph, function, error));
  }
  return GRAPHFERRY_OK;
}
