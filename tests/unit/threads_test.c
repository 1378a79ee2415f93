/* Separate graphs and contexts need no locking. `make tsan-test` runs this under ThreadSanitizer.
 */
#include <pthread.h>

#include "graphferry/mlir.h"
#include "tests/support/jobs.h"
#include "tests/support/test.h"

enum { THREAD_COUNT = 4 };

typedef struct worker {
  pthread_t thread;
  uint64_t hash; /* Of all that it wrote. */
  graphferry_status status;
  graphferry_error error;
} worker;

static graphferry_status pass_through_context(MlirContext context, graphferry_sink sink,
                                              graphferry_error *error) {
  graphferry_graph *graph;
  MlirModule module;
  TRY(graphferry_graph_load("examples/stripes.pb", NULL, &graph, error));
  graphferry_status status = graphferry_import(context, graph, NULL, &module, error);
  graphferry_graph_destroy(graph);
  TRY(status);
  status = graphferry_export(module, NULL, &graph, error);
  mlirModuleDestroy(module);
  TRY(status);
  status = graphferry_graph_write(graph, GRAPHFERRY_FORMAT_GRAPH_BINARY, NULL, sink, error);
  graphferry_graph_destroy(graph);
  return status;
}

static void *work(void *user) {
  worker *self = user;
  graphferry_sink sink = hashing_sink(&self->hash);
  MlirContext context = mlirContextCreateWithThreading(false);
  self->status = pass_through_context(context, sink, &self->error);
  mlirContextDestroy(context);
  for (size_t job = 0; job < job_count() && self->status == GRAPHFERRY_OK; job++)
    self->status = job_run(job, sink, &self->error);
  return NULL;
}

/* The threads go first, so that they also race for whatever is set up on first use. */
static void threads_give_what_one_gives_alone(void **state) {
  (void)state;
  worker workers[THREAD_COUNT], alone;
  for (size_t i = 0; i < THREAD_COUNT; i++)
    assert_int_equal(pthread_create(&workers[i].thread, NULL, work, &workers[i]), 0);
  for (size_t i = 0; i < THREAD_COUNT; i++)
    assert_int_equal(pthread_join(workers[i].thread, NULL), 0);
  (void)work(&alone);
  for (size_t i = 0; i < THREAD_COUNT; i++) {
    if (workers[i].status != GRAPHFERRY_OK) fail_msg("%s", workers[i].error.message);
    assert_int_equal(workers[i].hash, alone.hash);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(threads_give_what_one_gives_alone)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
