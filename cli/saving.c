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

typedef graphferry_status graph_change(const saving *job, graphferry_error *error);

static graphferry_status apply_steps(const saving *job, graphferry_error *error) {
  return cli_apply_steps(job->arguments, job->graph, &job->reading.listener, error);
}

static graphferry_status record_shapes(const saving *job, graphferry_error *error) {
  return graphferry_graph_record_shapes(job->graph, &job->reading.listener, error);
}

static graphferry_status change_graph(saving *job, graph_change *change, graphferry_error *error) {
  graphferry_model *changed;
  graphferry_graph_destroy(job->graph);
  graphferry_status status =
      graphferry_graph_clone(graphferry_model_graph(job->model), &job->graph, error);
  if (status == GRAPHFERRY_OK) status = change(job, error);
  if (status != GRAPHFERRY_OK) return status;
  return replace_model(job, graphferry_model_with_graph(job->model, job->graph, &changed, error),
                       &changed);
}

static graphferry_status change_whole_model(saving *job, graphferry_error *error) {
  const char *refused = CLI_FIRST_GIVEN(job->arguments, frozen_only_options);
  if (!refused)
    return cli_has_steps(job->arguments) ? change_graph(job, apply_steps, error) : GRAPHFERRY_OK;
  *error = (graphferry_error){0};
  (void)snprintf(error->message, sizeof error->message,
                 "--%s is for a frozen graph; say with --signature or --outputs what to freeze",
                 refused);
  return GRAPHFERRY_INVALID_ARGUMENT;
}

static graphferry_status wrap_graph(saving *job, graphferry_error *error) {
  graphferry_status status = apply_steps(job, error);
  if (status != GRAPHFERRY_OK) return status;
  return graphferry_model_wrap(job->graph, &job->reading.listener, &job->model, error);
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
  status = job->model ? change_whole_model(job, error) : wrap_graph(job, error);
  const char *target = cli_value(job->arguments, "target");
  graphferry_model *changed;
  if (status == GRAPHFERRY_OK && target)
    status = replace_model(
        job, graphferry_model_retarget(job->model, target, &job->reading.listener, &changed, error),
        &changed);
  if (status != GRAPHFERRY_OK || !cli_has(job->arguments, "infer-shapes")) return status;
  return change_graph(job, record_shapes, error);
}

graphferry_status cli_make_model(const cli_arguments *arguments, const char *path,
                                 graphferry_model **out, graphferry_error *error) {
  saving job = {&convert_command, arguments, cli_read_options(arguments, path), NULL, NULL};
  graphferry_status status = make_model(&job, path, error);
  graphferry_graph_destroy(job.graph);
  *out = job.model;
  return status;
}

/* Copies `path` or, if that `is_file`, its folder. False if it does not fit. */
static bool copy_folder(const char *path, bool is_file, char out[FILENAME_MAX]) {
  int size = (int)(is_file ? (size_t)(file_name(path) - path) : strlen(path));
  return snprintf(out, FILENAME_MAX, "%.*s", size ? size : 1, size ? path : ".") < FILENAME_MAX;
}

int cli_run_saving(const cli_command *command, const cli_arguments *arguments) {
  const char *input = cli_operand(arguments, 0), *path = cli_value(arguments, "o");
  if (!path || strcmp(path, "-") == 0) return cli_fail("a SavedModel is a folder; name it with -o");
  char folder[FILENAME_MAX], input_folder[FILENAME_MAX];
  struct stat found;
  if (!copy_folder(path, names_message(path), folder) ||
      !copy_folder(input, stat(input, &found) != 0 || !S_ISDIR(found.st_mode), input_folder))
    return cli_fail("a path is too long");

  /* What it holds is left to the end of the process, which frees it faster than we could. */
  static saving job;
  job = (saving){command, arguments, cli_read_options(arguments, input), NULL, NULL};
  graphferry_save_options options = {.as_text = strcmp(file_name(path), "saved_model.pbtxt") == 0,
                                     .listener = job.reading.listener};
  options.model_folder =
      job.reading.model.model_folder ? job.reading.model.model_folder : input_folder;
  graphferry_error error;
  graphferry_status status = make_model(&job, input, &error);
  if (status == GRAPHFERRY_OK) status = graphferry_model_save(job.model, folder, &options, &error);
  return cli_report(input, status, &error);
}
