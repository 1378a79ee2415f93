/* The function that finds a fault states it; each caller that knows a place puts it in front. */
#ifndef SUPPORT_ERROR_H
#define SUPPORT_ERROR_H

#include "graphferry/base.h"
#include "support/span.h"

/* Returns from the caller unless `call` gives GRAPHFERRY_OK. */
#define TRY(call)                                                                                  \
  do {                                                                                             \
    graphferry_status tried_status = (call);                                                       \
    if (tried_status != GRAPHFERRY_OK) return tried_status;                                        \
  } while (0)

/* The same, with the place that the other arguments format in front of the error. */
#define TRY_AT(error, call, ...)                                                                   \
  do {                                                                                             \
    graphferry_status tried_status = (call);                                                       \
    if (tried_status != GRAPHFERRY_OK) return error_prefix(error, tried_status, __VA_ARGS__);      \
  } while (0)

/* Returns "out of memory" from the caller if `result` is NULL or false. */
#define TRY_ALLOC(error, result)                                                                   \
  do {                                                                                             \
    if (!(result)) return error_no_memory(error);                                                  \
  } while (0)

/* These are macros, with `status` as their value, so that static analysis sees that they fail. */
#define error_set(error, status, ...) (error_describe(error, __VA_ARGS__), (status))
#define error_no_memory(error) error_set(error, GRAPHFERRY_NO_MEMORY, "out of memory")
#define error_cancelled(error) error_set(error, GRAPHFERRY_CANCELLED, "cancelled")

/* Turns "cause" into "place: cause". */
#define error_prefix(error, status, ...) (error_add_place(error, __VA_ARGS__), (status))

/* A fault in `text` at byte `offset`, with its position and an excerpt. */
#define error_syntax(error, text, offset, ...)                                                     \
  (error_describe(error, __VA_ARGS__), error_point_at(error, text, offset), GRAPHFERRY_MALFORMED)

void error_describe(graphferry_error *error, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
void error_add_place(graphferry_error *error, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
void error_point_at(graphferry_error *error, span text, size_t offset);

/* For a fault in a file other than the main input: moves its name and position into the message. */
void error_blame_file(graphferry_error *error, const char *what, const char *path);

/* Sets the position, unless the error has one. */
void error_locate(graphferry_error *error, graphferry_position position);

void listener_tell(const graphferry_listener *listener, graphferry_severity severity,
                   graphferry_position position, const char *format, ...)
    __attribute__((format(printf, 4, 5)));
void listener_progress(const graphferry_listener *listener, const char *task, uint64_t done,
                       uint64_t total);

static inline bool listener_is_cancelled(const graphferry_listener *listener) {
  return listener && listener->cancelled && listener->cancelled(listener->user);
}

#define NO_POSITION ((graphferry_position){0, 0})

#endif
