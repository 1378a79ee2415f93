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
  char *start, *end; /* What was last fetched. */
  size_t fetched_pages;
} page_fetcher;

/* Whether a writer that has come to `next` should call pages_fetch. */
static inline bool pages_are_due(const page_fetcher *fetcher, const char *next) {
  return (uintptr_t)next >= (uintptr_t)fetcher->start;
}

/* Starts on some huge pages between `next` and `limit`. What they hold does not change. */
void pages_fetch(page_fetcher *fetcher, char *next, char *limit);

/* The same for a writer that moves to a new range. */
void pages_fetch_anew(page_fetcher *fetcher, char *next, char *limit);

#endif
