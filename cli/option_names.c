/* The library's messages name an option or a call as its API does, in backticks. A user of the
 * programs needs the flag or the command instead. */
#include <string.h>

#include "cli/cli.h"

static const struct {
  const char *in_library, *on_command_line;
} names[] = {
    {"`check`", "`graphferry check`"},
    {"`checkpoint`", "--checkpoint"},
    {"`control_outputs`", "--control-outputs"},
    {"`depth`", "--depth"},
    {"`entry`", "--entry"},
    {"`explicit_state`", "--explicit-state"},
    {"`flat`", "--flat"},
    {"`graph_as_function`", "-tf-graph-as-function"},
    {"`info`", "`graphferry info`"},
    {"`input_shapes`", "--input-shapes"},
    {"`input_types`", "--input-types"},
    {"`inputs`", "--inputs"},
    {"`keep_variables`", "--keep-variables"},
    {"`model_folder`", "--model-folder"},
    {"`op_files`", "--ops"},
    {"`outputs`", "--outputs"},
    {"`repair`", "`convert --repair`"},
    {"`retarget`", "`convert --target`"},
    {"`set`", "--set"},
    {"`signature`", "--signature"},
    {"`tags`", "--tags"},
    {"`to_graph_def`", "-mlir-to-graphdef"},
    {"`whole_graph`", "--whole-graph"},
};

/* What to say for a flag that the running command lacks. Any other is one of `convert`. */
static const struct {
  const char *flag, *other_flag, *other_command;
} substitutes[] = {
    {"--control-outputs", "--tf-control-output-arrays", "convert"},
    {"--depth", NULL, "draw"},
    {"--flat", NULL, "import"},
    {"--input-shapes", "--tf-input-shapes", "convert"},
    {"--input-types", "--tf-input-data-types", "convert"},
    {"--inputs", "--tf-input-arrays", "convert"},
    {"--keep-variables", NULL, "import"},
    {"--model-folder", NULL, "export"},
    {"--outputs", "--tf-output-arrays", "convert"},
};

static const cli_command *running;

void cli_name_flags_of(const cli_command *command) {
  running = command;
}

static bool is_accepted(const char *flag) {
  if (!running) return true;
  /* It is advised for keeping variables, and those cannot be lowered. */
  if (strcmp(flag, "--whole-graph") == 0 && strcmp(running->name, "lower") == 0) return false;
  return cli_takes_option(running, flag + strlen("--"));
}

/* A message must not send the user to a flag that is then refused. */
static int write_name(char *out, size_t room, const char *name) {
  if (strncmp(name, "--", 2) != 0 || is_accepted(name)) return snprintf(out, room, "%s", name);
  const char *command = "convert";
  for (size_t i = 0; i < sizeof substitutes / sizeof *substitutes; i++) {
    if (strcmp(name, substitutes[i].flag) != 0) continue;
    if (substitutes[i].other_flag && is_accepted(substitutes[i].other_flag))
      return snprintf(out, room, "%s", substitutes[i].other_flag);
    command = substitutes[i].other_command;
  }
  return snprintf(out, room, "`graphferry %s %s`", command, name);
}

/* Takes a name, or else one byte, from the start of `*text`, and writes how to show it. */
static int take_piece(const char **text, char *out, size_t room) {
  for (size_t i = 0; **text == '`' && i < sizeof names / sizeof *names; i++) {
    if (strncmp(*text, names[i].in_library, strlen(names[i].in_library)) != 0) continue;
    *text += strlen(names[i].in_library);
    return write_name(out, room, names[i].on_command_line);
  }
  *out = *(*text)++;
  return 1;
}

cli_message cli_name_flags(const char *text) {
  cli_message shown = {0};
  for (size_t used = 0; *text && used + 1 < sizeof shown.text;)
    used += (size_t)take_piece(&text, shown.text + used, sizeof shown.text - used);
  return shown;
}
