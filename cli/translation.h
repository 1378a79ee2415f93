/* What import, export and convert do: read a graph, apply the steps that their options ask for,
 * and write it. */
#ifndef CLI_TRANSLATION_H
#define CLI_TRANSLATION_H

#include "cli/cli.h"

extern const cli_command import_command, export_command, convert_command;

extern const cli_option cli_format_options[];        /* --format */
extern const cli_option cli_functionalize_options[]; /* --functionalize */
extern const cli_option cli_target_options[];        /* --target */

/* Runs `command`, one of the three, with arguments that were parsed for it. It takes the input and
 * the format from here, not from the operand and -o. */
graphferry_status cli_translate(const cli_command *command, const cli_arguments *arguments,
                                const char *input_path, graphferry_format format,
                                graphferry_sink sink, graphferry_error *error);

/* The same as the program's one job. Gives the exit status. */
int cli_run_translation(const cli_command *command, const cli_arguments *arguments);

#endif
