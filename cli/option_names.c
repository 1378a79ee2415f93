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

/* Takes a name, or else one byte, from the start of `*text`, and gives how to show it. */
static const char *take_piece(const char **text, size_t *size) {
  for (size_t i = 0; **text == '`' && i < sizeof names / sizeof *names; i++) {
    if (strncmp(*text, names[i].in_library, strlen(names[i].in_library)) != 0) continue;
    *text += strlen(names[i].in_library);
    *size = strlen(names[i].on_command_line);
    return names[i].on_command_line;
  }
  *size = 1;
  return (*text)++;
}

cli_message cli_name_flags(const char *text) {
  cli_message shown = {0};
  for (size_t used = 0, size; *text; used += size) {
    const char *piece = take_piece(&text, &size);
    if (used + size >= sizeof shown.text) break;
    memcpy(shown.text + used, piece, size);
  }
  return shown;
}
