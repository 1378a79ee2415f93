#include "cli/translation.h"

static const cli_option options[] = {
    {"repair", NULL, "Mend well-known damage, and list each change."},
    {"canonical", NULL,
     "Write one canonical form, the same for graphs that differ only in spelling."},
    {0},
};

static int run(const cli_arguments *arguments) {
  return cli_run_translation(&convert_command, arguments);
}

const cli_command convert_command = {
    .name = "convert",
    .operands = "IN",
    .summary = "Re-encode, cut, freeze, optimize, retarget or repair a graph",
    .description =
        "IN is a GraphDef, SavedModel, MetaGraph or MLIR; - is standard input. The result "
        "is a GraphDef or, for -o DIR/, a SavedModel. With no options, either stays the same "
        "message.",
    .examples = "graphferry convert model.pb -o model.pbtxt\n"
                "graphferry convert saved_model/ -o frozen.pb\n"
                "graphferry convert saved_model/ --target 2.4 -o for_2.4/\n"
                "graphferry convert frozen.pb --repair --target 1.15 -o old.pb\n",
    .options =
        (const cli_option *const[]){cli_output_options, cli_format_options, cli_target_options,
                                    options, cli_functionalize_options, cli_optimize_options,
                                    cli_graph_def_options, cli_cut_options, cli_model_options,
                                    cli_state_options, cli_op_options, NULL},
    .rank = 3,
    .run = run,
};
