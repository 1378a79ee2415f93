#include "support/pages.h"

#include <sys/mman.h>

/* Each batch is a share of all that went before, so little is fetched in vain. */
enum { BATCH_SHARE = 16, LARGEST_BATCH = 8 };

/* Backwards, so that a writer that catches up meets it once, and does not fault each page too. One
 * at a time, because the process cannot map anything meanwhile. */
static void *populate(void *argument) {
  const page_fetcher *fetcher = argument;
  for (char *end = fetcher->end; end > fetcher->start; end -= HUGE_PAGE)
    (void)madvise(end - HUGE_PAGE, HUGE_PAGE, MADV_POPULATE_WRITE);
  return NULL;
}

void pages_fetch(page_fetcher *fetcher, char *next, char *limit) {
  if (fetcher->end > next) next = fetcher->end;
  size_t skipped = -(uintptr_t)next % HUGE_PAGE, room = next < limit ? (size_t)(limit - next) : 0;
  size_t count = fetcher->fetched_pages / BATCH_SHARE + 1;
  size_t left = room > skipped ? (room - skipped) / HUGE_PAGE : 0;
  if (count > LARGEST_BATCH) count = LARGEST_BATCH;
  if (count > left) count = left;
  task_wait(&fetcher->job);
  fetcher->start = count ? next + skipped : limit;
  fetcher->end = fetcher->start + count * HUGE_PAGE;
  fetcher->fetched_pages += count;
  if (count) (void)task_start(&fetcher->job, populate, fetcher);
}

void pages_follow_anew(page_fetcher *fetcher, char *next, char *limit) {
  task_wait(&fetcher->job);
  fetcher->end = next;
  pages_fetch(fetcher, next, limit);
}
