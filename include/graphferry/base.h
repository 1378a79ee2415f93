/* What every part of the API shares: statuses, messages and output sinks. */
#ifndef GRAPHFERRY_BASE_H
#define GRAPHFERRY_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define GRAPHFERRY_API extern "C" __attribute__((visibility("default")))
#else
#define GRAPHFERRY_API __attribute__((visibility("default")))
#endif

/* Ends each struct of options. Leave it zeroed: later options take its place, so that a program
 * that is built today keeps working. */
#define GRAPHFERRY_RESERVED void *reserved[8]

#define GRAPHFERRY_VERSION "0.2.0"

/* The version of the library that is linked, as "major.minor.patch". */
GRAPHFERRY_API const char *graphferry_version(void);

typedef enum graphferry_status {
  GRAPHFERRY_OK,
  GRAPHFERRY_INVALID_ARGUMENT, /* An option is wrong, or names something that the graph lacks. */
  GRAPHFERRY_MALFORMED,        /* The bytes are not in a format that we read. */
  GRAPHFERRY_INVALID_GRAPH,    /* The input parses, but breaks a rule of graphs or modules. */
  GRAPHFERRY_UNSUPPORTED,      /* The input is valid, but the request cannot be met for it. */
  GRAPHFERRY_INCOMPATIBLE,     /* The target release cannot load the graph. */
  GRAPHFERRY_TOO_LARGE,        /* The input or the result passes a documented limit. */
  GRAPHFERRY_IO_FAILED,
  GRAPHFERRY_NO_MEMORY,
  GRAPHFERRY_CANCELLED, /* The listener asked for it. */
} graphferry_status;

typedef struct graphferry_bytes {
  size_t size;
  const uint8_t *data;
} graphferry_bytes;

/* A place in a text input, counted from 1; columns count bytes. Line 0 means "no position". */
typedef struct graphferry_position {
  uint32_t line, column;
} graphferry_position;

/* Why a call failed. Every call that takes one accepts NULL, and fills it only on failure.
 * The texts quote the input as it is: escape control characters before showing them. */
typedef struct graphferry_error {
  graphferry_position position;
  char message[1024];
  char excerpt[128];     /* For a syntax error, the text around `position`; otherwise empty. */
  size_t excerpt_offset; /* The byte of `excerpt` at fault. */
} graphferry_error;

typedef enum graphferry_severity {
  GRAPHFERRY_SEVERITY_NOTE,    /* Something that was done, such as one repair. */
  GRAPHFERRY_SEVERITY_WARNING, /* The result is faithful, but TensorFlow may refuse it. */
  GRAPHFERRY_SEVERITY_ERROR,   /* One of several reasons for the failure that follows. */
} graphferry_severity;

/* Hears what a call has to say beside its result. Any callback may be NULL. */
typedef struct graphferry_listener {
  void (*message)(void *user, graphferry_severity severity, graphferry_position position,
                  const char *text);
  void (*progress)(void *user, const char *task, uint64_t done, uint64_t total);
  void *user;
  /* Long work asks this many times a second, and ends with GRAPHFERRY_CANCELLED once it is true. */
  bool (*cancelled)(void *user);
  GRAPHFERRY_RESERVED;
} graphferry_listener;

/* Takes output, in pieces. `write` returns 0, or an errno value that ends the call. */
typedef struct graphferry_sink {
  int (*write)(void *user, const void *bytes, size_t size);
  void *user;
} graphferry_sink;

/* Copies `text` to `sink` with its control characters, and bytes that are not UTF-8, as \xNN. */
GRAPHFERRY_API graphferry_status graphferry_escape(const char *text, size_t size,
                                                   graphferry_sink sink);

/* The candidate that `typed` is most likely a slip for, or NULL if none is close. */
GRAPHFERRY_API const char *graphferry_closest_name(const char *typed, const char *const *candidates,
                                                   size_t count);

/* A file that appears only once it is complete. Pipes and devices are written directly. */
typedef struct graphferry_output graphferry_output;

/* `path` "-" is standard output. A path that ends in ".gz" is compressed. */
GRAPHFERRY_API graphferry_status graphferry_output_open(const char *path, graphferry_output **out,
                                                        graphferry_error *error);
GRAPHFERRY_API graphferry_sink graphferry_output_sink(graphferry_output *output);

/* Puts the file in place, and frees `output` whether or not that works. */
GRAPHFERRY_API graphferry_status graphferry_output_commit(graphferry_output *output,
                                                          graphferry_error *error);

/* Frees `output`, which may be NULL, and leaves any earlier file as it was. */
GRAPHFERRY_API void graphferry_output_discard(graphferry_output *output);

/* For a signal handler that is about to end the process: removes what `output`, which may be NULL,
 * would leave behind, and frees nothing. */
GRAPHFERRY_API void graphferry_output_abandon(const graphferry_output *output);

#endif
