/* Checking, comparing, summarising and drawing. A result is a pair of its text and its JSON. */
#include "python/native/native.h"

/* Writes `result` as text, and then as JSON. */
typedef graphferry_status result_writer(const void *result, graphferry_report_style style,
                                        graphferry_sink sink, graphferry_error *error);

static PyObject *report_object(library_call *call, result_writer *write, const void *result) {
  static const graphferry_report_style styles[] = {GRAPHFERRY_REPORT_TEXT, GRAPHFERRY_REPORT_JSON};
  PyObject *pair = PyList_New(0);
  for (size_t i = 0; pair && i < 2; i++)
    list_append(&pair,
                CALL_WITHOUT_GIL(call, write(result, styles[i], call_sink(call), &call->error))
                    ? call_take_text(call)
                    : NULL);
  return pair;
}

static graphferry_status write_check(const void *check, graphferry_report_style style,
                                     graphferry_sink sink, graphferry_error *error) {
  return graphferry_check_write(check, style == GRAPHFERRY_REPORT_JSON, sink, error);
}

/* One of the two is set. */
typedef struct graph_or_model {
  graphferry_graph *graph;
  graphferry_model *model;
} graph_or_model;

static int convert_either(PyObject *object, void *out) {
  graph_or_model *either = out;
  *either = (graph_or_model){0};
  return is_model(object) ? convert_model(object, (void *)&either->model)
                          : convert_graph(object, (void *)&either->graph);
}

static graphferry_status run_check(library_call *call, graph_or_model of, const char *release,
                                   bool lowers, graphferry_check **out) {
  if (of.model)
    return graphferry_model_check(
        of.model, release,
        &(graphferry_read_options){
            .listener = {.cancelled = call->listener.cancelled, .user = call}},
        out, &call->error);
  return lowers ? graphferry_graph_check_lowering(of.graph, out, &call->listener, &call->error)
                : graphferry_graph_check(of.graph, release, out, &call->listener, &call->error);
}

MODULE_FUNCTION(check) {
  graph_or_model of;
  const char *release;
  int lowers;
  graphferry_check *result;
  if (!PyArg_ParseTuple(arguments, "O&zp", convert_either, &of, &release, &lowers)) return NULL;
  PyObject *pair = CALL_WITHOUT_GIL(call, run_check(call, of, release, lowers, &result))
                       ? report_object(call, write_check, result)
                       : NULL;
  graphferry_check_destroy(result);
  return pair;
}

static graphferry_status write_info(const void *info, graphferry_report_style style,
                                    graphferry_sink sink, graphferry_error *error) {
  return graphferry_info_write(info, style, sink, error);
}

MODULE_FUNCTION(info) {
  graph_or_model of;
  graphferry_info *result;
  if (!PyArg_ParseTuple(arguments, "O&", convert_either, &of)) return NULL;
  PyObject *pair =
      CALL_WITHOUT_GIL(
          call, of.model
                    ? graphferry_model_info(of.model, NULL, &result, &call->listener, &call->error)
                    : graphferry_graph_info(of.graph, &result, &call->listener, &call->error))
          ? report_object(call, write_info, result)
          : NULL;
  graphferry_info_destroy(result);
  return pair;
}

typedef struct labelled_diff {
  graphferry_diff *diff;
  graphferry_strings labels;
} labelled_diff;

static graphferry_status write_diff(const void *result, graphferry_report_style style,
                                    graphferry_sink sink, graphferry_error *error) {
  const labelled_diff *self = result;
  return graphferry_diff_write(self->diff, self->labels.items[0], self->labels.items[1], style,
                               sink, error);
}

MODULE_FUNCTION(diff) {
#define FIELD(name) offsetof(graphferry_diff_options, name)
  static const option table[] = {
      {"exact", OPTION_FLAG, FIELD(exact)},
      {"atol", OPTION_NUMBER, FIELD(absolute_tolerance)},
      {"rtol", OPTION_NUMBER, FIELD(relative_tolerance)},
      {"ignore_versions", OPTION_FLAG, FIELD(ignore_versions)},
      {"ignore_devices", OPTION_FLAG, FIELD(ignore_devices)},
      {"ignore_names", OPTION_FLAG, FIELD(ignore_names)},
      {"ignore_types", OPTION_FLAG, FIELD(ignore_types)},
      {"ignore_attributes", OPTION_TEXTS, FIELD(ignore_attributes)},
      {0},
  };
  graph_or_model a, b = {0};
  PyObject *second;
  PyObject *options, *label_a, *label_b;
  const char *labels[2];
  graphferry_diff_options comparing = {.listener = call->listener};
  labelled_diff result = {.labels = {labels, 2}};
  if (!PyArg_ParseTuple(arguments, "O&OOOO", convert_either, &a, &second, &options, &label_a,
                        &label_b) ||
      !(a.model ? convert_model(second, (void *)&b.model)
                : convert_graph(second, (void *)&b.graph)) ||
      !convert_options(call, options, table, &comparing) ||
      !convert_text(call, label_a, &labels[0]) || !convert_text(call, label_b, &labels[1]))
    return NULL;
  PyObject *pair =
      CALL_WITHOUT_GIL(
          call,
          a.model ? graphferry_model_diff(a.model, b.model, &comparing, &result.diff, &call->error)
                  : graphferry_graph_diff(a.graph, b.graph, &comparing, &result.diff, &call->error))
          ? report_object(call, write_diff, &result)
          : NULL;
  graphferry_diff_destroy(result.diff);
  return pair;
}

MODULE_FUNCTION(draw) {
  static const option table[] = {
      {"function", OPTION_TEXT, offsetof(graphferry_draw_options, function)},
      {"depth", OPTION_SIZE, offsetof(graphferry_draw_options, depth)},
      {0},
  };
  graphferry_graph *graph;
  PyObject *options;
  graphferry_draw_options drawing = {.listener = call->listener};
  if (!PyArg_ParseTuple(arguments, "O&O", convert_graph, &graph, &options) ||
      !convert_options(call, options, table, &drawing) ||
      !CALL_WITHOUT_GIL(call,
                        graphferry_graph_draw(graph, &drawing, call_sink(call), &call->error)))
    return NULL;
  return call_take_text(call);
}

int add_inspect_functions(PyObject *module) {
  static PyMethodDef functions[] = {
      MODULE_ROW(check), MODULE_ROW(info), MODULE_ROW(diff), MODULE_ROW(draw), {0}};
  return PyModule_AddFunctions(module, functions);
}
