/* Loading, changing and writing graphs. */
#include "python/native/native.h"

static const char capsule_name[] = "graphferry.graph";

static void destroy(PyObject *capsule) {
  graphferry_graph_destroy(PyCapsule_GetPointer(capsule, capsule_name));
}

PyObject *graph_object(bool succeeded, graphferry_graph *graph) {
  PyObject *capsule = succeeded ? PyCapsule_New(graph, capsule_name, destroy) : NULL;
  if (!capsule) graphferry_graph_destroy(graph);
  return capsule;
}

int convert_graph(PyObject *object, void *out) {
  return (*(void **)out = PyCapsule_GetPointer(object, capsule_name)) != NULL;
}

MODULE_FUNCTION(load) {
  PyObject *source, *options, *op_lists;
  int is_path;
  const char *path = NULL;
  graphferry_bytes bytes = {0};
  graphferry_read_options reading;
  if (!PyArg_ParseTuple(arguments, "SpOO", &source, &is_path, &options, &op_lists) ||
      !(is_path ? convert_text(call, source, &path) : convert_bytes(call, source, &bytes)) ||
      !convert_read_options(call, options, op_lists, &reading))
    return NULL;
  graphferry_graph *graph;
  bool succeeded = CALL_WITHOUT_GIL(
      call, path ? graphferry_graph_load(path, &reading, &graph, &call->error)
                 : graphferry_graph_decode(bytes.data, bytes.size, &reading, &graph, &call->error));
  return graph_object(succeeded, graph);
}

/* Gives a clone of `graph` after `pass`, which names it `clone`. */
#define RETURN_CHANGED(call, graph, pass)                                                          \
  do {                                                                                             \
    graphferry_graph *clone = NULL;                                                                \
    call_release_gil(call);                                                                        \
    graphferry_status status = graphferry_graph_clone(graph, &clone, &(call)->error);              \
    return graph_object(call_report(call, status == GRAPHFERRY_OK ? (pass) : status), clone);      \
  } while (0)

#define PLAIN_PASS(name)                                                                           \
  MODULE_FUNCTION(name) {                                                                          \
    graphferry_graph *graph;                                                                       \
    if (!PyArg_ParseTuple(arguments, "O&", convert_graph, &graph)) return NULL;                    \
    RETURN_CHANGED(call, graph, graphferry_graph_##name(clone, &call->listener, &call->error));    \
  }

PLAIN_PASS(canonicalize)
PLAIN_PASS(clear_devices)
PLAIN_PASS(flatten)
PLAIN_PASS(functionalize)
PLAIN_PASS(infer_shapes)
PLAIN_PASS(make_placeholders)
PLAIN_PASS(optimize)
PLAIN_PASS(record_shapes)
PLAIN_PASS(repair)

MODULE_FUNCTION(cut) {
  graphferry_graph *graph;
  PyObject *options, *op_lists;
  graphferry_read_options reading;
  if (!PyArg_ParseTuple(arguments, "O&OO", convert_graph, &graph, &options, &op_lists) ||
      !convert_read_options(call, options, op_lists, &reading))
    return NULL;
  RETURN_CHANGED(call, graph, graphferry_graph_cut(clone, &reading.cut, &call->error));
}

MODULE_FUNCTION(retarget) {
  graphferry_graph *graph;
  const char *release;
  if (!PyArg_ParseTuple(arguments, "O&s", convert_graph, &graph, &release)) return NULL;
  RETURN_CHANGED(call, graph,
                 graphferry_graph_retarget(clone, release, &call->listener, &call->error));
}

MODULE_FUNCTION(validate) {
  graphferry_graph *graph;
  if (!PyArg_ParseTuple(arguments, "O&", convert_graph, &graph)) return NULL;
  return CALL_WITHOUT_GIL(call, graphferry_graph_validate(graph, &call->listener, &call->error))
             ? Py_NewRef(Py_None)
             : NULL;
}

/* Writes to the path, or else gives text or bytes. */
MODULE_FUNCTION(write_graph) {
#define FIELD(name) offsetof(graphferry_write_options, name)
  static const option table[] = {
      {"pretty", OPTION_FLAG, FIELD(pretty)},
      {"flat", OPTION_FLAG, FIELD(flat)},
      {"lower", OPTION_FLAG, FIELD(lower)},
      {"dialect", OPTION_ENUM, FIELD(dialect)},
      {0},
  };
  graphferry_graph *graph;
  PyObject *destination, *options;
  int format, as_text;
  const char *path;
  graphferry_write_options writing = {.listener = call->listener};
  if (!PyArg_ParseTuple(arguments, "O&iOOp", convert_graph, &graph, &format, &options, &destination,
                        &as_text) ||
      !convert_text(call, destination, &path) || !convert_options(call, options, table, &writing) ||
      !CALL_WRITING(call, path,
                    graphferry_graph_write(graph, (graphferry_format)format, &writing,
                                           call_sink(call), &call->error)))
    return NULL;
  return as_text ? call_take_text(call) : call_take_bytes(call);
}

MODULE_FUNCTION(reprint) {
  const char *path;
  int format, pretty;
  if (!PyArg_ParseTuple(arguments, "yip", &path, &format, &pretty)) return NULL;
  graphferry_read_options reading = {.listener = call->listener, .copy_files = true};
  graphferry_write_options writing = {.pretty = pretty, .listener = call->listener};
  return CALL_WITHOUT_GIL(call, graphferry_reprint(path, &reading, (graphferry_format)format,
                                                   &writing, call_sink(call), NULL, &call->error))
             ? call_take_bytes(call)
             : NULL;
}

MODULE_FUNCTION(lowered_ops) {
  (void)arguments;
  return call_report(call, graphferry_write_lowered_ops(call_sink(call), &call->error))
             ? call_take_text(call)
             : NULL;
}

MODULE_FUNCTION(is_of_model) {
  (void)call;
  graphferry_graph *graph;
  if (!PyArg_ParseTuple(arguments, "O&", convert_graph, &graph)) return NULL;
  return PyBool_FromLong(graphferry_graph_is_of_model(graph));
}

MODULE_FUNCTION(format_of_path) {
  const char *path;
  graphferry_format format;
  (void)call;
  if (!PyArg_ParseTuple(arguments, "y", &path)) return NULL;
  return graphferry_format_of_path(path, &format) ? PyLong_FromLong(format) : Py_NewRef(Py_None);
}

int add_graph_functions(PyObject *module) {
  static PyMethodDef functions[] = {
      MODULE_ROW(load),
      MODULE_ROW(canonicalize),
      MODULE_ROW(flatten),
      MODULE_ROW(functionalize),
      MODULE_ROW(infer_shapes),
      MODULE_ROW(make_placeholders),
      MODULE_ROW(repair),
      MODULE_ROW(clear_devices),
      MODULE_ROW(optimize),
      MODULE_ROW(record_shapes),
      MODULE_ROW(is_of_model),
      MODULE_ROW(reprint),
      MODULE_ROW(lowered_ops),
      MODULE_ROW(cut),
      MODULE_ROW(retarget),
      MODULE_ROW(validate),
      MODULE_ROW(write_graph),
      MODULE_ROW(format_of_path),
      {0},
  };
  return PyModule_AddFunctions(module, functions);
}
