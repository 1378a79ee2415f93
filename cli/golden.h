/* The parts of `graphferry golden`. docs/comparing.md describes the folders that it runs. */
#ifndef CLI_GOLDEN_H
#define CLI_GOLDEN_H

#include "cli/cli.h"

typedef enum golden_outcome { GOLDEN_FAILED, GOLDEN_PASSED, GOLDEN_UPDATED } golden_outcome;

/* One expectation, with the files that go with it. It owns its strings. */
typedef struct golden_case {
  char *input;
  char *expected; /* It may not exist yet. If there is a `fault`, the file that has it. */
  char *options;  /* NULL if there is no such file. */
  graphferry_format format;
  bool is_lowered;   /* The expectation is MLIR, and the options say --lower. */
  const char *fault; /* Why the files make no case, or NULL. */

  golden_outcome outcome;
  char *details; /* Why it did not pass: lines that are fit for a terminal. */
} golden_case;

typedef struct golden_suite {
  const char *folder;
  golden_case *cases;
  size_t count;
} golden_suite;

static inline bool golden_is_mlir(graphferry_format format) {
  return format == GRAPHFERRY_FORMAT_MLIR_TEXT || format == GRAPHFERRY_FORMAT_MLIR_BYTECODE;
}

/* The program ends if `allocated` is NULL. */
void *golden_require(void *allocated);

/* Finds the cases in and below `suite->folder`, in the order of their names. On a fault it prints
 * why, and gives false. Either way the suite must be released. */
bool golden_find_cases(golden_suite *suite);
void golden_release(golden_suite *suite);

size_t golden_count(const golden_suite *suite, golden_outcome outcome);

/* The path of the expectation within the folder. */
const char *golden_case_name(const golden_suite *suite, const golden_case *item);

/* The words of an options file. */
typedef struct golden_words {
  char **items;
  int count;
} golden_words;

/* Gives NULL, or why the file cannot be read. Paths among the words are made relative to the
 * working folder. Either way `out` must be released. */
const char *golden_read_words(const char *path, golden_words *out);
void golden_release_words(golden_words *words);

/* Whether the options file, which may be NULL, says --lower. */
bool golden_asks_to_lower(const char *path);

/* Whether the options file, which may be NULL, leaves a model whole. */
bool golden_keeps_model(const char *path);

/* Sets the outcome and the details, and prints them unless the case passed. `shared` are the
 * arguments of the whole run. */
void golden_run_case(const golden_suite *suite, golden_case *item, const cli_arguments *shared);

/* A cli_producer, for a golden_suite that has run. */
graphferry_status golden_write_junit(void *suite, graphferry_sink sink, graphferry_error *error);

/* A cli_producer, for golden_bytes. */
typedef struct golden_bytes {
  char *data;
  size_t size;
} golden_bytes;

graphferry_status golden_write_bytes(void *bytes, graphferry_sink sink, graphferry_error *error);

/* A lowered module is no graph, so it is compared as it is written, apart from the ends of lines.
 * Prints the first difference to `details`. */
bool golden_compare_lowered(const golden_case *item, golden_bytes result, FILE *details);

#endif
