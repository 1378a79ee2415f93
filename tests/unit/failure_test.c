/* A failed allocation or write gives its own status, never a crash or another result. Under
 * AddressSanitizer this also shows that it leaks nothing.
 *
 * make/test.mk links the library so that its allocations, but not MLIR's, come through here. */
#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "support/hash.h"
#include "tests/support/jobs.h"
#include "tests/support/test.h"

static bool is_armed;
static const void *failed_caller;

/* To fail every allocation in turn would take quadratic time. So each place fails once, where a
 * place is a caller and a depth of the stack, which tells most paths to that caller apart. */
static bool fails_here(const void *caller, const void *frame) {
  static bool has_failed[1 << 20];
  if (!is_armed) return false;
  bool *place = &has_failed[hash_word(hash_word(0, (uintptr_t)caller), (uintptr_t)frame) %
                            COUNT_OF(has_failed)];
  if (*place) return false;
  *place = true;
  is_armed = false;
  failed_caller = caller;
  return true;
}

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,misc-use-internal-linkage)
#define FAILS_HERE() fails_here(__builtin_return_address(0), __builtin_frame_address(0))
#define FALLIBLE(name, parameters, arguments)                                                      \
  void *__wrap_##name parameters;                                                                  \
  void *__wrap_##name parameters {                                                                 \
    return FAILS_HERE() ? NULL : name arguments;                                                   \
  }
FALLIBLE(malloc, (size_t size), (size))
FALLIBLE(calloc, (size_t count, size_t size), (count, size))
FALLIBLE(realloc, (void *old, size_t size), (old, size))
FALLIBLE(arena_create, (void), ())
FALLIBLE(arena_alloc, (arena * memory, size_t count, size_t size), (memory, count, size))
FALLIBLE(arena_guess, (arena * memory, size_t count, size_t size), (memory, count, size))
FALLIBLE(arena_copy, (arena * memory, const void *bytes, size_t size), (memory, bytes, size))
FALLIBLE(arena_text, (arena * memory, span text), (memory, text))

char *__wrap_arena_format(arena *memory, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
char *__wrap_arena_format(arena *memory, const char *format, ...) {
  if (FAILS_HERE()) return NULL;
  char *text;
  va_list arguments;
  va_start(arguments, format);
  assert_true(vasprintf(&text, format, arguments) >= 0);
  va_end(arguments);
  char *kept = arena_text(memory, span_of(text));
  free(text);
  return kept;
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,misc-use-internal-linkage)

static int lowest_free_descriptor(void) {
  int descriptor = dup(STDERR_FILENO);
  assert_int_equal(close(descriptor), 0);
  return descriptor;
}

/* Gives the number of allocations that were failed. */
static size_t sweep(size_t job, size_t *faults) {
  uint64_t expected, actual;
  graphferry_error failure;
  if (job_run(job, hashing_sink(&expected), &failure) != GRAPHFERRY_OK)
    fail_msg("job %zu, on %s: %s", job, job_input(job), failure.message);
  for (size_t count = 0;; count++) {
    is_armed = true;
    graphferry_status status = job_run(job, hashing_sink(&actual), &failure);
    bool none_failed = is_armed;
    is_armed = false;
    if (status == GRAPHFERRY_OK ? actual != expected : status != GRAPHFERRY_NO_MEMORY) {
      Dl_info program; /* For addr2line. */
      assert_true(dladdr(failed_caller, &program));
      print_error("job %zu, on %s, failing at %#tx: %s\n", job, job_input(job),
                  (const char *)failed_caller - (const char *)program.dli_fbase,
                  status == GRAPHFERRY_OK ? "another result" : failure.message);
      ++*faults;
    }
    if (none_failed) return count;
  }
}

static void every_allocation_may_fail(void **state) {
  (void)state;
  int descriptor = lowest_free_descriptor();
  size_t count = 0, faults = 0;
  for (size_t job = 0; job < job_count(); job++) count += sweep(job, &faults);
  print_message("%zu allocations failed\n", count);
  assert_int_equal(faults, 0);
  assert_true(count > 1000);
  assert_int_equal(lowest_free_descriptor(), descriptor);
}

static int refuse(void *reason, const void *bytes, size_t size) {
  (void)bytes, (void)size;
  return *(int *)reason;
}

static void a_full_disk_or_a_closed_pipe_ends_every_job(void **state) {
  (void)state;
  for (size_t job = 0; job < job_count(); job++) {
    int reason = job % 2 ? ENOSPC : EPIPE;
    graphferry_error failure;
    assert_int_equal(job_run(job, (graphferry_sink){refuse, &reason}, &failure),
                     GRAPHFERRY_IO_FAILED);
    assert_contains(failure.message, strerror(reason));
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_allocation_may_fail),
      cmocka_unit_test(a_full_disk_or_a_closed_pipe_ends_every_job),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
