/* Lowering into a host's context. tests/lit/lower compiles and runs what is lowered. */
#include "graphferry/mlir.h"
#include "mlir_io/capture.h"
#include "tests/support/test.h"

static graphferry_graph *load(const char *path) {
  graphferry_graph *graph;
  assert_int_equal(graphferry_graph_load(path, NULL, &graph, NULL), GRAPHFERRY_OK);
  return graph;
}

static int append(void *collected, const void *bytes, size_t size) {
  writer_bytes(collected, bytes, size);
  return 0;
}

static void a_module_outlives_its_graph(void **state) {
  (void)state;
  graphferry_graph *graph = load("examples/stripes.pb");
  MlirContext context = mlirContextCreateWithThreading(false);
  MlirModule module;
  writer written = {0}, printed = {0};
  assert_int_equal(graphferry_lower(context, graph, NULL, &module, NULL), GRAPHFERRY_OK);
  assert_int_equal(graphferry_graph_write(graph, GRAPHFERRY_FORMAT_MLIR_TEXT,
                                          &(graphferry_write_options){.lower = true},
                                          (graphferry_sink){append, &written}, NULL),
                   GRAPHFERRY_OK);
  graphferry_graph_destroy(graph);

  mlirOperationPrint(mlirModuleGetOperation(module), capture_text, &printed);
  writer_char(&printed, '\0');
  writer_char(&written, '\0');
  assert_string_equal(strstr(printed.data, "{-#"), strstr(written.data, "{-#"));
  assert_contains(printed.data, "weights_0: \"0x04000000");

  writer_release(&printed);
  writer_release(&written);
  mlirModuleDestroy(module);
  mlirContextDestroy(context);
}

static void count_errors(void *count, graphferry_severity severity, graphferry_position position,
                         const char *text) {
  (void)position, (void)text;
  *(size_t *)count += severity == GRAPHFERRY_SEVERITY_ERROR;
}

static void a_refusal_gives_no_module_and_tells_each_node(void **state) {
  (void)state;
  graphferry_graph *graph = load("tests/lit/lower/refusals.mlir");
  MlirContext context = mlirContextCreateWithThreading(false);
  MlirModule module;
  size_t errors = 0;
  graphferry_listener listener = {.message = count_errors, .user = &errors};
  assert_int_equal(graphferry_lower(context, graph, &listener, &module, NULL),
                   GRAPHFERRY_INCOMPATIBLE);
  assert_true(mlirModuleIsNull(module));
  assert_int_equal(errors, 9);
  graphferry_graph_destroy(graph);
  mlirContextDestroy(context);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_module_outlives_its_graph),
      cmocka_unit_test(a_refusal_gives_no_module_and_tells_each_node),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
