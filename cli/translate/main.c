/* `graphferry-translate`: the flags of TensorFlow's tf-mlir-translate. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cli/cli.h"

static const cli_option directions[] = {
    {"graphdef-to-mlir", NULL, "Import a GraphDef, binary or text."},
    {"graphdef-to-splatted-mlir", NULL, "The same: TensorFlow's never splats a constant either."},
    {"mlir-to-graphdef", NULL, "Export MLIR as a text GraphDef."},
    {"savedmodel-signaturedefs-to-mlir", NULL, "Import a SavedModel's signatures and variables."},
    {"savedmodel-signaturedefs-to-mlir-lite", NULL,
     "The same, with its restore op in place of the variables."},
    {"savedmodel-objectgraph-to-mlir", NULL,
     "Import the functions and variables of its object graph."},
    {"graphdef-to-tfg", NULL, "Import into the TFG dialect, which takes no -tf- flag."},
    {"tfg-to-graphdef", NULL, "Export TFG as a text GraphDef."},
    {0},
};

static const cli_option flags[] = {
    {"split-input-file", NULL, "Translate each chunk between '// -----' lines on its own."},
    {"mlir-print-debuginfo", NULL, "Print locations, which hold the names of nodes."},
    {"mlir-print-op-generic", NULL, "Print generic syntax."},
    {"mlir-print-local-scope", NULL, "Print locations in place, not as aliases."},
    {"mlir-pretty-debuginfo", NULL, "Print locations for people. Nothing reads them back."},
    {"mlir-elide-elementsattrs-if-larger", "N",
     "Leave out the values of tensors with more than N elements."},
    {"mlir-print-elementsattrs-with-hex-if-larger", "N",
     "Print tensors with more than N elements as hex, or none for -1. Default: 100."},
    {"tf-input-arrays", "A,B:1", "Tensors to feed, which become arguments."},
    {"tf-input-data-types", "TYPES", "Their types, as in DT_FLOAT,DT_RESOURCE(2,?:DT_INT32)."},
    {"tf-input-shapes", "SHAPES", "Their shapes, as in '?,2:*:'. Default: scalars."},
    {"tf-output-arrays", "Y,Z:1", "Tensors to fetch, which become results."},
    {"tf-control-output-arrays", "N,M", "Nodes that must run."},
    {"tf-prune-unused-nodes", NULL, "Keep only what the outputs need."},
    {"tf-convert-legacy-fed-inputs", NULL, "Take a fed LegacyFedInput for a Placeholder."},
    {"tf-graph-as-function", NULL, "Make _Arg and _Retval nodes the arguments and results."},
    {"tf-upgrade-legacy", NULL,
     "Turn Switch and Merge into If and While, and fill in shared names."},
    {"tf-enable-shape-inference-on-import", NULL, "Infer the shapes of results."},
    {"tf-enable-unconditionally-use-set-output-shapes-on-import", NULL, "Trust _output_shapes."},
    {"tf-debug-info", "FILE", "Take stack traces from a GraphDebugInfo."},
    {"tf-xla-compile-device-type", "TYPE", "With --tf-graph-as-function, put it on @main."},
    {"tf-enable-soft-placement-on-import", NULL, "With --tf-graph-as-function, put it on @main."},
    {"tf-set-original-tf-func-name-on-import", NULL, "Add tf._original_func_name to functions."},
    {"tf-export-original-func-name", NULL, "Name functions after their tf._original_func_name."},
    {"tf-export-entry-func-to-flib", NULL, "Export @main as a library function."},
    {"tf-savedmodel-tags", "A,B", "The MetaGraph to take. Default: the only one, or serve."},
    {"tf-savedmodel-exported-names", "F,G", "Export only these. Default: all."},
    {"tf-inference-type", "TYPE", "Accepted and unused, as in TensorFlow."},
    {"tf-input-min-values", "VALUES", "Accepted and unused, as in TensorFlow."},
    {"tf-input-max-values", "VALUES", "Accepted and unused, as in TensorFlow."},
    {"print-after-all", NULL, "Accepted and unused, as in TensorFlow."},
    {"allow-unregistered-dialect", NULL, "Accepted: they always are."},
    {"mlir-disable-threading", NULL, "Accepted: there are no threads."},
    {"mlir-print-assume-verified", NULL, "Accepted: a module is verified as it is made."},
    {"version", NULL, "Show the version."},
    {0},
};

/* TensorFlow's flags that we leave out. A name that ends in '-' stands for all that start so. */
static const struct {
  const char *names[5], *advice;
} absent_flags[] = {
    {{"mlir-to-graph"},
     "compiles the graph with XLA, which graphferry does not have; --mlir-to-graphdef gives the "
     "same graph"},
    {{"mlir-tf-to-hlo-", "mlir-tf-graph-to-hlo-", "tf-xla-input-types", "tf-xla-emit-"},
     "needs XLA, which graphferry does not have; `graphferry lower` compiles to MLIR's own "
     "dialects"},
    {{"mlir-hlo-to-", "hlo-to-mlir-", "hlo-text-to-mlir-", "emit-return-tuple",
      "emit-use-tuple-args"},
     "is for XLA's HLO, which graphferry does not know; use XLA's xla-translate"},
    {{"tf-extra-opdefs", "tf-custom-opdefs"}, "is left out; --ops takes a file of op definitions"},
    {{"mlir-tf-str-attr-to-mlir", "mlir-tf-mlir-to-str-attr"},
     "is left out; `graphferry import` reprints a module"},
    {{"test-only-mlir-to-tf-nodedef"}, "is left out; --mlir-to-graphdef prints every node"},
    {{"verify-diagnostics"}, "is left out; give standard error to FileCheck"},
    {{"mlir-print-value-users", "mlir-print-skip-regions", "mlir-print-unique-ssa-ids",
      "mlir-use-nameloc-as-prefix", "mlir-elide-resource-strings-if-larger"},
     "is left out; print with --mlir-print-op-generic, and give that flag to mlir-opt "
     "--allow-unregistered-dialect"},
};

/* Gives EXIT_YES unless `word` is one of those. */
static int refuse_absent_flag(const char *word) {
  if (*word != '-') return EXIT_YES;
  word += word[1] == '-' ? 2 : 1;
  size_t length = strcspn(word, "=");
  for (size_t i = 0; i < sizeof absent_flags / sizeof *absent_flags; i++) {
    for (size_t j = 0; j < 5 && absent_flags[i].names[j]; j++) {
      const char *name = absent_flags[i].names[j];
      size_t size = strlen(name);
      if (strncmp(word, name, size) == 0 && (length == size || name[size - 1] == '-'))
        return cli_fail("--%.*s %s", (int)length, word, absent_flags[i].advice);
    }
  }
  return EXIT_YES;
}

static bool is_among(const char *value, const char *const words[4]) {
  for (size_t i = 0; i < 4; i++)
    if (strcmp(value, words[i]) == 0) return true;
  return false;
}

static const char *const yes[] = {"true", "True", "TRUE", "1"}, *const no[] = {"false", "False",
                                                                               "FALSE", "0"};

static bool is_on(const cli_arguments *arguments, const char *flag) {
  const char *value = cli_value(arguments, flag);
  return value && is_among(value, yes);
}

static int check_switches(const cli_arguments *arguments, const cli_option *table) {
  for (const cli_option *flag = table; flag->name; flag++) {
    const char *value = flag->value ? NULL : cli_value(arguments, flag->name);
    if (value && !is_among(value, yes) && !is_among(value, no))
      return cli_fail("--%s takes true or false, not '%s'", flag->name, value);
  }
  return EXIT_YES;
}

/* Puts the flag's number in `*room`. NULL if there is none, or it is below `least`. */
static const int64_t *number_of(const cli_arguments *arguments, const char *flag, int64_t least,
                                int64_t *room) {
  const char *value = cli_value(arguments, flag);
  if (!value) return NULL;
  char *end;
  errno = 0;
  *room = strtoll(value, &end, 10);
  return errno || end == value || *end || *room < least ? NULL : room;
}

static const char elide_flag[] = "mlir-elide-elementsattrs-if-larger",
                  hex_flag[] = "mlir-print-elementsattrs-with-hex-if-larger";

static int check_number(const cli_arguments *arguments, const char *flag, int64_t least) {
  if (!cli_has(arguments, flag) || number_of(arguments, flag, least, &(int64_t){0}))
    return EXIT_YES;
  return cli_fail("--%s takes a number of elements, not '%s'", flag, cli_value(arguments, flag));
}

/* An empty value is an empty list. */
static graphferry_strings list_of(const cli_arguments *arguments, const char *flag,
                                  char separator) {
  graphferry_strings list = cli_list(arguments, flag, separator);
  if (list.count == 1 && !*list.items[0]) list.count = 0;
  return list;
}

static graphferry_strings names_of(const cli_arguments *arguments, const char *flag) {
  graphferry_strings list = cli_list(arguments, flag, ',');
  size_t kept = 0;
  for (size_t i = 0; i < list.count; i++)
    if (*list.items[i]) ((const char **)list.items)[kept++] = list.items[i];
  return (graphferry_strings){list.items, kept};
}

static const char *input_path(const cli_arguments *arguments) {
  return cli_operand(arguments, 0) ? cli_operand(arguments, 0) : "-";
}

/* By this name, the program is TensorFlow's other translator, whose "mlir" means TFG. */
static bool is_tfg_translate(void) {
  return strcmp(program_invocation_short_name, "tfg-translate") == 0;
}

static bool wants_tfg(const cli_arguments *arguments) {
  return is_tfg_translate() || is_on(arguments, "graphdef-to-tfg") ||
         is_on(arguments, "tfg-to-graphdef");
}

static graphferry_model_exports exports_of(const cli_arguments *arguments) {
  if (is_on(arguments, "savedmodel-signaturedefs-to-mlir")) return GRAPHFERRY_EXPORT_SIGNATURES;
  if (is_on(arguments, "savedmodel-signaturedefs-to-mlir-lite"))
    return GRAPHFERRY_EXPORT_UNRESTORED;
  return is_on(arguments, "savedmodel-objectgraph-to-mlir") ? GRAPHFERRY_EXPORT_OBJECTS
                                                            : GRAPHFERRY_EXPORT_DEFAULT;
}

static graphferry_status translate(void *user, graphferry_sink sink, graphferry_error *error) {
  const cli_arguments *arguments = user;
  static graphferry_graph *left_to_exit;
  graphferry_translate_options options = {
      .to_graph_def = is_on(arguments, "mlir-to-graphdef") || is_on(arguments, "tfg-to-graphdef"),
      .dialect = wants_tfg(arguments) ? GRAPHFERRY_DIALECT_TFG : GRAPHFERRY_DIALECT_TF,
      .split_input = is_on(arguments, "split-input-file"),
      .cut = {.inputs = names_of(arguments, "tf-input-arrays"),
              .input_types = list_of(arguments, "tf-input-data-types", ','),
              .input_shapes = list_of(arguments, "tf-input-shapes", ':'),
              .outputs = names_of(arguments, "tf-output-arrays"),
              .control_outputs = names_of(arguments, "tf-control-output-arrays")},
      .prune = is_on(arguments, "tf-prune-unused-nodes"),
      .convert_legacy_fed_inputs = is_on(arguments, "tf-convert-legacy-fed-inputs"),
      .graph_as_function = is_on(arguments, "tf-graph-as-function"),
      .upgrade_legacy = is_on(arguments, "tf-upgrade-legacy"),
      .infer_shapes = is_on(arguments, "tf-enable-shape-inference-on-import"),
      .use_output_shapes =
          is_on(arguments, "tf-enable-unconditionally-use-set-output-shapes-on-import"),
      .soft_placement = is_on(arguments, "tf-enable-soft-placement-on-import"),
      .set_original_names = is_on(arguments, "tf-set-original-tf-func-name-on-import"),
      .debug_info = cli_value(arguments, "tf-debug-info"),
      .xla_device_type = cli_value(arguments, "tf-xla-compile-device-type"),
      .print_locations = is_on(arguments, "mlir-print-debuginfo"),
      .print_generic = is_on(arguments, "mlir-print-op-generic"),
      .print_local_scope = is_on(arguments, "mlir-print-local-scope"),
      .pretty_locations = is_on(arguments, "mlir-pretty-debuginfo"),
      .elide_above = number_of(arguments, elide_flag, 0, &(int64_t){0}),
      .hex_above = number_of(arguments, hex_flag, -1, &(int64_t){0}),
      .entry = cli_value(arguments, "entry"),
      .export_original_names = is_on(arguments, "tf-export-original-func-name"),
      .export_entry_to_library = is_on(arguments, "tf-export-entry-func-to-flib"),
      .exports = exports_of(arguments),
      .tags = names_of(arguments, "tf-savedmodel-tags"),
      .exported_names = names_of(arguments, "tf-savedmodel-exported-names"),
      .op_files = cli_list(arguments, "ops", '\0'),
      .listener = cli_listener(input_path(arguments)),
      .uncleaned = &left_to_exit,
  };
  return graphferry_translate(input_path(arguments), &options, sink, error);
}

static int run(const cli_arguments *arguments) {
  if (check_switches(arguments, directions) || check_switches(arguments, flags) ||
      check_number(arguments, elide_flag, 0) || check_number(arguments, hex_flag, -1))
    return EXIT_TROUBLE;
  if (is_on(arguments, "version")) {
    printf("graphferry-translate %s\n", graphferry_version());
    return EXIT_YES;
  }
  int chosen = 0;
  for (const cli_option *direction = directions; direction->name; direction++)
    chosen += is_on(arguments, direction->name);
  if (chosen != 1) return cli_fail("give one direction: --graphdef-to-mlir or --mlir-to-graphdef");
  for (const cli_option *flag = flags; wants_tfg(arguments) && flag->name; flag++)
    if (strncmp(flag->name, "tf-", strlen("tf-")) == 0 && cli_value(arguments, flag->name))
      return cli_fail("--%s is for the tf dialect; to cut a graph or infer shapes in TFG, use "
                      "`graphferry import --dialect tfg`",
                      flag->name);
  return cli_write(cli_value(arguments, "o"), input_path(arguments), translate, (void *)arguments);
}

static const cli_command command = {
    .name = "graphferry-translate",
    .operands = "[IN]",
    .summary = "Translate as TensorFlow's tf-mlir-translate does",
    .description = "IN defaults to standard input. A flag takes one dash or two, and a switch also "
                   "takes =true or =false. The output is TensorFlow's, and loses what that loses; "
                   "`graphferry import` and `graphferry export` lose nothing. Called by the name "
                   "tfg-translate, it takes --graphdef-to-mlir and --mlir-to-graphdef to mean TFG.",
    .examples =
        "graphferry-translate -graphdef-to-mlir -mlir-print-debuginfo model.pb -o model.mlir\n"
        "graphferry-translate -mlir-to-graphdef model.mlir -o model.pbtxt\n",
    .options =
        (const cli_option *const[]){directions, cli_output_options, flags, cli_op_options, NULL},
    .run = run,
    .switches_take_values = true,
};

int main(int argc, char **argv) {
  cli_start();
  for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++)
    if (refuse_absent_flag(argv[i]) != EXIT_YES) return cli_finish(EXIT_TROUBLE);
  return cli_finish(cli_run("", &command, argc - 1, argv + 1));
}
