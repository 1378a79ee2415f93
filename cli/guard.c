/* Ends the process with a message, and with no partial file, where the library cannot return: MLIR
 * has run out of memory, or crashed or hung on damaged bytecode, or a signal has come. Whatever
 * runs then may be inside malloc, so it uses only calls that are safe in a signal handler. */
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

#include "cli/cli.h"

static const int interrupts[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};
static const int crashes[] = {SIGABRT, SIGFPE, SIGILL, SIGSEGV, SIGTRAP};

static const graphferry_output *volatile unfinished_output;
static char bytecode_name[PATH_MAX]; /* Of the latest, escaped. */
static volatile sig_atomic_t is_reading_bytecode;

void cli_guard_output(const graphferry_output *output) {
  unfinished_output = output;
}

static _Noreturn void give_up(const char *name, const char *cause, const char *remedy) {
  graphferry_output_abandon(unfinished_output);
  const char *const parts[] = {name, ": error: ", cause, remedy, "\n"};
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
  give_up(program_invocation_short_name,
          "an input file shrank, or its disk failed, while it was being read", "");
}

void cli_guard_process(void) {
  struct sigaction inherited, action = {.sa_handler = on_interrupt, .sa_flags = (int)SA_RESETHAND};
  for (size_t i = 0; i < sizeof interrupts / sizeof *interrupts; i++)
    if (sigaction(interrupts[i], NULL, &inherited) == 0 && inherited.sa_handler != SIG_IGN)
      (void)sigaction(interrupts[i], &action, NULL);
  (void)sigaction(SIGBUS, &(struct sigaction){.sa_handler = on_lost_mapping}, NULL);
}

static void on_bytecode_fault(int number) {
  give_up(bytecode_name,
          number == SIGPROF
              ? "this MLIR bytecode takes far longer to read than its size explains, so it is "
                "probably damaged"
              : "MLIR crashed on this bytecode, so it is probably damaged, or nested too deeply",
          "; copy or write the file again");
}

/* The handlers have a stack of their own, since a crash may be that the usual one is full. */
static void catch_crashes(void) {
  static char stack[64 << 10];
  (void)sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
  struct sigaction action = {.sa_handler = on_bytecode_fault, .sa_flags = SA_ONSTACK};
  (void)sigfillset(&action.sa_mask);
  for (size_t i = 0; i < sizeof crashes / sizeof *crashes; i++)
    (void)sigaction(crashes[i], &action, NULL);
  (void)sigaction(SIGPROF, &action, NULL);
}

static int add_to_name(void *user, const void *bytes, size_t size) {
  (void)user;
  size_t used = strlen(bytecode_name);
  (void)snprintf(bytecode_name + used, sizeof bytecode_name - used, "%.*s", (int)size,
                 (const char *)bytes);
  return 0;
}

/* The timer counts processor time, so a busy machine or a slow disk cannot run it down. Crashes are
 * caught from here on, since MLIR may have harmed the heap without noticing. */
void cli_guard_bytecode(void *path, unsigned seconds) {
  if (seconds && !is_reading_bytecode) {
    const char *name = strcmp(path, "-") ? path : "<stdin>";
    *bytecode_name = '\0';
    (void)graphferry_escape(name, strlen(name), (graphferry_sink){add_to_name, NULL});
    catch_crashes();
  }
  is_reading_bytecode = seconds != 0;
  (void)setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = seconds}, NULL);
}

/* MLIR aborts, or follows a null pointer, when it gets no memory. The linker's --wrap sends the
 * allocations of the whole program through here. */
static void *require_memory(void *memory, size_t size) {
  cli_heap_watch(memory);
  if (memory || !size) return memory;
  if (!is_reading_bytecode) give_up(program_invocation_short_name, "out of memory", "");
  give_up(bytecode_name, "out of memory", "; if this bytecode is small, it is damaged");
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
