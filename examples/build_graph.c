/* Builds y = relu(x * w), lists its nodes on standard error, and writes it as a text GraphDef.
 * Usage: build_graph OUT */
#include <stdio.h>

#include <graphferry/graphferry.h>

static graphferry_status add_nodes(graphferry_builder *builder, graphferry_error *error) {
  static const float weights[] = {1, -2, 3, -4};
  int dtype = graphferry_dtype_named("float32");
  graphferry_tensor_type rows = {.rank = 2, .dims = (int64_t[]){-1, 2}};
  graphferry_tensor w = {.type = {dtype, 2, (int64_t[]){2, 2}}, .stored = 4, .data = weights};
  const graphferry_attr_def of_x[] = {
      {"dtype", GRAPHFERRY_ATTR_TYPE, .ints = &(int64_t){dtype}},
      {"shape", GRAPHFERRY_ATTR_SHAPE, .shapes = &rows},
  };
  const graphferry_attr_def of_w = {"value", GRAPHFERRY_ATTR_TENSOR, .tensors = &w};
  const graphferry_node_def nodes[] = {
      {.name = "x", .op = "Placeholder", .attrs = of_x, .attr_count = 2},
      {.name = "w", .op = "Const", .attrs = &of_w, .attr_count = 1},
      {.name = "product", .op = "MatMul", .inputs = {(const char *[]){"x", "w"}, 2}},
      {.name = "y", .op = "Relu", .inputs = {(const char *[]){"product"}, 1}},
  };
  graphferry_status status = GRAPHFERRY_OK;
  for (size_t i = 0; i < sizeof nodes / sizeof *nodes && status == GRAPHFERRY_OK; i++)
    status = graphferry_builder_add_node(builder, &nodes[i], error);
  return status;
}

static graphferry_status build(graphferry_graph **graph, graphferry_error *error) {
  graphferry_builder *builder;
  graphferry_status status = graphferry_builder_create(NULL, &builder, error);
  if (status == GRAPHFERRY_OK) status = add_nodes(builder, error);
  if (status == GRAPHFERRY_OK) return graphferry_builder_finish(builder, graph, error);
  graphferry_builder_discard(builder);
  return status;
}

static void list_nodes(const graphferry_function *function) {
  for (size_t i = 0; i < graphferry_function_node_count(function); i++) {
    const graphferry_node *node = graphferry_function_node(function, i);
    (void)fprintf(stderr, "%s = %s", graphferry_node_name(node), graphferry_node_op(node));
    for (size_t k = 0; k < graphferry_node_input_count(node); k++)
      (void)fprintf(stderr, " %s", graphferry_node_name(graphferry_node_input(node, k).node));
    (void)fputc('\n', stderr);
  }
}

static graphferry_status save(const graphferry_graph *graph, const char *path,
                              graphferry_error *error) {
  graphferry_output *output = NULL;
  graphferry_status status = graphferry_output_open(path, &output, error);
  if (status == GRAPHFERRY_OK)
    status = graphferry_graph_write(graph, GRAPHFERRY_FORMAT_GRAPH_TEXT, NULL,
                                    graphferry_output_sink(output), error);
  if (status == GRAPHFERRY_OK) return graphferry_output_commit(output, error);
  graphferry_output_discard(output);
  return status;
}

int main(int argc, char **argv) {
  if (argc != 2) {
    (void)fputs("usage: build_graph OUT\n", stderr);
    return 2;
  }
  graphferry_graph *graph = NULL;
  graphferry_error error;
  graphferry_status status = build(&graph, &error);
  if (status == GRAPHFERRY_OK) {
    list_nodes(graphferry_graph_function(graph, 0));
    status = save(graph, argv[1], &error);
  }
  graphferry_graph_destroy(graph);
  if (status != GRAPHFERRY_OK) (void)fprintf(stderr, "build_graph: %s\n", error.message);
  return status != GRAPHFERRY_OK;
}
