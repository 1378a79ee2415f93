#include "tests/support/test.h"

#include "support/hash.h"

graphferry_graph *test_graph(const char *text) {
  graphferry_graph *graph = NULL;
  assert_ok(graphferry_graph_decode(text, strlen(text), NULL, &graph, &error));
  return graph;
}

static int append(void *collected, const void *bytes, size_t size) {
  writer_bytes(collected, bytes, size);
  return 0;
}

graphferry_sink test_sink(writer *collected) {
  return (graphferry_sink){append, collected};
}

span test_write_with(graphferry_graph *graph, graphferry_format format,
                     const graphferry_write_options *options) {
  writer collected = {0};
  assert_ok(graphferry_graph_write(graph, format, options, test_sink(&collected), &error));
  size_t size = collected.size;
  return (span){writer_take(&collected, graph->memory), size};
}

span test_write(graphferry_graph *graph, graphferry_format format) {
  return test_write_with(graph, format, NULL);
}

graph_node *test_node(const graph_function *function, const char *name) {
  for (size_t id = 0; id < function_size(function); id++)
    if (text_equal(function_node(function, id)->name, name)) return function_node(function, id);
  fail_msg("no node is named '%s'", name);
  __builtin_unreachable();
}

uint64_t test_random(uint64_t *state, uint64_t limit) {
  *state += 0x9E3779B97F4A7C15U;
  return hash_word(hash_word(0, *state), 0) % limit;
}
