/* Has another core fault in pages that are about to be written. On a virtual machine, waiting for
 * fresh pages can otherwise be a third of a large job. */
#ifndef SUPPORT_PAGES_H
#define SUPPORT_PAGES_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

enum { HUGE_PAGE = 2 << 20 };

/* Start with `{0}`. */
typedef struct page_fetcher {
  pthread_t thread;
  bool is_running;
  char *start;
  size_t count;
} page_fetcher;

/* Starts on `count` huge pages, whose contents stay as they are. Without another core or a thread,
 * it does nothing. */
void pages_fetch(page_fetcher *fetcher, char *start, size_t count);

/* Ends the thread, if there is one. */
void pages_wait(page_fetcher *fetcher);

#endif
