/* Runs a call of the library without the GIL, listens to it, and collects what it writes. */
#include "python/native/native.h"

#include <time.h>

/* Taking the GIL back may wait for another thread, so Ctrl-C is looked for only so often. */
static const double seconds_between_signal_checks = 0.05;

static double seconds_now(void) {
  struct timespec now;
  (void)clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* False if it was held already. */
static bool take_gil(library_call *call) {
  if (!call->thread) return false;
  PyEval_RestoreThread(call->thread);
  call->thread = NULL;
  return true;
}

void call_release_gil(library_call *call) {
  call->next_signal_check = seconds_now() + seconds_between_signal_checks;
  call->thread = PyEval_SaveThread();
}

static bool is_interrupted(void *user) {
  library_call *call = user;
  if (!call->thread || seconds_now() < call->next_signal_check) return false;
  (void)take_gil(call);
  bool raised = PyErr_Occurred() || PyErr_CheckSignals() < 0;
  call_release_gil(call);
  return raised;
}

static void hear(void *user, graphferry_severity severity, graphferry_position position,
                 const char *text) {
  library_call *call = user;
  bool was_released = take_gil(call);
  if (!PyErr_Occurred())
    list_append(&call->messages, Py_BuildValue("iIIN", (int)severity, position.line,
                                               position.column, text_object(text)));
  if (was_released) call_release_gil(call);
}

PyObject *call_run(PyObject *(*body)(library_call *, PyObject *), PyObject *arguments) {
  library_call call = {PyList_New(0), PyList_New(0),
                       .listener = {.message = hear, .user = &call, .cancelled = is_interrupted}};
  PyObject *result = call.kept && call.messages ? body(&call, arguments) : NULL;
  Py_XDECREF(call.kept);
  Py_XDECREF(call.messages);
  free(call.output.data);
  graphferry_output_discard(call.file);
  return result;
}

bool call_report(library_call *call, graphferry_status status) {
  (void)take_gil(call);
  if (PyErr_Occurred()) return false;
  if (status == GRAPHFERRY_OK && !PyList_Size(call->messages)) return true;
  const graphferry_error *error = &call->error;
  PyObject *arguments =
      Py_BuildValue("iIINO", (int)status, error->position.line, error->position.column,
                    text_object(error->message), call->messages);
  return call_keep(call, call_python("graphferry._errors", "report", arguments)) &&
         PySequence_DelSlice(call->messages, 0, PY_SSIZE_T_MAX) == 0;
}

PyObject *call_python(const char *module, const char *function, PyObject *arguments) {
  PyObject *imported = arguments ? PyImport_ImportModule(module) : NULL;
  PyObject *result = imported ? PyObject_CallMethod(imported, function, "O", arguments) : NULL;
  Py_XDECREF(imported);
  Py_XDECREF(arguments);
  return result;
}

PyObject *call_keep(library_call *call, PyObject *object) {
  bool is_kept = object && PyList_Append(call->kept, object) == 0;
  Py_XDECREF(object);
  return is_kept ? object : NULL;
}

void *call_alloc(library_call *call, size_t count, size_t item_size) {
  PyObject *room =
      call_keep(call, PyByteArray_FromStringAndSize(NULL, (Py_ssize_t)((count + 1) * item_size)));
  return room ? memset(PyByteArray_AsString(room), 0, (count + 1) * item_size) : NULL;
}

static int append(void *user, const void *bytes, size_t size) {
  output_buffer *output = user;
  if (size > output->capacity - output->size) {
    size_t capacity = 2 * output->size + size;
    char *grown = realloc(output->data, capacity);
    if (!grown) return ENOMEM;
    *output = (output_buffer){grown, output->size, capacity};
  }
  if (size) memcpy(output->data + output->size, bytes, size);
  output->size += size;
  return 0;
}

graphferry_sink call_sink(library_call *call) {
  return call->file ? graphferry_output_sink(call->file) : (graphferry_sink){append, &call->output};
}

bool call_open_file(library_call *call, const char *path) {
  return !path || CALL_WITHOUT_GIL(call, graphferry_output_open(path, &call->file, &call->error));
}

graphferry_status call_commit_file(library_call *call, graphferry_status status) {
  graphferry_output *file = call->file;
  if (!file || status != GRAPHFERRY_OK) return status;
  call->file = NULL;
  return graphferry_output_commit(file, &call->error);
}

PyObject *call_take_bytes(library_call *call) {
  size_t size = call->output.size;
  call->output.size = 0;
  return PyBytes_FromStringAndSize(call->output.data, (Py_ssize_t)size);
}

PyObject *call_take_text(library_call *call) {
  size_t size = call->output.size;
  call->output.size = 0;
  return sized_text_object(size ? call->output.data : "", size);
}

PyObject *sized_text_object(const char *text, size_t size) {
  return PyUnicode_DecodeUTF8(text, (Py_ssize_t)size, "surrogateescape");
}

PyObject *text_object(const char *text) {
  return text ? sized_text_object(text, strlen(text)) : Py_NewRef(Py_None);
}

void list_append(PyObject **list, PyObject *item) {
  if (*list && (!item || PyList_Append(*list, item) < 0)) Py_CLEAR(*list);
  Py_XDECREF(item);
}
