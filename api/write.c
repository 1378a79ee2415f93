/* Writes a graph in any format. */
#include "graph/graph_def.h"
#include "proto/text.h"
#include "proto/wire.h"
#include "transforms/entry.h"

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

static graphferry_status write_graph_def(arena *scratch, graphferry_graph *graph, bool as_text,
                                         writer *out, graphferry_error *error) {
  GraphDef *def;
  TRY(entry_lower_to_placeholders(graph, error));
  TRY(graph_to_def(scratch, graph, &def, error));
  return as_text ? text_encode(&def->base, TEXT_INDENTED, out, error)
                 : wire_encode(&def->base, out, error);
}

static graphferry_status write_format(arena *scratch, graphferry_graph *graph,
                                      graphferry_format format,
                                      const graphferry_write_options *options, writer *out,
                                      graphferry_error *error) {
  (void)options;
  switch (format) {
  case GRAPHFERRY_FORMAT_GRAPH_BINARY:
  case GRAPHFERRY_FORMAT_GRAPH_TEXT:
    return write_graph_def(scratch, graph, format == GRAPHFERRY_FORMAT_GRAPH_TEXT, out, error);
  default:
    return error_set(error, GRAPHFERRY_INVALID_ARGUMENT,
                     "a graph can be written only as a GraphDef or as MLIR");
  }
}

static void release_arena(void *memory) {
  arena_destroy(memory);
}

graphferry_status graphferry_graph_write(graphferry_graph *graph, graphferry_format format,
                                         const graphferry_write_options *options,
                                         graphferry_sink sink, graphferry_error *error) {
  static const graphferry_write_options defaults;
  if (!options) options = &defaults;
  TRY(graphferry_graph_validate(graph, error));
  arena *scratch = arena_create();
  TRY_ALLOC(error, scratch);
  if (options->defer_cleanup)
    TRY_ALLOC(error, arena_on_destroy(graph->memory, release_arena, scratch));
  writer out = {.sink = sink};
  graphferry_status status =
      writer_close(&out, write_format(scratch, graph, format, options, &out, error), error);
  if (!options->defer_cleanup) arena_destroy(scratch);
  return status;
}
