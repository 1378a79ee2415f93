#include "cli/translation.h"

#include <string.h>

const cli_option cli_format_options[] = {
    {"format", "EXTENSION",
     "Write as a file with this extension would be: mlir or mlirbc, pb or pbtxt; or as a folder: "
     "saved-model. Default: by the "
     "extension of OUT, saved-model for DIR/ and DIR/saved_model.pb, or else text."},
    {0},
};

const cli_option cli_functionalize_options[] = {
    {"functionalize", NULL, "Turn Switch and Merge into If and While."},
    {0},
};

const cli_option cli_optimize_options[] = {
    {"optimize", NULL,
     "Simplify for inference: inline calls, fold constants and batch norms, and remove dead "
     "branches. Only the inputs and outputs are sure to stay."},
    {0},
};

const cli_option cli_graph_def_options[] = {
    {"clear-devices", NULL, "Remove the device of every node."},
    {"infer-shapes", NULL, "Write the inferred shapes of each node in its _output_shapes."},
    {0},
};

const cli_option cli_target_options[] = {
    {"target", "RELEASE",
     "Rewrite the graph so that this TensorFlow release, such as 1.14, runs it alike."},
    {0},
};

/* In the order in which they apply. --target and --infer-shapes come after them all. */
static const struct {
  const char *option;
  graphferry_status (*apply)(graphferry_graph *graph, const graphferry_listener *listener,
                             graphferry_error *error);
} steps[] = {
    {"repair", graphferry_graph_repair},
    {"clear-devices", graphferry_graph_clear_devices},
    {"functionalize", graphferry_graph_functionalize},
    {"flat", graphferry_graph_flatten}, /* So that shapes are inferred after it. */
    {"optimize", graphferry_graph_optimize},
    {"canonical", graphferry_graph_canonicalize},
};

typedef struct translation {
  const cli_command *command;
  const cli_arguments *arguments;
  const char *input_path;
  graphferry_format format;
  bool is_last_job;
  graphferry_graph *graph, *uncleaned;
} translation;

static bool is_mlir(graphferry_format format) {
  return format == GRAPHFERRY_FORMAT_MLIR_TEXT || format == GRAPHFERRY_FORMAT_MLIR_BYTECODE;
}

static graphferry_status refuse(graphferry_error *error, const char *message) {
  *error = (graphferry_error){0};
  (void)snprintf(error->message, sizeof error->message, "%s", message);
  return GRAPHFERRY_INVALID_ARGUMENT;
}

graphferry_status cli_check_input(const cli_command *command, const cli_arguments *arguments,
                                  const graphferry_graph *graph, graphferry_error *error) {
  bool from_mlir = is_mlir(graphferry_graph_format(graph));
  if (command == &export_command && !from_mlir)
    return refuse(error, "this is a graph, not MLIR; `graphferry import` turns it into MLIR, and "
                         "`graphferry convert` into another GraphDef");
  return cli_check_model_options(arguments, graph, error);
}

bool cli_has_steps(const cli_arguments *arguments) {
  for (size_t i = 0; i < sizeof steps / sizeof *steps; i++)
    if (cli_has(arguments, steps[i].option)) return true;
  return false;
}

graphferry_status cli_apply_steps(const cli_arguments *arguments, graphferry_graph *graph,
                                  const graphferry_listener *listener, graphferry_error *error) {
  graphferry_status status = GRAPHFERRY_OK;
  for (size_t i = 0; i < sizeof steps / sizeof *steps && status == GRAPHFERRY_OK; i++)
    if (cli_has(arguments, steps[i].option)) status = steps[i].apply(graph, listener, error);
  return status;
}

static graphferry_status apply_steps(const translation *job, const graphferry_listener *listener,
                                     graphferry_error *error) {
  graphferry_status status = cli_check_input(job->command, job->arguments, job->graph, error);
  if (status == GRAPHFERRY_OK)
    status = cli_apply_steps(job->arguments, job->graph, listener, error);
  const char *target = cli_value(job->arguments, "target");
  if (status == GRAPHFERRY_OK && target)
    status = graphferry_graph_retarget(job->graph, target, listener, error);
  if (status != GRAPHFERRY_OK || !cli_has(job->arguments, "infer-shapes")) return status;
  return is_mlir(job->format) ? graphferry_graph_infer_shapes(job->graph, listener, error)
                              : graphferry_graph_record_shapes(job->graph, listener, error);
}

/* Whether an input of MLIR is to stay as it is. Any other option needs a graph made of it. */
static bool only_reprints(const translation *job) {
  static const char *const harmless[] = {"o", "format", "pretty", "ops"};
  for (const cli_option *const *table = job->command->options; *table; table++) {
    for (const cli_option *option = *table; option->name; option++) {
      bool changes = cli_has(job->arguments, option->name);
      for (size_t i = 0; i < sizeof harmless / sizeof *harmless; i++)
        changes &= strcmp(option->name, harmless[i]) != 0;
      if (changes) return false;
    }
  }
  return job->command == &import_command;
}

static graphferry_status import_model(const translation *job,
                                      const graphferry_read_options *reading, graphferry_sink sink,
                                      graphferry_error *error) {
  graphferry_model_write_options writing = {
      .exported_names = {&reading->model.signature, reading->model.signature != NULL},
      .inputs = reading->cut.inputs,
      .outputs = reading->cut.outputs,
      .pretty = cli_has(job->arguments, "pretty"),
      .flat = cli_has(job->arguments, "flat"),
      .infer_shapes = cli_has(job->arguments, "infer-shapes"),
      .listener = reading->listener};
  graphferry_model *model;
  graphferry_status status = graphferry_model_load(job->input_path, reading, &model, error);
  if (status == GRAPHFERRY_OK)
    status = graphferry_model_write(model, job->format, &writing, sink, error);
  graphferry_model_destroy(model);
  return status;
}

static int write_nothing(void *user, const void *bytes, size_t size) {
  (void)user, (void)bytes, (void)size;
  return 0;
}

/* A sound model that cannot be frozen cannot be lowered, which is an answer and no trouble. */
static graphferry_status list_other_refusals(translation *job, graphferry_read_options reading,
                                             const graphferry_write_options *writing) {
  graphferry_error ignored;
  if ((job->graph = cli_load_despite_writes(job->input_path, reading)))
    (void)graphferry_graph_write(job->graph, GRAPHFERRY_FORMAT_MLIR_BYTECODE, writing,
                                 (graphferry_sink){.write = write_nothing}, &ignored);
  return GRAPHFERRY_INCOMPATIBLE;
}

static graphferry_status translate(void *user, graphferry_sink sink, graphferry_error *error) {
  translation *job = user;
  graphferry_read_options reading = cli_read_options(job->arguments, job->input_path);
  if (cli_has(job->arguments, "keep-variables")) return import_model(job, &reading, sink, error);
  graphferry_write_options writing = {.pretty = cli_has(job->arguments, "pretty"),
                                      .flat = cli_has(job->arguments, "flat"),
                                      .lower = job->command == &lower_command,
                                      .listener = reading.listener,
                                      .uncleaned = job->is_last_job ? &job->uncleaned : NULL};
  const char *dialect = cli_value(job->arguments, "dialect");
  if (dialect && strcmp(dialect, "tfg") == 0)
    writing.dialect = GRAPHFERRY_DIALECT_TFG;
  else if (dialect && strcmp(dialect, "tf") != 0)
    return refuse(error, "--dialect takes tf or tfg");
  if (writing.flat && writing.dialect == GRAPHFERRY_DIALECT_TFG)
    return refuse(error, "--flat is a form of the tf dialect, so it does not go with TFG");
  reading.defer_cleanup = job->is_last_job;
  graphferry_status status =
      only_reprints(job) ? graphferry_reprint(job->input_path, &reading, job->format, &writing,
                                              sink, &job->graph, error)
                         : graphferry_graph_load(job->input_path, &reading, &job->graph, error);
  if (writing.lower && status == GRAPHFERRY_UNSUPPORTED)
    return list_other_refusals(job, reading, &writing);
  if (status != GRAPHFERRY_OK || !job->graph) return status;
  status = apply_steps(job, &reading.listener, error);
  if (status != GRAPHFERRY_OK) return status;
  return graphferry_graph_write(job->graph, job->format, &writing, sink, error);
}

graphferry_status cli_translate(const cli_command *command, const cli_arguments *arguments,
                                const char *input_path, graphferry_format format,
                                graphferry_sink sink, graphferry_error *error) {
  translation job = {command, arguments, input_path, format, .is_last_job = false};
  graphferry_status status = translate(&job, sink, error);
  graphferry_graph_destroy(job.graph);
  return status;
}

static int choose_format(translation *job) {
  bool to_mlir = job->command == &import_command || job->command == &lower_command;
  const char *path = cli_value(job->arguments, "o"), *named = cli_value(job->arguments, "format");
  const char *choices = to_mlir ? "mlir or mlirbc" : "pb, pbtxt or saved-model";
  job->format = to_mlir ? GRAPHFERRY_FORMAT_MLIR_TEXT : GRAPHFERRY_FORMAT_GRAPH_TEXT;
  if (named) {
    char extension[16];
    (void)snprintf(extension, sizeof extension, ".%s", named);
    if (strchr(named, '.') || !graphferry_format_of_path(extension, &job->format))
      return cli_fail("--format takes %s, not '%s'", choices, named);
  } else if (path) {
    (void)graphferry_format_of_path(path, &job->format);
  }
  if (is_mlir(job->format) != to_mlir)
    return cli_fail("%s writes %s, which '%s' is not; use `graphferry %s` for that",
                    job->command->name, choices, named ? named : path,
                    to_mlir ? "convert" : "import");
  if (cli_has(job->arguments, "pretty") && job->format != GRAPHFERRY_FORMAT_MLIR_TEXT)
    return cli_fail("--pretty is a syntax for text, so it does not go with bytecode");
  return EXIT_YES;
}

int cli_run_translation(const cli_command *command, const cli_arguments *arguments) {
  if (command != &import_command && command != &lower_command && cli_wants_saved_model(arguments))
    return cli_run_saving(command, arguments);
  /* The graph is left to the end of the process, which frees it faster than we could. */
  static translation job;
  job = (translation){command, arguments, cli_operand(arguments, 0), .is_last_job = true};
  int exit_status = choose_format(&job);
  if (exit_status != EXIT_YES) return exit_status;
  return cli_write(cli_value(arguments, "o"), job.input_path, translate, &job);
}
