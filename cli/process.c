/* How both programs start and end. */
#include <errno.h>
#include <signal.h>
#include <string.h>

#include "cli/cli.h"

void cli_start(void) {
  /* A closed pipe or a file size limit is then a failed write like any other. */
  (void)signal(SIGPIPE, SIG_IGN);
  (void)signal(SIGXFSZ, SIG_IGN);
  cli_guard_process();
  (void)setvbuf(stderr, NULL, _IOLBF, 0);
}

int cli_finish(int exit_status) {
  if (fflush(stdout) == 0 && !ferror(stdout)) return exit_status;
  return cli_fail("cannot write to standard output: %s", strerror(errno));
}

int cli_run(const char *program, const cli_command *command, int count, char *const *words) {
  if (cli_wants_help(count, words)) {
    cli_print_help(program, command);
    return EXIT_YES;
  }
  cli_name_flags_of(command);
  cli_arguments *arguments = cli_parse(command, count, words);
  int exit_status = arguments ? command->run(arguments) : EXIT_TROUBLE;
  cli_arguments_destroy(arguments);
  return exit_status;
}
