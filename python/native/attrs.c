/* Types, attributes and tensors in the plain forms that _values.py finishes. */
#include "python/native/native.h"

static PyObject *dims_object(int rank, const int64_t *dims) {
  if (rank < 0) return Py_NewRef(Py_None);
  PyObject *list = PyList_New(0);
  for (int i = 0; list && i < rank; i++) list_append(&list, PyLong_FromLongLong(dims[i]));
  return list;
}

PyObject *type_object(graphferry_tensor_type type) {
  return call_python("graphferry._values", "tensor_type",
                     Py_BuildValue("iN", type.dtype, dims_object(type.rank, type.dims)));
}

typedef struct tensor_view {
  PyObject_HEAD PyObject *owner;
  graphferry_tensor tensor;
} tensor_view;

#define TENSOR(self) (&((tensor_view *)(self))->tensor)

static PyTypeObject *view_type;

PyObject *tensor_object(const graphferry_tensor *tensor, PyObject *owner) {
  tensor_view *view = PyObject_New(tensor_view, view_type);
  if (view) *view = (tensor_view){view->ob_base, Py_NewRef(owner), *tensor};
  return (PyObject *)view;
}

static void free_view(PyObject *self) {
  Py_DECREF(((tensor_view *)self)->owner);
  PyObject_Free(self);
  Py_DECREF(view_type);
}

/* The stored elements, read-only. */
static int get_buffer(PyObject *self, Py_buffer *buffer, int flags) {
  const graphferry_tensor *tensor = TENSOR(self);
  size_t size = tensor->data ? tensor->stored * graphferry_dtype_size(tensor->type.dtype) : 0;
  return PyBuffer_FillInfo(buffer, self, size ? (void *)tensor->data : "", (Py_ssize_t)size, true,
                           flags);
}

static PyObject *get_type(PyObject *self, PyObject *unused) {
  (void)unused;
  return type_object(TENSOR(self)->type);
}

static PyObject *get_strings(PyObject *self, PyObject *unused) {
  (void)unused;
  const graphferry_tensor *tensor = TENSOR(self);
  PyObject *list = PyList_New(0);
  for (uint64_t i = 0; list && tensor->strings && i < tensor->stored; i++)
    list_append(&list, PyBytes_FromStringAndSize((const char *)tensor->strings[i].data,
                                                 (Py_ssize_t)tensor->strings[i].size));
  return list;
}

/* For the narrow types that NumPy lacks. */
static PyObject *get_floats(PyObject *self, PyObject *unused) {
  (void)unused;
  const graphferry_tensor *tensor = TENSOR(self);
  PyObject *bytes = PyBytes_FromStringAndSize(NULL, (Py_ssize_t)(tensor->stored * sizeof(float)));
  float *floats = bytes ? (float *)PyBytes_AsString(bytes) : NULL;
  for (uint64_t i = 0; floats && i < tensor->stored; i++)
    floats[i] = (float)graphferry_tensor_number(tensor, i, 0);
  return bytes;
}

static void destroy_tensor(PyObject *capsule) {
  graphferry_tensor_destroy(PyCapsule_GetPointer(capsule, NULL));
}

static PyObject *attr_tensor_object(const graphferry_graph *graph, const graphferry_attr *attr,
                                    size_t index) {
  graphferry_tensor *tensor;
  graphferry_error error;
  graphferry_status status = graphferry_attr_tensor(graph, attr, index, &tensor, &error);
  if (status != GRAPHFERRY_OK)
    return call_python("graphferry._errors", "error_for",
                       Py_BuildValue("iN", (int)status, text_object(error.message)));
  PyObject *owner = PyCapsule_New(tensor, NULL, destroy_tensor);
  if (!owner) graphferry_tensor_destroy(tensor);
  PyObject *view = owner ? tensor_object(tensor, owner) : NULL;
  Py_XDECREF(owner);
  return view;
}

/* A tensor that is malformed gives the Error to raise if it is asked for. */
static PyObject *item_object(const graphferry_graph *graph, const graphferry_attr *attr,
                             size_t index) {
  int64_t dims[GRAPHFERRY_RANK_LIMIT];
  graphferry_attrs attrs;
  graphferry_bytes string = graphferry_attr_string(attr, index);
  const char *function = graphferry_attr_function(attr, index, &attrs);
  switch (graphferry_attr_kind_of(attr)) {
  case GRAPHFERRY_ATTR_STRING:
  case GRAPHFERRY_ATTR_PLACEHOLDER:
    return PyBytes_FromStringAndSize((const char *)string.data, (Py_ssize_t)string.size);
  case GRAPHFERRY_ATTR_FLOAT: return PyFloat_FromDouble(graphferry_attr_float(attr, index));
  case GRAPHFERRY_ATTR_SHAPE: return dims_object(graphferry_attr_shape(attr, index, dims), dims);
  case GRAPHFERRY_ATTR_TENSOR: return attr_tensor_object(graph, attr, index);
  case GRAPHFERRY_ATTR_FUNCTION:
    return Py_BuildValue("NN", text_object(function), attrs_object(graph, attrs));
  default: return PyLong_FromLongLong(graphferry_attr_int(attr, index));
  }
}

/* Its kind, whether it is a list, and its items. */
PyObject *attr_object(const graphferry_graph *graph, const graphferry_attr *attr) {
  PyObject *items = PyList_New(0);
  for (size_t i = 0; items && i < graphferry_attr_count(attr); i++)
    list_append(&items, item_object(graph, attr, i));
  return Py_BuildValue("iiN", (int)graphferry_attr_kind_of(attr), graphferry_attr_is_list(attr),
                       items);
}

PyObject *attrs_object(const graphferry_graph *graph, graphferry_attrs attrs) {
  PyObject *pairs = PyList_New(0);
  for (size_t i = 0; pairs && i < attrs.count; i++) {
    const char *key = graphferry_attrs_key(attrs, i);
    list_append(&pairs, Py_BuildValue("NN", text_object(key),
                                      attr_object(graph, graphferry_attrs_find(attrs, key))));
  }
  return call_python("graphferry._values", "Attrs", Py_BuildValue("(N)", pairs));
}

MODULE_FUNCTION(dtype_name) {
  (void)call;
  int dtype;
  return PyArg_ParseTuple(arguments, "i", &dtype) ? text_object(graphferry_dtype_name(dtype))
                                                  : NULL;
}

MODULE_FUNCTION(dtype_named) {
  (void)call;
  const char *name;
  return PyArg_ParseTuple(arguments, "s", &name) ? PyLong_FromLong(graphferry_dtype_named(name))
                                                 : NULL;
}

int add_tensor_type(PyObject *module) {
  static PyMethodDef methods[] = {
      {"type", get_type, METH_NOARGS, NULL},
      {"strings", get_strings, METH_NOARGS, NULL},
      {"floats", get_floats, METH_NOARGS, NULL},
      {0},
  };
  static PyType_Slot slots[] = {
      {Py_tp_methods, methods},
      {Py_bf_getbuffer, (void *)get_buffer},
      {Py_tp_dealloc, (void *)free_view},
      {0},
  };
  static PyType_Spec spec = {"graphferry._native.TensorView", sizeof(tensor_view),
                             .flags = Py_TPFLAGS_DISALLOW_INSTANTIATION | Py_TPFLAGS_IMMUTABLETYPE,
                             .slots = slots};
  static PyMethodDef functions[] = {MODULE_ROW(dtype_name), MODULE_ROW(dtype_named), {0}};
  view_type = (PyTypeObject *)PyType_FromSpec(&spec);
  return !view_type || PyModule_AddType(module, view_type)
             ? -1
             : PyModule_AddFunctions(module, functions);
}
