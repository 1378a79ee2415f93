#include "support/arena.h"

#include <sanitizer/asan_interface.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

enum {
  ALIGNMENT = 8,
  FIRST_BLOCK = 4 << 10,
  LEAST_HUGE_BLOCK = 512 << 10, /* From here on, clearing a huge page costs less than the faults. */
  HUGE_PAGE = 2 << 20,
  LARGEST_BLOCK = 16 << 20,
};

/* AddressSanitizer sees an overrun only if poisoned bytes follow each allocation. */
#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
enum { GAP = 32 };
#else
enum { GAP = 0 };
#endif

typedef struct block {
  struct block *previous;
} block;

typedef struct cleanup {
  struct cleanup *previous;
  void (*release)(void *);
  void *object;
} cleanup;

struct arena {
  char *free;
  size_t free_size, next_block_size;
  block *blocks;
  cleanup *cleanups;
};

arena *arena_create(void) {
  arena *memory = calloc(1, sizeof *memory);
  if (memory) memory->next_block_size = FIRST_BLOCK;
  return memory;
}

void arena_destroy(arena *memory) {
  if (!memory) return;
  for (cleanup *step = memory->cleanups; step; step = step->previous) step->release(step->object);
  while (memory->blocks) {
    block *previous = memory->blocks->previous;
    free(memory->blocks);
    memory->blocks = previous;
  }
  free(memory);
}

/* A large block is whole huge pages. The slack that aligns them is never touched, and so is free.
 */
static char *add_block(arena *memory, size_t *size) {
  bool is_huge = *size >= LEAST_HUGE_BLOCK;
  if (is_huge) *size += -*size % HUGE_PAGE;
  block *added = calloc(1, sizeof *added + *size + (is_huge ? HUGE_PAGE : 0));
  if (!added) return NULL;
  added->previous = memory->blocks;
  memory->blocks = added;
  char *room = (char *)(added + 1);
  if (is_huge) {
    room += -(uintptr_t)room % HUGE_PAGE;
    (void)madvise(room, *size, MADV_HUGEPAGE);
  }
  ASAN_POISON_MEMORY_REGION(room, *size);
  return room;
}

static char *take_from_new_block(arena *memory, size_t size) {
  size_t block_size = size > memory->next_block_size / 2 ? size : memory->next_block_size;
  if (memory->next_block_size < LARGEST_BLOCK) memory->next_block_size *= 2;
  char *room = add_block(memory, &block_size);
  if (room && block_size - size > memory->free_size) {
    memory->free = room + size;
    memory->free_size = block_size - size;
  }
  return room;
}

void *arena_alloc(arena *memory, size_t count, size_t item_size) {
  size_t size;
  if (__builtin_mul_overflow(count, item_size, &size) || size > PTRDIFF_MAX / 2) return NULL;
  size_t padded = size ? (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT : ALIGNMENT;
  padded += GAP;
  char *room = memory->free;
  if (padded <= memory->free_size) {
    memory->free += padded;
    memory->free_size -= padded;
  } else {
    room = take_from_new_block(memory, padded);
    if (!room) return NULL;
  }
  ASAN_UNPOISON_MEMORY_REGION(room, size);
  return room;
}

void *arena_copy(arena *memory, const void *bytes, size_t size) {
  void *copy = arena_alloc(memory, size + 1, 1);
  if (copy && size) memcpy(copy, bytes, size);
  return copy;
}

char *arena_text(arena *memory, span text) {
  return arena_copy(memory, text.data, text.size);
}

char *arena_format(arena *memory, const char *format, ...) {
  char short_text[256];
  va_list arguments;
  va_start(arguments, format);
  int length = vsnprintf(short_text, sizeof short_text, format, arguments);
  va_end(arguments);
  if (length < 0) return NULL;
  if ((size_t)length < sizeof short_text) return arena_copy(memory, short_text, (size_t)length);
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
