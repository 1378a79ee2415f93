/* Checks the exported graph against the types of the module, as the dialect's verifier would. */
#include "dialect/edit_hash.h"
#include "exporter/state.h"
#include "graph/graph_def.h"
#include "graph/resolve.h"
#include "graph/validate.h"
#include "transforms/shapes/output_shapes.h"
#include "transforms/shapes/shapes.h"

static graphferry_status check_results(const exporter *ex, const exported_node *made) {
  const graph_node *node = &made->node;
  if (node->callee && node->callee->broken_def)
    return error_set(ex->error, GRAPHFERRY_INVALID_GRAPH,
                     "its callee only stands for a broken function; give that a body first");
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
      node_has_trait(node, TRAIT_CONSTANT) ? attr_as_tensor(attr_find(node->attrs, "value")) : NULL;
  if (value && value->dtype != node->outputs->dtype)
    return error_set(ex->error, GRAPHFERRY_INVALID_GRAPH, "its value is %s, but its result %s",
                     dtype_enum_name(value->dtype), dtype_enum_name(node->outputs->dtype));
  /* Only the attribute is exported, so an edit of the type alone would be lost. */
  const char *declaring = value ? "value" : "";
  if (!value && !node->inputs.count && node->output_count && node_is_built_in(node))
    declaring = node->info->record->result_shape_attr;
  if (!*declaring || ex->options->trust_attributes ||
      shape_compatible(node->outputs->shape, made->module_types->shape))
    return GRAPHFERRY_OK;
  if (value || node_has_trait(node, TRAIT_INPUT) || ex->has_notes)
    return error_set(ex->error, GRAPHFERRY_INVALID_GRAPH,
                     "attribute '%s' contradicts the shape of its result; change it too",
                     declaring);
  /* Modules written by hand, as TensorFlow's tests are, give variables any type. */
  listener_tell(ex->options->listener, GRAPHFERRY_SEVERITY_WARNING, node->position,
                "node '%s' (%s): attribute '%s' contradicts the shape of its result, and only the "
                "attribute is exported",
                node->name, node->op, declaring);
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

graphferry_status check_exported_function(const exporter *ex, const graph_function *function) {
  for (size_t i = 0; i < function->nodes.count; i++) {
    const graph_node *node = function->nodes.items[i];
    TRY_IN(ex->error, check_results(ex, exported(node)), function, node);
    for (size_t j = 0; function->name && j < node->inputs.count; j++)
      TRY(check_spellable(ex, function, node->inputs.items[j]));
  }
  for (size_t i = 0; function->name && i < function->results.count; i++)
    TRY(check_spellable(ex, function, function->results.items[i].source));
  return GRAPHFERRY_OK;
}

/* Import marks a node that was mistyped as `as_written`, so any other mismatch is a bad edit. */
static graphferry_status find_problems(exporter *ex) {
  problem_list problems = {0};
  TRY(graph_find_problems(ex->scratch, ex->graph, &problems, ex->error));
  for (size_t i = 0; i < problems.count; i++) {
    const graph_problem *problem = &problems.items[i];
    if (problem->kind == PROBLEM_INPUT_COUNT ||
        (problem->kind == PROBLEM_TYPE_MISMATCH && problem->node &&
         !exported(problem->node)->as_written))
      return problem_to_error(problem, ex->error);
  }
  ex->graph->validated = !problems.count;
  return GRAPHFERRY_OK;
}

/* Import spells out every default and notes those that it added, so any other state is an edit. */
static bool has_edited_default(const graph_node *node) {
  for (size_t i = 0; node_is_built_in(node) && i < node->info->def->n_attr; i++) {
    const AttrDef *attr = node->info->def->attr[i];
    if (attr->default_value && !attr_as_func(attr->default_value) &&
        !attr_find(node->attrs, attr->name) !=
            note_lists(exported(node)->notes, NOTE_OMITTED, attr->name))
      return true;
  }
  return false;
}

static bool matches_edit_hash(const exporter *ex, int64_t noted) {
  const graphferry_graph *graph = ex->graph;
  if (graph_edit_hash(graph, EDIT_HASH_WHOLE) == noted) return true;
  return !ex->conv.is_tfg && !graph_any_node(graph, has_edited_default) &&
         graph_edit_hash(graph, EDIT_HASH_WITHOUT_KEYS) == noted;
}

static graphferry_status warn_of_contradiction(void *user, graph_function *function,
                                               graph_node *node, const char *reason) {
  graphferry_error warning;
  (void)node_error(&warning, GRAPHFERRY_OK, function, node, "%s, so TensorFlow will refuse it",
                   reason);
  listener_tell(((exporter *)user)->options->listener, GRAPHFERRY_SEVERITY_WARNING,
                warning.position, "%s", warning.message);
  return GRAPHFERRY_OK;
}

graphferry_status check_exported_shapes(exporter *ex, const notes *module_notes) {
  int64_t noted;
  bool has_hash = integer_of_attribute(module_notes->values[NOTE_EDIT_HASH], &noted);
  if (ex->options->trust_attributes || (has_hash && matches_edit_hash(ex, noted)))
    return GRAPHFERRY_OK;
  problem_list problems = {0};
  if (!ex->graph->validated) TRY(graph_find_problems(ex->scratch, ex->graph, &problems, ex->error));
  for (size_t i = 0; i < problems.count; i++)
    if (problems.items[i].fatal) return GRAPHFERRY_OK;
  /* Types that were written by hand may say more than inference can. And 0.1.0 wrote no hash for a
   * graph without _output_shapes, which must come back as it was. */
  if (has_hash || ex->read_output_shapes || ex->conv.is_tfg)
    TRY(output_shapes_drop_unproven(ex->graph, ex->error));
  else if (!ex->has_notes)
    TRY(output_shapes_drop_contradicted(ex->graph, ex->error));
  return shapes_find_contradictions(ex->graph, warn_of_contradiction, ex, ex->error);
}

void restore_module_shapes(exporter *ex, const graph_function *function) {
  for (size_t i = 0; i < function->nodes.count; i++) {
    const exported_node *made = exported(function->nodes.items[i]);
    for (size_t port = 0; port < made->node.output_count && port < made->module_type_count;
         port++) {
      DataType dtype = made->node.outputs[port].dtype;
      bool is_ranked = made->module_types[port].shape.ranked;
      if (ex->conv.is_tfg && !is_ranked) continue; /* TFG leaves out even the declared shapes. */
      ex->graph->has_inferred_shapes |= is_ranked && !made->node.outputs[port].shape.ranked;
      made->node.outputs[port] = made->module_types[port];
      made->node.outputs[port].dtype = dtype;
    }
  }
}

graphferry_status check_exported_graph(exporter *ex, const notes *module_notes) {
  graphferry_graph *graph = ex->graph;
  TRY(graph_resolve(graph, ex->error));
  for (size_t id = 0; id < graph->functions.count; id++)
    graph->functions.items[id]->has_unique_names = !ex->options->hooks;
  TRY(find_problems(ex));
  for (size_t id = 0; id < graph->functions.count; id++)
    TRY(check_exported_function(ex, graph->functions.items[id]));
  TRY(check_exported_shapes(ex, module_notes));
  for (size_t id = 0; id < graph->functions.count; id++)
    restore_module_shapes(ex, graph->functions.items[id]);
  return graph_restore_broken_functions(graph, ex->error);
}
