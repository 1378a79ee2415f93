/* Prints the library's version, and a small graph as MLIR. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include <graphferry/graphferry.h>

/* The library has a function of this name too, and must keep it to itself. */
int arena_create(void); // NOLINT(misc-use-internal-linkage)
int arena_create(void) {
  return 0;
}

static int print(void *stream, const void *bytes, size_t size) {
  return fwrite(bytes, 1, size, stream) == size ? 0 : EIO;
}

int main(void) {
  const char *text = "node { name: 'idle' op: 'NoOp' }";
  graphferry_graph *graph = NULL;
  graphferry_error error;
  printf("version %s\n", graphferry_version());
  graphferry_status status = graphferry_graph_decode(text, strlen(text), NULL, &graph, &error);
  if (status == GRAPHFERRY_OK)
    status = graphferry_graph_write(graph, GRAPHFERRY_FORMAT_MLIR_TEXT, NULL,
                                    (graphferry_sink){print, stdout}, &error);
  graphferry_graph_destroy(graph);
  if (status != GRAPHFERRY_OK) puts(error.message);
  return status != GRAPHFERRY_OK;
}
