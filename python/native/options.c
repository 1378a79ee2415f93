/* Python's values as the library's arguments. All are copied or immutable, since other threads run
 * while the library reads them. */
#include "python/native/native.h"

bool convert_bytes(library_call *call, PyObject *object, graphferry_bytes *out) {
  PyObject *bytes = call_keep(
      call, PyUnicode_Check(object) ? PyUnicode_AsEncodedString(object, "utf-8", "surrogateescape")
                                    : PyBytes_FromObject(object));
  if (bytes)
    *out =
        (graphferry_bytes){(size_t)PyBytes_Size(bytes), (const uint8_t *)PyBytes_AsString(bytes)};
  return bytes != NULL;
}

bool convert_text(library_call *call, PyObject *object, const char **out) {
  graphferry_bytes bytes = {0};
  if (object != Py_None && !convert_bytes(call, object, &bytes)) return false;
  *out = (const char *)bytes.data;
  if (!*out || strlen(*out) == bytes.size) return true;
  PyErr_Format(PyExc_ValueError, "%R has a NUL in it", object);
  return false;
}

void *convert_items(library_call *call, PyObject *object, item_converter *convert, size_t item_size,
                    size_t *count) {
  PyObject *items = call_keep(call, PySequence_Tuple(object));
  if (!items) return NULL;
  *count = (size_t)PyTuple_Size(items);
  char *array = call_alloc(call, *count, item_size);
  for (size_t i = 0; array && i < *count; i++)
    if (!convert(call, PyTuple_GetItem(items, (Py_ssize_t)i), array + i * item_size)) return NULL;
  return array;
}

static bool convert_text_item(library_call *call, PyObject *object, void *out) {
  if (object != Py_None) return convert_text(call, object, (const char **)out);
  PyErr_SetString(PyExc_TypeError, "None is not a name");
  return false;
}

bool convert_texts(library_call *call, PyObject *object, graphferry_strings *out) {
  *out = (graphferry_strings){0};
  return object == Py_None || (out->items = (const char **)convert_items(
                                   call, object, convert_text_item, sizeof(char *), &out->count));
}

static bool convert_option(library_call *call, PyObject *value, option_kind kind, void *field) {
  switch (kind) {
  case OPTION_FLAG: *(bool *)field = PyObject_IsTrue(value) > 0; break;
  case OPTION_NUMBER: *(double *)field = PyFloat_AsDouble(value); break;
  case OPTION_SIZE: *(size_t *)field = PyLong_AsSize_t(value); break;
  case OPTION_ENUM: *(int *)field = (int)PyLong_AsLong(value); break;
  case OPTION_TEXT: return convert_text(call, value, (const char **)field);
  case OPTION_TEXTS: return convert_texts(call, value, field);
  }
  return !PyErr_Occurred();
}

bool convert_options(library_call *call, PyObject *dict, const option *table, void *out) {
  PyObject *key, *value, *copy = call_keep(call, PyDict_Copy(dict));
  for (Py_ssize_t at = 0; copy && PyDict_Next(copy, &at, &key, &value);) {
    const option *row = table;
    while (row->name &&
           !(PyUnicode_Check(key) && PyUnicode_CompareWithASCIIString(key, row->name) == 0))
      row++;
    if (!row->name) return PyErr_Format(PyExc_TypeError, "there is no option %R here", key);
    if (value != Py_None && !convert_option(call, value, row->kind, (char *)out + row->offset))
      return false;
  }
  return copy != NULL;
}

static bool convert_bytes_item(library_call *call, PyObject *object, void *out) {
  return convert_bytes(call, object, out);
}

bool convert_read_options(library_call *call, PyObject *dict, PyObject *op_lists,
                          graphferry_read_options *out) {
#define FIELD(name) offsetof(graphferry_read_options, name)
  static const option table[] = {
      {"op_files", OPTION_TEXTS, FIELD(op_files)},
      {"signature", OPTION_TEXT, FIELD(model.signature)},
      {"tags", OPTION_TEXTS, FIELD(model.tags)},
      {"checkpoint", OPTION_TEXT, FIELD(model.checkpoint)},
      {"whole_graph", OPTION_FLAG, FIELD(model.whole_graph)},
      {"explicit_state", OPTION_FLAG, FIELD(model.explicit_state)},
      {"any_tags", OPTION_FLAG, FIELD(model.any_tags)},
      {"allow_checkpoint", OPTION_FLAG, FIELD(model.allow_checkpoint)},
      {"model_folder", OPTION_TEXT, FIELD(model.model_folder)},
      {"entry", OPTION_TEXT, FIELD(entry)},
      {"set", OPTION_TEXTS, FIELD(cut.set)},
      {"inputs", OPTION_TEXTS, FIELD(cut.inputs)},
      {"input_types", OPTION_TEXTS, FIELD(cut.input_types)},
      {"input_shapes", OPTION_TEXTS, FIELD(cut.input_shapes)},
      {"outputs", OPTION_TEXTS, FIELD(cut.outputs)},
      {"control_outputs", OPTION_TEXTS, FIELD(cut.control_outputs)},
      {0},
  };
  /* A mapped file that is overwritten would crash the interpreter. */
  *out = (graphferry_read_options){.listener = call->listener, .copy_files = true};
  out->op_lists = convert_items(call, op_lists, convert_bytes_item, sizeof(graphferry_bytes),
                                &out->op_list_count);
  return out->op_lists && convert_options(call, dict, table, out);
}
