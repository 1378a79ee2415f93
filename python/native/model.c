/* Whole models. */
#include "python/native/native.h"

static const char capsule_name[] = "graphferry.model";

static void destroy(PyObject *capsule) {
  graphferry_model_destroy(PyCapsule_GetPointer(capsule, capsule_name));
}

static PyObject *model_object(bool succeeded, graphferry_model *model) {
  PyObject *capsule = succeeded ? PyCapsule_New(model, capsule_name, destroy) : NULL;
  if (!capsule) graphferry_model_destroy(model);
  return capsule;
}

bool is_model(PyObject *object) {
  return PyCapsule_IsValid(object, capsule_name);
}

int convert_model(PyObject *object, void *out) {
  return (*(void **)out = PyCapsule_GetPointer(object, capsule_name)) != NULL;
}

/* Gives whether it is a model, and that or the graph. */
MODULE_FUNCTION(load_whole) {
  const char *path;
  PyObject *options, *op_lists;
  graphferry_read_options reading;
  graphferry_model *model;
  graphferry_graph *graph;
  if (!PyArg_ParseTuple(arguments, "yOO", &path, &options, &op_lists) ||
      !convert_read_options(call, options, op_lists, &reading))
    return NULL;
  bool succeeded =
      CALL_WITHOUT_GIL(call, graphferry_load(path, &reading, &model, &graph, &call->error));
  return Py_BuildValue("iN", model != NULL,
                       model ? model_object(succeeded, model) : graph_object(succeeded, graph));
}

MODULE_FUNCTION(retarget_model) {
  graphferry_model *model, *changed;
  const char *release;
  if (!PyArg_ParseTuple(arguments, "O&s", convert_model, &model, &release)) return NULL;
  bool succeeded = CALL_WITHOUT_GIL(
      call, graphferry_model_retarget(model, release, &call->listener, &changed, &call->error));
  return model_object(succeeded, changed);
}

MODULE_FUNCTION(with_graph) {
  graphferry_model *model, *changed;
  graphferry_graph *graph;
  if (!PyArg_ParseTuple(arguments, "O&O&", convert_model, &model, convert_graph, &graph))
    return NULL;
  bool succeeded =
      CALL_WITHOUT_GIL(call, graphferry_model_with_graph(model, graph, &changed, &call->error));
  return model_object(succeeded, changed);
}

MODULE_FUNCTION(wrap) {
  graphferry_graph *graph;
  graphferry_model *model;
  if (!PyArg_ParseTuple(arguments, "O&", convert_graph, &graph)) return NULL;
  bool succeeded =
      CALL_WITHOUT_GIL(call, graphferry_model_wrap(graph, &call->listener, &model, &call->error));
  return model_object(succeeded, model);
}

MODULE_FUNCTION(save_model) {
  graphferry_model *model;
  const char *folder;
  int as_text;
  PyObject *source;
  graphferry_save_options options = {.listener = call->listener};
  if (!PyArg_ParseTuple(arguments, "O&ypO", convert_model, &model, &folder, &as_text, &source) ||
      !convert_text(call, source, &options.model_folder))
    return NULL;
  options.as_text = as_text;
  return CALL_WITHOUT_GIL(call, graphferry_model_save(model, folder, &options, &call->error))
             ? Py_NewRef(Py_None)
             : NULL;
}

/* Writes to the path, or else gives bytes. */
MODULE_FUNCTION(write_model) {
#define FIELD(name) offsetof(graphferry_model_write_options, name)
  static const option table[] = {
      {"pretty", OPTION_FLAG, FIELD(pretty)},
      {"flat", OPTION_FLAG, FIELD(flat)},
      {"infer_shapes", OPTION_FLAG, FIELD(infer_shapes)},
      {0},
  };
  graphferry_model *model;
  PyObject *options, *destination;
  int format;
  const char *path;
  graphferry_model_write_options writing = {.listener = call->listener};
  if (!PyArg_ParseTuple(arguments, "O&iOO", convert_model, &model, &format, &options,
                        &destination) ||
      !convert_text(call, destination, &path) || !convert_options(call, options, table, &writing) ||
      !CALL_WRITING(call, path,
                    graphferry_model_write(model, (graphferry_format)format, &writing,
                                           call_sink(call), &call->error)))
    return NULL;
  return call_take_bytes(call);
}

MODULE_FUNCTION(model_graph) {
  graphferry_model *model;
  graphferry_graph *graph;
  if (!PyArg_ParseTuple(arguments, "O&", convert_model, &model)) return NULL;
  bool succeeded = CALL_WITHOUT_GIL(
      call, graphferry_graph_clone(graphferry_model_graph(model), &graph, &call->error));
  return graph_object(succeeded, graph);
}

MODULE_FUNCTION(freeze) {
  graphferry_model *model;
  PyObject *options, *op_lists;
  graphferry_read_options reading;
  graphferry_graph *graph;
  if (!PyArg_ParseTuple(arguments, "O&OO", convert_model, &model, &options, &op_lists) ||
      !convert_read_options(call, options, op_lists, &reading))
    return NULL;
  bool succeeded =
      CALL_WITHOUT_GIL(call, graphferry_model_freeze(model, &reading, &graph, &call->error));
  return graph_object(succeeded, graph);
}

typedef bool tensor_getter(const graphferry_model *model, size_t signature, size_t index,
                           graphferry_signature_tensor *out);

static PyObject *signature_tensors(const graphferry_model *model, size_t signature,
                                   tensor_getter *get) {
  PyObject *list = PyErr_Occurred() ? NULL : PyList_New(0);
  graphferry_signature_tensor tensor;
  for (size_t i = 0; list && get(model, signature, i, &tensor); i++)
    list_append(&list, Py_BuildValue("NNN", text_object(tensor.key), text_object(tensor.tensor),
                                     type_object(tensor.type)));
  return list;
}

/* Gives its tags, signatures and assets. */
MODULE_FUNCTION(model_contents) {
  (void)call;
  graphferry_model *model;
  if (!PyArg_ParseTuple(arguments, "O&", convert_model, &model)) return NULL;
  PyObject *tags = PyList_New(0), *signatures = PyList_New(0), *assets = PyList_New(0);
  graphferry_signature signature;
  graphferry_asset asset;
  for (size_t i = 0; i < graphferry_model_tags(model).count; i++)
    list_append(&tags, text_object(graphferry_model_tags(model).items[i]));
  for (size_t i = 0; !PyErr_Occurred() && graphferry_model_signature(model, i, &signature); i++)
    list_append(&signatures,
                Py_BuildValue("NNNN", text_object(signature.name), text_object(signature.method),
                              signature_tensors(model, i, graphferry_model_input),
                              signature_tensors(model, i, graphferry_model_output)));
  for (size_t i = 0; !PyErr_Occurred() && graphferry_model_asset(model, i, &asset); i++)
    list_append(&assets, text_object(asset.file));
  return Py_BuildValue("NNN", tags, signatures, assets);
}

/* Gives the name and index of each. This and the next keep the GIL, as they change the model. */
MODULE_FUNCTION(saved_variables) {
  graphferry_model *model;
  graphferry_variable variable;
  PyObject *list = PyArg_ParseTuple(arguments, "O&", convert_model, &model) ? PyList_New(0) : NULL;
  for (size_t i = 0; list && graphferry_model_variable(model, i, &variable); i++) {
    bool is_saved;
    if (!call_report(call, graphferry_model_variable_is_saved(model, i, &is_saved, &call->error)))
      Py_CLEAR(list);
    else if (is_saved)
      list_append(&list, Py_BuildValue("Nn", text_object(variable.name), (Py_ssize_t)i));
  }
  return list;
}

MODULE_FUNCTION(read_variable) {
  PyObject *capsule;
  Py_ssize_t index;
  graphferry_model *model;
  graphferry_tensor value;
  if (!PyArg_ParseTuple(arguments, "On", &capsule, &index) ||
      !convert_model(capsule, (void *)&model) ||
      !call_report(call,
                   graphferry_model_read_variable(model, (size_t)index, &value, &call->error)))
    return NULL;
  return tensor_object(&value, capsule);
}

int add_model_functions(PyObject *module) {
  static PyMethodDef functions[] = {MODULE_ROW(load_whole),     MODULE_ROW(retarget_model),
                                    MODULE_ROW(with_graph),     MODULE_ROW(wrap),
                                    MODULE_ROW(save_model),     MODULE_ROW(write_model),
                                    MODULE_ROW(model_graph),    MODULE_ROW(freeze),
                                    MODULE_ROW(model_contents), MODULE_ROW(saved_variables),
                                    MODULE_ROW(read_variable),  {0}};
  return PyModule_AddFunctions(module, functions);
}
