/* The target for the whole path. The first line of its input picks the steps, with words that are
 * named after the programs' options:
 *
 *   # outputs=y inputs=x functionalize infer-shapes pretty
 *
 * Without one, a graph goes to MLIR and back. */
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "formats/recognize.h"
#include "graphferry/graphferry.h"
#include "proto/text.h"
#include "proto/wire.h"
#include "tests/fuzz/targets.h"
#include "tests/support/jobs.h"

typedef struct job {
  arena *memory;
  span input;
  VECTOR(const char *) words;
  graphferry_read_options reading;
  graphferry_error error;
  writer output;
} job;

span steps_line(span input) {
  size_t end = span_find(input, '\n');
  return (span){input.data, span_starts_with(input, "# ") && end < input.size ? end + 1 : 0};
}

static void split_words(job *j, span line) {
  char *rest = arena_text(j->memory, line);
  for (char *word; (word = strsep(&rest, " \n"));) (void)VECTOR_PUSH(j->memory, &j->words, word);
}

static bool has(const job *j, const char *word) {
  for (size_t i = 0; i < j->words.count; i++)
    if (text_equal(j->words.items[i], word)) return true;
  return false;
}

static graphferry_strings values(const job *j, const char *prefix) {
  VECTOR(const char *) found = {0};
  for (size_t i = 0; i < j->words.count; i++)
    if (span_starts_with(span_of(j->words.items[i]), prefix))
      (void)VECTOR_PUSH(j->memory, &found, j->words.items[i] + strlen(prefix));
  return (graphferry_strings){found.items, found.count};
}

static const char *value(const job *j, const char *prefix) {
  graphferry_strings all = values(j, prefix);
  return all.count ? all.items[0] : NULL;
}

static void hear(void *user, graphferry_severity severity, graphferry_position position,
                 const char *text) {
  (void)user, (void)severity, (void)position;
  require_that(strlen(text) > 0, "a message says something");
}

/* With a checkpoint, a GraphDef is frozen too. A module would refuse one. */
static const char *checkpoint_for(const job *j, span input) {
  recognized found;
  if (recognize(input, &found, NULL) != GRAPHFERRY_OK || format_is_mlir(found.format)) return NULL;
  bool is_graph = found.format <= GRAPHFERRY_FORMAT_GRAPH_TEXT;
  if (has(j, "module")) return "testdata/models/module";
  return is_graph && !has(j, "checkpoint") ? NULL : "testdata/models/session/model";
}

static graphferry_read_options read_options(const job *j, span input) {
  return (graphferry_read_options){.model = {.signature = value(j, "signature="),
                                             .checkpoint = checkpoint_for(j, input),
                                             .whole_graph = has(j, "whole-graph"),
                                             .explicit_state = has(j, "explicit-state")},
                                   .cut = {values(j, "inputs="), values(j, "input-types="),
                                           values(j, "input-shapes="), values(j, "outputs="),
                                           values(j, "control-outputs="), values(j, "set=")},
                                   .listener.message = hear};
}

static graphferry_sink fresh_output(job *j) {
  j->output.size = 0;
  return bounded_sink(&j->output);
}

static void destroy_graph(void *graph) {
  graphferry_graph_destroy(graph);
}

/* The graph lasts as long as the job. */
static graphferry_status load(job *j, span bytes, const graphferry_read_options *options,
                              graphferry_graph **out) {
  TRY(graphferry_graph_decode(bytes.data, bytes.size, options, out, &j->error));
  TRY_ALLOC(&j->error, arena_on_destroy(j->memory, destroy_graph, *out));
  return GRAPHFERRY_OK;
}

static bool ok(job *j, graphferry_status status) {
  return accepted(status, &j->error);
}

/* The number of differences, or 0 if the comparison was refused. */
static size_t compare(job *j, graphferry_graph *a, graphferry_graph *b) {
  graphferry_diff_options options = {.exact = has(j, "exact"),
                                     .ignore_names = has(j, "ignore-names"),
                                     .absolute_tolerance = has(j, "tolerance")};
  graphferry_diff *diff;
  if (!ok(j, graphferry_graph_diff(a, b, &options, &diff, &j->error))) return 0;
  graphferry_report_style style = has(j, "json") ? GRAPHFERRY_REPORT_JSON : GRAPHFERRY_REPORT_TEXT;
  (void)ok(j, graphferry_diff_write(diff, "a", "b", style, fresh_output(j), &j->error));
  size_t count = graphferry_diff_count(diff);
  graphferry_diff_destroy(diff);
  return count;
}

static void inspect(job *j, graphferry_graph *graph) {
  bool json = has(j, "json");
  graphferry_check *check = NULL;
  if (has(j, "check") &&
      ok(j, graphferry_graph_check(graph, value(j, "target="), &check, NULL, &j->error)))
    (void)ok(j, graphferry_check_write(check, json, fresh_output(j), &j->error));
  graphferry_check_destroy(check);
  graphferry_write_options lowering = {.lower = true, .listener.message = hear};
  if (has(j, "lower"))
    (void)ok(j, graphferry_graph_write(graph, GRAPHFERRY_FORMAT_MLIR_BYTECODE, &lowering,
                                       fresh_output(j), &j->error));
  if (has(j, "info"))
    (void)ok(j, graphferry_graph_write_info(graph,
                                            json ? GRAPHFERRY_REPORT_JSON : GRAPHFERRY_REPORT_TEXT,
                                            fresh_output(j), &j->error));
  graphferry_draw_options drawing = {.function = value(j, "function="), .depth = has(j, "fold")};
  if (has(j, "draw"))
    (void)ok(j, graphferry_graph_draw(graph, &drawing, fresh_output(j), &j->error));
  graphferry_graph *copy;
  if (has(j, "diff") && ok(j, load(j, j->input, &j->reading, &copy)))
    require_that(compare(j, graph, copy) == 0, "a graph equals itself");
}

/* False if a step refused. */
static bool transform(job *j, graphferry_graph *graph, bool *changed) {
  static const struct {
    const char *word;
    graphferry_status (*apply)(graphferry_graph *graph, const graphferry_listener *listener,
                               graphferry_error *error);
  } steps[] = {
      {"repair", graphferry_graph_repair},
      {"functionalize", graphferry_graph_functionalize},
      {"flat", graphferry_graph_flatten},
      {"optimize", graphferry_graph_optimize},
      {"infer-shapes", graphferry_graph_infer_shapes},
      {"record-shapes", graphferry_graph_record_shapes},
      {"canonical", graphferry_graph_canonicalize},
  };
  for (size_t i = 0; i < COUNT_OF(steps); i++) {
    if (!has(j, steps[i].word)) continue;
    *changed = true;
    if (!ok(j, steps[i].apply(graph, NULL, &j->error))) return false;
  }
  const char *target = value(j, "target=");
  *changed |= target != NULL;
  return !target || ok(j, graphferry_graph_retarget(graph, target, NULL, &j->error));
}

static graphferry_dialect dialect_of(const job *j) {
  return has(j, "tfg") ? GRAPHFERRY_DIALECT_TFG : GRAPHFERRY_DIALECT_TF;
}

/* Writes the graph, and reads that. NULL if it cannot be written. */
static graphferry_graph *pass_through(job *j, graphferry_graph *graph, graphferry_format format) {
  graphferry_write_options options = {
      .pretty = has(j, "pretty"), .flat = has(j, "flat"), .dialect = dialect_of(j)};
  if (!ok(j, graphferry_graph_write(graph, format, &options, fresh_output(j), &j->error)))
    return NULL;
  /* Without nodes, a GraphDef may have nothing by which to recognise it. */
  if (format == GRAPHFERRY_FORMAT_GRAPH_BINARY && !graph_main(graph)->nodes.count) return NULL;
  graphferry_graph *again;
  graphferry_status status = load(j, writer_contents(&j->output), NULL, &again);
  if (status == GRAPHFERRY_OK) status = graphferry_graph_validate(again, NULL, &j->error);
  if (status == GRAPHFERRY_TOO_LARGE) return NULL;
  require_ok(status, &j->error, "what we write, we read");
  return again;
}

static void require_same_message(job *j, graphferry_graph *graph) {
  ProtobufCMessage *before, *after;
  const ProtobufCMessageDescriptor *type = &graph_def__descriptor;
  if (wire_decode(j->memory, type, j->input, &before, NULL) != GRAPHFERRY_OK &&
      text_decode(j->memory, type, j->input, NULL, &before, NULL) != GRAPHFERRY_OK)
    return;
  if (!ok(j, graphferry_graph_write(graph, GRAPHFERRY_FORMAT_GRAPH_BINARY, NULL, fresh_output(j),
                                    &j->error)))
    return;
  require_ok(wire_decode(j->memory, type, writer_contents(&j->output), &after, &j->error),
             &j->error, "our binary reads back");
  require_that(message_equal(before, after), "export(import(g)) is the message g");
}

static bool is_graph_def(const graphferry_graph *graph) {
  return graph->format == GRAPHFERRY_FORMAT_GRAPH_BINARY ||
         graph->format == GRAPHFERRY_FORMAT_GRAPH_TEXT;
}

static void run_graphferry(job *j) {
  graphferry_graph *graph, *original;
  if (!ok(j, load(j, j->input, &j->reading, &graph))) return;
  inspect(j, graph);
  const graphferry_cut *cut = &j->reading.cut;
  bool changed = cut->inputs.count || cut->outputs.count || cut->control_outputs.count;
  if (!transform(j, graph, &changed)) return;
  if (changed && has(j, "diff") && ok(j, load(j, j->input, NULL, &original)))
    (void)compare(j, original, graph);

  graphferry_format format = has(j, "pb")       ? GRAPHFERRY_FORMAT_GRAPH_BINARY
                             : has(j, "mlirbc") ? GRAPHFERRY_FORMAT_MLIR_BYTECODE
                                                : GRAPHFERRY_FORMAT_MLIR_TEXT;
  graphferry_graph *again = pass_through(j, graph, format);
  if (!again) return;
  if (!changed && is_graph_def(graph))
    require_same_message(j, again);
  else
    (void)pass_through(j, again, GRAPHFERRY_FORMAT_GRAPH_BINARY);
}

static void run_model(job *j) {
  graphferry_model *models[3] = {0};
  if (!ok(j, load_model_bytes(j->input, &j->reading, &models[0], &j->error))) return;
  const char *target = value(j, "target=");
  if (target)
    (void)ok(j, graphferry_model_retarget(models[0], target, NULL, &models[1], &j->error));
  graphferry_model_write_options options = {
      .exports = has(j, "objects") ? GRAPHFERRY_EXPORT_OBJECTS : GRAPHFERRY_EXPORT_DEFAULT,
      .pretty = has(j, "pretty"),
      .flat = has(j, "flat"),
      .infer_shapes = has(j, "infer-shapes")};
  if (ok(j, graphferry_model_write(models[0], GRAPHFERRY_FORMAT_MLIR_TEXT, &options,
                                   fresh_output(j), &j->error)))
    (void)ok(j, load_model_bytes(writer_contents(&j->output), NULL, &models[2], &j->error));
  for (size_t i = 0; i < COUNT_OF(models); i++) graphferry_model_destroy(models[i]);
}

static bool translate_bytes(job *j, span bytes, const graphferry_translate_options *options) {
  int file = memfd_create("input", MFD_CLOEXEC);
  require_that(file >= 0 && write(file, bytes.data, bytes.size) == (ssize_t)bytes.size,
               "a memfd works");
  const char *path = arena_format(j->memory, "/proc/self/fd/%d", file);
  bool succeeded = ok(j, graphferry_translate(path, options, fresh_output(j), &j->error));
  (void)close(file);
  return succeeded;
}

static void run_translate(job *j) {
  graphferry_translate_options options = {
      .split_input = has(j, "split"),
      .cut = j->reading.cut,
      .prune = has(j, "prune"),
      .convert_legacy_fed_inputs = has(j, "legacy-fed"),
      .graph_as_function = has(j, "as-function"),
      .upgrade_legacy = has(j, "functionalize"),
      .infer_shapes = has(j, "infer-shapes"),
      .use_output_shapes = has(j, "output-shapes"),
      .set_original_names = has(j, "original-names"),
      .export_original_names = has(j, "original-names"),
      .export_entry_to_library = has(j, "to-library"),
      .print_locations = has(j, "pretty"),
      .print_generic = has(j, "generic"),
      .dialect = dialect_of(j),
      .listener = j->reading.listener,
  };
  bool imported = translate_bytes(j, j->input, &options);
  options.to_graph_def = true;
  (void)translate_bytes(j, imported ? writer_contents(&j->output) : j->input, &options);
}

void fuzz_steps(span input) {
  span line = steps_line(input);
  job j = {.memory = arena_create(), .input = span_after(input, line.size)};
  split_words(&j, line);
  j.reading = read_options(&j, j.input);
  if (has(&j, "translate"))
    run_translate(&j);
  else if (has(&j, "keep-variables"))
    run_model(&j);
  else
    run_graphferry(&j);
  writer_release(&j.output);
  arena_destroy(j.memory);
}
