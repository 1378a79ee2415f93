/* `graphferry`: picks the command. */
#include <stdlib.h>
#include <string.h>

#include "cli/cli.h"

#define COMMAND(name) extern const cli_command name##_command;
#include "commands.inc"
#undef COMMAND

static const cli_command *commands[] = {
#define COMMAND(name) &name##_command,
#include "commands.inc" // NOLINT(readability-duplicate-include)
#undef COMMAND
};
enum { COMMAND_COUNT = sizeof commands / sizeof *commands };

static int compare_ranks(const void *a, const void *b) {
  return (*(const cli_command *const *)a)->rank - (*(const cli_command *const *)b)->rank;
}

static void print_overview(FILE *stream) {
  (void)fputs("Usage: graphferry COMMAND ...\n\n"
              "Carry TensorFlow graphs into MLIR and back.\n\nCommands:\n",
              stream);
  qsort((void *)commands, COMMAND_COUNT, sizeof *commands, compare_ranks);
  for (size_t i = 0; i < COMMAND_COUNT; i++)
    (void)fprintf(stream, "  %-9s%s\n", commands[i]->name, commands[i]->summary);
  (void)fputs("\nOptions:\n"
              "  --help     Show this help or, after a command, that command's.\n"
              "  --version  Show the version.\n"
              "\nExit status:\n"
              "  0  Success.\n"
              "  1  The answer is no: graphs differ, or a check or a target fails.\n"
              "  2  Bad input, bad usage or a failed write.\n"
              "\nExamples:\n"
              "  graphferry import model.pb -o model.mlir\n"
              "  graphferry export model.mlir -o model.pb\n",
              stream);
}

static int run_command(const char *name, int count, char *const *words) {
  const char *names[COMMAND_COUNT];
  for (size_t i = 0; i < COMMAND_COUNT; i++) {
    names[i] = commands[i]->name;
    if (strcmp(name, names[i]) == 0) return cli_run("graphferry", commands[i], count, words);
  }
  const char *meant = graphferry_closest_name(name, names, COMMAND_COUNT);
  if (meant) return cli_fail("unknown command '%s'; did you mean '%s'?", name, meant);
  return cli_fail("unknown command '%s'; --help lists the commands", name);
}

static int run(int count, char *const *words) {
  if (!count) {
    print_overview(stderr);
    return EXIT_TROUBLE;
  }
  if (strcmp(words[0], "--version") == 0) {
    printf("graphferry %s\n", graphferry_version());
    return EXIT_YES;
  }
  if (!cli_wants_help(1, words) && strcmp(words[0], "help") != 0)
    return run_command(words[0], count - 1, words + 1);
  if (count > 1) return run_command(words[1], 1, (char *[]){"--help"});
  print_overview(stdout);
  return EXIT_YES;
}

int main(int argc, char **argv) {
  cli_start();
  return cli_finish(run(argc - 1, argv + 1));
}
