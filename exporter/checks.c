/* Holds the exported graph against the types of the module, as the dialect's verifier would. */
#include "dialect/edit_hash.h"
#include "exporter/state.h"
#include "graph/graph_def.h"
#include "graph/resolve.h"
#include "graph/validate.h"
#include "transforms/shapes/output_shapes.h"

static graphferry_status check_results(const exporter *ex, const exported_node *made) {
  const graph_node *node = &made->node;
  if (node->callee && node->callee->broken_def)
    return error_set(ex->error, GRAPHFERRY_INVALID_GRAPH,
                     "its callee only stands for a broken function; write that a body first");
  if (node->outputs_unknown || made->as_written) return GRAPHFERRY_OK;
  if (made->module_type_count != node->output_count)
    return error_set(ex->error, GRAPHFERRY_INVALID_GRAPH,
                     "it has %zu results, but the op gives %zu", made->module_type_count,
                     node->output_count);
  for (size_t i = 0; i < node->output_count; i++) {
    const dtype_info *has = dtype_describe(made->module_types[i].dtype);
    const dtype_info *gives = dtype_describe(node->outputs[i].dtype);
    if (gives && has != gives)
      return error_set(ex->error, GRAPHFERRY_INVALID_GRAPH, "result %zu is %s, but the op gives %s",
                       i, has->name, gives->name);
  }
  const TensorProto *value =
      text_equal(node->op, "Const") ? attr_as_tensor(attr_find(node->attrs, "value")) : NULL;
  if (value && value->dtype != node->outputs->dtype)
    return error_set(ex->error, GRAPHFERRY_INVALID_GRAPH, "its value is %s, but its result %s",
                     dtype_enum_name(value->dtype), dtype_enum_name(node->outputs->dtype));
  /* Only the attribute is exported, so an edit of the type alone would be lost. */
  bool declares_shape = value || text_equal(node->op, "Placeholder");
  if (declares_shape && !ex->options->as_tensorflow &&
      !shape_compatible(node->outputs->shape, made->module_types->shape))
    return error_set(ex->error, GRAPHFERRY_INVALID_GRAPH,
                     "attribute '%s' contradicts the shape of its result; change it too",
                     value ? "value" : "shape");
  return GRAPHFERRY_OK;
}

/* Inputs in a function body name the outputs that they read. */
static graphferry_status check_spellable(const exporter *ex, const graph_function *function,
                                         graph_edge edge) {
  if (!edge.node->outputs_unknown || edge.node->port_names.count) return GRAPHFERRY_OK;
  return node_error(ex->error, GRAPHFERRY_INVALID_GRAPH, function, edge.node,
                    "the names of its outputs are unknown; give them as " OUTPUTS_ATTR
                    " = [\"output:0\"], or define the op with `op_files`");
}

static graphferry_status check_function(const exporter *ex, const graph_function *function) {
  for (size_t i = 0; i < function->nodes.count; i++) {
    const graph_node *node = function->nodes.items[i];
    graphferry_status status = check_results(ex, exported(node));
    if (status != GRAPHFERRY_OK) return graph_blame(ex->error, status, function, node);
    for (size_t j = 0; function->name && j < node->inputs.count; j++)
      TRY(check_spellable(ex, function, node->inputs.items[j]));
  }
  for (size_t i = 0; function->name && i < function->results.count; i++)
    TRY(check_spellable(ex, function, function->results.items[i].source));
  return GRAPHFERRY_OK;
}

/* Import marks what was mistyped already, so any other mismatch is a slip in an edit. */
static graphferry_status find_problems(exporter *ex, bool *has_fatal) {
  problem_list problems = {0};
  TRY(graph_find_problems(ex->scratch, ex->graph, &problems, ex->error));
  for (size_t i = 0; i < problems.count; i++) {
    const graph_problem *problem = &problems.items[i];
    *has_fatal |= problem->fatal;
    if (problem->kind == PROBLEM_INPUT_COUNT ||
        (problem->kind == PROBLEM_TYPE_MISMATCH && problem->node &&
         !exported(problem->node)->as_written))
      return problem_to_error(problem, ex->error);
  }
  ex->graph->validated = !problems.count;
  return GRAPHFERRY_OK;
}

static void restore_module_shapes(const graph_function *function) {
  for (size_t i = 0; i < function->nodes.count; i++) {
    const exported_node *made = exported(function->nodes.items[i]);
    for (size_t port = 0; port < made->node.output_count && port < made->module_type_count;
         port++) {
      DataType dtype = made->node.outputs[port].dtype;
      made->node.outputs[port] = made->module_types[port];
      made->node.outputs[port].dtype = dtype;
    }
  }
}

graphferry_status check_exported_graph(exporter *ex, const notes *module_notes) {
  graphferry_graph *graph = ex->graph;
  bool has_fatal = false;
  TRY(graph_resolve(graph, ex->error));
  for (size_t id = 0; id < graph->functions.count; id++)
    graph->functions.items[id]->has_unique_names = !ex->options->as_tensorflow;
  TRY(find_problems(ex, &has_fatal));
  for (size_t id = 0; id < graph->functions.count; id++)
    TRY(check_function(ex, graph->functions.items[id]));
  int64_t imported = -1;
  (void)integer_of_attribute(module_notes->values[NOTE_EDIT_HASH], &imported);
  if (ex->read_output_shapes && !has_fatal && graph_edit_hash(graph) != imported)
    TRY(output_shapes_drop_unproven(graph, ex->error));
  for (size_t id = 0; id < graph->functions.count; id++)
    restore_module_shapes(graph->functions.items[id]);
  return graph_restore_broken_functions(graph, ex->error);
}
