#include "graphferry/model.h"

#include "api/tensor.h"
#include "formats/load.h"
#include "formats/write.h"
#include "graph/clone.h"
#include "graph/tensor.h"
#include "models/build.h"
#include "models/freeze/freeze.h"
#include "models/retarget.h"
#include "models/save/save.h"

static const graphferry_read_options default_reading;

graphferry_status graphferry_load(const char *path, const graphferry_read_options *options,
                                  graphferry_model **model, graphferry_graph **graph,
                                  graphferry_error *error) {
  *model = NULL;
  graphferry_status status = load_finish(
      load_whole(path, options ? options : &default_reading, graph, model, error), graph, error);
  if (status != GRAPHFERRY_OK) *model = NULL;
  if (*model) *graph = NULL;
  return status;
}

graphferry_status graphferry_model_load(const char *path, const graphferry_read_options *options,
                                        graphferry_model **out, graphferry_error *error) {
  graphferry_graph *graph;
  TRY(graphferry_load(path, options, out, &graph, error));
  if (*out) return GRAPHFERRY_OK;
  graph_destroy(graph);
  return error_set(error, GRAPHFERRY_INVALID_ARGUMENT,
                   "this is a single graph, and not a SavedModel or a MetaGraph");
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
  *out = NULL;
  TRY(model_require_graph(model, error));
  TRY_ALLOC(error, *out = graph_clone(model->graph));
  arena_watch((*out)->memory, options ? &options->listener : NULL);
  return load_finish(model_freeze(model, *out, options ? options : &default_reading, error), out,
                     error);
}

/* Ends a call that was to make `*out` in the arena of `graph`. */
static graphferry_status finish_model(graphferry_status status, graphferry_graph *graph,
                                      graphferry_model **out, graphferry_error *error) {
  status = load_finish(status, &graph, error);
  if (status != GRAPHFERRY_OK) *out = NULL;
  return status;
}

graphferry_status graphferry_model_retarget(const graphferry_model *model, const char *release,
                                            const graphferry_listener *listener,
                                            graphferry_model **out, graphferry_error *error) {
  *out = NULL;
  TRY(model_require_graph(model, error));
  return model_retarget(model, release, listener, out, error);
}

graphferry_status graphferry_model_with_graph(const graphferry_model *model,
                                              const graphferry_graph *graph, graphferry_model **out,
                                              graphferry_error *error) {
  *out = NULL;
  TRY(model_require_graph(model, error));
  graphferry_graph *clone = graph_clone(graph);
  /* The new model points into the old one too. */
  bool kept = clone && graph_owned_by(clone->memory, graph_shallow_copy(model->graph));
  return finish_model(kept ? model_with_graph(model, clone, true, out, error)
                           : error_no_memory(error),
                      clone, out, error);
}

graphferry_status graphferry_model_wrap(const graphferry_graph *graph,
                                        const graphferry_listener *listener, graphferry_model **out,
                                        graphferry_error *error) {
  graphferry_graph *copy;
  graphferry_status status = copy_for_writing(graph, true, listener, &copy, error);
  if (status == GRAPHFERRY_OK) status = model_wrap(copy, listener, out, error);
  return finish_model(status, copy, out, error);
}

graphferry_status graphferry_model_save(const graphferry_model *model, const char *folder,
                                        const graphferry_save_options *options,
                                        graphferry_error *error) {
  static const graphferry_save_options defaults;
  TRY(model_require_graph(model, error));
  SCOPED_ARENA scratch = arena_create_child(model->graph->memory);
  TRY_ALLOC(error, scratch);
  return model_save(scratch, model, folder, options ? options : &defaults, error);
}

graphferry_status graphferry_model_write(const graphferry_model *model, graphferry_format format,
                                         const graphferry_model_write_options *options,
                                         graphferry_sink sink, graphferry_error *error) {
  static const graphferry_model_write_options defaults;
  if (!options) options = &defaults;
  TRY(model_require_graph(model, error));
  SCOPED_ARENA scratch = arena_create_child(model->graph->memory);
  TRY_ALLOC(error, scratch);
  arena_watch(scratch, &options->listener);
  writer out = {.sink = sink};
  graphferry_status status =
      writer_close(&out, write_model(scratch, model, format, options, &out, error), error);
  return arena_unwatch(scratch, status, error);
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

static graphferry_status locate_variable(graphferry_model *model, size_t index,
                                         graphferry_error *error) {
  if (index >= model->variables.count)
    return error_set(error, GRAPHFERRY_INVALID_ARGUMENT, "the model has only %zu variables",
                     model->variables.count);
  return model->values
             ? GRAPHFERRY_OK
             : model_values_create(model->graph->memory, model, NULL, &model->values, error);
}

graphferry_status graphferry_model_variable_is_saved(graphferry_model *model, size_t index,
                                                     bool *out, graphferry_error *error) {
  TRY(locate_variable(model, index, error));
  *out = model_values_has(model->values, index);
  return GRAPHFERRY_OK;
}

graphferry_status graphferry_model_read_variable(graphferry_model *model, size_t index,
                                                 graphferry_tensor *out, graphferry_error *error) {
  arena *memory = model->graph->memory;
  TRY(locate_variable(model, index, error));
  TensorProto *value;
  tensor_view view;
  TRY(model_values_read(model->values, index, &value, error));
  TRY(tensor_decode(memory, value, &view, error));
  *out = public_tensor(&view);
  return GRAPHFERRY_OK;
}
