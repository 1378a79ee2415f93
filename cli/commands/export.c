#include "cli/translation.h"

static const cli_option model_options[] = {MODEL_FOLDER_OPTION, {0}};

static int run(const cli_arguments *arguments) {
  return cli_run_translation(&export_command, arguments);
}

const cli_command export_command = {
    .name = "export",
    .operands = "IN",
    .summary = "Turn MLIR into a GraphDef or a SavedModel",
    .description =
        "IN is MLIR in generic or TensorFlow's custom syntax, or bytecode, gzipped or not; - is "
        "standard input. The module is verified first. Arguments of @main become Placeholders, and "
        "its results keep the names in tf.entry_function.",
    .examples = "graphferry export model.mlir -o model.pb\n"
                "graphferry export with_variables.mlir -o saved_model/\n"
                "graphferry export model.mlir --target 1.14 -o old.pbtxt\n",
    .options =
        (const cli_option *const[]){cli_output_options, cli_format_options, cli_target_options,
                                    cli_graph_def_options, model_options, cli_op_options, NULL},
    .rank = 2,
    .run = run,
};
