#include <string.h>

#include "cli/comparing.h"

static const cli_option options[] = {
    {"json", NULL, "Write the differences as JSON."},
    {0},
};

typedef struct job {
  const char *paths[2];
  graphferry_graph *graphs[2];
  graphferry_diff_options options;
  graphferry_report_style style;
  graphferry_diff *diff;
} job;

static graphferry_status compare(void *user, graphferry_sink sink, graphferry_error *error) {
  job *self = user;
  graphferry_status status =
      graphferry_graph_diff(self->graphs[0], self->graphs[1], &self->options, &self->diff, error);
  if (status != GRAPHFERRY_OK) return status;
  return graphferry_diff_write(self->diff, self->paths[0], self->paths[1], self->style, sink,
                               error);
}

static int load_and_compare(const cli_arguments *arguments, job *self) {
  if (!cli_add_diff_options(arguments, &self->options)) return EXIT_TROUBLE;
  if (strcmp(self->paths[0], "-") == 0 && strcmp(self->paths[1], "-") == 0)
    return cli_fail("only one of the graphs can come from standard input");
  graphferry_error error;
  for (int side = 0; side < 2; side++) {
    graphferry_read_options reading = cli_read_options(arguments, self->paths[side]);
    graphferry_status status =
        graphferry_graph_load(self->paths[side], &reading, &self->graphs[side], &error);
    if (status != GRAPHFERRY_OK) return cli_report(self->paths[side], status, &error);
  }
  /* A model may be compared with what was frozen from it, so one model is enough. */
  if (cli_check_model_options(arguments, self->graphs[0], &error) != GRAPHFERRY_OK &&
      cli_check_model_options(arguments, self->graphs[1], &error) != GRAPHFERRY_OK)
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
  for (int side = 0; side < 2; side++) graphferry_graph_destroy(self.graphs[side]);
  cli_release_diff_options(&self.options);
  return exit_status;
}

// NOLINTNEXTLINE(misc-use-internal-linkage): main.c lists it.
const cli_command diff_command = {
    .name = "diff",
    .operands = "A B",
    .summary = "List all that differs between two graphs",
    .description =
        "A and B are each a GraphDef, MLIR, SavedModel or MetaGraph. Only spelling is ignored: "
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
