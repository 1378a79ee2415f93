/* libFuzzer's entry points. --target=NAME picks what to fuzz; libFuzzer ignores such a flag. */
#include "tests/fuzz/driver/mutate.h"

typedef void mutation(mutator *m, span input, span other, writer *out);

static void mutate_raw(mutator *m, span input, span other, writer *out) {
  if (!other.size) {
    writer_span(out, mutate_bytes(m, input));
    return;
  }
  writer_bytes(out, input.data, below(m, input.size + 1));
  writer_span(out, span_after(other, below(m, other.size)));
}

static const fuzz_target *target;
static mutation *mutate = mutate_raw;

int LLVMFuzzerInitialize(const int *argc, char ***argv) {
  static const char flag[] = "--target=";
  static const struct {
    const char *target;
    mutation *mutate;
  } mutations[] = {{"graph", mutate_graph},    {"model", mutate_model},
                   {"mlir", mutate_mlir},      {"dialect", mutate_mlir},
                   {"events", mutate_records}, {"checkpoint", mutate_index}};
  for (int i = 1; i < *argc; i++)
    if (span_starts_with(span_of((*argv)[i]), flag))
      target = fuzz_target_named(span_of((*argv)[i] + strlen(flag)));
  require_that(target, "--target= names a target");
  for (size_t i = 0; i < COUNT_OF(mutations); i++)
    if (text_equal(mutations[i].target, target->name)) mutate = mutations[i].mutate;
  return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  target->run((span){(const char *)data, size});
  return 0;
}

size_t LLVMFuzzerCustomCrossOver(const uint8_t *data, size_t size, const uint8_t *other,
                                 size_t other_size, uint8_t *out, size_t max_size, unsigned seed) {
  mutator m = {.memory = arena_create(), .seed = seed};
  writer changed = {0};
  mutate(&m, (span){(const char *)data, size}, (span){(const char *)other, other_size}, &changed);
  size = changed.size <= max_size ? changed.size : 0;
  if (size) memcpy(out, changed.data, size);
  writer_release(&changed);
  arena_destroy(m.memory);
  return size;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed) {
  return LLVMFuzzerCustomCrossOver(data, size, data, 0, data, max_size, seed);
}
