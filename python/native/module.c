#include "python/native/native.h"

// NOLINTNEXTLINE(bugprone-reserved-identifier,misc-use-internal-linkage): Python looks it up.
PyMODINIT_FUNC PyInit__native(void);

PyMODINIT_FUNC PyInit__native(void) { // NOLINT(bugprone-reserved-identifier)
  static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "graphferry._native",
                                   .m_size = -1};
  PyObject *module = PyModule_Create(&definition);
  if (module &&
      (PyModule_AddStringConstant(module, "version", graphferry_version()) ||
       add_graph_functions(module) || add_inspect_functions(module) || add_node_functions(module) ||
       add_tensor_type(module) || add_model_functions(module) || add_builder_functions(module) ||
       add_translate_function(module)))
    Py_CLEAR(module);
  return module;
}
