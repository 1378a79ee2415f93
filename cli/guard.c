/* Ends the process with a message, and with no partial file, where the library cannot return: MLIR
 * has run out of memory, a mapped file has shrunk, or a signal has come. Whatever
 * runs then may be inside malloc, so it uses only calls that are safe in a signal handler. */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/cli.h"

static const int interrupts[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};

static const graphferry_output *volatile unfinished_output;

void cli_guard_output(const graphferry_output *output) {
  unfinished_output = output;
}

static _Noreturn void give_up(const char *cause) {
  graphferry_output_abandon(unfinished_output);
  const char *const parts[] = {program_invocation_short_name, ": error: ", cause, "\n"};
  for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
    (void)!write(STDERR_FILENO, parts[i], strlen(parts[i]));
  _exit(EXIT_TROUBLE);
}

static void on_interrupt(int number) {
  graphferry_output_abandon(unfinished_output);
  (void)raise(number); /* The handler is gone, so the parent sees what ended us. */
}

static void on_lost_mapping(int number) {
  (void)number;
  give_up("an input file shrank, or its disk failed, while it was being read");
}

void cli_guard_process(void) {
  struct sigaction inherited, action = {.sa_handler = on_interrupt, .sa_flags = (int)SA_RESETHAND};
  for (size_t i = 0; i < sizeof interrupts / sizeof *interrupts; i++)
    if (sigaction(interrupts[i], NULL, &inherited) == 0 && inherited.sa_handler != SIG_IGN)
      (void)sigaction(interrupts[i], &action, NULL);
  (void)sigaction(SIGBUS, &(struct sigaction){.sa_handler = on_lost_mapping}, NULL);
}

/* MLIR aborts, or follows a null pointer, when it gets no memory. The linker's --wrap sends the
 * allocations of the whole program through here. */
static void *require_memory(void *memory, size_t size) {
  if (memory || !size) return memory;
  give_up("out of memory");
}

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,misc-use-internal-linkage)
#define GUARD_ALLOCATOR(name, parameters, arguments)                                               \
  void *__real_##name parameters;                                                                  \
  void *__wrap_##name parameters;                                                                  \
  void *__wrap_##name parameters {                                                                 \
    return require_memory(__real_##name arguments, size);                                          \
  }
GUARD_ALLOCATOR(malloc, (size_t size), (size))
GUARD_ALLOCATOR(calloc, (size_t count, size_t size), (count, size))
GUARD_ALLOCATOR(realloc, (void *old, size_t size), (old, size))
GUARD_ALLOCATOR(aligned_alloc, (size_t alignment, size_t size), (alignment, size))
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,misc-use-internal-linkage)
