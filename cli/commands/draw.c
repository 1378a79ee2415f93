#include <stdlib.h>
#include <string.h>

#include "cli/cli.h"

static const cli_option options[] = {
    {"depth", "N",
     "Show N levels of name scopes, folding what is deeper into one box for each scope; 'all' "
     "folds nothing. Default: all for a small graph, otherwise what keeps it readable."},
    {"function", "NAME",
     "Draw this function, not the main graph. Its numeric suffix may be left out."},
    {0},
};

typedef struct job {
  const cli_arguments *arguments;
  graphferry_draw_options options;
} job;

static graphferry_status draw(void *user, graphferry_sink sink, graphferry_error *error) {
  job *self = user;
  const char *path = cli_operand(self->arguments, 0);
  graphferry_read_options reading = cli_read_options(self->arguments, path);
  self->options.listener = reading.listener;
  /* Freezing inlines functions, so one that is named is taken from the model as it is saved. */
  bool freezes = !self->options.function || cli_asks_to_freeze(self->arguments);
  cli_input input;
  graphferry_status status = cli_load(self->arguments, &reading, freezes, &input, error);
  if (status == GRAPHFERRY_OK)
    status = graphferry_graph_draw(cli_input_graph(&input), &self->options, sink, error);
  cli_input_release(&input);
  return status;
}

/* 0 if `text` is no depth. */
static size_t parse_depth(const char *text) {
  if (strcmp(text, "all") == 0) return GRAPHFERRY_DRAW_UNFOLDED;
  return text[strspn(text, "0123456789")] ? 0 : strtoul(text, NULL, 10);
}

static bool names_an_image(const char *path) {
  static const char *const extensions[] = {".svg", ".png", ".pdf", ".jpg"};
  const char *extension = strrchr(path, '.');
  for (size_t i = 0; extension && i < sizeof extensions / sizeof *extensions; i++)
    if (strcmp(extension, extensions[i]) == 0) return true;
  return false;
}

static int run(const cli_arguments *arguments) {
  job self = {arguments, {.function = cli_value(arguments, "function")}};
  const char *depth = cli_value(arguments, "depth");
  const char *output = cli_value(arguments, "o");
  if (depth && !(self.options.depth = parse_depth(depth)))
    return cli_fail("--depth takes a number from 1, or 'all', not '%s'", depth);
  if (output && names_an_image(output))
    return cli_fail("draw writes DOT; for an image, pipe it through `dot -T%s -o %s`",
                    strrchr(output, '.') + 1, output);
  return cli_write(output, cli_operand(arguments, 0), draw, &self);
}

// NOLINTNEXTLINE(misc-use-internal-linkage): main.c lists it.
const cli_command draw_command = {
    .name = "draw",
    .operands = "IN",
    .summary = "Draw a graph, as Graphviz DOT",
    .description =
        "IN is a GraphDef, MLIR, SavedModel or MetaGraph; - is standard input. Name scopes become "
        "clusters and control edges are dashed. A constant that one node reads is a line in that "
        "node's box.",
    .examples = "graphferry draw model.pb | dot -Tsvg -o model.svg\n"
                "graphferry draw model.pb --depth 2 -o model.dot\n"
                "graphferry draw structured.pb --function loop_body | dot -Tpng -o body.png\n",
    .options = (const cli_option *const[]){cli_output_options, options, cli_cut_options,
                                           cli_model_options, cli_op_options, NULL},
    .rank = 8,
    .run = run,
};
