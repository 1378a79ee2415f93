/* Whole inputs as bytes that live as long as an arena. They are read-only, and no NUL follows. */
#ifndef SUPPORT_INPUT_H
#define SUPPORT_INPUT_H

#include "support/arena.h"
#include "support/error.h"

/* A pipe or device may never end. */
#define INPUT_STREAM_LIMIT ((size_t)4 << 30)

/* Gzip data may expand to this size, or by this ratio if that is more. Trained weights shrink far
 * less than the ratio; weights that are all zero shrink as much as a bomb does. */
#define INPUT_INFLATE_ALLOWANCE ((size_t)1 << 30)
enum { INPUT_INFLATE_RATIO = 32 };

/* Maps a regular file, or reads a pipe to its end. `path` "-" is standard input. The message of
 * a failure does not repeat the path. */
graphferry_status input_map(arena *memory, const char *path, span *out, graphferry_error *error);

/* Replaces gzipped `bytes` by what they hold, and leaves others alone. */
graphferry_status input_inflate(arena *memory, span *bytes, graphferry_error *error);

/* Both of the above. */
graphferry_status input_read(arena *memory, const char *path, span *out, graphferry_error *error);

/* Whether `bytes` are the file that input_map last mapped in `memory` or its parents. */
bool input_is_mapped(const arena *memory, span bytes);

/* Takes a part of a mapped file out of the process's memory. It can still be read. */
void input_drop_pages(span part);

#endif
