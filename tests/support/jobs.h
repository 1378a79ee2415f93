/* Small jobs that, between them, take the public API down each of its paths. They assert nothing,
 * so they may run in any thread and under any failure. */
#ifndef TESTS_SUPPORT_JOBS_H
#define TESTS_SUPPORT_JOBS_H

#include "graphferry/model.h"
#include "support/writer.h"

size_t job_count(void);
const char *job_input(size_t index);

/* Runs a job from the project's root. What it writes is the same every time. */
graphferry_status job_run(size_t index, graphferry_sink sink, graphferry_error *error);

/* A sink that keeps only a hash of what it is given, and allocates nothing. */
graphferry_sink hashing_sink(uint64_t *hash);

/* graphferry_model_load of a file that has `bytes`. */
graphferry_status load_model_bytes(span bytes, const graphferry_read_options *options,
                                   graphferry_model **out, graphferry_error *error);

#endif
