#include "translate/translate.h"

#include "formats/load.h"
#include "formats/module.h"
#include "formats/recognize.h"
#include "formats/write.h"
#include "graph/clone.h"
#include "inspect/diff/mlir_details.h"
#include "models/exports/exports.h"
#include "support/input.h"
#include "translate/steps.h"

static const char chunk_marker[] = "// -----";

typedef struct translation {
  arena *memory; /* Holds the input. */
  const graphferry_translate_options *options;
  graphferry_read_options reading;
  const char *path; /* NULL for standard input. */
  writer out;
} translation;

static graphferry_status print_module(translation *job, graphferry_graph *graph,
                                      import_options importing, graphferry_error *error) {
  const graphferry_translate_options *options = job->options;
  module_print_options printing = {.syntax =
                                       options->print_generic ? SYNTAX_GENERIC : SYNTAX_CUSTOM,
                                   .locations = options->print_locations,
                                   .local_scope = options->print_local_scope,
                                   .pretty_locations = options->pretty_locations,
                                   .elide_above = options->elide_above,
                                   .hex_above = options->hex_above,
                                   .lossy = true};
  return write_module(graph, importing, &printing, &job->out, error);
}

static graphferry_status import_chunk(translation *job, graphferry_graph *graph, span chunk,
                                      graphferry_error *error) {
  const graphferry_translate_options *options = job->options;
  import_options importing;
  TRY(load_bytes(graph, chunk, job->path, &job->reading, error));
  if (format_is_mlir(graph->format))
    return error_set(error, GRAPHFERRY_INVALID_ARGUMENT,
                     "this is MLIR already; `to_graph_def` exports it");
  TRY(options->dialect == GRAPHFERRY_DIALECT_TFG
          ? prepare_tfg_import(graph, &job->reading.listener, &importing, error)
          : prepare_import(graph, options, &job->reading.listener, &importing, error));
  return print_module(job, graph, importing, error);
}

static graphferry_status import_model(translation *job, const char *path, graphferry_error *error) {
  graphferry_graph *graph = NULL;
  graphferry_model *model;
  job->reading.model.tags = job->options->tags;
  graphferry_status status = load_whole(path, &job->reading, &graph, &model, error);
  TRY(load_finish(status, &graph, error));
  TRY_ALLOC(error, graph_owned_by(job->memory, graph));
  if (!model)
    return error_set(error, GRAPHFERRY_INVALID_ARGUMENT,
                     "this is a single graph, and not a SavedModel");
  graphferry_model_write_options writing = {.exports = job->options->exports,
                                            .exported_names = job->options->exported_names,
                                            .only_name_assets = true,
                                            .listener = job->options->listener};
  model_exports exports;
  TRY(model_split(job->memory, model, &writing, &exports, error));
  return print_module(job, exports.graph, (import_options){.lossy = true, .exports = &exports},
                      error);
}

static graphferry_status export_chunk(translation *job, graphferry_graph *graph, span chunk,
                                      graphferry_error *error) {
  export_options exporting = tensorflow_export_options(job->options);
  graphferry_status status =
      load_module(graph, chunk, exporting, NULL, job->reading.defer_cleanup, error);
  recognized input;
  if (status == GRAPHFERRY_MALFORMED && recognize(chunk, &input, NULL) == GRAPHFERRY_OK &&
      !format_is_mlir(input.format))
    return error_set(error, GRAPHFERRY_INVALID_ARGUMENT,
                     "this is a graph, not MLIR; translate it in the other direction");
  TRY(status);
  if (text_equal(mlir_details_of(graph, graph_main(graph))->form, TFG_FORM))
    finish_tfg_export(graph);
  else
    TRY(finish_export(graph, job->options, &job->reading.listener, error));
  return write_graph_def(graph, true, &job->reading.listener, &job->out, error);
}

static graphferry_status translate_chunk(translation *job, span chunk, graphferry_error *error) {
  graphferry_graph *graph = NULL;
  graphferry_status status =
      load_start(arena_create_child(job->memory), &job->reading, &graph, error);
  if (status == GRAPHFERRY_OK)
    status = (job->options->to_graph_def ? export_chunk : import_chunk)(job, graph, chunk, error);
  if (job->reading.defer_cleanup)
    *job->options->uncleaned = graph;
  else
    graph_destroy(graph);
  return status;
}

/* The readers count lines from the start of their chunk. */
typedef struct chunk_listener {
  graphferry_listener outer;
  uint32_t lines_before;
} chunk_listener;

static void hear_from_chunk(void *user, graphferry_severity severity, graphferry_position position,
                            const char *text) {
  const chunk_listener *chunk = user;
  if (position.line) position.line += chunk->lines_before;
  listener_tell(&chunk->outer, severity, position, "%s", text);
}

/* Takes the text up to the next line that starts with the marker, and that line. */
static span take_chunk(span *rest, uint32_t *lines) {
  span chunk = {rest->data, 0};
  while (rest->size) {
    span line = span_take(rest, '\n');
    ++*lines;
    while (line.size && (line.data[0] == ' ' || line.data[0] == '\t')) line = span_after(line, 1);
    if (span_skip(&line, chunk_marker) && !span_starts_with(line, "-")) break;
    chunk.size = (size_t)(rest->data - chunk.data);
  }
  return chunk;
}

static graphferry_status translate_chunks(translation *job, span rest, graphferry_error *error) {
  chunk_listener listener = {job->options->listener, 0};
  job->reading.listener = (graphferry_listener){.message = hear_from_chunk, .user = &listener};
  graphferry_status last_failure = GRAPHFERRY_OK;
  size_t count = 0, failures = 0;
  for (uint32_t lines = 0; rest.size || !count; listener.lines_before = lines) {
    if (count++) writer_format(&job->out, "%s\n", chunk_marker);
    graphferry_error fault;
    graphferry_status status = translate_chunk(job, take_chunk(&rest, &lines), &fault);
    if (status == GRAPHFERRY_OK) continue;
    hear_from_chunk(&listener, GRAPHFERRY_SEVERITY_ERROR, fault.position, fault.message);
    last_failure = status;
    failures++;
  }
  job->reading.listener = job->options->listener;
  if (!failures) return GRAPHFERRY_OK;
  TRY(writer_finish(&job->out, error)); /* The other chunks' results still stand. */
  return error_set(error, last_failure, "%zu of its %zu chunks failed", failures, count);
}

static graphferry_status translate_file(translation *job, const char *path,
                                        graphferry_error *error) {
  SCOPED_ARENA memory = job->memory = arena_create();
  span bytes;
  TRY_ALLOC(error, memory);
  if (job->options->exports) return import_model(job, path, error);
  if (job->options->copy_files) arena_forbid_mapped_files(memory);
  TRY(load_input(memory, path, &job->path, &bytes, error));
  TRY(input_inflate(memory, &bytes, error));
  if (job->options->to_graph_def) TRY(recognize_foreign(bytes, error));
  return job->options->split_input ? translate_chunks(job, bytes, error)
                                   : translate_chunk(job, bytes, error);
}

graphferry_status translate_as_tensorflow(const char *path,
                                          const graphferry_translate_options *options,
                                          graphferry_sink sink, graphferry_error *error) {
  if (options->uncleaned) *options->uncleaned = NULL;
  translation job = {.options = options,
                     .reading = {.op_files = options->op_files,
                                 .copy_files = options->copy_files,
                                 .entry = options->entry,
                                 .listener = options->listener,
                                 .defer_cleanup = options->uncleaned && !options->split_input},
                     .out.sink = sink};
  return writer_close(&job.out, translate_file(&job, path, error), error);
}
