/* The options that diff and golden share. */
#ifndef CLI_COMPARING_H
#define CLI_COMPARING_H

#include "cli/cli.h"

extern const cli_option cli_comparing_options[];

/* Adds what `arguments` ask for to `options`, which borrows from them and must be released.
 * On a fault it prints why, and gives false. */
bool cli_add_diff_options(const cli_arguments *arguments, graphferry_diff_options *options);
void cli_release_diff_options(graphferry_diff_options *options);

#endif
