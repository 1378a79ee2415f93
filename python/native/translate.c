/* What graphferry-translate does. */
#include "python/native/native.h"

#define FIELD(name) offsetof(graphferry_translate_options, name)
#define FLAG(name) {#name, OPTION_FLAG, FIELD(name)}
#define CUT(name) {#name, OPTION_TEXTS, FIELD(cut.name)}

static const option table[] = {
    FLAG(to_graph_def),
    FLAG(split_input),
    FLAG(prune),
    FLAG(convert_legacy_fed_inputs),
    FLAG(graph_as_function),
    FLAG(upgrade_legacy),
    FLAG(infer_shapes),
    FLAG(use_output_shapes),
    FLAG(soft_placement),
    FLAG(set_original_names),
    FLAG(print_locations),
    FLAG(print_generic),
    FLAG(print_local_scope),
    FLAG(pretty_locations),
    FLAG(export_original_names),
    FLAG(export_entry_to_library),
    CUT(inputs),
    CUT(input_types),
    CUT(input_shapes),
    CUT(outputs),
    CUT(control_outputs),
    {"debug_info", OPTION_TEXT, FIELD(debug_info)},
    {"xla_device_type", OPTION_TEXT, FIELD(xla_device_type)},
    {"entry", OPTION_TEXT, FIELD(entry)},
    {"op_files", OPTION_TEXTS, FIELD(op_files)},
    {"exports", OPTION_ENUM, FIELD(exports)},
    {"tags", OPTION_TEXTS, FIELD(tags)},
    {"exported_names", OPTION_TEXTS, FIELD(exported_names)},
    {"dialect", OPTION_ENUM, FIELD(dialect)},
    {0},
};

MODULE_FUNCTION(translate) {
  const char *path;
  PyObject *options;
  graphferry_translate_options translating = {.listener = call->listener, .copy_files = true};
  if (!PyArg_ParseTuple(arguments, "yO", &path, &options) ||
      !convert_options(call, options, table, &translating) ||
      !CALL_WITHOUT_GIL(call,
                        graphferry_translate(path, &translating, call_sink(call), &call->error)))
    return NULL;
  return call_take_text(call);
}

int add_translate_function(PyObject *module) {
  static PyMethodDef functions[] = {MODULE_ROW(translate), {0}};
  return PyModule_AddFunctions(module, functions);
}
