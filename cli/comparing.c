#include "cli/comparing.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const cli_option cli_comparing_options[] = {
    {"exact", NULL, "Ignore nothing: spelling, order and debug info count too."},
    {"atol", "X", "Let floats differ by X. Default: not by one bit."},
    {"rtol", "X", "Let floats differ by X times the size of the second, in addition to --atol."},
    {"ignore", "WHAT,...",
     "Also ignore: versions; devices; names, matching nodes by structure; types, those that two "
     "MLIR modules give to results; attr:PATTERN, as in 'attr:_output_*'. May be repeated."},
    {0},
};

static bool read_tolerance(const cli_arguments *arguments, const char *option, double *out) {
  const char *text = cli_value(arguments, option);
  if (!text) return true;
  char *end;
  *out = strtod(text, &end);
  if (end != text && !*end && isfinite(*out) && *out >= 0) return true;
  cli_fail("--%s takes a number that is not negative, such as 1e-6, not '%s'", option, text);
  return false;
}

static bool add_pattern(graphferry_strings *patterns, const char *pattern) {
  const char **items = reallocarray((void *)patterns->items, patterns->count + 1, sizeof *items);
  if (!items) {
    cli_fail("out of memory");
    return false;
  }
  items[patterns->count++] = pattern;
  patterns->items = items;
  return true;
}

static bool add_ignored(graphferry_diff_options *options, const char *what) {
  static const char prefix[] = "attr:";
  static const char *const names[] = {"versions", "devices", "names", "types"};
  bool *const flags[] = {&options->ignore_versions, &options->ignore_devices,
                         &options->ignore_names, &options->ignore_types};
  if (strncmp(what, prefix, strlen(prefix)) == 0 && what[strlen(prefix)])
    return add_pattern(&options->ignore_attributes, what + strlen(prefix));
  for (size_t i = 0; i < sizeof names / sizeof *names; i++)
    if (strcmp(what, names[i]) == 0) return *flags[i] = true;
  cli_fail("--ignore takes versions, devices, names, types or attr:PATTERN, not '%s'", what);
  return false;
}

bool cli_add_diff_options(const cli_arguments *arguments, graphferry_diff_options *options) {
  options->exact |= cli_has(arguments, "exact");
  graphferry_strings ignored = cli_list(arguments, "ignore", ',');
  for (size_t i = 0; i < ignored.count; i++)
    if (!add_ignored(options, ignored.items[i])) return false;
  return read_tolerance(arguments, "atol", &options->absolute_tolerance) &&
         read_tolerance(arguments, "rtol", &options->relative_tolerance);
}

void cli_release_diff_options(graphferry_diff_options *options) {
  free((void *)options->ignore_attributes.items);
  *options = (graphferry_diff_options){0};
}
