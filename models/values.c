#include "models/values.h"

#include "graph/clone.h"
#include "models/freeze/freeze.h"

struct model_values {
  arena *memory;
  const graphferry_model *model;
  const graphferry_listener *listener;
  checkpoint *checkpoint;    /* NULL until it is needed. */
  saved_location *locations; /* One for each variable. */
};

graphferry_status model_read_saved(arena *memory, const graphferry_model *model,
                                   const graphferry_listener *listener, checkpoint **from,
                                   const saved_location *location, value_type wanted,
                                   TensorProto **out, graphferry_error *error) {
  if (location->fault) return error_set(error, GRAPHFERRY_UNSUPPORTED, "%s", location->fault);
  if ((*out = string_map_get(&model->held_values_by_key, location->key))) return GRAPHFERRY_OK;
  if (!model->checkpoint)
    return error_set(error, GRAPHFERRY_INVALID_ARGUMENT,
                     "no checkpoint is known for this input, so name one with `checkpoint`");
  if (!*from) TRY(model_open_checkpoint(memory, model, listener, from, error));
  TRY(checkpoint_read(*from, location->key, location->slice, out, error));
  shape found;
  TRY_ALLOC(error, shape_from_proto(memory, (*out)->tensor_shape, &found));
  if ((*out)->dtype == wanted.dtype && shape_compatible(found, wanted.shape)) return GRAPHFERRY_OK;
  return error_set(error, GRAPHFERRY_INVALID_GRAPH,
                   "the model wants %s %s, but '%.*s' in the checkpoint is %s %s; is the "
                   "checkpoint of another model?",
                   dtype_enum_name(wanted.dtype), shape_label_of(wanted.shape).text,
                   SPAN_FORMAT(location->key), dtype_enum_name((*out)->dtype),
                   shape_label_of(found).text);
}

graphferry_status model_values_create(arena *memory, const graphferry_model *model,
                                      const graphferry_listener *listener, model_values **out,
                                      graphferry_error *error) {
  model_values *values = ARENA_NEW(memory, model_values);
  saved_location *locations = ARENA_ARRAY(memory, saved_location, model->variables.count);
  graphferry_graph *clone = values && locations ? graph_clone(model->graph) : NULL;
  TRY_ALLOC(error, clone);
  bool is_by_name = model->source.format == GRAPHFERRY_FORMAT_CHECKPOINT;
  for (size_t i = 0; is_by_name && i < model->variables.count; i++)
    locations[i] = (saved_location){span_of(model->variables.items[i].name), span_of(""), NULL};
  graphferry_status status =
      is_by_name ? GRAPHFERRY_OK : model_locate_variables(memory, model, clone, locations, error);
  graph_destroy(clone);
  *values = (model_values){memory, model, listener, NULL, locations};
  if (status == GRAPHFERRY_OK) *out = values;
  return status;
}

bool model_values_has(const model_values *values, size_t index) {
  return !values->locations[index].fault;
}

span model_values_key(const model_values *values, size_t index) {
  return values->locations[index].key;
}

graphferry_status model_values_read(model_values *values, size_t index, TensorProto **out,
                                    graphferry_error *error) {
  const model_variable *wanted = &values->model->variables.items[index];
  graphferry_status status =
      model_read_saved(values->memory, values->model, values->listener, &values->checkpoint,
                       &values->locations[index], wanted->type, out, error);
  return status == GRAPHFERRY_OK ? status
                                 : error_prefix(error, status, "variable '%s'", wanted->name);
}

graphferry_status model_values_verify(model_values *values, graphferry_error *error) {
  name_list files = {0};
  TRY(model_open_checkpoint(values->memory, values->model, values->listener, &values->checkpoint,
                            error));
  TRY(checkpoint_verify_files(values->checkpoint, &files, error));
  for (size_t i = 0; i < values->model->variables.count; i++) {
    TensorProto *value;
    graphferry_status status = model_values_read(values, i, &value, error);
    if (status != GRAPHFERRY_OK && status != GRAPHFERRY_UNSUPPORTED) return status;
  }
  return GRAPHFERRY_OK;
}
