/* Each input with which a fuzzer once showed a fault, through the target that its folder names. */
#include <glob.h>

#include "support/input.h"
#include "tests/fuzz/targets.h"
#include "tests/support/messages.h"

#define FINDINGS "tests/fuzz/findings/"

static void replay(void **state) {
  const char *path = *state;
  span folder = span_of(path + strlen(FINDINGS)), input;
  const fuzz_target *target = fuzz_target_named((span){folder.data, span_find(folder, '/')});
  assert_non_null(target);
  arena *memory = arena_create();
  assert_ok(input_map(memory, path, &input, &error));
  target->run(exact_copy(memory, input));
  arena_destroy(memory);
}

int main(void) {
  glob_t found;
  if (glob(FINDINGS "*/*", 0, NULL, &found) != 0) return 1;
  int failures = 0;
  for (size_t i = 0; i < found.gl_pathc; i++) {
    const struct CMUnitTest tests[] = {
        {found.gl_pathv[i], replay, .initial_state = found.gl_pathv[i]}};
    failures += cmocka_run_group_tests(tests, NULL, NULL);
  }
  globfree(&found);
  return failures != 0;
}
