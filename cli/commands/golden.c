#include "cli/golden.h"
#include "cli/comparing.h"

static const cli_option options[] = {
    {"update", NULL, "Write each expectation that is missing or no longer holds."},
    {"junit", "FILE", "Also write the outcome to FILE, as JUnit XML."},
    {0},
};

static int run_suite(golden_suite *suite, const cli_arguments *arguments) {
  for (size_t i = 0; i < suite->count; i++) golden_run_case(suite, &suite->cases[i], arguments);
  size_t failed = golden_count(suite, GOLDEN_FAILED);
  if (!suite->count)
    (void)puts("FAILED: the folder has no cases; --help says what a case is made of");
  (void)printf("%zu passed, %zu failed", golden_count(suite, GOLDEN_PASSED), failed);
  if (cli_has(arguments, "update"))
    (void)printf(", %zu updated", golden_count(suite, GOLDEN_UPDATED));
  (void)putchar('\n');
  (void)fflush(stdout);

  const char *junit = cli_value(arguments, "junit");
  if (junit && cli_write(junit, NULL, golden_write_junit, suite) != EXIT_YES) return EXIT_TROUBLE;
  return failed || !suite->count ? EXIT_NO : EXIT_YES;
}

static int run(const cli_arguments *arguments) {
  cli_name_flags_of(NULL); /* Each case has its flags in a file. */
  graphferry_diff_options comparing = {0};
  bool usage_is_sound = cli_add_diff_options(arguments, &comparing);
  cli_release_diff_options(&comparing);
  if (!usage_is_sound) return EXIT_TROUBLE;

  golden_suite suite = {.folder = cli_operand(arguments, 0)};
  int exit_status = golden_find_cases(&suite) ? run_suite(&suite, arguments) : EXIT_TROUBLE;
  golden_release(&suite);
  return exit_status;
}

// NOLINTNEXTLINE(misc-use-internal-linkage): main.c lists it.
const cli_command golden_command = {
    .name = "golden",
    .operands = "DIR",
    .summary = "Run a folder of golden files",
    .description =
        "Each input in or below DIR, such as NAME.pbtxt or NAME.mlir, is translated and compared "
        "with NAME.expected.mlir or NAME.expected.pbtxt (or .mlirbc, .pb), as diff compares. A "
        "SavedModel NAME is compared whole with the folder NAME.expected. "
        "NAME.options may hold options of import, convert and diff for that case, or --lower to "
        "expect what lower writes. A missing "
        "expectation or an empty folder is a failure. The exit status is 0 if all cases pass and 1 "
        "if not.",
    .examples = "graphferry golden testdata/golden\n"
                "graphferry golden testdata/golden --update\n"
                "graphferry golden testdata/golden --ignore versions --junit report.xml\n",
    .options = (const cli_option *const[]){options, cli_comparing_options, NULL},
    .rank = 7,
    .run = run,
};
