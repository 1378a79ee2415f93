/* Finds the name that a mistyped one was meant to be. */
#ifndef SUPPORT_SUGGEST_H
#define SUPPORT_SUGGEST_H

#include "support/span.h"

/* Start with `{.typed = name}`, offer each candidate, then read `best`. */
typedef struct suggestion {
  span typed;
  const char *best; /* NULL unless a candidate was close. */
  size_t best_distance;
} suggestion;

void suggestion_offer(suggestion *search, const char *candidate);

#endif
