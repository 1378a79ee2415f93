/* The Node type, and the functions that hold nodes. */
#include "python/native/native.h"

typedef struct node_object {
  PyObject_HEAD PyObject *graph; /* Its capsule. */
  const graphferry_function *function;
  const graphferry_node *node;
} node_object;

#define NODE(self) (((node_object *)(self))->node)

static PyTypeObject *node_type;

static const graphferry_graph *graph_of(PyObject *self) {
  const graphferry_graph *graph;
  (void)convert_graph(((node_object *)self)->graph, (void *)&graph);
  return graph;
}

static void free_node(PyObject *self) {
  Py_DECREF(((node_object *)self)->graph);
  PyObject_Free(self);
  Py_DECREF(node_type);
}

static PyObject *get_name(PyObject *self, void *unused) {
  (void)unused;
  return text_object(graphferry_node_name(NODE(self)));
}

static PyObject *get_op(PyObject *self, void *unused) {
  (void)unused;
  return text_object(graphferry_node_op(NODE(self)));
}

static PyObject *get_device(PyObject *self, void *unused) {
  (void)unused;
  return text_object(graphferry_node_device(NODE(self)));
}

static int append_input(void *user, const void *text, size_t size) {
  PyObject **inputs = (PyObject **)user;
  list_append(inputs, sized_text_object(text, size));
  return *inputs ? 0 : ENOMEM;
}

static PyObject *get_inputs(PyObject *self, void *unused) {
  (void)unused;
  PyObject *inputs = PyList_New(0);
  if (graphferry_node_spell_inputs(((node_object *)self)->function, NODE(self),
                                   (graphferry_sink){append_input, (void *)&inputs}) ==
      GRAPHFERRY_OK)
    return inputs;
  Py_XDECREF(inputs);
  return PyErr_NoMemory();
}

static PyObject *get_outputs(PyObject *self, void *unused) {
  (void)unused;
  PyObject *types = PyList_New(0);
  for (uint32_t port = 0; types && port < graphferry_node_output_count(NODE(self)); port++)
    list_append(&types, type_object(graphferry_edge_type((graphferry_edge){NODE(self), port})));
  return types;
}

static PyObject *get_attrs(PyObject *self, void *unused) {
  (void)unused;
  return attrs_object(graph_of(self), graphferry_node_attrs(NODE(self)));
}

static PyObject *get_attr(PyObject *self, PyObject *key) {
  const char *text;
  const graphferry_attr *attr =
      PyArg_Parse(key, "s", &text) ? graphferry_node_attr(NODE(self), text) : NULL;
  PyErr_Clear(); /* What is no name is not found. */
  if (!attr)
    return call_python("graphferry._errors", "not_found", Py_BuildValue("sO", "attribute", key));
  return call_python("graphferry._values", "attr_value",
                     Py_BuildValue("(N)", attr_object(graph_of(self), attr)));
}

static PyObject *describe(PyObject *self) {
  return PyUnicode_FromFormat("<Node '%s' (%s)>", graphferry_node_name(NODE(self)),
                              graphferry_node_op(NODE(self)));
}

static PyObject *make_node(PyObject *graph, const graphferry_function *function,
                           const graphferry_node *node) {
  node_object *made = PyObject_New(node_object, node_type);
  if (made) *made = (node_object){made->ob_base, Py_NewRef(graph), function, node};
  return (PyObject *)made;
}

/* Takes a graph and the index of one of its functions. */
static const graphferry_function *parse_function(PyObject *arguments, PyObject **capsule,
                                                 graphferry_graph **graph) {
  Py_ssize_t index;
  if (!PyArg_ParseTuple(arguments, "On", capsule, &index) ||
      !convert_graph(*capsule, (void *)graph))
    return NULL;
  const graphferry_function *function = graphferry_graph_function(*graph, (size_t)index);
  if (!function) PyErr_SetString(PyExc_ValueError, "there is no such function");
  return function;
}

MODULE_FUNCTION(nodes) {
  (void)call;
  PyObject *capsule;
  graphferry_graph *graph;
  const graphferry_function *function = parse_function(arguments, &capsule, &graph);
  PyObject *list = function ? PyList_New(0) : NULL;
  for (size_t i = 0; list && i < graphferry_function_node_count(function); i++)
    list_append(&list, make_node(capsule, function, graphferry_function_node(function, i)));
  return list;
}

static PyObject *named_edge(const char *name, graphferry_edge edge) {
  return Py_BuildValue("NNNI", text_object(name), type_object(graphferry_edge_type(edge)),
                       text_object(graphferry_node_name(edge.node)), edge.port);
}

/* Gives its attributes, arguments, results and control results. */
MODULE_FUNCTION(signature) {
  (void)call;
  PyObject *capsule;
  graphferry_graph *graph;
  const graphferry_function *function = parse_function(arguments, &capsule, &graph);
  if (!function) return NULL;
  PyObject *inputs = PyList_New(0), *outputs = PyList_New(0), *controls = PyList_New(0);
  const char *name;
  graphferry_edge edge = {0};
  for (size_t i = 0; !PyErr_Occurred() && (edge.node = graphferry_function_argument(function, i));
       i++)
    list_append(&inputs, named_edge(graphferry_node_name(edge.node), edge));
  for (size_t i = 0;
       !PyErr_Occurred() && (edge = graphferry_function_result(function, i, &name)).node; i++)
    list_append(&outputs, named_edge(name, edge));
  for (size_t i = 0; !PyErr_Occurred() && graphferry_function_control_result(function, i, &name);
       i++)
    list_append(&controls, text_object(name));
  return Py_BuildValue(
      "NNNN", PyErr_Occurred() ? NULL : attrs_object(graph, graphferry_function_attrs(function)),
      inputs, outputs, controls);
}

MODULE_FUNCTION(function_names) {
  (void)call;
  graphferry_graph *graph;
  PyObject *names = PyArg_ParseTuple(arguments, "O&", convert_graph, &graph) ? PyList_New(0) : NULL;
  for (size_t i = 1; names && i < graphferry_graph_function_count(graph); i++)
    list_append(&names, text_object(graphferry_function_name(graphferry_graph_function(graph, i))));
  return names;
}

int add_node_functions(PyObject *module) {
  static PyGetSetDef fields[] = {
      {"name", get_name, .doc = "The node's name."},
      {"op", get_op, .doc = "Its op, or the function that it calls."},
      {"device", get_device, .doc = "The device that it asks for, or ''."},
      {"inputs", get_inputs,
       .doc = "Its inputs as a GraphDef spells them: 'x', 'split:1', '^init'."},
      {"outputs", get_outputs, .doc = "The TensorType of each output, as declared or inferred."},
      {"attrs", get_attrs, .doc = "The attributes that it spells, as Python values."},
      {0},
  };
  static PyMethodDef methods[] = {
      {"get_attr", get_attr, METH_O, "An attribute as it is spelt, or else its op's default."},
      {0},
  };
  static PyType_Slot slots[] = {
      {Py_tp_doc, "A node of a graph, which it keeps alive."},
      {Py_tp_getset, fields},
      {Py_tp_methods, methods},
      {Py_tp_repr, (void *)describe},
      {Py_tp_dealloc, (void *)free_node},
      {0},
  };
  static PyType_Spec spec = {"graphferry.Node", sizeof(node_object),
                             .flags = Py_TPFLAGS_DISALLOW_INSTANTIATION | Py_TPFLAGS_IMMUTABLETYPE,
                             .slots = slots};
  static PyMethodDef functions[] = {
      MODULE_ROW(nodes), MODULE_ROW(signature), MODULE_ROW(function_names), {0}};
  node_type = (PyTypeObject *)PyType_FromSpec(&spec);
  return !node_type || PyModule_AddType(module, node_type)
             ? -1
             : PyModule_AddFunctions(module, functions);
}
