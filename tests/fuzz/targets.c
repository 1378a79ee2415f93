#include "tests/fuzz/targets.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

enum { SINK_LIMIT = 4 << 20 };

const fuzz_target *fuzz_target_named(span name) {
  static const fuzz_target targets[] = {
      {"wire", fuzz_wire},     {"text", fuzz_text},     {"mlir", fuzz_mlir},
      {"bytecode", fuzz_mlir}, {"graph", fuzz_steps},   {"model", fuzz_steps},
      {"dialect", fuzz_steps}, {"events", fuzz_events}, {"checkpoint", fuzz_checkpoint},
  };
  for (size_t i = 0; i < COUNT_OF(targets); i++)
    if (span_is(name, targets[i].name)) return &targets[i];
  return NULL;
}

void require_that(bool kept, const char *promise) {
  if (kept) return;
  (void)fprintf(stderr, "broken promise: %s\n", promise);
  abort();
}

void require_ok(graphferry_status status, const graphferry_error *error, const char *promise) {
  if (status != GRAPHFERRY_OK) (void)fprintf(stderr, "refusal: %s\n", error->message);
  require_that(status == GRAPHFERRY_OK, promise);
}

bool accepted(graphferry_status status, const graphferry_error *error) {
  if (status == GRAPHFERRY_OK) return true;
  require_that(*error->message, "a refusal has a message");
  require_that(error->excerpt_offset <= strlen(error->excerpt), "the caret is within the excerpt");
  return false;
}

static int append_within_limit(void *user, const void *bytes, size_t size) {
  writer *collected = user;
  if (size > SINK_LIMIT - collected->size) return ENOSPC;
  writer_bytes(collected, bytes, size);
  return 0;
}

graphferry_sink bounded_sink(writer *collected) {
  return (graphferry_sink){append_within_limit, collected};
}
