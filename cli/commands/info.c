#include "cli/cli.h"

static const cli_option options[] = {
    {"json", NULL, "Write JSON, in which no list is cut short."},
    {0},
};

static graphferry_status write_info(void *user, graphferry_sink sink, graphferry_error *error) {
  const cli_arguments *arguments = user;
  const char *path = cli_operand(arguments, 0);
  graphferry_read_options reading = cli_read_options(arguments, path);
  /* A model is shown as it is, unless an option says how to freeze it. */
  reading.model.whole_graph |= !reading.model.signature && !reading.cut.outputs.count;
  reading.model.allow_checkpoint = true;
  graphferry_report_style style =
      cli_has(arguments, "json") ? GRAPHFERRY_REPORT_JSON : GRAPHFERRY_REPORT_TEXT;
  cli_input input;
  graphferry_info *info = NULL;
  graphferry_status status =
      cli_load(arguments, &reading, cli_asks_to_freeze(arguments), &input, error);
  if (status == GRAPHFERRY_OK)
    status = input.model ? graphferry_model_info(input.model, input.graph, &info, NULL, error)
                         : graphferry_graph_info(input.graph, &info, NULL, error);
  if (status == GRAPHFERRY_OK) status = graphferry_info_write(info, style, sink, error);
  graphferry_info_destroy(info);
  cli_input_release(&input);
  return status;
}

static int run(const cli_arguments *arguments) {
  return cli_write(NULL, cli_operand(arguments, 0), write_info, (void *)arguments);
}

// NOLINTNEXTLINE(misc-use-internal-linkage): main.c lists it.
const cli_command info_command = {
    .name = "info",
    .operands = "IN",
    .summary = "Show what is in a graph, and which release wrote it",
    .description =
        "IN is a GraphDef, MLIR, SavedModel, MetaGraph or checkpoint; - is standard input. It "
        "shows the "
        "format, "
        "versions, likely inputs and outputs, ops, functions, devices and weights, also of a graph "
        "that TensorFlow would refuse. A model is shown whole, with its signatures, unless "
        "--signature or --outputs asks for it frozen.",
    .examples = "graphferry info model.pb\n"
                "graphferry info saved_model/ --json\n",
    .options = (const cli_option *const[]){options, cli_cut_options, cli_model_options,
                                           cli_op_options, NULL},
    .rank = 5,
    .run = run,
};
