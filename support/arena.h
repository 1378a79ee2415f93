/* Bump allocation: everything in an arena is freed at once. */
#ifndef SUPPORT_ARENA_H
#define SUPPORT_ARENA_H

#include "support/error.h"

typedef struct arena arena;

/* Everything here returns NULL, or false, when memory runs out. */
arena *arena_create(void);
void arena_destroy(arena *memory); /* Accepts NULL. */

/* The type of a variable whose arena is destroyed when its block ends, however that happens. */
#define SCOPED_ARENA __attribute__((cleanup(arena_end_scope))) arena *const
static inline void arena_end_scope(arena *const *memory) {
  arena_destroy(*memory);
}

/* An arena that may point into `parent`, which is not freed before it, whichever is destroyed
 * first. The two may be used by different threads. */
arena *arena_create_child(arena *parent);

/* Zeroed room for `count` items, aligned to 8 bytes. A count of 0 succeeds. */
void *arena_alloc(arena *memory, size_t count, size_t item_size) __attribute__((malloc));
#define ARENA_NEW(memory, type) ((type *)arena_alloc(memory, 1, sizeof(type)))
#define ARENA_ARRAY(memory, type, count) ((type *)arena_alloc(memory, count, sizeof(type)))

/* The same for room that is filled from its start, and of which little may get used. */
void *arena_guess(arena *memory, size_t count, size_t item_size) __attribute__((malloc));

/* A copy of `size` bytes, followed by a NUL. */
void *arena_copy(arena *memory, const void *bytes, size_t size);
char *arena_text(arena *memory, span text);
char *arena_format(arena *memory, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Long work keeps allocating, and already stops cleanly when that fails. So while an arena is
 * watched it asks the listener, which may be NULL, now and then, and gives no more once that
 * cancels. */
void arena_watch(arena *memory, const graphferry_listener *listener);

/* Lets `memory` be watched whenever `owner` is, which must outlive its use. */
void arena_watch_with(arena *memory, arena *owner);

/* For each step of a long loop that allocates nothing here. */
bool arena_is_cancelled(arena *memory);

/* Ends the watch, and tells whether the work was cancelled. */
bool arena_end_watch(arena *memory);

/* The same as a status. It is inline so that static analysis sees that a failure stays one. */
static inline graphferry_status arena_unwatch(arena *memory, graphferry_status status,
                                              graphferry_error *error) {
  return arena_end_watch(memory) ? error_cancelled(error) : status;
}

/* For input.h: the arena, and its later children, hold copies of files rather than mappings. */
void arena_forbid_mapped_files(arena *memory);
bool arena_allows_mapped_files(const arena *memory);

/* Has `release(object)` called when the arena is destroyed, latest first; on failure, at once. */
bool arena_on_destroy(arena *memory, void (*release)(void *), void *object);

/* The object that was last given with `release`, here or else to a parent, or NULL. */
void *arena_find_cleanup(const arena *memory, void (*release)(void *));

#endif
