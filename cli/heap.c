/* Backs a large heap with huge pages, and has them fetched ahead. MLIR makes each op with malloc,
 * and faulting in their pages one by one takes a fifth of the time. glibc asks for huge pages only
 * if the environment tells it to. */
#include <limits.h>
#include <malloc.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

#include "cli/cli.h"
#include "support/pages.h"

enum {
  SMALL_HEAP = HUGE_PAGE, /* A small job may wait longer for a huge page than it saves. */
  LEAST_STEP = 8 << 20,
  LARGEST_STEP = 64 << 20,
};

static char *heap_start, *heap_end;
static page_fetcher fetcher;

static void follow_growth(void) {
  char *end = sbrk(0), *added = heap_end;
  if (end == added) return;
  if (!heap_start) heap_start = end;
  heap_end = end;
  if (end - heap_start < SMALL_HEAP) return;
  /* The page at which each step starts is touched before it can be made huge, so steps grow. */
  ptrdiff_t step = LEAST_STEP + (end - heap_start);
  (void)mallopt(M_TOP_PAD, step < LARGEST_STEP ? (int)step : LARGEST_STEP);
  (void)mallopt(M_TRIM_THRESHOLD, INT_MAX);
  (void)madvise(added, (size_t)(end - added), MADV_HUGEPAGE);
  pages_follow_anew(&fetcher, added, end);
}

void cli_heap_watch(void *allocated) {
  if ((uintptr_t)allocated >= (uintptr_t)heap_end)
    follow_growth();
  else if (fetcher.start)
    pages_follow(&fetcher, allocated, heap_end);
}
