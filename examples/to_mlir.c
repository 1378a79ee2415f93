/* Prints a model as MLIR, cut at one output if it is given one.
 *
 *   cc to_mlir.c $(pkg-config --cflags --libs graphferry) -o to_mlir
 *   ./to_mlir stripes.pb scores
 */
#include <errno.h>
#include <stdio.h>

#include <graphferry/graphferry.h>

static int write_to_file(void *file, const void *bytes, size_t size) {
  return fwrite(bytes, 1, size, file) == size ? 0 : EIO;
}

int main(int argc, char **argv) {
  if (argc < 2) {
    (void)fputs("usage: to_mlir MODEL [OUTPUT]...\n", stderr);
    return 2;
  }
  graphferry_read_options options = {
      .cut.outputs = {(const char *const *)argv + 2, (size_t)argc - 2}};
  graphferry_graph *graph;
  graphferry_error error;
  graphferry_status status = graphferry_graph_load(argv[1], &options, &graph, &error);
  if (status == GRAPHFERRY_OK)
    status = graphferry_graph_write(graph, GRAPHFERRY_FORMAT_MLIR_TEXT, NULL,
                                    (graphferry_sink){write_to_file, stdout}, &error);
  graphferry_graph_destroy(graph);
  if (status != GRAPHFERRY_OK) (void)fprintf(stderr, "%s: %s\n", argv[1], error.message);
  return status != GRAPHFERRY_OK;
}
