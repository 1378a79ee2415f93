#include <errno.h>
#include <stdlib.h>
#define ZLIB_CONST
#include <zlib.h>

#include "support/error.h"
#include "support/output_file.h"

enum {
  GZIP_WINDOW = MAX_WBITS + 16,
  GZIP_MEMORY_LEVEL = 8,
  GZIP_BATCH = 1 << 30, /* zlib counts in 32 bits. */
  GZIP_BUFFER = 64 << 10,
};

struct graphferry_output {
  output_file file;
  int failure; /* The first errno value, after which nothing is written or committed. */
  bool is_gzip;
  z_stream gzip;
  Bytef compressed[GZIP_BUFFER];
};

static graphferry_status write_failed(graphferry_error *error, int failure) {
  if (failure == ENOMEM) return error_no_memory(error);
  return error_set(error, GRAPHFERRY_IO_FAILED, "cannot write: %s", strerror(failure));
}

static int compress_batch(graphferry_output *output, span batch, int flush) {
  z_stream *stream = &output->gzip;
  stream->next_in = (const Bytef *)batch.data;
  stream->avail_in = (uInt)batch.size;
  int failure;
  do {
    stream->next_out = output->compressed;
    stream->avail_out = GZIP_BUFFER;
    (void)deflate(stream, flush); /* It cannot fail once it has been set up. */
    failure = output_file_write(&output->file, output->compressed, GZIP_BUFFER - stream->avail_out);
  } while (!failure && stream->avail_out == 0);
  return failure;
}

static int write_output(void *user, const void *bytes, size_t size) {
  graphferry_output *output = user;
  for (span rest = {bytes, size}; rest.size && !output->failure;) {
    span batch = {rest.data, rest.size < GZIP_BATCH ? rest.size : GZIP_BATCH};
    output->failure = output->is_gzip ? compress_batch(output, batch, Z_NO_FLUSH)
                                      : output_file_write(&output->file, batch.data, batch.size);
    rest = span_after(rest, batch.size);
  }
  return output->failure;
}

graphferry_status graphferry_output_open(const char *path, graphferry_output **out,
                                         graphferry_error *error) {
  *out = NULL;
  graphferry_output *output = calloc(1, sizeof *output);
  TRY_ALLOC(error, output);
  int failure = output_file_open(&output->file, path);
  if (!failure && span_ends_with(span_of(path), ".gz")) {
    /* zlib's own gzip header has no name and no time, so the result is reproducible. */
    output->is_gzip = deflateInit2(&output->gzip, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW,
                                   GZIP_MEMORY_LEVEL, Z_DEFAULT_STRATEGY) == Z_OK;
    if (!output->is_gzip) failure = ENOMEM;
  }
  if (failure) {
    graphferry_output_discard(output);
    return write_failed(error, failure);
  }
  *out = output;
  return GRAPHFERRY_OK;
}

graphferry_sink graphferry_output_sink(graphferry_output *output) {
  return (graphferry_sink){write_output, output};
}

graphferry_status graphferry_output_commit(graphferry_output *output, graphferry_error *error) {
  int failure = output->failure;
  if (!failure && output->is_gzip) failure = compress_batch(output, span_of(""), Z_FINISH);
  if (!failure) failure = output_file_commit(&output->file);
  graphferry_output_discard(output);
  return failure ? write_failed(error, failure) : GRAPHFERRY_OK;
}

void graphferry_output_discard(graphferry_output *output) {
  if (!output) return;
  if (output->is_gzip) (void)deflateEnd(&output->gzip);
  output_file_close(&output->file);
  free(output);
}

void graphferry_output_abandon(const graphferry_output *output) {
  if (output) output_file_abandon(&output->file);
}
