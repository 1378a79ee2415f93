/* The options and steps that commands share for their input and output. */
#include "cli/cli.h"

const cli_option cli_output_options[] = {
    {"o", "OUT", "Write to OUT, compressed if it ends in .gz, and not to standard output."},
    {0},
};

const cli_option cli_op_options[] = {
    {"ops", "FILE", "Take more op definitions from an OpList, binary or text. May be repeated."},
    {"entry", "NAME",
     "The function of an MLIR input to take as the graph. Default: @main, or the only public one."},
    {0},
};

const cli_option cli_model_options[] = {
    {"signature", "NAME",
     "The signature to freeze, or a function of the saved object, such as encoder.call. Default: "
     "serving_default, or the only one."},
    {"tags", "A,B", "The MetaGraph to take from a SavedModel that has several."},
    {"checkpoint", "PREFIX",
     "The checkpoint to read, also for a GraphDef. Default: the one beside the model."},
    MODEL_FOLDER_OPTION,
    {"whole-graph", NULL, "Take a model's GraphDef as it is, without freezing."},
    {0},
};

const cli_option cli_state_options[] = {
    {"set", "NAME=VALUE",
     "Fix an input to a constant, as in training=false or size=[2,3], and prune what is then dead. "
     "May be repeated."},
    {"explicit-state", NULL, "Make each variable that is written a further input and output."},
    {0},
};

const cli_option cli_cut_options[] = {
    {"inputs", "A,B:1", "Feed these tensors: they become the inputs."},
    {"outputs", "Y,Z:1", "Fetch these tensors, and prune all that they do not need."},
    {"control-outputs", "N,M", "Keep these nodes too, and have them run."},
    {"input-types", "TYPES",
     "A type for each input, as in DT_FLOAT,DT_INT32. Default, also for an empty entry: the "
     "graph's."},
    {"input-shapes", "SHAPES",
     "A shape for each input, as in '?,224,224,3:*:', where ? is an unknown size, * an unknown "
     "rank and nothing a scalar. Default: the graph's."},
    {0},
};

graphferry_read_options cli_read_options(const cli_arguments *arguments, const char *path) {
  return (graphferry_read_options){
      .op_files = cli_list(arguments, "ops", '\0'),
      .entry = cli_value(arguments, "entry"),
      .model = {.signature = cli_value(arguments, "signature"),
                .tags = cli_list(arguments, "tags", ','),
                .checkpoint = cli_value(arguments, "checkpoint"),
                .model_folder = cli_value(arguments, "model-folder"),
                .whole_graph = cli_has(arguments, "whole-graph"),
                .explicit_state = cli_has(arguments, "explicit-state")},
      .cut = {.inputs = cli_list(arguments, "inputs", ','),
              .input_types = cli_list(arguments, "input-types", ','),
              .input_shapes = cli_list(arguments, "input-shapes", ':'),
              .outputs = cli_list(arguments, "outputs", ','),
              .control_outputs = cli_list(arguments, "control-outputs", ','),
              .set = cli_list(arguments, "set", '\0')},
      .listener = cli_listener(path),
  };
}

graphferry_status cli_check_model_options(const cli_arguments *arguments,
                                          const graphferry_graph *graph, graphferry_error *error) {
  bool needs_model = cli_has(arguments, "signature") || cli_has(arguments, "tags") ||
                     cli_has(arguments, "checkpoint") || cli_has(arguments, "explicit-state");
  if (graphferry_graph_is_of_model(graph) || !needs_model) return GRAPHFERRY_OK;
  *error =
      (graphferry_error){.message = "--signature and --tags are for a SavedModel or a .meta file, "
                                    "and --checkpoint and --explicit-state also for a GraphDef "
                                    "with variables; this is neither, so nothing would be frozen"};
  return GRAPHFERRY_INVALID_ARGUMENT;
}

bool cli_asks_to_freeze(const cli_arguments *arguments) {
  static const char *const options[] = {"signature",   "inputs",       "outputs", "control-outputs",
                                        "input-types", "input-shapes", "set",     "explicit-state"};
  return CLI_FIRST_GIVEN(arguments, options) != NULL;
}

graphferry_status cli_load(const cli_arguments *arguments, const graphferry_read_options *reading,
                           bool freezes, cli_input *out, graphferry_error *error) {
  graphferry_status status =
      graphferry_load(cli_operand(arguments, 0), reading, &out->model, &out->graph, error);
  if (status == GRAPHFERRY_OK)
    status = cli_check_model_options(arguments, cli_input_graph(out), error);
  if (status != GRAPHFERRY_OK || !out->model || !freezes) return status;
  return graphferry_model_freeze(out->model, reading, &out->graph, error);
}

graphferry_graph *cli_load_despite_writes(const char *path, graphferry_read_options reading) {
  graphferry_graph *graph = NULL;
  graphferry_error ignored;
  reading.model.explicit_state = true;
  reading.listener.message = NULL;
  (void)graphferry_graph_load(path, &reading, &graph, &ignored);
  return graph;
}

const graphferry_graph *cli_input_graph(const cli_input *input) {
  return input->graph ? input->graph : graphferry_model_graph(input->model);
}

void cli_input_release(cli_input *input) {
  graphferry_graph_destroy(input->graph);
  graphferry_model_destroy(input->model);
}

/* Tells a failure to write from a failure of the input. */
typedef struct watched_sink {
  graphferry_sink sink;
  bool failed;
} watched_sink;

static int write_watched(void *user, const void *bytes, size_t size) {
  watched_sink *watched = user;
  int failure = watched->sink.write(watched->sink.user, bytes, size);
  watched->failed |= failure != 0;
  return failure;
}

int cli_write(const char *output_path, const char *input_path, cli_producer *produce, void *user) {
  if (!output_path) output_path = "-";
  const char *shown_path = output_path[0] == '-' && !output_path[1] ? "<stdout>" : output_path;
  graphferry_error error;
  graphferry_output *output;
  graphferry_status status = graphferry_output_open(output_path, &output, &error);
  if (status != GRAPHFERRY_OK) return cli_report(shown_path, status, &error);

  watched_sink watched = {graphferry_output_sink(output), false};
  cli_guard_output(output);
  status = produce(user, (graphferry_sink){write_watched, &watched}, &error);
  cli_guard_output(NULL);
  if (status == GRAPHFERRY_OK)
    return cli_report(shown_path, graphferry_output_commit(output, &error), &error);
  graphferry_output_discard(output);
  return cli_report(watched.failed ? shown_path : input_path, status, &error);
}
