#include "inspect/info/summary.h"

#include "graph/clone.h"
#include "inspect/equality.h"
#include "inspect/roles.h"
#include "models/variables.h"
#include "transforms/cut/cut.h"

static uint64_t saturating_multiply(uint64_t count, uint64_t size) {
  return size && count > INT64_MAX / size ? INT64_MAX : count * size;
}

static uint64_t string_bytes(const tensor_view *tensor) {
  uint64_t bytes = 0;
  for (uint64_t i = 0; i < tensor->stored; i++) {
    uint64_t repeats = i + 1 == tensor->stored ? tensor->count - i : 1;
    bytes = saturating_add(bytes, saturating_multiply(repeats, tensor_element(tensor, i).size));
  }
  return bytes;
}

static void rank_weight(summary *facts, weight found) {
  size_t place = facts->largest_count;
  if (facts->largest_count < LARGEST_TENSORS) facts->largest_count++;
  for (; place && facts->largest[place - 1].bytes < found.bytes; place--)
    if (place < LARGEST_TENSORS) facts->largest[place] = facts->largest[place - 1];
  if (place < LARGEST_TENSORS) facts->largest[place] = found;
}

static bool add_weight(arena *memory, summary *facts, weight found, bool is_variable,
                       const tensor_view *view) {
  const dtype_info *type = dtype_describe(found.tensor.type.dtype);
  if (!type || !shape_element_count(found.tensor.type.shape, &found.elements)) return true;
  found.bytes =
      view->strings ? string_bytes(view) : saturating_multiply(found.elements, type->size);
  uint64_t *total = is_variable ? &facts->variable_elements : &facts->constant_elements;
  *total = saturating_add(*total, found.elements);
  facts->bytes = saturating_add(facts->bytes, found.bytes);
  rank_weight(facts, found);
  return histogram_add(memory, &facts->elements_by_type, type->name, found.elements);
}

static bool count_weight(arena *memory, summary *facts, const graph_function *function,
                         const graph_node *node) {
  weight found = {.tensor = {.name = node->name, .op = node->op}, .function = function->name};
  equality reader = {.memory = memory};
  tensor_view view = {0};
  node_role role = role_of(node);
  if (role == ROLE_VARIABLE) {
    if (!variable_type(memory, node, &found.tensor.type)) return false;
  } else if (role == ROLE_CONSTANT) {
    const TensorProto *value = attr_as_tensor(attr_find(node->attrs, "value"));
    if (!value || !tensor_read(&reader, value, &view)) return !reader.out_of_memory;
    found.tensor.type = (value_type){.dtype = view.dtype, .shape = view.shape};
  }
  return add_weight(memory, facts, found, role == ROLE_VARIABLE, &view);
}

static bool count_nodes(arena *memory, summary *facts, const graph_function *function) {
  facts->node_count += function->nodes.count;
  for (size_t i = 0; i < function->nodes.count; i++) {
    const graph_node *node = function->nodes.items[i];
    bool is_unknown = !node->callee && !node_is_built_in(node);
    if (!histogram_add(memory, &facts->ops, node->op, 1) ||
        (is_unknown && !histogram_add(memory, &facts->unknown_ops, node->op, 1)) ||
        (*node->device && !histogram_add(memory, &facts->devices, node->device, 1)))
      return false;
  }
  return true;
}

/* Savers and optimizers have variables of their own, and Keras 3 saves three nodes for each. So the
 * parameters of a model are what its signatures use. */
static graphferry_status cut_to_signatures(arena *memory, const graphferry_model *model,
                                           const graphferry_graph **graph,
                                           graphferry_error *error) {
  name_list outputs = {0};
  string_map seen = {0};
  for (size_t i = 0; i < model->signatures.count; i++) {
    const signature_tensors *tensors = &model->signatures.items[i].outputs;
    for (size_t k = 0; k < tensors->count; k++) {
      const char *name = tensors->items[k].tensor;
      if (!string_map_get(&seen, span_of(name)))
        TRY_ALLOC(error, string_map_put(memory, &seen, span_of(name), name) &&
                             VECTOR_PUSH(memory, &outputs, name));
    }
  }
  if (!outputs.count) return GRAPHFERRY_OK;
  graphferry_graph *clone = graph_owned_by(memory, graph_clone(*graph));
  TRY_ALLOC(error, clone);
  graphferry_status status =
      graph_cut(clone, &(graphferry_cut){.outputs = {outputs.items, outputs.count}}, NULL);
  if (status == GRAPHFERRY_OK) *graph = clone;
  return status == GRAPHFERRY_NO_MEMORY ? error_no_memory(error) : GRAPHFERRY_OK;
}

static graphferry_status count_weights(arena *memory, summary *facts, graphferry_error *error) {
  const graphferry_graph *graph = facts->graph;
  if (facts->model && !graph_has_entry(graph))
    TRY(cut_to_signatures(memory, facts->model, &graph, error));
  for (size_t id = 0; id < graph->functions.count; id++) {
    const graph_function *function = graph->functions.items[id];
    for (size_t i = 0; i < function->nodes.count; i++)
      TRY_ALLOC(error, count_weight(memory, facts, function, function->nodes.items[i]));
  }
  for (size_t i = 0; summary_is_of_checkpoint(facts) && i < facts->model->variables.count; i++) {
    const model_variable *variable = &facts->model->variables.items[i];
    TRY_ALLOC(error,
              add_weight(memory, facts, (weight){.tensor = {variable->name, "", variable->type}},
                         true, &(tensor_view){0}));
  }
  return GRAPHFERRY_OK;
}

graphferry_status graph_summarize(arena *memory, graphferry_graph *graph,
                                  const graphferry_model *model, summary *out,
                                  graphferry_error *error) {
  *out = (summary){.model = model};
  if (graph_producer(graph) > 0)
    TRY_ALLOC(error, out->release = release_of_producer(memory, graph_producer(graph)));
  else
    TRY(release_lower_bound(memory, graph, &out->bound, error));

  shaped_graph shaped;
  TRY(graph_with_shapes(memory, graph, &shaped, error));
  out->graph = shaped.graph;
  if (*shaped.fault.message)
    TRY_ALLOC(error, out->fault = arena_text(memory, span_of(shaped.fault.message)));
  if (model) TRY_ALLOC(error, object_graph_list_functions(memory, model, &out->object_functions));
  /* Without a signature, the main graph of a TensorFlow 2 model only saves and restores. */
  bool only_saves =
      model && model->meta->object_graph_def && !model->signatures.count && !graph_has_entry(graph);
  TRY_ALLOC(error,
            only_saves || find_likely_entry(memory, out->graph, &out->inputs, &out->outputs));
  TRY(count_weights(memory, out, error));
  for (size_t id = 0; id < out->graph->functions.count; id++)
    TRY_ALLOC(error, count_nodes(memory, out, out->graph->functions.items[id]));
  histogram_sort(&out->ops);
  histogram_sort(&out->unknown_ops);
  histogram_sort(&out->devices);
  histogram_sort(&out->elements_by_type);
  return GRAPHFERRY_OK;
}
