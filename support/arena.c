#include "support/arena.h"

#include <sanitizer/asan_interface.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

enum {
  ALIGNMENT = 8,
  FIRST_BLOCK = 4 << 10,
  HUGE_PAGE = 2 << 20,
  LEAST_MAPPED_BLOCK = 512 << 10, /* From here on, clearing a huge page costs less than faults. */
  LARGEST_BLOCK = 64 << 20,
  SMALL_PAGES_OF_GUESS = HUGE_PAGE,
  BYTES_BETWEEN_ASKING = 256 << 10,
  STEPS_BETWEEN_ASKING = 1024,
  LONGEST_NAME = 200,
  BLOCK_SHARE_OF_NAMES = 16,
  LARGEST_SHARE_OF_NAMES = 1 << 20,
};

/* AddressSanitizer sees an overrun only if poisoned bytes follow each allocation, and looks for
 * pointers in a mapping only if it is told to. */
#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
#include <sanitizer/lsan_interface.h>
enum { GAP = 32 };
#define IF_SANITIZED(call) call
#else
enum { GAP = 0 };
#define IF_SANITIZED(call)
#endif

_Static_assert(LONGEST_NAME + ALIGNMENT + GAP <= FIRST_BLOCK / BLOCK_SHARE_OF_NAMES, "a name fits");

typedef struct block {
  struct block *previous;
  char *mapping; /* NULL if the block's bytes follow it. */
  size_t mapping_size;
} block;

typedef struct cleanup {
  struct cleanup *previous;
  void (*release)(void *);
  void *object;
} cleanup;

typedef struct room {
  char *start;
  size_t size;
} room;

struct arena {
  room for_objects;
  room for_names; /* Kept together, so that a pass over a graph's names reads few cache lines. */
  size_t next_block_size;
  block *blocks;
  cleanup *cleanups;
  arena *parent;
  bool forbids_mapped_files, is_cancelled;
  const graphferry_listener *watcher;
  arena *watched_with;
  size_t bytes_since_asked;
  atomic_size_t user_count; /* Its owner and its children. */
};

arena *arena_create(void) {
  arena *memory = calloc(1, sizeof *memory);
  if (!memory) return NULL;
  memory->next_block_size = FIRST_BLOCK;
  atomic_init(&memory->user_count, 1);
  return memory;
}

arena *arena_create_child(arena *parent) {
  arena *memory = arena_create();
  if (!memory) return NULL;
  memory->parent = parent;
  memory->forbids_mapped_files = parent->forbids_mapped_files;
  parent->user_count++;
  return memory;
}

static void free_block(block *old) {
  if (old->mapping) {
    ASAN_UNPOISON_MEMORY_REGION(old->mapping, old->mapping_size);
    IF_SANITIZED(__lsan_unregister_root_region(old->mapping, old->mapping_size));
    (void)munmap(old->mapping, old->mapping_size);
  }
  free(old);
}

static void free_arena(arena *memory) {
  for (cleanup *step = memory->cleanups; step; step = step->previous) step->release(step->object);
  while (memory->blocks) {
    block *previous = memory->blocks->previous;
    free_block(memory->blocks);
    memory->blocks = previous;
  }
  free(memory);
}

void arena_destroy(arena *memory) {
  while (memory && --memory->user_count == 0) {
    arena *parent = memory->parent;
    free_arena(memory);
    memory = parent;
  }
}

/* Maps one huge page more than needed, to align the start. Untouched pages cost no memory. */
static char *map_pages(block *owner, size_t size, size_t huge_from) {
  owner->mapping_size = size + HUGE_PAGE;
  char *start =
      mmap(NULL, owner->mapping_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) return NULL;
  owner->mapping = start;
  IF_SANITIZED(__lsan_register_root_region(start, owner->mapping_size));
  start += -(uintptr_t)start % HUGE_PAGE;
  if (huge_from < size) (void)madvise(start + huge_from, size - huge_from, MADV_HUGEPAGE);
  return start;
}

static char *add_block(arena *memory, size_t *size, size_t huge_from) {
  bool is_mapped = *size >= LEAST_MAPPED_BLOCK;
  if (is_mapped) *size += -*size % HUGE_PAGE;
  block *added = calloc(1, sizeof *added + (is_mapped ? 0 : *size));
  if (!added) return NULL;
  added->previous = memory->blocks;
  memory->blocks = added;
  char *start = is_mapped ? map_pages(added, *size, huge_from) : (char *)(added + 1);
  if (start) ASAN_POISON_MEMORY_REGION(start, *size);
  return start;
}

static char *take_from_new_block(arena *memory, size_t size) {
  size_t block_size = size > memory->next_block_size / 2 ? size : memory->next_block_size;
  if (memory->next_block_size < LARGEST_BLOCK) memory->next_block_size *= 2;
  char *start = add_block(memory, &block_size, 0);
  if (!start || block_size - size <= memory->for_objects.size) return start;
  memory->for_objects = (room){start + size, block_size - size};
  return start;
}

static char *take(room *from, size_t size) {
  char *start = from->start;
  *from = (room){start + size, from->size - size};
  return start;
}

void arena_watch(arena *memory, const graphferry_listener *listener) {
  memory->watcher = listener && listener->cancelled ? listener : NULL;
  memory->bytes_since_asked = BYTES_BETWEEN_ASKING;
}

bool arena_end_watch(arena *memory) {
  bool was_cancelled = memory->is_cancelled;
  memory->watcher = NULL;
  memory->is_cancelled = false;
  return was_cancelled;
}

void arena_watch_with(arena *memory, arena *owner) {
  memory->watched_with = owner;
}

static bool is_cancelled(arena *memory, size_t size) {
  if (!memory->watcher) return memory->watched_with && is_cancelled(memory->watched_with, size);
  memory->bytes_since_asked += size;
  if (!memory->is_cancelled && memory->bytes_since_asked >= BYTES_BETWEEN_ASKING) {
    memory->bytes_since_asked = 0;
    memory->is_cancelled = listener_is_cancelled(memory->watcher);
  }
  return memory->is_cancelled;
}

bool arena_is_cancelled(arena *memory) {
  return is_cancelled(memory, BYTES_BETWEEN_ASKING / STEPS_BETWEEN_ASKING);
}

void arena_forbid_mapped_files(arena *memory) {
  memory->forbids_mapped_files = true;
}

bool arena_allows_mapped_files(const arena *memory) {
  return !memory->forbids_mapped_files;
}

static char *take_for_object(arena *memory, size_t size) {
  if ((memory->watcher || memory->watched_with) && is_cancelled(memory, size)) return NULL;
  room *left = &memory->for_objects;
  return size > left->size ? take_from_new_block(memory, size) : take(left, size);
}

static size_t padded(size_t size) {
  return (size ? size + -size % ALIGNMENT : ALIGNMENT) + GAP;
}

static bool size_of_items(size_t count, size_t item_size, size_t *out) {
  return !__builtin_mul_overflow(count, item_size, out) && *out <= PTRDIFF_MAX / 2;
}

void *arena_alloc(arena *memory, size_t count, size_t item_size) {
  size_t size;
  if (!size_of_items(count, item_size, &size)) return NULL;
  char *start = take_for_object(memory, padded(size));
  if (start) ASAN_UNPOISON_MEMORY_REGION(start, size);
  return start;
}

/* It starts in small pages, because a virtual machine may take milliseconds to find a huge one. */
void *arena_guess(arena *memory, size_t count, size_t item_size) {
  size_t size;
  if (!size_of_items(count, item_size, &size)) return NULL;
  if (size < HUGE_PAGE) return arena_alloc(memory, count, item_size);
  char *start = add_block(memory, &(size_t){padded(size)}, SMALL_PAGES_OF_GUESS);
  if (start) ASAN_UNPOISON_MEMORY_REGION(start, size);
  return start;
}

void *arena_copy(arena *memory, const void *bytes, size_t size) {
  void *copy = arena_alloc(memory, size + 1, 1);
  if (copy && size) memcpy(copy, bytes, size);
  return copy;
}

char *arena_text(arena *memory, span text) {
  if (text.size > LONGEST_NAME) return arena_copy(memory, text.data, text.size);
  size_t size = padded(text.size + 1);
  if (size > memory->for_names.size) {
    size_t share = memory->next_block_size / BLOCK_SHARE_OF_NAMES;
    if (share > LARGEST_SHARE_OF_NAMES) share = LARGEST_SHARE_OF_NAMES;
    char *start = take_for_object(memory, share);
    if (!start) return NULL;
    memory->for_names = (room){start, share};
  }
  char *copy = take(&memory->for_names, size);
  ASAN_UNPOISON_MEMORY_REGION(copy, text.size + 1);
  if (text.size) memcpy(copy, text.data, text.size);
  return copy;
}

char *arena_format(arena *memory, const char *format, ...) {
  char short_text[256];
  va_list arguments;
  va_start(arguments, format);
  int length = vsnprintf(short_text, sizeof short_text, format, arguments);
  va_end(arguments);
  if (length < 0) return NULL;
  if ((size_t)length < sizeof short_text)
    return arena_text(memory, (span){short_text, (size_t)length});
  char *text = arena_alloc(memory, (size_t)length + 1, 1);
  if (!text) return NULL;
  va_start(arguments, format);
  (void)vsnprintf(text, (size_t)length + 1, format, arguments);
  va_end(arguments);
  return text;
}

bool arena_on_destroy(arena *memory, void (*release)(void *), void *object) {
  cleanup *step = ARENA_NEW(memory, cleanup);
  if (!step) {
    release(object);
    return false;
  }
  *step = (cleanup){memory->cleanups, release, object};
  memory->cleanups = step;
  return true;
}

void *arena_find_cleanup(const arena *memory, void (*release)(void *)) {
  for (; memory; memory = memory->parent)
    for (const cleanup *step = memory->cleanups; step; step = step->previous)
      if (step->release == release) return step->object;
  return NULL;
}
