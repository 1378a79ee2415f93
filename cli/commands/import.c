#include "cli/translation.h"

static const cli_option options[] = {
    {"pretty", NULL, "Print TensorFlow's custom syntax, which stock MLIR cannot read."},
    {"dialect", "NAME",
     "tf for tf and tf_executor, or tfg for the dialect of Grappler. Default: tf."},
    {"keep-variables", NULL,
     "Write a whole model, with every signature, in the tf_saved_model dialect."},
    {"infer-shapes", NULL, "Give results the shapes that follow from the inputs."},
    {"flat", NULL, "Write plain tf ops, with no tf_executor, functionalizing where needed."},
    {0},
};

static int run(const cli_arguments *arguments) {
  return cli_run_translation(&import_command, arguments);
}

const cli_command import_command = {
    .name = "import",
    .operands = "IN",
    .summary = "Turn a graph into MLIR, or reprint MLIR",
    .description =
        "IN is a GraphDef, SavedModel or MetaGraph, binary or text, gzipped or not; - is standard "
        "input. The result is TensorFlow's own IR, in the generic syntax that every MLIR tool "
        "reads. "
        "Its locations hold node names and notes, so pass --mlir-print-debuginfo to mlir-opt to "
        "get the very same graph back. IN may also be MLIR, of any dialect: it is reprinted as it "
        "is, or converted if an option asks for that.",
    .examples = "graphferry import model.pb -o model.mlir\n"
                "graphferry import model.pb --inputs image --outputs scores --pretty\n"
                "graphferry import saved_model/ --infer-shapes --flat -o model.mlirbc\n"
                "graphferry import from_tensorflow.mlir -o portable.mlir\n",
    .options = (const cli_option *const[]){cli_output_options, cli_format_options, options,
                                           cli_functionalize_options, cli_optimize_options,
                                           cli_cut_options, cli_model_options, cli_state_options,
                                           cli_op_options, NULL},
    .rank = 1,
    .run = run,
};
