/* A summary for people. */
#include <inttypes.h>

#include "inspect/describe.h"
#include "inspect/info/summary.h"
#include "support/escape.h"

enum { LIST_LIMIT = 20, LINE_WIDTH = 100, LABEL_WIDTH = 12, NAME_COLUMN_LIMIT = 80 };

static const char *const format_names[] = {
    [GRAPHFERRY_FORMAT_GRAPH_BINARY] = "GraphDef, binary",
    [GRAPHFERRY_FORMAT_GRAPH_TEXT] = "GraphDef, text",
    [GRAPHFERRY_FORMAT_MLIR_TEXT] = "MLIR, text",
    [GRAPHFERRY_FORMAT_MLIR_BYTECODE] = "MLIR, bytecode",
    [GRAPHFERRY_FORMAT_SAVED_MODEL] = "SavedModel",
    [GRAPHFERRY_FORMAT_META_GRAPH] = "MetaGraph",
    [GRAPHFERRY_FORMAT_CHECKPOINT] = "checkpoint",
};

static void write_label(writer *out, const char *label) {
  writer_format(out, "%-*s", LABEL_WIDTH, label);
}

static void write_escaped(writer *out, const char *text) {
  escape_for_terminal(out, span_of(text));
}

static void write_bytes(writer *out, uint64_t bytes) {
  static const char *const units[] = {"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  if (bytes < 1024) {
    describe_count(out, bytes, "byte");
    return;
  }
  size_t unit = 0;
  for (; bytes >= UINT64_C(1) << 20; bytes >>= 10) unit++;
  writer_format(out, "%.1f %s", (double)bytes / 1024, units[unit]);
}

static void write_versions(const summary *facts, writer *out) {
  const VersionDef *versions = facts->graph->versions;
  write_label(out, "versions:");
  if (versions && !message_is_empty(&versions->base)) {
    writer_format(out, "producer %" PRId32 ", min_consumer %" PRId32, versions->producer,
                  versions->min_consumer);
    for (size_t i = 0; i < versions->n_bad_consumers; i++)
      writer_format(out, "%s %" PRId32, i ? "" : ", bad_consumers", versions->bad_consumers[i]);
  } else {
    writer_text(out, "no stamp");
  }
  writer_char(out, '\n');

  write_label(out, "written by:");
  if (facts->release) {
    writer_format(out, "TensorFlow %s", facts->release);
  } else if (facts->bound.release) {
    writer_format(out, "TensorFlow %s or later, going by ", facts->bound.release);
    write_escaped(out, facts->bound.reason);
  } else {
    writer_text(out, "any release, going by its ops");
  }
  writer_char(out, '\n');
}

static void write_size(const summary *facts, writer *out) {
  write_label(out, "nodes:");
  describe_count(out, facts->node_count, NULL);
  if (facts->graph->functions.count > 1) {
    writer_text(out, ", of which ");
    describe_count(out, graph_main(facts->graph)->nodes.count, NULL);
    writer_text(out, " in the main graph");
  }
  writer_char(out, '\n');
}

static void write_parameters(const summary *facts, writer *out) {
  write_label(out, "parameters:");
  describe_count(out, saturating_add(facts->constant_elements, facts->variable_elements), NULL);
  writer_text(out, " in ");
  write_bytes(out, facts->bytes);
  for (size_t i = 0; i < facts->elements_by_type.rows.count; i++) {
    writer_text(out, i ? ", " : ": ");
    describe_count(out, facts->elements_by_type.rows.items[i].count, NULL);
    writer_format(out, " %s", facts->elements_by_type.rows.items[i].name);
  }
  if (facts->variable_elements) {
    writer_text(out, "; ");
    describe_count(out, facts->variable_elements, NULL);
    writer_text(out, " in variables");
  }
  writer_char(out, '\n');
}

/* Gives how many items to show. */
static size_t start_list(writer *out, const char *title, size_t count) {
  writer_format(out, "\n%s:%s\n", title, count ? "" : " none");
  return count < LIST_LIMIT ? count : LIST_LIMIT;
}

static void end_list(writer *out, size_t count) {
  if (count <= LIST_LIMIT) return;
  writer_text(out, "  and ");
  describe_count(out, count - LIST_LIMIT, NULL);
  writer_text(out, " more, which the JSON form lists\n");
}

static size_t widen_column(size_t width, const char *name) {
  size_t size = strlen(name);
  return size > width && size <= NAME_COLUMN_LIMIT ? size : width;
}

static void write_name_column(writer *out, const char *name, size_t width) {
  writer_text(out, "  ");
  write_escaped(out, name);
  writer_spaces(out, 2 + (strlen(name) < width ? width - strlen(name) : 0));
}

static void write_tensors(writer *out, const char *title, const tensor_list *list) {
  size_t shown = start_list(out, title, list->count);
  size_t width = 0;
  for (size_t i = 0; i < shown; i++) width = widen_column(width, list->items[i].name);
  for (size_t i = 0; i < shown; i++) {
    write_name_column(out, list->items[i].name, width);
    describe_type(out, list->items[i].type);
    writer_text(out, "  (");
    write_escaped(out, text_equal(list->items[i].op, "_Arg") ? "argument" : list->items[i].op);
    writer_text(out, ")\n");
  }
  end_list(out, list->count);
}

static void write_histogram(writer *out, const char *title, const histogram *counts) {
  if (!counts->rows.count) return;
  writer_format(out, "\n%s:", title);
  for (size_t i = 0, column = LINE_WIDTH; i < counts->rows.count; i++) {
    histogram_row row = counts->rows.items[i];
    size_t size = strlen(row.name) + 4;
    for (uint64_t rest = row.count; rest >= 10; rest /= 10) size++;
    if (i) writer_char(out, ',');
    if (column + size >= LINE_WIDTH) {
      writer_text(out, "\n ");
      column = 1;
    }
    column += size;
    writer_format(out, " %" PRIu64 " ", row.count);
    write_escaped(out, row.name);
  }
  writer_char(out, '\n');
}

static void write_functions(writer *out, const graphferry_graph *graph) {
  size_t count = graph->functions.count - 1;
  if (!count) return;
  size_t shown = start_list(out, "functions", count);
  size_t width = 0;
  for (size_t id = 1; id <= shown; id++)
    width = widen_column(width, graph->functions.items[id]->name);
  for (size_t id = 1; id <= shown; id++) {
    const graph_function *function = graph->functions.items[id];
    write_name_column(out, function->name, width);
    describe_count(out, function->nodes.count, "node");
    writer_text(out, ", ");
    describe_count(out, function->arguments.count, "argument");
    writer_text(out, ", ");
    describe_count(out, function->results.count, "result");
    writer_text(out, function->is_stateful ? ", stateful\n" : "\n");
  }
  end_list(out, count);
}

static void write_largest(const summary *facts, writer *out) {
  if (!facts->largest_count) return;
  size_t shown = start_list(out, "largest tensors", facts->largest_count);
  size_t width = 0;
  for (size_t i = 0; i < shown; i++) width = widen_column(width, facts->largest[i].tensor.name);
  for (size_t i = 0; i < shown; i++) {
    const weight *item = &facts->largest[i];
    write_name_column(out, item->tensor.name, width);
    describe_type(out, item->tensor.type);
    writer_text(out, "  ");
    write_bytes(out, item->bytes);
    if (item->function) {
      writer_text(out, ", in function ");
      write_escaped(out, item->function);
    }
    writer_char(out, '\n');
  }
}

void summary_write_text(const summary *facts, writer *out) {
  const graphferry_graph *graph = facts->graph;
  write_label(out, "format:");
  writer_format(out, "%s\n", format_names[graph->format]);
  if (!summary_is_of_checkpoint(facts)) {
    write_versions(facts, out);
    write_size(facts, out);
  }
  write_parameters(facts, out);
  if (facts->fault) {
    write_label(out, "fault:");
    write_escaped(out, facts->fault);
    writer_char(out, '\n');
  }
  if (facts->model) {
    writer_char(out, '\n');
    model_summary_write_text(facts, out);
  }
  if (summary_is_of_checkpoint(facts)) return;
  bool is_declared = graph_main(graph)->results.count > 0;
  write_tensors(out, is_declared ? "inputs" : "likely inputs", &facts->inputs);
  write_tensors(out, is_declared ? "outputs" : "likely outputs", &facts->outputs);
  write_histogram(out, "ops", &facts->ops);
  write_histogram(out, "unknown ops", &facts->unknown_ops);
  write_histogram(out, "devices", &facts->devices);
  write_functions(out, graph);
  write_largest(facts, out);
}
