/* Has another core fault in a range of memory, just ahead of the code that fills it. On a virtual
 * machine, waiting for fresh pages can otherwise be a third of a large job. */
#ifndef SUPPORT_PAGES_H
#define SUPPORT_PAGES_H

#include <stddef.h>
#include <stdint.h>

#include "support/task.h"

enum { HUGE_PAGE = 2 << 20 };

/* Start with `{0}`. Wait for `job` before the memory is unmapped. */
typedef struct page_fetcher {
  task job;
  char *start, *end; /* The last batch, which is empty and at the limit once none is left. */
  size_t fetched_pages;
} page_fetcher;

void pages_fetch(page_fetcher *fetcher, char *next, char *limit);

/* For a writer that has come to `next`, on its way to `limit`. What the pages hold does not change.
 */
static inline void pages_follow(page_fetcher *fetcher, char *next, char *limit) {
  if ((uintptr_t)next >= (uintptr_t)fetcher->start) pages_fetch(fetcher, next, limit);
}

/* The same for a writer that has moved to a new range. */
void pages_follow_anew(page_fetcher *fetcher, char *next, char *limit);

#endif
