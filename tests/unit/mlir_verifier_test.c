#include "tests/support/mlir_text.h"

#define T "tensor<f32>"
#define C "!tf_executor.control"
#define IN_FUNCTION(ops) "func.func @f(%x: " T ") {\n" ops "\nreturn }"
#define IN_GRAPH(ops) IN_FUNCTION("tf_executor.graph {\n" ops "\n}")
#define SOURCE "%s:3 = tf_executor.NextIteration.Source : " T "\n"
#define SINK "tf_executor.NextIteration.Sink [%s#1] %x : " T "\n"
#define TRIGGER "%c = tf_executor.ControlTrigger\n"

static const char *verdict(mlir_test *t, const char *text) {
  MlirModule module = mlir_test_read(t, text);
  if (module_verify(module, &t->tables, &t->error) == GRAPHFERRY_OK) return "valid";
  return arena_format(t->memory, "%u: %s", t->error.position.line, t->error.message);
}

static void test_legal_shapes_of_module(void **state) {
  static const char *const modules[] = {
      IN_FUNCTION("%0 = \"tf.Neg\"(%x) : (" T ") -> " T),
      IN_GRAPH(SOURCE SINK),
      IN_GRAPH("%e:2 = tf_executor.Enter %x frame \"a\" : (" T ") -> (tensor<i8>, " C ")"),
      IN_GRAPH("%c = tf_executor.island { %0 = \"tf.A\"() : () -> " T "\n"
               "\"tf.B\"() ({ \"tf.Yield\"(%0, %x) : (" T ", " T ") -> () }) : () -> () }"),
  };
  for (size_t i = 0; i < COUNT_OF(modules); i++)
    assert_string_equal(verdict(*state, modules[i]), "valid");
}

static void test_each_rule_names_its_place_and_cause(void **state) {
  static const char *const cases[][2] = {
      {IN_GRAPH("%a:2 = tf_executor.island wraps \"tf.Neg\"(%b#0) : (" T ") -> " T
                " loc(fused[\"Neg:\", \"y@f\"])\n%b:2 = tf_executor.Exit %x : " T),
       "3: function 'f': node 'y' (tf.Neg): operand 0 does not dominate this use"},
      {IN_GRAPH("%a:2 = tf_executor.island wraps \"tf.Neg\"(%a#0) : (" T ") -> " T),
       "3: function 'f': op 'tf.Neg': operand 0 does not dominate"},
      {IN_GRAPH("%a:2 = tf_executor.Exit %a#0 : " T), "does not dominate"},
      {IN_GRAPH("%a:2 = tf_executor.Exit %r : " T "\n%c = tf_executor.island {\n"
                "%r = \"tf.A\"() : () -> " T " }"),
       "does not dominate"},
      {IN_GRAPH("\"tf.A\"() : () -> ()"), "put it in an island"},
      {IN_GRAPH("tf_executor.graph {}"), "cannot be directly inside another"},
      {IN_FUNCTION(TRIGGER), "must be directly inside a tf_executor.graph"},
      {IN_GRAPH("tf_executor.yield"), "op 'tf_executor.yield'"},
      {IN_GRAPH("tf_executor.fetch loc(unknown)\n" TRIGGER), "must be the last op"},
      {IN_GRAPH("\"tf_executor.Send\"() : () -> ()"), "has no such op"},
      {IN_GRAPH(TRIGGER "tf_executor.fetch %c, %x : " C ", " T), "must be data, then controls"},
      {IN_GRAPH(TRIGGER "%d = tf_executor.island wraps \"tf.A\"(%c) : (" C ") -> ()"),
       "operand 0 is a control"},
      {IN_GRAPH("\"tf_executor.Switch\"(%x) : (" T ") -> (" T ", " T ", " C ")"),
       "a value and a predicate"},
      {IN_GRAPH("\"tf_executor.Merge\"(%x) : (" T ") -> (" T ", " C ")"), "an index and a control"},
      {IN_GRAPH("\"tf_executor._SwitchN\"(%x, %x) {num_outs = 2} : (" T ", " T ") -> (" T ", " C
                ")"),
       "num_outs must be the number of its data results, 1"},
      {IN_GRAPH("\"tf_executor.island\"() : () -> " C), "one region of one block"},
      {IN_GRAPH("\"tf_executor.island\"() ({ \"tf.A\"() : () -> () }) : () -> " C),
       "must end in tf_executor.yield"},
      {IN_GRAPH("\"tf_executor.island\"() ({ tf_executor.yield }) : () -> (" T ", " C ")"),
       "0 data operands, but the island has 1"},
      {IN_FUNCTION("\"tf_executor.graph\"() ({ tf_executor.fetch %x : " T
                   " }) : () -> tensor<*xf32>"),
       "has type tensor<f32>, but that result of the graph has type tensor<*xf32>"},
      {IN_GRAPH(SOURCE), "used exactly once"},
      {IN_GRAPH(SOURCE SINK SINK), "used exactly once"},
      {IN_GRAPH("%s:3 = tf_executor.NextIteration.Source : tensor<*xf32>\n" SINK),
       "takes tensor<f32>, but its NextIteration.Source gives tensor<*xf32>"},
      {"func.func @f() {\n\"tf.A\"() : () -> () }",
       "1: function 'f': its body must end in func.return"},
      {"func.func @f() -> i1 {\n\nreturn }", "3: function 'f': op 'func.return': "},
      {IN_FUNCTION("") "\n" IN_FUNCTION(""), "redefinition of symbol named 'f'"},
      {"%g = \"tf.A\"() : () -> " T "\n" IN_GRAPH("%e:2 = tf_executor.Exit %g : " T),
       "does not dominate"},
      {IN_GRAPH("tf_executor.island { \"func.call\"() : () -> () }"), "needs the attribute callee"},
      {"\"func.func\"() ({ return }) {sym_name = \"f\"} : () -> ()",
       "needs the attribute function_type"},
      {IN_FUNCTION("call @g() : () -> ()"), "'g' does not reference a valid function"},
  };
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    const char *found = verdict(*state, cases[i][0]);
    assert_contains(found, cases[i][1]);
  }
}

static void test_a_hosts_module_is_placed_by_its_file_locations(void **state) {
  mlir_test *t = *state;
  MlirModule module = mlirModuleCreateParse(
      t->context, mlirStringRefCreateFromCString("\n  \"tf_executor.fetch\"() : () -> ()"));
  mlir_test_keep(t, module);
  assert_int_equal(module_verify(module, NULL, &t->error), GRAPHFERRY_INVALID_GRAPH);
  assert_int_equal(t->error.position.line, 2);
  assert_int_equal(t->error.position.column, 3);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      MLIR_TEST(test_legal_shapes_of_module),
      MLIR_TEST(test_each_rule_names_its_place_and_cause),
      MLIR_TEST(test_a_hosts_module_is_placed_by_its_file_locations),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
