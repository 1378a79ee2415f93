/* Data files compiled into the library. They hold no pointers, so they cost no start-up time. */
#ifndef SUPPORT_EMBED_H
#define SUPPORT_EMBED_H

#include <stdint.h>

#include "support/span.h"

/* Defines `static span name(void)`, giving the file at `path` from the project's root. The
 * Makefile rebuilds x.c when the x.txt beside it changes. */
#define EMBED_FILE(name, path)                                                                     \
  __asm__(".pushsection .rodata\n" #name "_start:\n.incbin \"" path "\"\n" #name                   \
          "_end:\n.byte 0\n.popsection");                                                          \
  extern const char name##_start[] __attribute__((visibility("hidden")));                          \
  extern const char name##_end[] __attribute__((visibility("hidden")));                            \
  static span name(void) {                                                                         \
    return (span){name##_start, (uintptr_t)name##_end - (uintptr_t)name##_start};                  \
  }

#endif
