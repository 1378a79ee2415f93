#include "graphferry/model.h"

#include "api/tensor.h"
#include "formats/load.h"
#include "graph/clone.h"
#include "graph/tensor.h"
#include "models/freeze/freeze.h"

static const graphferry_read_options default_reading;

graphferry_status graphferry_model_load(const char *path, const graphferry_read_options *options,
                                        graphferry_model **out, graphferry_error *error) {
  graphferry_graph *graph = NULL;
  graphferry_status status =
      load_model(path, options ? options : &default_reading, &graph, out, error);
  if (status != GRAPHFERRY_OK) *out = NULL;
  return load_finish(status, &graph, error);
}

void graphferry_model_destroy(graphferry_model *model) {
  if (model) graph_destroy(model->graph);
}

const graphferry_graph *graphferry_model_graph(const graphferry_model *model) {
  return model->graph;
}

graphferry_strings graphferry_model_tags(const graphferry_model *model) {
  return model->tags;
}

graphferry_status graphferry_model_freeze(const graphferry_model *model,
                                          const graphferry_read_options *options,
                                          graphferry_graph **out, graphferry_error *error) {
  TRY_ALLOC(error, *out = graph_clone(model->graph));
  arena_watch((*out)->memory, options ? &options->listener : NULL);
  return load_finish(model_freeze(model, *out, options ? options : &default_reading, error), out,
                     error);
}

bool graphferry_model_signature(const graphferry_model *model, size_t index,
                                graphferry_signature *out) {
  if (index >= model->signatures.count) return false;
  const model_signature *found = &model->signatures.items[index];
  *out =
      (graphferry_signature){found->name, found->method, found->inputs.count, found->outputs.count};
  return true;
}

static bool get_tensor(const signature_tensors *tensors, size_t index,
                       graphferry_signature_tensor *out) {
  if (index >= tensors->count) return false;
  const signature_tensor *found = &tensors->items[index];
  *out = (graphferry_signature_tensor){found->key, found->tensor, public_type(found->type)};
  return true;
}

bool graphferry_model_input(const graphferry_model *model, size_t signature, size_t index,
                            graphferry_signature_tensor *out) {
  return signature < model->signatures.count &&
         get_tensor(&model->signatures.items[signature].inputs, index, out);
}

bool graphferry_model_output(const graphferry_model *model, size_t signature, size_t index,
                             graphferry_signature_tensor *out) {
  return signature < model->signatures.count &&
         get_tensor(&model->signatures.items[signature].outputs, index, out);
}

bool graphferry_model_variable(const graphferry_model *model, size_t index,
                               graphferry_variable *out) {
  if (index >= model->variables.count) return false;
  const model_variable *found = &model->variables.items[index];
  *out = (graphferry_variable){found->name, public_type(found->type), found->is_ref};
  return true;
}

bool graphferry_model_asset(const graphferry_model *model, size_t index, graphferry_asset *out) {
  if (index >= model->assets.count) return false;
  *out = (graphferry_asset){model->assets.items[index].file, model->assets.items[index].tensor};
  return true;
}

graphferry_status graphferry_model_read_variable(graphferry_model *model, size_t index,
                                                 graphferry_tensor *out, graphferry_error *error) {
  arena *memory = model->graph->memory;
  if (index >= model->variables.count)
    return error_set(error, GRAPHFERRY_INVALID_ARGUMENT, "the model has only %zu variables",
                     model->variables.count);
  if (!model->values) TRY(model_values_create(memory, model, NULL, &model->values, error));
  TensorProto *value;
  tensor_view view;
  TRY(model_values_read(model->values, index, &value, error));
  TRY(tensor_decode(memory, value, &view, error));
  *out = public_tensor(&view);
  return GRAPHFERRY_OK;
}
