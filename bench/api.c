/* Does one job of the benchmark through the C API, and prints the seconds that it took.
 * Usage: api STEP IN OUT, where OUT's extension gives the format. */
#include <stdio.h>
#include <string.h>
#include <time.h>

#include <graphferry/graphferry.h>

typedef struct timed_job {
  const char *step, *in, *out;
  graphferry_sink sink;
  graphferry_graph *graph, *other_graph;
  graphferry_model *model, *new_model;
  graphferry_check *check;
  graphferry_diff *diff;
  graphferry_error error;
} timed_job;

static const graphferry_cut x_to_y = {.inputs = {(const char *[]){"x"}, 1},
                                      .outputs = {(const char *[]){"y"}, 1}};

static bool is(const timed_job *job, const char *step) {
  return strcmp(job->step, step) == 0;
}

static graphferry_status save_model(timed_job *job) {
  graphferry_status status = graphferry_model_load(job->in, NULL, &job->model, &job->error);
  if (status == GRAPHFERRY_OK && is(job, "save-for-2.4"))
    status = graphferry_model_retarget(job->model, "2.4", NULL, &job->new_model, &job->error);
  if (status != GRAPHFERRY_OK) return status;
  const graphferry_model *model = job->new_model ? job->new_model : job->model;
  return graphferry_model_save(model, job->out, NULL, &job->error);
}

static graphferry_status compare(timed_job *job) {
  graphferry_diff_options options = {.ignore_names = is(job, "diff-structure")};
  graphferry_status status =
      graphferry_graph_load("sorted.pb", NULL, &job->other_graph, &job->error);
  if (status != GRAPHFERRY_OK) return status;
  return graphferry_graph_diff(job->graph, job->other_graph, &options, &job->diff, &job->error);
}

static graphferry_status apply_pass(timed_job *job) {
  graphferry_graph *graph = job->graph;
  graphferry_error *error = &job->error;
  if (is(job, "optimize")) return graphferry_graph_optimize(graph, NULL, error);
  if (is(job, "target")) return graphferry_graph_retarget(graph, "1.14", NULL, error);
  if (is(job, "canonical")) return graphferry_graph_canonicalize(graph, NULL, error);
  if (is(job, "shapes")) return graphferry_graph_infer_shapes(graph, NULL, error);
  return GRAPHFERRY_OK;
}

static graphferry_status write_result(timed_job *job) {
  graphferry_error *error = &job->error;
  graphferry_format format = GRAPHFERRY_FORMAT_GRAPH_TEXT;
  (void)graphferry_format_of_path(job->out, &format);
  if (is(job, "reprint"))
    return graphferry_reprint(job->in, NULL, format, NULL, job->sink, NULL, error);
  if (is(job, "keep-variables")) {
    graphferry_status status = graphferry_model_load(job->in, NULL, &job->model, error);
    if (status != GRAPHFERRY_OK) return status;
    return graphferry_model_write(job->model, format, NULL, job->sink, error);
  }
  if (is(job, "translate")) {
    graphferry_translate_options options = {.to_graph_def = format == GRAPHFERRY_FORMAT_GRAPH_TEXT,
                                            .print_locations = true};
    return graphferry_translate(job->in, &options, job->sink, error);
  }

  graphferry_read_options reading = {0};
  if (is(job, "cut") || is(job, "flat") || is(job, "lower")) reading.cut = x_to_y;
  graphferry_status status = graphferry_graph_load(job->in, &reading, &job->graph, error);
  if (status == GRAPHFERRY_OK) status = apply_pass(job);
  if (status != GRAPHFERRY_OK) return status;
  if (is(job, "diff") || is(job, "diff-structure")) return compare(job);
  if (is(job, "check")) return graphferry_graph_check(job->graph, NULL, &job->check, NULL, error);
  if (is(job, "draw")) return graphferry_graph_draw(job->graph, NULL, job->sink, error);
  if (is(job, "info"))
    return graphferry_graph_write_info(job->graph, GRAPHFERRY_REPORT_TEXT, job->sink, error);
  graphferry_write_options writing = {.pretty = is(job, "pretty"),
                                      .flat = is(job, "flat"),
                                      .lower = is(job, "lower"),
                                      .dialect = is(job, "tfg") ? GRAPHFERRY_DIALECT_TFG
                                                                : GRAPHFERRY_DIALECT_TF};
  return graphferry_graph_write(job->graph, format, &writing, job->sink, error);
}

static graphferry_status write_file(timed_job *job) {
  graphferry_output *output = NULL;
  graphferry_status status = graphferry_output_open(job->out, &output, &job->error);
  if (status != GRAPHFERRY_OK) return status;
  job->sink = graphferry_output_sink(output);
  status = write_result(job);
  if (status == GRAPHFERRY_OK) return graphferry_output_commit(output, &job->error);
  graphferry_output_discard(output);
  return status;
}

static double now(void) {
  struct timespec time;
  (void)clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + ((double)time.tv_nsec / 1e9);
}

int main(int argc, char **argv) {
  if (argc != 4) {
    (void)fputs("usage: api STEP IN OUT\n", stderr);
    return 2;
  }
  timed_job job = {.step = argv[1], .in = argv[2], .out = argv[3]};
  double start = now();
  bool saves = is(&job, "save") || is(&job, "save-for-2.4");
  graphferry_status status = saves ? save_model(&job) : write_file(&job);
  graphferry_diff_destroy(job.diff);
  graphferry_check_destroy(job.check);
  graphferry_model_destroy(job.new_model);
  graphferry_model_destroy(job.model);
  graphferry_graph_destroy(job.other_graph);
  graphferry_graph_destroy(job.graph);
  if (status == GRAPHFERRY_OK)
    printf("%.6f\n", now() - start);
  else
    (void)fprintf(stderr, "api: %s\n", job.error.message);
  return status != GRAPHFERRY_OK;
}
