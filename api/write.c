/* Writes a graph in any format. */
#include "api/workspace.h"
#include "graph/graph_def.h"
#include "proto/text.h"
#include "proto/wire.h"
#include "transforms/entry/placeholders.h"
#include "transforms/flatten/flatten.h"

bool graphferry_format_of_path(const char *path, graphferry_format *out) {
  static const struct {
    const char *extension;
    graphferry_format format;
  } rows[] = {
      {".pb", GRAPHFERRY_FORMAT_GRAPH_BINARY},
      {".pbtxt", GRAPHFERRY_FORMAT_GRAPH_TEXT},
      {".mlir", GRAPHFERRY_FORMAT_MLIR_TEXT},
      {".mlirbc", GRAPHFERRY_FORMAT_MLIR_BYTECODE},
  };
  span name = span_of(path);
  if (span_ends_with(name, ".gz")) name.size -= strlen(".gz");
  for (size_t i = 0; i < COUNT_OF(rows); i++) {
    if (!span_ends_with(name, rows[i].extension)) continue;
    *out = rows[i].format;
    return true;
  }
  return false;
}

graphferry_status write_graph_def(graphferry_graph *graph, bool as_text, writer *out,
                                  graphferry_error *error) {
  TRY(entry_to_placeholders(graph, error));
  arena *scratch = graph->defer_cleanup ? graph->memory : arena_create();
  TRY_ALLOC(error, scratch);
  GraphDef *def;
  graphferry_status status = graph_to_def(scratch, graph, &def, error);
  if (status == GRAPHFERRY_OK)
    status = as_text ? text_encode(&def->base, TEXT_INDENTED, out, error)
                     : wire_encode(&def->base, out, error);
  if (!graph->defer_cleanup) arena_destroy(scratch);
  return status;
}

static graphferry_status write_format(graphferry_graph *graph, graphferry_format format,
                                      const graphferry_write_options *options, writer *out,
                                      graphferry_error *error) {
  import_options importing = {.flat = options->flat};
  module_print_options printing = {.syntax = options->pretty ? SYNTAX_CUSTOM : SYNTAX_PORTABLE,
                                   .locations = true,
                                   .local_scope = options->pretty};
  if (options->flat &&
      (format == GRAPHFERRY_FORMAT_MLIR_TEXT || format == GRAPHFERRY_FORMAT_MLIR_BYTECODE))
    TRY(graph_flatten(graph, error));
  switch (format) {
  case GRAPHFERRY_FORMAT_GRAPH_BINARY: return write_graph_def(graph, false, out, error);
  case GRAPHFERRY_FORMAT_GRAPH_TEXT: return write_graph_def(graph, true, out, error);
  case GRAPHFERRY_FORMAT_MLIR_TEXT: return write_module(graph, importing, &printing, out, error);
  case GRAPHFERRY_FORMAT_MLIR_BYTECODE: return write_module(graph, importing, NULL, out, error);
  default:
    return error_set(error, GRAPHFERRY_INVALID_ARGUMENT,
                     "a graph can be written only as a GraphDef or as MLIR");
  }
}

graphferry_status graphferry_graph_write(graphferry_graph *graph, graphferry_format format,
                                         const graphferry_write_options *options,
                                         graphferry_sink sink, graphferry_error *error) {
  static const graphferry_write_options defaults;
  TRY(graphferry_graph_validate(graph, error));
  writer out = {.sink = sink};
  return writer_close(&out, write_format(graph, format, options ? options : &defaults, &out, error),
                      error);
}
