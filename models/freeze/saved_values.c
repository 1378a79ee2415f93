/* The model's own restore op tells which key of the checkpoint each value comes from. */
#include "graph/tensor.h"
#include "models/freeze/freezer.h"
#include "models/values.h"
#include "transforms/replace_op.h"

bool freezer_add_saved(freezer *freeze, saved_value value) {
  saved_value *kept = arena_copy(freeze->scratch, &value, sizeof value);
  return kept && node_replace_with_const(freeze->graph, value.node, value.dtype, NULL) &&
         VECTOR_PUSH(freeze->scratch, &freeze->saved, kept) &&
         pointer_map_put(freeze->scratch, &freeze->saved_of, value.node, kept);
}

/* Views an input of `restore`, which must be a constant with a string for each output. */
static graphferry_status view_strings(const freezer *freeze, const load_trace *trace,
                                      const graph_node *restore, size_t input, tensor_view *out) {
  if (input >= restore->inputs.count) return GRAPHFERRY_UNSUPPORTED;
  const graph_node *source = load_trace_origin(trace, restore->inputs.items[input]).node;
  const TensorProto *value =
      node_has_trait(source, TRAIT_CONSTANT) ? attr_as_tensor(node_attr(source, "value")) : NULL;
  if (!value) return GRAPHFERRY_UNSUPPORTED;
  TRY(tensor_decode(freeze->scratch, value, out, NULL));
  bool fits = out->dtype == DT(STRING) && out->count == restore->output_count;
  return fits ? GRAPHFERRY_OK : GRAPHFERRY_UNSUPPORTED;
}

/* A constant for each output of `restore`, or NULL when memory runs out. */
static graph_node **make_constants(freezer *freeze, const load_trace *trace, graph_node *restore) {
  tensor_view keys = {0}, slices = {0};
  graphferry_status status = view_strings(freeze, trace, restore, 1, &keys);
  bool has_slices = restore->inputs.count > 2;
  if (status == GRAPHFERRY_OK && has_slices)
    status = view_strings(freeze, trace, restore, 2, &slices);
  if (status == GRAPHFERRY_NO_MEMORY) return NULL;
  const char *fault = status == GRAPHFERRY_OK
                          ? NULL
                          : "its key in the checkpoint is computed when the model is loaded";
  graph_node **constants = ARENA_ARRAY(freeze->scratch, graph_node *, restore->output_count);
  for (size_t i = 0; constants && i < restore->output_count; i++) {
    saved_value value = {.dtype = restore->outputs[i].dtype, .fault = fault};
    if (!fault) {
      value.key = tensor_element(&keys, i);
      value.slice = has_slices ? tensor_element(&slices, i) : span_of("");
    }
    value.node = constants[i] = freezer_add_node(
        freeze, fault ? restore->name : name_for_new_node(freeze->graph->memory, value.key));
    if (!value.node || !freezer_add_saved(freeze, value)) return NULL;
  }
  return constants;
}

static void redirect(const pointer_map *replaced, graph_edge *edge) {
  graph_node **constants = pointer_map_get(replaced, edge->node);
  if (constants) *edge = (graph_edge){.node = constants[edge->port]};
}

static bool fills_dense_table(const load_trace *trace, const graph_node *node) {
  return text_equal(node->op, "LookupTableImportV2") && node->inputs.count &&
         node_has_trait(load_trace_origin(trace, node->inputs.items[0]).node, TRAIT_DENSE_TABLE);
}

/* A dense table saves its keys as a matrix. TensorFlow's shape rule refuses that, and only gets by
 * because a restored value has no shape. So the constants must not show theirs either. */
static bool hide_input_shapes(freezer *freeze, graph_node *import) {
  arena *memory = freeze->graph->memory;
  for (size_t k = 1; k < import->inputs.count; k++) {
    graph_edge *input = &import->inputs.items[k];
    graph_node *unshaped =
        freezer_add_node(freeze, arena_format(memory, "%s/unshaped", import->name));
    if (!unshaped || !graph_add_input(freeze->graph, unshaped, *input) ||
        !attr_set(memory, &unshaped->attrs, "dtype", attr_type(memory, edge_type(*input).dtype)) ||
        !attr_set(memory, &unshaped->attrs, "shape", attr_shape(memory, UNRANKED_SHAPE)))
      return false;
    unshaped->op = "PlaceholderWithDefault";
    *input = (graph_edge){.node = unshaped};
  }
  return true;
}

bool freezer_replace_restores(freezer *freeze, const load_trace *trace) {
  graph_function *main = freeze->main;
  size_t count = main->nodes.count;
  pointer_map replaced = {0};
  for (size_t i = 0; i < count; i++) {
    graph_node *node = main->nodes.items[i];
    if (!trace->runs[STAGE_RESTORE][node->id] || !node_has_trait(node, TRAIT_RESTORES)) continue;
    graph_node **constants = make_constants(freeze, trace, node);
    if (!constants || !pointer_map_put(freeze->scratch, &replaced, node, constants)) return false;
    node_replace_op(node, "NoOp");
  }
  for (size_t i = 0; i < count; i++) {
    graph_node *node = main->nodes.items[i];
    if (fills_dense_table(trace, node) && !hide_input_shapes(freeze, node)) return false;
  }
  for (size_t i = 0; i < main->nodes.count; i++)
    for (size_t k = 0; k < main->nodes.items[i]->inputs.count; k++)
      redirect(&replaced, &main->nodes.items[i]->inputs.items[k]);
  for (size_t i = 0; i < main->results.count; i++)
    redirect(&replaced, &main->results.items[i].source);
  return true;
}

static graphferry_status read_value(freezer *freeze, checkpoint **from, const saved_value *value) {
  arena *memory = freeze->graph->memory;
  graphferry_error *error = freeze->error;
  value_type wanted = value->owner ? value->owner->type : (value_type){.dtype = value->dtype};
  saved_location location = {value->key, value->slice, value->fault};
  TensorProto *tensor;
  saved_location by_name = {span_of(value->owner ? value->owner->name : ""), span_of(""), NULL};
  graphferry_status status = GRAPHFERRY_INVALID_GRAPH; /* As for a key that is not there. */
  if (value->owner && freeze->model->restores_by_name)
    status = model_read_saved(memory, freeze->model, freeze->listener, from, &by_name, wanted,
                              &tensor, error);
  if (status == GRAPHFERRY_INVALID_GRAPH)
    status = model_read_saved(memory, freeze->model, freeze->listener, from, &location, wanted,
                              &tensor, error);
  TRY(status);
  TRY_ALLOC(error, attr_set(memory, &value->node->attrs, "value", attr_tensor(memory, tensor)));
  return GRAPHFERRY_OK;
}

graphferry_status refuse_unused_checkpoint(const graphferry_model *model, graphferry_error *error) {
  if (!model->checkpoint_is_given || model->variables.count) return GRAPHFERRY_OK;
  return error_set(error, GRAPHFERRY_INVALID_ARGUMENT,
                   "the model has no variables, so `checkpoint` would have no effect");
}

/* The node of a variable that is state, or that no output can see, has been replaced again. */
static bool awaits_value(const graph_node *node) {
  return node_has_trait(node, TRAIT_CONSTANT) && !attr_find(node->attrs, "value");
}

graphferry_status freezer_read_saved(freezer *freeze) {
  checkpoint *from = NULL;
  graphferry_status status = GRAPHFERRY_OK;
  for (size_t i = 0; i < freeze->saved.count && status == GRAPHFERRY_OK; i++) {
    const saved_value *value = freeze->saved.items[i];
    if (!freezer_has_node(freeze, value->node) || !awaits_value(value->node)) continue;
    status = read_value(freeze, &from, value);
    if (status != GRAPHFERRY_OK)
      error_add_place(freeze->error, "%s '%s'", value->owner ? "variable" : "saved value",
                      value->owner ? value->owner->name : value->node->name);
  }
  if (from) checkpoint_finish(from);
  return from || status != GRAPHFERRY_OK ? status
                                         : refuse_unused_checkpoint(freeze->model, freeze->error);
}
