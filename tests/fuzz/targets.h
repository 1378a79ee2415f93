/* What the fuzzers run, and `make test` runs again on each input that once showed a fault. A target
 * may refuse its input. It aborts only where the library breaks a promise. */
#ifndef TESTS_FUZZ_TARGETS_H
#define TESTS_FUZZ_TARGETS_H

#include "graph/graph.h"
#include "support/writer.h"

void fuzz_wire(span input);
void fuzz_text(span input);
void fuzz_mlir(span input);
void fuzz_checkpoint(span input);
void fuzz_events(span input);

/* The input is a graph or a model, after a line that says what to do with it: see steps.c. */
void fuzz_steps(span input);

typedef struct fuzz_target {
  const char *name;
  void (*run)(span input);
} fuzz_target;

/* NULL if no target has the name. */
const fuzz_target *fuzz_target_named(span name);

/* The first line of an input of fuzz_steps, with its newline; empty unless it starts with '#'. */
span steps_line(span input);

/* For the targets: each aborts, saying `promise`, unless it was kept. */
void require_that(bool kept, const char *promise);
void require_ok(graphferry_status status, const graphferry_error *error, const char *promise);

/* Whether a call that may refuse succeeded. A refusal must have a message. */
bool accepted(graphferry_status status, const graphferry_error *error);

/* Appends to a memory writer, and fails as a full disk does once that holds some megabytes. */
graphferry_sink bounded_sink(writer *collected);

#endif
