/* Building and editing. These calls keep the GIL, which makes a builder safe from threads. */
#include "python/native/native.h"

static const char capsule_name[] = "graphferry.builder";

static void destroy(PyObject *capsule) {
  graphferry_builder_discard(PyCapsule_GetPointer(capsule, capsule_name));
}

static PyObject *builder_object(bool succeeded, graphferry_builder *builder) {
  PyObject *capsule = succeeded ? PyCapsule_New(builder, capsule_name, destroy) : NULL;
  if (!capsule) graphferry_builder_discard(builder);
  return capsule;
}

/* Ask last: converting another argument may run code that finishes the builder. */
static graphferry_builder *builder_of(PyObject *capsule) {
  if (PyCapsule_IsValid(capsule, capsule_name)) return PyCapsule_GetPointer(capsule, capsule_name);
  PyErr_SetString(PyExc_ValueError, "the builder is finished; edit() its graph to go on");
  return NULL;
}

MODULE_FUNCTION(create_builder) {
  PyObject *options, *op_lists;
  graphferry_read_options reading;
  graphferry_builder *builder;
  if (!PyArg_ParseTuple(arguments, "OO", &options, &op_lists) ||
      !convert_read_options(call, options, op_lists, &reading))
    return NULL;
  bool succeeded =
      CALL_WITHOUT_GIL(call, graphferry_builder_create(&reading, &builder, &call->error));
  return builder_object(succeeded, builder);
}

MODULE_FUNCTION(edit) {
  graphferry_graph *graph;
  graphferry_builder *builder;
  if (!PyArg_ParseTuple(arguments, "O&", convert_graph, &graph)) return NULL;
  bool succeeded = CALL_WITHOUT_GIL(call, graphferry_graph_edit(graph, &builder, &call->error));
  return builder_object(succeeded, builder);
}

static bool convert_int(library_call *call, PyObject *object, void *out) {
  (void)call;
  return (*(int64_t *)out = PyLong_AsLongLong(object)) != -1 || !PyErr_Occurred();
}

static bool convert_float(library_call *call, PyObject *object, void *out) {
  (void)call;
  *(float *)out = (float)PyFloat_AsDouble(object);
  return !PyErr_Occurred();
}

static bool convert_string(library_call *call, PyObject *object, void *out) {
  return convert_bytes(call, object, out);
}

static bool convert_shape(library_call *call, PyObject *object, void *out) {
  graphferry_tensor_type *type = out;
  size_t rank = 0;
  if (object != Py_None &&
      !(type->dims = convert_items(call, object, convert_int, sizeof(int64_t), &rank)))
    return false;
  type->rank = object == Py_None ? -1 : (int)(rank < INT_MAX ? rank : INT_MAX);
  return true;
}

/* From its dtype, its shape, and its bytes or strings. */
static bool convert_tensor(library_call *call, PyObject *object, void *out) {
  graphferry_tensor *tensor = out;
  PyObject *shape, *elements;
  if (!PyArg_ParseTuple(object, "iOO", &tensor->type.dtype, &shape, &elements) ||
      !convert_shape(call, shape, &tensor->type))
    return false;
  size_t count = 0, size = graphferry_dtype_size(tensor->type.dtype);
  graphferry_bytes bytes = {0};
  if (size ? !convert_bytes(call, elements, &bytes)
           : !(tensor->strings =
                   convert_items(call, elements, convert_string, sizeof bytes, &count)))
    return false;
  tensor->data = bytes.data;
  tensor->stored = size ? bytes.size / size : count;
  return true;
}

/* From its key, its kind, whether it is a list, and its items. */
static bool convert_attr(library_call *call, PyObject *object, void *out) {
  static const struct {
    item_converter *convert;
    size_t size;
  } kinds[] = {
      [GRAPHFERRY_ATTR_NONE] = {convert_int, sizeof(int64_t)},
      [GRAPHFERRY_ATTR_STRING] = {convert_string, sizeof(graphferry_bytes)},
      [GRAPHFERRY_ATTR_INT] = {convert_int, sizeof(int64_t)},
      [GRAPHFERRY_ATTR_FLOAT] = {convert_float, sizeof(float)},
      [GRAPHFERRY_ATTR_BOOL] = {convert_int, sizeof(int64_t)},
      [GRAPHFERRY_ATTR_TYPE] = {convert_int, sizeof(int64_t)},
      [GRAPHFERRY_ATTR_SHAPE] = {convert_shape, sizeof(graphferry_tensor_type)},
      [GRAPHFERRY_ATTR_TENSOR] = {convert_tensor, sizeof(graphferry_tensor)},
      [GRAPHFERRY_ATTR_FUNCTION] = {convert_string, sizeof(graphferry_bytes)},
      [GRAPHFERRY_ATTR_PLACEHOLDER] = {convert_string, sizeof(graphferry_bytes)},
  };
  graphferry_attr_def *attr = out;
  PyObject *key, *items;
  unsigned kind;
  int is_list;
  if (!PyArg_ParseTuple(object, "UIpO", &key, &kind, &is_list, &items) ||
      !convert_text(call, key, &attr->key))
    return false;
  if (kind > GRAPHFERRY_ATTR_PLACEHOLDER)
    return PyErr_Format(PyExc_ValueError, "no attribute is of kind %u", kind);
  attr->kind = (graphferry_attr_kind)kind;
  attr->is_list = is_list;
  return (attr->ints = convert_items(call, items, kinds[kind].convert, kinds[kind].size,
                                     &attr->count)) != NULL;
}

/* `names` has the function, the name, the op and the device. */
static bool convert_names(library_call *call, PyObject *names, graphferry_node_def *node) {
  PyObject *function, *name, *op, *device;
  return PyArg_ParseTuple(names, "OUOO", &function, &name, &op, &device) &&
         convert_text(call, function, &node->function) && convert_text(call, name, &node->name) &&
         convert_text(call, op, &node->op) && convert_text(call, device, &node->device);
}

MODULE_FUNCTION(put_node) {
  PyObject *capsule, *names, *inputs, *attrs;
  int is_new;
  graphferry_node_def node = {0};
  graphferry_builder *builder;
  if (!PyArg_ParseTuple(arguments, "OpO!OO", &capsule, &is_new, &PyTuple_Type, &names, &inputs,
                        &attrs) ||
      !convert_names(call, names, &node) || !convert_texts(call, inputs, &node.inputs) ||
      !(node.attrs =
            convert_items(call, attrs, convert_attr, sizeof *node.attrs, &node.attr_count)) ||
      !(builder = builder_of(capsule)))
    return NULL;
  graphferry_status status =
      (is_new ? graphferry_builder_add_node : graphferry_builder_change_node)(builder, &node,
                                                                              &call->error);
  return call_report(call, status) ? Py_NewRef(Py_None) : NULL;
}

MODULE_FUNCTION(remove_node) {
  PyObject *capsule, *names;
  graphferry_node_def node = {0};
  graphferry_builder *builder;
  if (!PyArg_ParseTuple(arguments, "OO!", &capsule, &PyTuple_Type, &names) ||
      !convert_names(call, names, &node) || !(builder = builder_of(capsule)))
    return NULL;
  return call_report(
             call, graphferry_builder_remove_node(builder, node.function, node.name, &call->error))
             ? Py_NewRef(Py_None)
             : NULL;
}

MODULE_FUNCTION(attr_type) {
  PyObject *capsule, *names;
  const char *key;
  graphferry_node_def node = {0};
  graphferry_builder *builder;
  if (!PyArg_ParseTuple(arguments, "OO!s", &capsule, &PyTuple_Type, &names, &key) ||
      !convert_names(call, names, &node) || !(builder = builder_of(capsule)))
    return NULL;
  return text_object(graphferry_builder_attr_type(builder, &node, key));
}

MODULE_FUNCTION(finish) {
  PyObject *capsule;
  graphferry_builder *builder;
  if (!PyArg_ParseTuple(arguments, "O", &capsule) || !(builder = builder_of(capsule)) ||
      PyCapsule_SetDestructor(capsule, NULL) || PyCapsule_SetName(capsule, "finished"))
    return NULL;
  graphferry_graph *graph;
  bool succeeded = CALL_WITHOUT_GIL(call, graphferry_builder_finish(builder, &graph, &call->error));
  return graph_object(succeeded, graph);
}

int add_builder_functions(PyObject *module) {
  static PyMethodDef functions[] = {MODULE_ROW(create_builder),
                                    MODULE_ROW(edit),
                                    MODULE_ROW(put_node),
                                    MODULE_ROW(remove_node),
                                    MODULE_ROW(attr_type),
                                    MODULE_ROW(finish),
                                    {0}};
  return PyModule_AddFunctions(module, functions);
}
