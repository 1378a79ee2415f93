#include <stdlib.h>
#include <string.h>

#include "cli/cli.h"

static const cli_option options[] = {
    {"target", "RELEASE", "Ask about this TensorFlow release alone, such as 1.14."},
    {"lower", NULL,
     "List the nodes that `graphferry lower` refuses, in place of what TensorFlow does."},
    {"json", NULL, "Print the result as JSON."},
    {0},
};

typedef struct check_job {
  const cli_arguments *arguments;
  bool loads;
} check_job;

static char *copy_with_flags(const char *text) {
  return text ? strdup(cli_name_flags(text).text) : NULL;
}

/* A copy with flags in its messages. Running out of memory ends the program: see guard.c. */
static graphferry_check *name_flags(const graphferry_check *check) {
  if (!check) return NULL;
  graphferry_check *copy = malloc(sizeof *copy);
  graphferry_finding *findings = calloc(check->finding_count, sizeof *findings);
  for (size_t i = 0; i < check->finding_count; i++) {
    findings[i] = check->findings[i];
    findings[i].message = copy_with_flags(findings[i].message);
    findings[i].remedy = copy_with_flags(findings[i].remedy);
  }
  *copy = *check;
  copy->findings = findings;
  copy->frozen = name_flags(check->frozen);
  copy->why_not_frozen = copy_with_flags(check->why_not_frozen);
  return copy;
}

static void free_copy(const graphferry_check *copy) {
  if (!copy) return;
  for (size_t i = 0; i < copy->finding_count; i++) {
    free((void *)copy->findings[i].message);
    free((void *)copy->findings[i].remedy);
  }
  free_copy(copy->frozen);
  free((void *)copy->why_not_frozen);
  free((void *)copy->findings);
  free((void *)copy);
}

static graphferry_status check(void *user, graphferry_sink sink, graphferry_error *error) {
  check_job *job = user;
  const char *path = cli_operand(job->arguments, 0);
  graphferry_read_options reading = cli_read_options(job->arguments, path);
  const char *target = cli_value(job->arguments, "target");
  bool lowers = cli_has(job->arguments, "lower");
  cli_input input;
  graphferry_check *result = NULL;
  graphferry_status status = cli_load(job->arguments, &reading,
                                      lowers || cli_asks_to_freeze(job->arguments), &input, error);
  bool is_unfrozen = lowers && status == GRAPHFERRY_UNSUPPORTED;
  graphferry_error why = is_unfrozen ? *error : (graphferry_error){0};
  if (is_unfrozen) {
    input.graph = cli_load_despite_writes(path, reading);
    status = input.graph ? GRAPHFERRY_OK : GRAPHFERRY_INCOMPATIBLE;
  }
  if (status == GRAPHFERRY_OK)
    status = lowers        ? graphferry_graph_check_lowering(input.graph, &result, NULL, error)
             : input.graph ? graphferry_graph_check(input.graph, target, &result, NULL, error)
                           : graphferry_model_check(input.model, target, &reading, &result, error);
  if (status == GRAPHFERRY_OK) {
    graphferry_check *shown = name_flags(result);
    if (is_unfrozen) shown->why_not_frozen = copy_with_flags(why.message);
    job->loads = shown->loads &= !is_unfrozen;
    status = graphferry_check_write(shown, cli_has(job->arguments, "json"), sink, error);
    free_copy(shown);
  }
  graphferry_check_destroy(result);
  cli_input_release(&input);
  return status;
}

static int run(const cli_arguments *arguments) {
  if (cli_has(arguments, "lower") && cli_has(arguments, "target"))
    return cli_fail("--lower and --target ask different questions; give one of them");
  check_job job = {.arguments = arguments};
  int exit_status = cli_write(NULL, cli_operand(arguments, 0), check, &job);
  return exit_status == EXIT_YES && !job.loads ? EXIT_NO : exit_status;
}

// NOLINTNEXTLINE(misc-use-internal-linkage): main.c lists it.
const cli_command check_command = {
    .name = "check",
    .operands = "IN",
    .summary = "List everything that would stop TensorFlow running a graph",
    .description =
        "IN is a GraphDef, SavedModel, MetaGraph or MLIR; - is standard input. Without "
        "--target, it gives the releases that can run the graph. The exit status is 1 "
        "if the target, or else every release, cannot. A model is checked as it is saved, and "
        "beside that its frozen graph; with --signature or a cut, the frozen graph alone.",
    .examples = "graphferry check frozen.pb\n"
                "graphferry check frozen.pb --target 1.15 --json\n"
                "graphferry check saved_model/ --lower\n",
    .options = (const cli_option *const[]){options, cli_cut_options, cli_model_options,
                                           cli_state_options, cli_op_options, NULL},
    .rank = 4,
    .run = run,
};
