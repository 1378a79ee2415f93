/* convert and export, where the result is a SavedModel. */
#include <string.h>
#include <sys/stat.h>

#include "cli/translation.h"

/* These rename or remove what the rest of a whole model names, or miss its calls of functions. */
static const char *const frozen_only_options[] = {"functionalize", "canonical", "optimize",
                                                  "infer-shapes"};

static const char *file_name(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}

static bool names_message(const char *path) {
  return strcmp(file_name(path), "saved_model.pb") == 0 ||
         strcmp(file_name(path), "saved_model.pbtxt") == 0;
}

bool cli_wants_saved_model(const cli_arguments *arguments) {
  const char *path = cli_value(arguments, "o"), *format = cli_value(arguments, "format");
  if (format) return strcmp(format, "saved-model") == 0;
  struct stat found;
  return path && *path &&
         (!*file_name(path) || names_message(path) ||
          (strcmp(path, "-") != 0 && stat(path, &found) == 0 && S_ISDIR(found.st_mode)));
}

typedef struct saving {
  const cli_command *command;
  const cli_arguments *arguments;
  graphferry_read_options reading;
  graphferry_graph *graph;
  graphferry_model *model;
} saving;

static graphferry_status replace_model(saving *job, graphferry_status status,
                                       graphferry_model *const *changed) {
  if (status != GRAPHFERRY_OK) return status;
  graphferry_model_destroy(job->model);
  job->model = *changed;
  return status;
}

static graphferry_status change_whole_model(saving *job, graphferry_error *error) {
  const graphferry_listener *listener = &job->reading.listener;
  const char *target = cli_value(job->arguments, "target");
  const char *refused = CLI_FIRST_GIVEN(job->arguments, frozen_only_options);
  if (refused) {
    *error = (graphferry_error){0};
    (void)snprintf(error->message, sizeof error->message,
                   "--%s is for a frozen graph; say with --signature or --outputs what to freeze",
                   refused);
    return GRAPHFERRY_INVALID_ARGUMENT;
  }
  graphferry_model *changed;
  graphferry_status status = GRAPHFERRY_OK;
  if (cli_has_steps(job->arguments)) {
    status = graphferry_graph_clone(graphferry_model_graph(job->model), &job->graph, error);
    if (status == GRAPHFERRY_OK)
      status = cli_apply_steps(job->arguments, job->graph, listener, error);
    if (status == GRAPHFERRY_OK)
      status = replace_model(
          job, graphferry_model_with_graph(job->model, job->graph, &changed, error), &changed);
  }
  if (status != GRAPHFERRY_OK || !target) return status;
  return replace_model(
      job, graphferry_model_retarget(job->model, target, listener, &changed, error), &changed);
}

static graphferry_status wrap_graph(saving *job, graphferry_error *error) {
  const graphferry_listener *listener = &job->reading.listener;
  const char *target = cli_value(job->arguments, "target");
  graphferry_status status = cli_apply_steps(job->arguments, job->graph, listener, error);
  if (status == GRAPHFERRY_OK && target)
    status = graphferry_graph_retarget(job->graph, target, listener, error);
  if (status == GRAPHFERRY_OK && cli_has(job->arguments, "infer-shapes"))
    status = graphferry_graph_record_shapes(job->graph, listener, error);
  if (status != GRAPHFERRY_OK) return status;
  return graphferry_model_wrap(job->graph, listener, &job->model, error);
}

static graphferry_status make_model(saving *job, const char *path, graphferry_error *error) {
  job->reading.model.any_tags = true;
  graphferry_status status;
  if (cli_asks_to_freeze(job->arguments)) {
    job->reading.model.any_tags = false;
    status = graphferry_graph_load(path, &job->reading, &job->graph, error);
  } else {
    status = graphferry_load(path, &job->reading, &job->model, &job->graph, error);
  }
  if (status == GRAPHFERRY_OK)
    status = cli_check_input(job->command, job->arguments,
                             job->model ? graphferry_model_graph(job->model) : job->graph, error);
  if (status != GRAPHFERRY_OK) return status;
  return job->model ? change_whole_model(job, error) : wrap_graph(job, error);
}

graphferry_status cli_make_model(const cli_arguments *arguments, const char *path,
                                 graphferry_model **out, graphferry_error *error) {
  saving job = {&convert_command, arguments, cli_read_options(arguments, path), NULL, NULL};
  graphferry_status status = make_model(&job, path, error);
  graphferry_graph_destroy(job.graph);
  *out = job.model;
  return status;
}

int cli_run_saving(const cli_command *command, const cli_arguments *arguments) {
  const char *input = cli_operand(arguments, 0), *path = cli_value(arguments, "o");
  if (!path || strcmp(path, "-") == 0) return cli_fail("a SavedModel is a folder; name it with -o");
  char folder[FILENAME_MAX];
  int size = (int)(names_message(path) ? (size_t)(file_name(path) - path) : strlen(path));
  if (snprintf(folder, sizeof folder, "%.*s", size ? size : 1, size ? path : ".") >= FILENAME_MAX)
    return cli_fail("the path of -o is too long");

  /* What it holds is left to the end of the process, which frees it faster than we could. */
  static saving job;
  job = (saving){command, arguments, cli_read_options(arguments, input), NULL, NULL};
  graphferry_save_options options = {.as_text = strcmp(file_name(path), "saved_model.pbtxt") == 0,
                                     .listener = job.reading.listener};
  graphferry_error error;
  graphferry_status status = make_model(&job, input, &error);
  if (status == GRAPHFERRY_OK) status = graphferry_model_save(job.model, folder, &options, &error);
  return cli_report(input, status, &error);
}
