#ifndef SUPPORT_PREFETCH_H
#define SUPPORT_PREFETCH_H

#include <stddef.h>

enum { CACHE_LINE = 64 };

/* The bytes need not exist. */
static inline void prefetch_bytes(const void *start, size_t size) {
  for (size_t i = 0; i < size; i += CACHE_LINE) __builtin_prefetch((const char *)start + i);
}

#endif
