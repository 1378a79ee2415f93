#include "formats/write.h"

#include "formats/load.h"
#include "formats/lowered.h"
#include "formats/module.h"
#include "formats/recognize.h"
#include "graph/clone.h"
#include "graph/graph_def.h"
#include "graph/validate.h"
#include "models/exports/exports.h"
#include "proto/text.h"
#include "proto/wire.h"
#include "support/input.h"
#include "transforms/entry/placeholders.h"
#include "transforms/flatten/flatten.h"

bool format_of_path(const char *path, graphferry_format *out) {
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

graphferry_status copy_for_writing(const graphferry_graph *graph, bool will_change,
                                   const graphferry_listener *listener, graphferry_graph **copy,
                                   graphferry_error *error) {
  TRY_ALLOC(error, *copy = will_change ? graph_clone(graph) : graph_shallow_copy(graph));
  arena_watch((*copy)->memory, listener);
  return graph_validate(*copy, listener, error);
}

graphferry_status copy_for_import(const graphferry_graph *graph, const import_options *options,
                                  const graphferry_listener *listener, graphferry_graph **copy,
                                  graphferry_error *error) {
  *copy = NULL;
  if (options->flat && options->tfg)
    return error_set(error, GRAPHFERRY_INVALID_ARGUMENT,
                     "`flat` is a form of the tf dialect, so it does not go with TFG");
  TRY(copy_for_writing(graph, options->flat || (options->tfg && graph_has_entry(graph)), listener,
                       copy, error));
  if (options->tfg) return entry_to_placeholders(*copy, listener, error);
  return options->flat ? graph_flatten(*copy, listener, error) : GRAPHFERRY_OK;
}

graphferry_status write_graph_def(graphferry_graph *copy, bool as_text,
                                  const graphferry_listener *listener, writer *out,
                                  graphferry_error *error) {
  GraphDef *def;
  TRY(entry_to_placeholders(copy, listener, error));
  TRY(graph_to_def(copy->memory, copy, &def, error));
  return as_text ? text_encode(&def->base, TEXT_INDENTED, out, error)
                 : wire_encode(&def->base, out, error);
}

static module_print_options printing_of(const graphferry_write_options *options) {
  return (module_print_options){.syntax = options->pretty ? SYNTAX_CUSTOM : SYNTAX_PORTABLE,
                                .locations = true,
                                .local_scope = options->pretty};
}

graphferry_status reprint_or_load(const char *path, const graphferry_read_options *reading,
                                  graphferry_format format, const graphferry_write_options *writing,
                                  writer *out, graphferry_graph **graph, bool *is_loaded,
                                  graphferry_error *error) {
  const char *file;
  span bytes;
  recognized input;
  if (!format_is_mlir(format))
    return error_set(error, GRAPHFERRY_INVALID_ARGUMENT, "a module can be reprinted only as MLIR");
  TRY(load_start(arena_create(), reading, graph, error));
  TRY(load_input((*graph)->memory, path, &file, &bytes, error));
  TRY(input_inflate((*graph)->memory, &bytes, error));
  TRY(recognize(bytes, &input, error));
  if (!format_is_mlir(input.format)) {
    if (!is_loaded) return error_set(error, GRAPHFERRY_INVALID_ARGUMENT, "this is not MLIR");
    *is_loaded = true;
    return load_bytes(*graph, bytes, file, reading, error);
  }
  module_print_options printing = printing_of(writing);
  return reprint_module((*graph)->memory, bytes,
                        format == GRAPHFERRY_FORMAT_MLIR_TEXT ? &printing : NULL, out, error);
}

graphferry_status write_graph(const graphferry_graph *graph, graphferry_format format,
                              const graphferry_write_options *options, graphferry_graph **copy,
                              writer *out, graphferry_error *error) {
  const graphferry_listener *listener = &options->listener;
  module_print_options printing = printing_of(options);
  import_options importing = {.flat = options->flat,
                              .tfg = options->dialect == GRAPHFERRY_DIALECT_TFG};
  switch (format) {
  case GRAPHFERRY_FORMAT_GRAPH_BINARY:
  case GRAPHFERRY_FORMAT_GRAPH_TEXT:
    TRY(copy_for_writing(graph, graph_has_entry(graph), listener, copy, error));
    return write_graph_def(*copy, format == GRAPHFERRY_FORMAT_GRAPH_TEXT, listener, out, error);
  case GRAPHFERRY_FORMAT_MLIR_TEXT:
  case GRAPHFERRY_FORMAT_MLIR_BYTECODE:
    if (options->lower) {
      TRY(copy_for_writing(graph, true, listener, copy, error));
      return write_lowered(*copy, format == GRAPHFERRY_FORMAT_MLIR_TEXT, listener, out, error);
    }
    TRY(copy_for_import(graph, &importing, listener, copy, error));
    return write_module(*copy, importing, format == GRAPHFERRY_FORMAT_MLIR_TEXT ? &printing : NULL,
                        out, error);
  default:
    return error_set(error, GRAPHFERRY_INVALID_ARGUMENT,
                     "a graph can be written only as a GraphDef or as MLIR");
  }
}

graphferry_status write_model(arena *scratch, const graphferry_model *model,
                              graphferry_format format,
                              const graphferry_model_write_options *options, writer *out,
                              graphferry_error *error) {
  if (!format_is_mlir(format))
    return error_set(error, GRAPHFERRY_INVALID_ARGUMENT,
                     "a model can be written to a sink only as MLIR");
  model_exports exports;
  module_print_options printing =
      printing_of(&(graphferry_write_options){.pretty = options->pretty});
  TRY(model_split(scratch, model, options, &exports, error));
  return write_module(exports.graph, (import_options){.flat = options->flat, .exports = &exports},
                      format == GRAPHFERRY_FORMAT_MLIR_TEXT ? &printing : NULL, out, error);
}
