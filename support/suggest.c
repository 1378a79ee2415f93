#include "support/suggest.h"

#include <ctype.h>

/* Only the part where two names differ is measured, and a longer one is no typing slip. */
enum { LONGEST_DIFFERENCE = 32 };

static bool same_letter(char a, char b) {
  return tolower((unsigned char)a) == tolower((unsigned char)b);
}

static size_t least(size_t a, size_t b) {
  return a < b ? a : b;
}

/* Insertions, deletions, changes and swaps of neighbours, ignoring case. */
static size_t edit_distance(span a, span b) {
  while (a.size && b.size && same_letter(a.data[0], b.data[0])) {
    a = span_after(a, 1);
    b = span_after(b, 1);
  }
  while (a.size && b.size && same_letter(a.data[a.size - 1], b.data[b.size - 1])) {
    a.size--;
    b.size--;
  }
  if (a.size > LONGEST_DIFFERENCE || b.size > LONGEST_DIFFERENCE) return LONGEST_DIFFERENCE;
  size_t cost[LONGEST_DIFFERENCE + 1][LONGEST_DIFFERENCE + 1];
  for (size_t i = 0; i <= a.size; i++) {
    for (size_t j = 0; j <= b.size; j++) {
      if (!i || !j) {
        cost[i][j] = i + j;
        continue;
      }
      cost[i][j] = least(least(cost[i - 1][j], cost[i][j - 1]) + 1,
                         cost[i - 1][j - 1] + !same_letter(a.data[i - 1], b.data[j - 1]));
      if (i > 1 && j > 1 && a.data[i - 1] == b.data[j - 2] && a.data[i - 2] == b.data[j - 1])
        cost[i][j] = least(cost[i][j], cost[i - 2][j - 2] + 1);
    }
  }
  return cost[a.size][b.size];
}

void suggestion_offer(suggestion *search, const char *candidate) {
  span name = span_of(candidate), typed = search->typed;
  size_t allowed = least(3, (typed.size + 1) / 3);
  if (name.size > typed.size + allowed || typed.size > name.size + allowed) return;
  size_t distance = edit_distance(typed, name);
  if (distance > allowed || (search->best && distance >= search->best_distance)) return;
  search->best = candidate;
  search->best_distance = distance;
}
