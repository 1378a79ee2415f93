#include <string.h>
#include <sys/stat.h>

#include "cli/comparing.h"

static const cli_option options[] = {
    {"json", NULL, "Write the differences as JSON."},
    {0},
};

typedef struct job {
  const char *paths[2];
  cli_input sides[2];
  graphferry_diff_options options;
  graphferry_report_style style;
  graphferry_diff *diff;
} job;

static graphferry_status compare(void *user, graphferry_sink sink, graphferry_error *error) {
  job *self = user;
  graphferry_status status = self->sides[0].graph
                                 ? graphferry_graph_diff(self->sides[0].graph, self->sides[1].graph,
                                                         &self->options, &self->diff, error)
                                 : graphferry_model_diff(self->sides[0].model, self->sides[1].model,
                                                         &self->options, &self->diff, error);
  if (status != GRAPHFERRY_OK) return status;
  return graphferry_diff_write(self->diff, self->paths[0], self->paths[1], self->style, sink,
                               error);
}

static bool is_folder(const char *path) {
  struct stat found;
  return stat(path, &found) == 0 && S_ISDIR(found.st_mode);
}

/* Two models are compared whole, unless an option asks for a graph of each. */
static int load(const cli_arguments *arguments, job *self) {
  bool freezes = cli_asks_to_freeze(arguments);
  graphferry_error error;
  graphferry_read_options reading[2];
  for (int side = 0; side < 2; side++) {
    cli_input *input = &self->sides[side];
    reading[side] = cli_read_options(arguments, self->paths[side]);
    reading[side].model.allow_checkpoint = true;
    reading[side].model.any_tags = !freezes && is_folder(self->paths[!side]);
    graphferry_status status =
        graphferry_load(self->paths[side], &reading[side], &input->model, &input->graph, &error);
    if (status != GRAPHFERRY_OK) return cli_report(self->paths[side], status, &error);
  }
  freezes |= self->sides[0].graph || self->sides[1].graph;
  for (int side = 0; freezes && side < 2; side++) {
    cli_input *input = &self->sides[side];
    graphferry_status status =
        input->model ? graphferry_model_freeze(input->model, &reading[side], &input->graph, &error)
                     : GRAPHFERRY_OK;
    if (status != GRAPHFERRY_OK) return cli_report(self->paths[side], status, &error);
  }
  return EXIT_YES;
}

static int load_and_compare(const cli_arguments *arguments, job *self) {
  if (!cli_add_diff_options(arguments, &self->options)) return EXIT_TROUBLE;
  if (strcmp(self->paths[0], "-") == 0 && strcmp(self->paths[1], "-") == 0)
    return cli_fail("only one of the graphs can come from standard input");
  graphferry_error error;
  if (load(arguments, self) != EXIT_YES) return EXIT_TROUBLE;
  /* A model may be compared with what was frozen from it, so one model is enough. */
  if (cli_check_model_options(arguments, cli_input_graph(&self->sides[0]), &error) !=
          GRAPHFERRY_OK &&
      cli_check_model_options(arguments, cli_input_graph(&self->sides[1]), &error) != GRAPHFERRY_OK)
    return cli_report(self->paths[1], GRAPHFERRY_INVALID_ARGUMENT, &error);
  int exit_status = cli_write(NULL, NULL, compare, self);
  return exit_status == EXIT_YES && graphferry_diff_count(self->diff) ? EXIT_NO : exit_status;
}

static int run(const cli_arguments *arguments) {
  job self = {
      .paths = {cli_operand(arguments, 0), cli_operand(arguments, 1)},
      .style = cli_has(arguments, "json") ? GRAPHFERRY_REPORT_JSON
               : cli_use_color()          ? GRAPHFERRY_REPORT_COLORED_TEXT
                                          : GRAPHFERRY_REPORT_TEXT,
  };
  int exit_status = load_and_compare(arguments, &self);
  graphferry_diff_destroy(self.diff);
  for (int side = 0; side < 2; side++) cli_input_release(&self.sides[side]);
  cli_release_diff_options(&self.options);
  return exit_status;
}

// NOLINTNEXTLINE(misc-use-internal-linkage): main.c lists it.
const cli_command diff_command = {
    .name = "diff",
    .operands = "A B",
    .summary = "List all that differs between two graphs or models",
    .description =
        "A and B are each a GraphDef, MLIR, SavedModel, MetaGraph or checkpoint. Two models are "
        "compared whole, with all their signatures, variables and assets, unless --signature or a "
        "cut asks for them frozen. Only spelling is ignored: "
        "order, tensor encoding, spelt-out defaults, x:0 for x, debug info, and the numeric "
        "suffixes of function names. The exit status is 0 if they are equal and 1 if not.",
    .examples = "graphferry diff model.pb model.mlir\n"
                "graphferry diff old.pb new.pb --atol 1e-6 --ignore versions,devices\n"
                "graphferry diff old.pb new.pb --ignore names --ignore 'attr:_*' --json\n",
    .options = (const cli_option *const[]){cli_comparing_options, options, cli_cut_options,
                                           cli_model_options, cli_op_options, NULL},
    .rank = 6,
    .run = run,
};
