#include "support/pages.h"

#include <sched.h>
#include <signal.h>
#include <sys/mman.h>

/* Backwards, so that a writer that catches up meets it once, and does not fault each page too. One
 * at a time, because the process cannot map anything meanwhile. */
static void *populate(void *argument) {
  const page_fetcher *fetcher = argument;
  for (size_t i = fetcher->count; i-- > 0;)
    (void)madvise(fetcher->start + i * HUGE_PAGE, HUGE_PAGE, MADV_POPULATE_WRITE);
  return NULL;
}

/* Left to itself, a scheduler may keep a short-lived thread on the core of its parent. */
static bool keep_to_other_cores(pthread_attr_t *attributes) {
  cpu_set_t cores;
  int here = sched_getcpu();
  if (here < 0 || sched_getaffinity(0, sizeof cores, &cores) != 0) return false;
  CPU_CLR((size_t)here, &cores);
  return CPU_COUNT(&cores) && pthread_attr_setaffinity_np(attributes, sizeof cores, &cores) == 0;
}

void pages_fetch(page_fetcher *fetcher, char *start, size_t count) {
  pthread_attr_t attributes;
  sigset_t all; /* A host's handlers expect to run on its own threads. */
  pages_wait(fetcher);
  if (!count || pthread_attr_init(&attributes) != 0) return;
  fetcher->start = start;
  fetcher->count = count;
  fetcher->is_running = keep_to_other_cores(&attributes) && sigfillset(&all) == 0 &&
                        pthread_attr_setsigmask_np(&attributes, &all) == 0 &&
                        pthread_create(&fetcher->thread, &attributes, populate, fetcher) == 0;
  (void)pthread_attr_destroy(&attributes);
}

void pages_wait(page_fetcher *fetcher) {
  if (fetcher->is_running) (void)pthread_join(fetcher->thread, NULL);
  fetcher->is_running = false;
}
