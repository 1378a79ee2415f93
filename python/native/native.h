/* graphferry._native: the public C API, for the Python modules beside it. Graphs, models and
 * builders are capsules. Python never changes a graph, so any thread may use one at any time. */
#ifndef PYTHON_NATIVE_NATIVE_H
#define PYTHON_NATIVE_NATIVE_H

#define Py_LIMITED_API 0x030B0000 // NOLINT(readability-identifier-naming)
#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <errno.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include "graphferry/graphferry.h"

/* call.c: one call of the library. */

typedef struct output_buffer {
  char *data;
  size_t size, capacity;
} output_buffer;

typedef struct library_call {
  PyObject *kept;        /* A list of what the call's arguments point into. */
  PyObject *messages;    /* A list of what the listener heard. */
  PyThreadState *thread; /* Set while the GIL is released. */
  double next_signal_check;
  graphferry_listener listener;
  graphferry_error error;
  output_buffer output;
  graphferry_output *file; /* Takes the place of `output`. */
} library_call;

/* Defines the module function `name`. Its body gets the `call` and the tuple `arguments`. */
#define MODULE_FUNCTION(name)                                                                      \
  static PyObject *name##_body(library_call *call, PyObject *arguments);                           \
  static PyObject *name##_entry(PyObject *module, PyObject *arguments) {                           \
    (void)module;                                                                                  \
    return call_run(name##_body, arguments);                                                       \
  }                                                                                                \
  static PyObject *name##_body(library_call *call, PyObject *arguments)
#define MODULE_ROW(name) {#name, name##_entry, METH_VARARGS, NULL}

PyObject *call_run(PyObject *(*body)(library_call *, PyObject *), PyObject *arguments);

/* Evaluates `work`, which gives a status, without the GIL, and then does call_report. */
#define CALL_WITHOUT_GIL(call, work) (call_release_gil(call), call_report(call, work))
void call_release_gil(library_call *call);

/* Passes the messages on to `warnings` and `logging`. False if that or `status` raised. */
bool call_report(library_call *call, graphferry_status status);

/* Takes over `object`, which may be NULL, until the call ends, and gives it back. */
PyObject *call_keep(library_call *call, PyObject *object);

/* Zeroed memory that lasts as long. */
void *call_alloc(library_call *call, size_t count, size_t item_size);

/* What is written to the sink is given, and cleared, by the other two. */
graphferry_sink call_sink(library_call *call);
PyObject *call_take_bytes(library_call *call);
PyObject *call_take_text(library_call *call);

/* As CALL_WITHOUT_GIL, for `work` that writes to the sink. That is the file `path`, unless NULL. */
#define CALL_WRITING(call, path, work)                                                             \
  (call_open_file(call, path) && CALL_WITHOUT_GIL(call, call_commit_file(call, work)))
bool call_open_file(library_call *call, const char *path);
graphferry_status call_commit_file(library_call *call, graphferry_status status);

/* Calls a function of a module of the package. */
PyObject *call_python(const char *module, const char *function, PyObject *arguments);

/* Bytes that are not UTF-8 become surrogates, as in file names. NULL gives None. */
PyObject *text_object(const char *text);
PyObject *sized_text_object(const char *text, size_t size);

/* Takes over `item`, which may be NULL. On failure it clears `*list`, and a NULL list stays so. */
void list_append(PyObject **list, PyObject *item);

/* options.c: Python's values as the library's. What they point to lasts as long as the call. */

typedef enum option_kind {
  OPTION_FLAG,
  OPTION_NUMBER,
  OPTION_SIZE,
  OPTION_ENUM,
  OPTION_TEXT,
  OPTION_TEXTS
} option_kind;

typedef struct option {
  const char *name; /* NULL ends a table. */
  option_kind kind;
  size_t offset;
} option;

/* Sets the fields of `out` that the dict names. None leaves a field alone. */
bool convert_options(library_call *call, PyObject *dict, const option *table, void *out);
bool convert_read_options(library_call *call, PyObject *dict, PyObject *op_lists,
                          graphferry_read_options *out);

/* None gives NULL. */
bool convert_text(library_call *call, PyObject *object, const char **out);
bool convert_texts(library_call *call, PyObject *object, graphferry_strings *out);
bool convert_bytes(library_call *call, PyObject *object, graphferry_bytes *out);

/* Converts each item of an iterable into an item of `item_size` bytes. NULL on failure. */
typedef bool item_converter(library_call *call, PyObject *object, void *out);
void *convert_items(library_call *call, PyObject *object, item_converter *convert, size_t item_size,
                    size_t *count);

/* graph.c */

/* Owns `graph`. If `succeeded` is false, it frees that and gives NULL. */
PyObject *graph_object(bool succeeded, graphferry_graph *graph);
int convert_graph(PyObject *object, void *out); /* For "O&". */

/* model.c */

int convert_model(PyObject *object, void *out);
bool is_model(PyObject *object);

/* attrs.c */

PyObject *type_object(graphferry_tensor_type type);
PyObject *attr_object(const graphferry_graph *graph, const graphferry_attr *attr);
PyObject *attrs_object(const graphferry_graph *graph, graphferry_attrs attrs);

/* A view of `tensor`, whose elements `owner` keeps alive. */
PyObject *tensor_object(const graphferry_tensor *tensor, PyObject *owner);

/* The parts of the module. Each gives -1 on failure. */
int add_graph_functions(PyObject *module);
int add_inspect_functions(PyObject *module);
int add_node_functions(PyObject *module);
int add_tensor_type(PyObject *module);
int add_model_functions(PyObject *module);
int add_translate_function(PyObject *module);
int add_builder_functions(PyObject *module);

#endif
