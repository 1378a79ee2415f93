/* What every unit test includes. Each helper fails the running test if its step fails. */
#ifndef TESTS_SUPPORT_TEST_H
#define TESTS_SUPPORT_TEST_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "graph/graph.h"

/* Runs `call`, which fills a graphferry_error named `error`, and shows its message on failure. */
#define assert_ok(call)                                                                            \
  do {                                                                                             \
    graphferry_error error = {0};                                                                  \
    if ((call) != GRAPHFERRY_OK) fail_msg("%s: %s", #call, error.message);                         \
  } while (0)

#define assert_contains(text, part)                                                                \
  do {                                                                                             \
    if (!strstr(text, part)) fail_msg("'%s' is not in:\n%s", part, text);                          \
  } while (0)

/* Reads a GraphDef or MLIR from text. The caller destroys the graph. */
graphferry_graph *test_graph(const char *text);

/* What graphferry_graph_write gives, followed by a NUL, in the graph's own arena. */
span test_write(graphferry_graph *graph, graphferry_format format);
span test_write_with(graphferry_graph *graph, graphferry_format format,
                     const graphferry_write_options *options);

/* A sink that appends to a memory writer. */
graphferry_sink test_sink(writer *collected);

/* The argument or node of that name. */
graph_node *test_node(const graph_function *function, const char *name);

/* The next number below `limit` of a seeded sequence. */
uint64_t test_random(uint64_t *state, uint64_t limit);

#endif
