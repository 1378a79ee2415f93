#include "cli/translation.h"

static const cli_option options[] = {
    {"list-ops", NULL, "Print the ops that are lowered, in place of reading IN."},
    {0},
};

static graphferry_status list_ops(void *user, graphferry_sink sink, graphferry_error *error) {
  (void)user;
  return graphferry_write_lowered_ops(sink, error);
}

static int run(const cli_arguments *arguments) {
  if (cli_has(arguments, "list-ops"))
    return cli_write(cli_value(arguments, "o"), NULL, list_ops, NULL);
  if (!cli_operand(arguments, 0)) return cli_fail("lower needs IN; --help shows how to use it");
  return cli_run_translation(&lower_command, arguments);
}

const cli_command lower_command = {
    .name = "lower",
    .operands = "[IN]",
    .summary = "Turn a model into linalg, which stock MLIR compiles",
    .description =
        "IN is a GraphDef, SavedModel, MetaGraph or TensorFlow's MLIR; - is standard input. The "
        "result uses func, linalg, tensor, arith, math, complex, scf and cf alone. Its @main takes "
        "the inputs and returns the outputs, in their order, and unknown sizes stay unknown. If a "
        "node cannot be lowered, all such nodes are listed, nothing is written and the exit status "
        "is 1.",
    .examples =
        "graphferry lower saved_model/ -o model.mlirbc\n"
        "graphferry lower model.pb --inputs image --input-shapes '?,28,28,1' --outputs scores\n",
    .options = (const cli_option *const[]){cli_output_options, cli_format_options, cli_cut_options,
                                           cli_model_options, cli_state_options, cli_op_options,
                                           options, NULL},
    .rank = 3,
    .run = run,
};
