/* A summary for programs. docs/commands.md lists the members. */
#include "inspect/info/summary.h"

static const char *const format_names[] = {
    [GRAPHFERRY_FORMAT_GRAPH_BINARY] = "graph_binary",
    [GRAPHFERRY_FORMAT_GRAPH_TEXT] = "graph_text",
    [GRAPHFERRY_FORMAT_MLIR_TEXT] = "mlir_text",
    [GRAPHFERRY_FORMAT_MLIR_BYTECODE] = "mlir_bytecode",
    [GRAPHFERRY_FORMAT_SAVED_MODEL] = "saved_model",
    [GRAPHFERRY_FORMAT_META_GRAPH] = "meta_graph",
    [GRAPHFERRY_FORMAT_CHECKPOINT] = "checkpoint",
};

static void write_versions(json_writer *json, const summary *facts) {
  const VersionDef *versions = facts->graph->versions;
  json_open(json, "versions", '{');
  json_int(json, "producer", versions ? versions->producer : 0);
  json_int(json, "min_consumer", versions ? versions->min_consumer : 0);
  json_open(json, "bad_consumers", '[');
  for (size_t i = 0; versions && i < versions->n_bad_consumers; i++)
    json_int(json, NULL, versions->bad_consumers[i]);
  json_close(json, ']');
  json_close(json, '}');

  json_open(json, "written_by", '{');
  json_text(json, "release", facts->release);
  json_text(json, "at_least", facts->bound.release);
  json_text(json, "reason", facts->bound.reason);
  json_close(json, '}');
}

static void write_tensor_members(json_writer *json, const named_tensor *tensor) {
  const dtype_info *type = dtype_describe(tensor->type.dtype);
  shape dims = tensor->type.shape;
  json_text(json, "name", tensor->name);
  json_text(json, "op", tensor->op);
  json_text(json, "dtype", type ? type->name : NULL);
  if (!dims.ranked) {
    json_text(json, "shape", NULL);
    return;
  }
  json_open(json, "shape", '[');
  for (uint32_t i = 0; i < dims.rank; i++) json_int(json, NULL, dims.dims[i]);
  json_close(json, ']');
}

static void write_tensors(json_writer *json, const char *key, const tensor_list *list) {
  json_open(json, key, '[');
  for (size_t i = 0; i < list->count; i++) {
    json_open(json, NULL, '{');
    write_tensor_members(json, &list->items[i]);
    json_close(json, '}');
  }
  json_close(json, ']');
}

static void write_histogram(json_writer *json, const char *key, const histogram *counts) {
  json_open(json, key, '{');
  for (size_t i = 0; i < counts->rows.count; i++)
    json_int(json, counts->rows.items[i].name, (int64_t)counts->rows.items[i].count);
  json_close(json, '}');
}

static void write_functions(json_writer *json, const graphferry_graph *graph) {
  json_open(json, "functions", '[');
  for (size_t id = 1; id < graph->functions.count; id++) {
    const graph_function *function = graph->functions.items[id];
    json_open(json, NULL, '{');
    json_text(json, "name", function->name);
    json_int(json, "nodes", (int64_t)function->nodes.count);
    json_int(json, "arguments", (int64_t)function->arguments.count);
    json_int(json, "results", (int64_t)function->results.count);
    json_bool(json, "stateful", function->is_stateful);
    json_close(json, '}');
  }
  json_close(json, ']');
}

static void write_weights(json_writer *json, const summary *facts) {
  json_open(json, "parameters", '{');
  json_int(json, "count",
           (int64_t)saturating_add(facts->constant_elements, facts->variable_elements));
  json_int(json, "in_constants", (int64_t)facts->constant_elements);
  json_int(json, "in_variables", (int64_t)facts->variable_elements);
  json_int(json, "bytes", (int64_t)facts->bytes);
  write_histogram(json, "by_type", &facts->elements_by_type);
  json_close(json, '}');

  json_open(json, "largest_tensors", '[');
  for (size_t i = 0; i < facts->largest_count; i++) {
    const weight *item = &facts->largest[i];
    json_open(json, NULL, '{');
    write_tensor_members(json, &item->tensor);
    json_text(json, "function", item->function);
    json_int(json, "elements", (int64_t)item->elements);
    json_int(json, "bytes", (int64_t)item->bytes);
    json_close(json, '}');
  }
  json_close(json, ']');
}

void summary_write_json(const summary *facts, writer *out) {
  json_writer json = {.out = out};
  json_open(&json, NULL, '{');
  json_text(&json, "format", format_names[facts->graph->format]);
  write_versions(&json, facts);
  json_text(&json, "fault", facts->fault);
  json_int(&json, "nodes", (int64_t)facts->node_count);
  write_tensors(&json, "inputs", &facts->inputs);
  write_tensors(&json, "outputs", &facts->outputs);
  write_histogram(&json, "ops", &facts->ops);
  write_histogram(&json, "unknown_ops", &facts->unknown_ops);
  write_histogram(&json, "devices", &facts->devices);
  write_functions(&json, facts->graph);
  write_weights(&json, facts);
  if (facts->model) {
    json_open(&json, "model", '{');
    model_summary_write_json(facts, &json);
    json_close(&json, '}');
  }
  json_close(&json, '}');
}
