/* What the commands of `graphferry` share. Each cli/commands/NAME.c defines `NAME_command`, and the
 * Makefile lists them for main.c. The programs use the library through its public headers alone. */
#ifndef CLI_CLI_H
#define CLI_CLI_H

#include <stdio.h>

#include "graphferry/graphferry.h"

enum { EXIT_YES = 0, EXIT_NO = 1, EXIT_TROUBLE = 2 };

typedef struct cli_option {
  const char *name;  /* Without dashes. A table ends with a NULL name. */
  const char *value; /* What help calls its value, such as "FILE"; NULL for a switch. */
  const char *help;
} cli_option;

typedef struct cli_arguments cli_arguments;

typedef struct cli_command {
  const char *name;
  const char *operands; /* For help: "IN", or "A B". Each word is an operand; "[IN]" is optional. */
  const char *summary;  /* One line, without a full stop. */
  const char *description;
  const char *examples;                       /* Lines, each ending in a newline. */
  const cli_option *const *options;           /* Tables, ending with NULL. */
  int rank;                                   /* Its place in the list of commands. */
  int (*run)(const cli_arguments *arguments); /* Gives the exit status. */
  bool switches_take_values; /* As in -flag=false. A bare switch has the value "true". */
} cli_command;

/* Shared tables. cli_read_options reads the last three. */
extern const cli_option cli_output_options[]; /* -o */
extern const cli_option cli_op_options[];     /* --ops and --entry */
extern const cli_option cli_model_options[];  /* --signature and so on */
extern const cli_option cli_cut_options[];    /* --inputs and so on */
extern const cli_option cli_state_options[];  /* --set, --explicit-state */

#define MODEL_FOLDER_OPTION                                                                        \
  {"model-folder", "DIR",                                                                          \
   "Where the assets and variables are that the input only names. Default: beside it."}

/* Parses the words after the command's name. On a fault it prints why, and gives NULL. */
cli_arguments *cli_parse(const cli_command *command, int count, char *const *words);
void cli_arguments_destroy(cli_arguments *arguments);

bool cli_takes_option(const cli_command *command, const char *name);

/* Whether the words ask for help. */
bool cli_wants_help(int count, char *const *words);

/* `program` goes before the command's name, and is "" for a program that is one command. */
void cli_print_help(const char *program, const cli_command *command);

/* The dashes that an option is shown with. One or two are accepted for any. */
static inline const char *cli_dashes(const char *option) {
  return option[1] ? "--" : "-";
}

/* A program's `main` starts with the first, and returns what the second makes of its status. */
void cli_start(void);
int cli_finish(int exit_status);

/* See guard.c. The output is the one to remove if the process is ended, or NULL. */
void cli_guard_process(void);
void cli_guard_output(const graphferry_output *output);

/* Shows the command's help, or parses the words and runs it. Gives the exit status. */
int cli_run(const char *program, const cli_command *command, int count, char *const *words);

/* Everything below lives as long as `arguments`. */
const char *cli_operand(const cli_arguments *arguments, size_t index);
bool cli_has(const cli_arguments *arguments, const char *option);
const char *cli_value(const cli_arguments *arguments, const char *option); /* The last, or NULL. */

/* The first of the options that is given, or NULL. */
const char *cli_first_given(const cli_arguments *arguments, const char *const *options,
                            size_t count);
#define CLI_FIRST_GIVEN(arguments, options)                                                        \
  cli_first_given(arguments, options, sizeof(options) / sizeof *(options))

/* The values of every use of the option, each split at `separator`, outside brackets, unless that
 * is NUL. */
graphferry_strings cli_list(const cli_arguments *arguments, const char *option, char separator);

/* Prints messages about `path`, and progress if standard error is a terminal. */
graphferry_listener cli_listener(const char *path);

/* The options for reading `path`, with a listener that prints to standard error. */
graphferry_read_options cli_read_options(const cli_arguments *arguments, const char *path);

/* Fails if an option is for a model, and `graph` did not come from one. */
graphferry_status cli_check_model_options(const cli_arguments *arguments,
                                          const graphferry_graph *graph, graphferry_error *error);

/* Whether an option asks for one graph of a model, which is then frozen. */
bool cli_asks_to_freeze(const cli_arguments *arguments);

/* A model as it is saved, a graph, or a model with the graph that was frozen from it. */
typedef struct cli_input {
  graphferry_model *model;
  graphferry_graph *graph;
} cli_input;

/* Reads the first operand, and makes the check above. Release `*out`, whatever the status. */
graphferry_status cli_load(const cli_arguments *arguments, const graphferry_read_options *reading,
                           bool freezes, cli_input *out, graphferry_error *error);
const graphferry_graph *cli_input_graph(const cli_input *input);
void cli_input_release(cli_input *input);

/* Prints "path:line:column: error: ..." to standard error, and gives the exit status for `status`.
 * `path` may be NULL. */
int cli_report(const char *path, graphferry_status status, const graphferry_error *error);

/* Prints "graphferry: error: ...", and gives EXIT_TROUBLE. */
int cli_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* A message of the library, with flags and commands where it names options and calls. */
typedef struct cli_message {
  char text[2048];
} cli_message;
cli_message cli_name_flags(const char *text);

/* From now on, a flag that `command` lacks is shown with a command that has it. NULL undoes that.
 */
void cli_name_flags_of(const cli_command *command);

/* Prints users' text with its control characters escaped. */
void cli_print_escaped(FILE *stream, const char *text);

/* Whether standard output is a terminal, and NO_COLOR is unset or empty. */
bool cli_use_color(void);

/* Runs `produce` on the file of -o, or on standard output, and keeps the result only if that
 * succeeds. Reports a failure against `input_path` or the output, and gives the exit status. */
typedef graphferry_status cli_producer(void *user, graphferry_sink sink, graphferry_error *error);
int cli_write(const char *output_path, const char *input_path, cli_producer *produce, void *user);

/* For a model that could not be frozen: its graph with the written variables as explicit state, in
 * which the rest of what stops lowering can be found. NULL if that does not help. */
graphferry_graph *cli_load_despite_writes(const char *path, graphferry_read_options reading);

#endif
