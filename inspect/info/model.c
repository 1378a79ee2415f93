/* What `graphferry info` shows of a model beyond its graph. */
#include "inspect/info/summary.h"
#include "support/escape.h"

static const char *type_name(DataType dtype) {
  return dtype_describe(dtype) ? dtype_describe(dtype)->name : "unknown";
}

static void write_type(writer *out, value_type type) {
  writer_text(out, type_name(type.dtype));
  shape_write(out, type.shape);
}

static void write_tags(writer *out, const char *label, graphferry_strings tags) {
  writer_text(out, label);
  for (size_t i = 0; i < tags.count; i++) escape_between(out, i ? "," : "", tags.items[i], "");
  writer_text(out, tags.count ? "\n" : "none\n");
}

static void write_ports(writer *out, const char *label, const signature_tensors *ports) {
  for (size_t i = 0; i < ports->count; i++) {
    escape_between(out, label, ports->items[i].key, ": ");
    write_type(out, ports->items[i].type);
    escape_between(out, " (", ports->items[i].tensor, ")\n");
  }
}

static void write_signatures(const graphferry_model *model, writer *out) {
  if (*model->written_by) escape_between(out, "saved by: TensorFlow ", model->written_by, "\n");
  write_tags(out, "tags: ", model->tags);
  for (size_t i = 0; i < model->other_tags.count; i++)
    write_tags(out, "other MetaGraph: ", model->other_tags.items[i]);
  writer_format(out, "signatures: %zu\n", model->signatures.count);
  for (size_t i = 0; i < model->signatures.count; i++) {
    const model_signature *signature = &model->signatures.items[i];
    escape_between(out, "  ", signature->name, "\n");
    write_ports(out, "    input ", &signature->inputs);
    write_ports(out, "    output ", &signature->outputs);
  }
}

void model_summary_write_text(const summary *facts, writer *out) {
  const graphferry_model *model = facts->model;
  bool has_graph = model->source.format != GRAPHFERRY_FORMAT_CHECKPOINT;
  if (has_graph) write_signatures(model, out);
  const object_function_list *functions = &facts->object_functions;
  if (functions->count && !model->signatures.count) {
    writer_text(out, "functions that can be frozen as a signature is:\n");
    for (size_t i = 0; i < functions->count; i++)
      escape_between(out, "  ", functions->items[i].name, "\n");
  }
  writer_format(out, "variables: %zu\n", model->variables.count);
  for (size_t i = 0; i < model->variables.count; i++) {
    escape_between(out, "  ", model->variables.items[i].name, ": ");
    write_type(out, model->variables.items[i].type);
    writer_char(out, '\n');
  }
  if (model->variables.count && model->checkpoint)
    escape_between(out, "checkpoint: ", model->checkpoint,
                   model->has_checkpoint ? "\n" : " (missing)\n");
  if (has_graph) writer_format(out, "assets: %zu\n", model->assets.count);
  for (size_t i = 0; i < model->assets.count; i++) {
    escape_between(out, "  ", model->assets.items[i].file, "");
    escape_between(out, " (", model->assets.items[i].tensor, ")\n");
  }
}

static void json_type(json_writer *json, value_type type) {
  json_text(json, "dtype", type_name(type.dtype));
  if (!type.shape.ranked) {
    json_text(json, "shape", NULL);
    return;
  }
  json_open(json, "shape", '[');
  for (size_t i = 0; i < type.shape.rank; i++) json_int(json, NULL, type.shape.dims[i]);
  json_close(json, ']');
}

static void json_ports(json_writer *json, const char *key, const signature_tensors *ports) {
  json_open(json, key, '[');
  for (size_t i = 0; i < ports->count; i++) {
    json_open(json, NULL, '{');
    json_text(json, "name", ports->items[i].key);
    json_text(json, "tensor", ports->items[i].tensor);
    json_type(json, ports->items[i].type);
    json_close(json, '}');
  }
  json_close(json, ']');
}

static void json_signature(json_writer *json, const model_signature *signature) {
  json_open(json, NULL, '{');
  json_text(json, "name", signature->name);
  json_text(json, "method", signature->method);
  json_ports(json, "inputs", &signature->inputs);
  json_ports(json, "outputs", &signature->outputs);
  json_close(json, '}');
}

void model_summary_write_json(const summary *facts, json_writer *json) {
  const graphferry_model *model = facts->model;
  json_text(json, "saved_by", *model->written_by ? model->written_by : NULL);
  json_texts(json, "tags", model->tags);
  json_open(json, "other_tags", '[');
  for (size_t i = 0; i < model->other_tags.count; i++)
    json_texts(json, NULL, model->other_tags.items[i]);
  json_close(json, ']');
  json_open(json, "signatures", '[');
  for (size_t i = 0; i < model->signatures.count; i++)
    json_signature(json, &model->signatures.items[i]);
  json_close(json, ']');
  json_open(json, "object_functions", '[');
  for (size_t i = 0; i < facts->object_functions.count; i++)
    json_text(json, NULL, facts->object_functions.items[i].name);
  json_close(json, ']');
  json_open(json, "variables", '[');
  for (size_t i = 0; i < model->variables.count; i++) {
    json_open(json, NULL, '{');
    json_text(json, "name", model->variables.items[i].name);
    json_type(json, model->variables.items[i].type);
    json_bool(json, "ref", model->variables.items[i].is_ref);
    json_close(json, '}');
  }
  json_close(json, ']');
  json_text(json, "checkpoint", model->has_checkpoint ? model->checkpoint : NULL);
  json_open(json, "assets", '[');
  for (size_t i = 0; i < model->assets.count; i++) {
    json_open(json, NULL, '{');
    json_text(json, "file", model->assets.items[i].file);
    json_text(json, "tensor", model->assets.items[i].tensor);
    json_close(json, '}');
  }
  json_close(json, ']');
}
