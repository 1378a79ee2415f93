#include "tests/support/jobs.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "graph/dtype.h"
#include "graphferry/graphferry.h"

#define STRINGS(...)                                                                               \
  {(const char *const[]){__VA_ARGS__}, COUNT_OF(((const char *const[]){__VA_ARGS__}))}

typedef struct job job;
typedef graphferry_status job_end(const job *self, graphferry_graph *graph, graphferry_sink sink,
                                  graphferry_error *error);

struct job {
  const char *input;
  job_end *end; /* NULL for graphferry_translate. */
  graphferry_read_options reading;
  graphferry_status (*step)(graphferry_graph *graph, const graphferry_listener *listener,
                            graphferry_error *error);
  const char *operand; /* A release, or the graph to compare with. */
  graphferry_format format;
  graphferry_write_options writing;
  graphferry_translate_options translating;
};

static int append(void *collected, const void *bytes, size_t size) {
  writer_bytes(collected, bytes, size);
  return ((writer *)collected)->failure;
}

/* Writes the graph in the job's format, reads that, and gives it as text. */
static graphferry_status pass_through(const job *self, graphferry_graph *graph,
                                      graphferry_sink sink, graphferry_error *error) {
  if (self->operand) TRY(graphferry_graph_retarget(graph, self->operand, NULL, error));
  writer bytes = {0};
  graphferry_graph *again = NULL;
  graphferry_status status = graphferry_graph_write(graph, self->format, &self->writing,
                                                    (graphferry_sink){append, &bytes}, error);
  if (status == GRAPHFERRY_OK)
    status = graphferry_graph_decode(bytes.data, bytes.size, NULL, &again, error);
  if (status == GRAPHFERRY_OK)
    status = graphferry_graph_write(again, GRAPHFERRY_FORMAT_GRAPH_TEXT, NULL, sink, error);
  graphferry_graph_destroy(again);
  writer_release(&bytes);
  return status;
}

static graphferry_status inspect(const job *self, graphferry_graph *graph, graphferry_sink sink,
                                 graphferry_error *error) {
  graphferry_check *check;
  TRY(graphferry_graph_check(graph, self->operand, &check, NULL, error));
  graphferry_status status = graphferry_check_write(check, false, sink, error);
  if (status == GRAPHFERRY_OK) status = graphferry_check_write(check, true, sink, error);
  graphferry_check_destroy(check);
  TRY(status);
  TRY(graphferry_graph_write_info(graph, GRAPHFERRY_REPORT_TEXT, sink, error));
  TRY(graphferry_graph_write_info(graph, GRAPHFERRY_REPORT_JSON, sink, error));
  return graphferry_graph_draw(graph, NULL, sink, error);
}

static graphferry_status write_diff(graphferry_graph *a, graphferry_graph *b,
                                    graphferry_diff_options options, graphferry_report_style style,
                                    graphferry_sink sink, graphferry_error *error) {
  graphferry_diff *diff;
  TRY(graphferry_graph_diff(a, b, &options, &diff, error));
  graphferry_status status = graphferry_diff_write(diff, "a", "b", style, sink, error);
  graphferry_diff_destroy(diff);
  return status;
}

static graphferry_status compare(const job *self, graphferry_graph *graph, graphferry_sink sink,
                                 graphferry_error *error) {
  static const graphferry_diff_options modes[] = {{0}, {.exact = true}, {.ignore_names = true}};
  graphferry_graph *other;
  graphferry_status status = graphferry_graph_load(self->operand, &self->reading, &other, error);
  for (size_t i = 0; i < COUNT_OF(modes) && status == GRAPHFERRY_OK; i++)
    status = write_diff(graph, other, modes[i], (graphferry_report_style)i, sink, error);
  graphferry_graph_destroy(other);
  return status;
}

static graphferry_status edit(const job *self, graphferry_graph *graph, graphferry_sink sink,
                              graphferry_error *error) {
  const graphferry_tensor texts = {.type.dtype = DT(STRING),
                                   .stored = 1,
                                   .strings = &(graphferry_bytes){1, (const uint8_t *)"a"}};
  const graphferry_attr_def attr = {"_texts", GRAPHFERRY_ATTR_TENSOR, .tensors = &texts,
                                    .is_list = true, .count = 1};
  const graphferry_node_def added = {
      .name = "z", .op = "IdentityN", .inputs = STRINGS("y"), .attrs = &attr, .attr_count = 1};
  graphferry_builder *builder;
  TRY(graphferry_graph_edit(graph, &builder, error));
  graphferry_status status = graphferry_builder_add_node(builder, &added, error);
  if (status != GRAPHFERRY_OK) {
    graphferry_builder_discard(builder);
    return status;
  }
  TRY(graphferry_builder_finish(builder, &graph, error));
  status = pass_through(self, graph, sink, error);
  graphferry_graph_destroy(graph);
  return status;
}

static graphferry_status lower(const job *self, graphferry_graph *graph, graphferry_sink sink,
                               graphferry_error *error) {
  graphferry_check *check;
  TRY(graphferry_graph_check_lowering(graph, &check, NULL, error));
  bool is_lowered = check->loads;
  graphferry_status status = graphferry_check_write(check, false, sink, error);
  graphferry_check_destroy(check);
  if (status != GRAPHFERRY_OK || !is_lowered) return status;
  return graphferry_graph_write(graph, self->format, &(graphferry_write_options){.lower = true},
                                sink, error);
}

graphferry_status load_model_bytes(span bytes, const graphferry_read_options *options,
                                   graphferry_model **out, graphferry_error *error) {
  char path[64];
  int file = memfd_create("model", MFD_CLOEXEC);
  if (file < 0 || write(file, bytes.data, bytes.size) != (ssize_t)bytes.size) abort();
  (void)snprintf(path, sizeof path, "/proc/self/fd/%d", file);
  graphferry_status status = graphferry_model_load(path, options, out, error);
  (void)close(file);
  return status;
}

/* Takes the model through the tf_saved_model dialect, and gives its graph for the job's release. */
static graphferry_status keep_variables(const job *self, graphferry_graph *graph,
                                        graphferry_sink sink, graphferry_error *error) {
  (void)graph;
  writer bytes = {0};
  graphferry_model *models[3] = {0};
  graphferry_status status = graphferry_model_load(self->input, NULL, &models[0], error);
  if (status == GRAPHFERRY_OK)
    status = graphferry_model_write(models[0], self->format, NULL,
                                    (graphferry_sink){append, &bytes}, error);
  if (status == GRAPHFERRY_OK)
    status = load_model_bytes(writer_contents(&bytes), NULL, &models[1], error);
  if (status == GRAPHFERRY_OK)
    status = graphferry_model_retarget(models[1], self->operand, NULL, &models[2], error);
  if (status == GRAPHFERRY_OK)
    status = graphferry_graph_write(graphferry_model_graph(models[2]), GRAPHFERRY_FORMAT_GRAPH_TEXT,
                                    NULL, sink, error);
  for (size_t i = 0; i < COUNT_OF(models); i++) graphferry_model_destroy(models[i]);
  writer_release(&bytes);
  return status;
}

#define LOOP "testdata/golden/v1_loop.pbtxt"
#define DENSE "testdata/golden/dense_cut.pbtxt"
#define TFG "testdata/tfg/"
#define MODULE "testdata/models/module"
#define TO_MLIR .format = GRAPHFERRY_FORMAT_MLIR_TEXT

static const job jobs[] = {
    {LOOP, pass_through, TO_MLIR},
    {LOOP, pass_through, TO_MLIR, .writing.pretty = true, .step = graphferry_graph_infer_shapes},
    {LOOP, pass_through, TO_MLIR, .writing.flat = true, .step = graphferry_graph_flatten},
    {LOOP, pass_through, .format = GRAPHFERRY_FORMAT_MLIR_BYTECODE},
    {TFG "graph.pbtxt", pass_through, TO_MLIR,
     .writing = {.pretty = true, .dialect = GRAPHFERRY_DIALECT_TFG}},
    {TFG "regions.mlir", pass_through, .format = GRAPHFERRY_FORMAT_GRAPH_BINARY},
    {LOOP, inspect, .operand = "1.10"},
    {LOOP, compare, .operand = LOOP, .step = graphferry_graph_functionalize},
    {DENSE, pass_through, TO_MLIR,
     .reading.cut = {.inputs = STRINGS("x"), .outputs = STRINGS("y")}},
    {DENSE, pass_through, .step = graphferry_graph_canonicalize, .operand = "1.13"},
    {DENSE, edit, TO_MLIR, .reading.copy_files = true},
    {"tests/lit/optimize/mixed.pbtxt", pass_through, .step = graphferry_graph_optimize},
    {LOOP, pass_through, .step = graphferry_graph_record_shapes},
    {"examples/stripes.pb", pass_through, TO_MLIR, .step = graphferry_graph_infer_shapes},
    {"testdata/golden/handwritten.mlir", pass_through, .format = GRAPHFERRY_FORMAT_GRAPH_BINARY},
    {"testdata/cases/custom_ops.pbtxt", pass_through, TO_MLIR},
    {"testdata/cases/custom_ops.pbtxt", inspect,
     .reading.op_files = STRINGS("tests/lit/versions/Inputs/acme.pbtxt")},
    {"testdata/cases/frozen_bn_ref.pbtxt", pass_through, .step = graphferry_graph_repair},
    {"testdata/cases/removed_op.pbtxt", pass_through, .operand = "2.19"},
    {"tests/lit/inspect/Inputs/faults.pbtxt", inspect, .operand = "2.19"},
    {"tests/lit/versions/everything-at-once.pbtxt", inspect, .operand = NULL},
    {MODULE, pass_through, TO_MLIR, .reading.model.signature = "repeat",
     .step = graphferry_graph_infer_shapes},
    {"examples/stripes.pb", lower, TO_MLIR},
    {MODULE, lower, TO_MLIR, .reading.model.signature = "repeat"},
    {MODULE, lower, TO_MLIR, .reading.model.signature = "lookup"},
    {"testdata/models/written_table", keep_variables, TO_MLIR, .reading.model.whole_graph = true,
     .operand = "1.14"},
    {"testdata/models/no_signature", keep_variables, TO_MLIR, .reading.model.whole_graph = true,
     .operand = "2.4"},
    {MODULE, inspect, .reading.model.signature = "lookup"},
    {MODULE, compare, .reading.model.signature = "repeat", .operand = MODULE,
     .step = graphferry_graph_canonicalize},
    {"testdata/models/session/model.meta", pass_through, .reading.cut.outputs = STRINGS("y")},
    {"testdata/cases/saver_beside_model.pbtxt", pass_through, TO_MLIR, .writing.flat = true},
    {"testdata/cases/loop_with_unfetched_write.pbtxt", pass_through,
     .step = graphferry_graph_functionalize},
    {"testdata/cases/ref_in_branch.pbtxt", pass_through,
     .reading = {.model.explicit_state = true, .cut.outputs = STRINGS("set")}},
    {"testdata/cases/write_in_branch.pbtxt", pass_through, .reading.cut.set = STRINGS("p=true")},
    {"testdata/models/training_batch_norm", pass_through, TO_MLIR},
    {"testdata/models/objects", pass_through, .reading.model.signature = "inner.f:0"},
    {"testdata/models/objects", pass_through, .reading.model.signature = "price"},
    {LOOP, .translating = {.upgrade_legacy = true, .infer_shapes = true, .print_locations = true}},
    {"testdata/golden/v1_loop.expected.mlir", .translating.to_graph_def = true},
};

size_t job_count(void) {
  return COUNT_OF(jobs);
}

const char *job_input(size_t index) {
  return jobs[index].input;
}

graphferry_status job_run(size_t index, graphferry_sink sink, graphferry_error *error) {
  const job *self = &jobs[index];
  if (!self->end) return graphferry_translate(self->input, &self->translating, sink, error);
  graphferry_graph *graph;
  graphferry_status status = graphferry_graph_load(self->input, &self->reading, &graph, error);
  if (status == GRAPHFERRY_OK && self->step) status = self->step(graph, NULL, error);
  if (status == GRAPHFERRY_OK) status = self->end(self, graph, sink, error);
  graphferry_graph_destroy(graph);
  return status;
}

static int add_to_hash(void *user, const void *bytes, size_t size) {
  uint64_t *hash = user;
  for (size_t i = 0; i < size; i++) *hash = *hash * 1099511628211U + ((const uint8_t *)bytes)[i];
  return 0;
}

graphferry_sink hashing_sink(uint64_t *hash) {
  *hash = 1;
  return (graphferry_sink){add_to_hash, hash};
}
