/* A host's module has real locations and tensors, while the path from file to file keeps those in
 * side tables. Both must give the same bytes. */
#include "graphferry/mlir.h"
#include "tests/support/mlir_text.h"
#include "tests/support/random_graph.h"

static void assert_paths_agree(mlir_test *t, const char *text) {
  graphferry_graph *graph = test_graph(text), *from_file, *from_host;
  MlirModule imported, read;
  span file = test_write(graph, GRAPHFERRY_FORMAT_MLIR_TEXT);
  assert_ok(graphferry_import(t->context, graph, NULL, &imported, &error));
  mlir_test_keep(t, imported);
  assert_string_equal(mlir_test_print(t, imported, (module_print_options){.locations = true}),
                      file.data);

  assert_ok(graphferry_module_read(t->context, file.data, file.size, &read, &error));
  mlir_test_keep(t, read);
  assert_ok(graphferry_export(read, NULL, &from_host, &error));
  assert_ok(graphferry_graph_decode(file.data, file.size, NULL, &from_file, &error));
  assert_true(span_equal(test_write(from_host, GRAPHFERRY_FORMAT_GRAPH_BINARY),
                         test_write(from_file, GRAPHFERRY_FORMAT_GRAPH_BINARY)));
  graphferry_graph_destroy(from_file);
  graphferry_graph_destroy(from_host);
  graphferry_graph_destroy(graph);
}

static void both_paths_give_the_same_bytes(void **state) {
  mlir_test *t = *state;
  for (uint64_t seed = 0; seed < 100; seed++)
    assert_paths_agree(t, random_graph_text(t->memory, seed));
  assert_paths_agree(
      t, mlir_test_nest(t,
                        "node { name: 'weights' op: 'Const' attr { key: 'dtype' value { type: "
                        "DT_INT32 } } attr { key: 'value' value { tensor { dtype: DT_INT32 "
                        "tensor_shape { dim { size: 400 } } tensor_content: '",
                        "abcd", "", "efgh", "' } } } }", 200));
}

static void module_read_takes_custom_syntax_and_bytecode(void **state) {
  mlir_test *t = *state;
  graphferry_graph *graph = test_graph("node { name: 'n' op: 'NoOp' }");
  span plain = test_write(graph, GRAPHFERRY_FORMAT_MLIR_TEXT);
  span inputs[] = {test_write(graph, GRAPHFERRY_FORMAT_MLIR_BYTECODE),
                   test_write_with(graph, GRAPHFERRY_FORMAT_MLIR_TEXT,
                                   &(graphferry_write_options){.pretty = true})};
  for (size_t i = 0; i < COUNT_OF(inputs); i++) {
    MlirModule module;
    assert_ok(graphferry_module_read(t->context, inputs[i].data, inputs[i].size, &module, &error));
    mlir_test_keep(t, module);
    assert_string_equal(mlir_test_print(t, module, (module_print_options){.locations = true}),
                        plain.data);
  }
  graphferry_graph_destroy(graph);
}

static void module_read_places_a_syntax_error(void **state) {
  mlir_test *t = *state;
  static const char text[] = "func.func @main() {\n  return %missing : i32\n}";
  MlirModule module;
  assert_int_not_equal(graphferry_module_read(t->context, text, strlen(text), &module, &t->error),
                       GRAPHFERRY_OK);
  assert_true(mlirModuleIsNull(module));
  assert_int_equal(t->error.position.line, 2);
  assert_contains(t->error.message, "%missing");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      MLIR_TEST(both_paths_give_the_same_bytes),
      MLIR_TEST(module_read_takes_custom_syntax_and_bytecode),
      MLIR_TEST(module_read_places_a_syntax_error),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
