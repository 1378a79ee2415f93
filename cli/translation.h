/* What import, export and convert do: read a graph, apply the steps that their options ask for,
 * and write it. */
#ifndef CLI_TRANSLATION_H
#define CLI_TRANSLATION_H

#include "cli/cli.h"

extern const cli_command import_command, export_command, convert_command, lower_command;

extern const cli_option cli_format_options[];        /* --format */
extern const cli_option cli_functionalize_options[]; /* --functionalize */
extern const cli_option cli_optimize_options[];      /* --optimize */
extern const cli_option cli_graph_def_options[];     /* --clear-devices and --infer-shapes */
extern const cli_option cli_target_options[];        /* --target */

/* Runs `command`, one of the three, with arguments that were parsed for it. It takes the input and
 * the format from here, not from the operand and -o. */
graphferry_status cli_translate(const cli_command *command, const cli_arguments *arguments,
                                const char *input_path, graphferry_format format,
                                graphferry_sink sink, graphferry_error *error);

/* Fails if the command or its options are not for such an input. */
graphferry_status cli_check_input(const cli_command *command, const cli_arguments *arguments,
                                  const graphferry_graph *graph, graphferry_error *error);

/* The passes that the options ask for, apart from --target. */
bool cli_has_steps(const cli_arguments *arguments);
graphferry_status cli_apply_steps(const cli_arguments *arguments, graphferry_graph *graph,
                                  const graphferry_listener *listener, graphferry_error *error);

/* saving.c: whether the options ask for a SavedModel, and the program's one job if so. */
bool cli_wants_saved_model(const cli_arguments *arguments);
int cli_run_saving(const cli_command *command, const cli_arguments *arguments);

/* The model that `convert` would save. The caller destroys `*out`, whatever the status. */
graphferry_status cli_make_model(const cli_arguments *arguments, const char *path,
                                 graphferry_model **out, graphferry_error *error);

/* cli_translate as the program's one job. Gives the exit status. */
int cli_run_translation(const cli_command *command, const cli_arguments *arguments);

#endif
