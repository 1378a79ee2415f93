/* A growable array in an arena. A zeroed one is empty. */
#ifndef SUPPORT_VECTOR_H
#define SUPPORT_VECTOR_H

#include <stdlib.h>

#include "support/arena.h"

#define VECTOR(type)                                                                               \
  struct {                                                                                         \
    type *items;                                                                                   \
    size_t count, capacity;                                                                        \
  }

/* Makes room for `total` items in all. False when memory runs out. */
#define VECTOR_RESERVE(memory, vector, total)                                                      \
  ((total) <= (vector)->capacity ||                                                                \
   vector_grow(memory, (void *)&(vector)->items, &(vector)->capacity, (vector)->count, total,      \
               sizeof *(vector)->items))

/* Gives a vector that has no room yet as much as it is likely to need. */
#define VECTOR_GUESS(memory, vector, total)                                                        \
  ((vector)->capacity ||                                                                           \
   (((vector)->items = arena_guess(memory, total, sizeof *(vector)->items)) &&                     \
    ((vector)->capacity = (total), true)))

/* Appends the value that follows `vector`. False when memory runs out. */
#define VECTOR_PUSH(memory, vector, ...)                                                           \
  (VECTOR_RESERVE(memory, vector, (vector)->count + 1) &&                                          \
   ((vector)->items[(vector)->count] = (__VA_ARGS__), (vector)->count += 1, true))

/* qsort may not be given the NULL items of an empty vector. */
#define VECTOR_SORT(vector, compare)                                                               \
  ((vector)->count > 1                                                                             \
       ? qsort((void *)(vector)->items, (vector)->count, sizeof *(vector)->items, compare)         \
       : (void)0)

/* For the macros above. `items` is the address of the vector's pointer. */
bool vector_grow(arena *memory, void *items, size_t *capacity, size_t count, size_t total,
                 size_t item_size);

#endif
