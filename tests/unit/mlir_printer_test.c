#include <mlir-c/BuiltinAttributes.h>

#include "mlir_io/capture.h"
#include "support/input.h"
#include "tests/support/mlir_text.h"

static const module_print_options portable = {.locations = true};
static const module_print_options generic = {.syntax = SYNTAX_GENERIC, .locations = true};

static const char *sample(mlir_test *t, const char *name) {
  span text;
  assert_ok(
      input_read(t->memory, arena_format(t->memory, "testdata/syntax/%s", name), &text, &error));
  return arena_text(t->memory, text);
}

static void test_each_of_tensorflows_syntaxes_prints_as_each_other(void **state) {
  mlir_test *t = *state;
  const struct {
    const char *file;
    module_print_options options;
  } forms[] = {
      {"generic.mlir", generic},
      {"custom.mlir", {SYNTAX_CUSTOM, .locations = true, .lossy = true}},
      {"local-scope.mlir", {SYNTAX_CUSTOM, true, .local_scope = true, .lossy = true}},
  };
  for (size_t from = 0; from < COUNT_OF(forms); from++) {
    MlirModule module = mlir_test_read(t, sample(t, forms[from].file));
    assert_ok(module_verify(module, NULL, &error));
    for (size_t to = 0; to < COUNT_OF(forms); to++)
      assert_string_equal(mlir_test_print(t, module, forms[to].options), sample(t, forms[to].file));
  }
}

static void test_portable_syntax_loses_nothing_and_stock_mlir_reads_it(void **state) {
  mlir_test *t = *state;
  const char *original = sample(t, "generic.mlir");
  const char *text = mlir_test_print(t, mlir_test_read(t, original), portable);
  assert_null(strstr(text, ") <{"));
  assert_string_equal(mlir_test_print(t, mlir_test_read(t, text), generic), original);
  mlir_test_keep(t, mlirModuleCreateParse(t->context, mlirStringRefCreateFromCString(text)));
}

static void test_bytecode_loses_nothing(void **state) {
  mlir_test *t = *state;
  const char *original = sample(t, "generic.mlir");
  writer out = {0};
  MlirModule module;
  assert_ok(module_read(t->context, span_of(original), &(module_read_options){0}, &module, &error));
  mlir_test_keep(t, module);
  assert_ok(module_write_bytecode(module, &out, &error));
  assert_true(module_is_bytecode(writer_contents(&out)));
  assert_int_equal(mlir_test_try(t, writer_contents(&out), &module), GRAPHFERRY_OK);
  assert_string_equal(mlir_test_print(t, module, generic), original);
  assert_int_equal(mlir_test_try(t, (span){out.data, 20}, &module), GRAPHFERRY_MALFORMED);
  assert_contains(t->error.message, "this MLIR bytecode is truncated");
  writer_release(&out);
}

#define IN_GRAPH(ops)                                                                              \
  "func.func @f(%x: tensor<f32>, %p: tensor<1xi1>, %i: tensor<*xi32>) {\n"                         \
  "tf_executor.graph {\n" ops "\n}\nreturn\n}"
#define CONTROL "!tf_executor.control"

static void test_short_forms_that_lose_something_are_printed_only_on_request(void **state) {
  mlir_test *t = *state;
  static const struct {
    const char *module, *lossy, *whole;
  } cases[] = {
      {IN_GRAPH("\"tf_executor.Switch\"(%x, %p) : (tensor<f32>, tensor<1xi1>)"
                " -> (tensor<f32>, tensor<f32>, " CONTROL ")"),
       "Switch %arg0, %arg1 : tensor<f32>\n", "Switch %arg0, %arg1 : (tensor<f32>, tensor<1xi1>)"},
      {IN_GRAPH("\"tf_executor.Merge\"(%x, %x) : (tensor<f32>, tensor<f32>)"
                " -> (tensor<f32>, tensor<*xi32>, " CONTROL ")"),
       "Merge %arg0, %arg0 : tensor<f32>\n", "Merge %arg0, %arg0 : (tensor<f32>, tensor<f32>) ->"},
      {IN_GRAPH("\"tf_executor.Exit\"(%x) : (tensor<f32>) -> (tensor<*xf32>, " CONTROL ")"),
       "Exit %arg0 : tensor<*xf32>\n", "\"tf_executor.Exit\"(%arg0)"},
      {IN_GRAPH("\"tf_executor._SwitchN\"(%x, %i) {num_outs = 1} : (tensor<f32>, tensor<*xi32>)"
                " -> (tensor<f32>, " CONTROL ")"),
       "_SwitchN %arg0, %arg2 of 1 : tensor<f32>\n", "\"tf_executor._SwitchN\"(%arg0, %arg2) <{"},
      {IN_GRAPH("\"tf_executor.Enter\"(%x) {frame_name = \"a\"} : (tensor<f32>)"
                " -> (tensor<f32>, " CONTROL ")"),
       "Enter %arg0 frame \"a\" : tensor<f32>\n", "(%arg0) <{frame_name = \"a\"}> :"},
      {IN_GRAPH("\"tf_executor.ControlTrigger\"() : () -> " CONTROL), "ControlTrigger \n",
       "\"tf_executor.ControlTrigger\"()"},
  };
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    MlirModule module = mlir_test_read(t, cases[i].module);
    module_print_options options = {.syntax = SYNTAX_CUSTOM};
    const char *whole = mlir_test_print(t, module, options);
    assert_contains(whole, cases[i].whole);
    assert_string_equal(mlir_test_print(t, mlir_test_read(t, whole), generic),
                        mlir_test_print(t, module, generic));
    options.lossy = true;
    assert_contains(mlir_test_print(t, module, options), cases[i].lossy);
  }
}

static void test_malformed_ops_print_in_generic_syntax(void **state) {
  mlir_test *t = *state;
  static const char *const ops[] = {
      "\"tf_executor.Switch\"() : () -> ()", "\"tf_executor.island\"() : () -> ()",
      "\"tf_executor.graph\"() : () -> ()",  "\"tf_executor.NextIteration.Sink\"() : () -> ()",
      "\"func.func\"() : () -> ()",          "\"func.call\"() : () -> ()",
      "\"arith.constant\"() : () -> ()",
  };
  module_print_options options = {.syntax = SYNTAX_CUSTOM, .lossy = true};
  for (size_t i = 0; i < COUNT_OF(ops); i++)
    assert_contains(mlir_test_print(t, mlir_test_read(t, ops[i]), options), ops[i]);
}

static const char *counting_tensor(mlir_test *t, size_t count, const char *element, bool is_float) {
  writer out = {0};
  for (size_t i = 0; i < count; i++)
    writer_format(&out, "%s%zu%s", i ? ", " : "", i, is_float ? ".0" : "");
  return arena_format(t->memory, "dense<[%s]> : tensor<%zux%s>", writer_take(&out, t->memory),
                      count, element);
}

static void test_attributes_print_as_mlir_prints_them(void **state) {
  mlir_test *t = *state;
  const char *attributes[] = {
      "[1, -2 : i32, 3 : index, 4 : si64, 1.5, 0x7FF0000000000000 : f64, 1.5 : f32, true, unit]",
      "{\"a b\", b = \"\\\"\\\\\\0A\\7F\\FF~ \", c = \"typed\" : i32, d = @\"a-b\"::@c, e = {}}",
      "dense<[\"0x00\", \"b\"]> : tensor<2x!tf_type.string>",
      "dense<[[[1.5, -0.0, 0x7F812345]], [[1.0e-30, 0.12345678, 1.0e9]]]> : tensor<2x1x3xf32>",
      "dense<[1, 2]> : vector<2xi32>",
      counting_tensor(t, 100, "f32", true),
      counting_tensor(t, 101, "f32", true),
      counting_tensor(t, 101, "bf16", true),
      counting_tensor(t, 101, "index", false),
      counting_tensor(t, 101, "ui7", false),
  };
  for (size_t i = 0; i < COUNT_OF(attributes); i++) {
    writer theirs = {0};
    mlirAttributePrint(
        mlirAttributeParseGet(t->context, mlirStringRefCreateFromCString(attributes[i])),
        capture_text, &theirs);
    const char *op =
        arena_format(t->memory, "\"a.b\"() {v = %s} : () -> ()", writer_take(&theirs, t->memory));
    assert_contains(mlir_test_print(t, mlir_test_read(t, op), generic), op);
  }
}

static void test_portable_syntax_has_hex_for_more_than_16_floats(void **state) {
  mlir_test *t = *state;
  const char *text =
      arena_format(t->memory, "\"a.b\"() {a = %s, b = %s, c = %s} : () -> ()",
                   counting_tensor(t, 16, "f32", true), counting_tensor(t, 17, "f32", true),
                   counting_tensor(t, 17, "i32", false));
  const char *printed = mlir_test_print(t, mlir_test_read(t, text), portable);
  assert_contains(printed, "a = dense<[0.000000e+00, 1.000000e+00");
  assert_contains(printed, "b = dense<\"0x000000000000803F");
  assert_contains(printed, "c = dense<[0, 1,");
}

static void test_blocks_and_early_uses_survive_every_syntax(void **state) {
  mlir_test *t = *state;
  MlirModule module = mlir_test_read(t, "%g = \"a.global\"() : () -> i8\n"
                                        "func.func @f(%a: i1) {\n"
                                        "  \"a.br\"(%late)[^last, ^next] : (i1) -> ()\n"
                                        "^next(%b: i8 loc(\"b\":1:2 to 3:4)):\n"
                                        "  %late = \"a.br\"(%b)[^last] : (i8) -> i1\n"
                                        "^last:\n"
                                        "  return\n"
                                        "}");
  const char *expected = mlir_test_print(t, module, generic);
  assert_contains(expected, "\"a.br\"(%2)[^bb2, ^bb1]");
  assert_contains(expected, "^bb1(%1: i8 loc(\"b\":1:2 to 3:4)):");
  for (module_syntax syntax = SYNTAX_PORTABLE; syntax <= SYNTAX_GENERIC; syntax++) {
    const char *text =
        mlir_test_print(t, module, (module_print_options){syntax, .locations = true});
    assert_string_equal(mlir_test_print(t, mlir_test_read(t, text), generic), expected);
  }
}

static void test_what_could_not_be_read_back_is_refused(void **state) {
  mlir_test *t = *state;
  MlirModule module = mlir_test_read(t, "");
  MlirAttribute deep = mlirUnitAttrGet(t->context);
  for (int i = 0; i <= MAX_VALUE_DEPTH; i++) deep = mlirArrayAttrGet(t->context, 1, &deep);
  MlirOperation op = mlirModuleGetOperation(module);
  writer out = {0};
  mlirOperationSetAttributeByName(op, mlirStringRefCreateFromCString("a.b"), deep);
  assert_int_equal(module_print(module, &portable, &out, &t->error), GRAPHFERRY_TOO_LARGE);
  mlirOperationSetAttributeByName(op, mlirStringRefCreateFromCString(""), deep);
  assert_int_equal(module_print(module, &portable, &out, &t->error), GRAPHFERRY_UNSUPPORTED);
  writer_release(&out);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      MLIR_TEST(test_each_of_tensorflows_syntaxes_prints_as_each_other),
      MLIR_TEST(test_portable_syntax_loses_nothing_and_stock_mlir_reads_it),
      MLIR_TEST(test_bytecode_loses_nothing),
      MLIR_TEST(test_short_forms_that_lose_something_are_printed_only_on_request),
      MLIR_TEST(test_malformed_ops_print_in_generic_syntax),
      MLIR_TEST(test_attributes_print_as_mlir_prints_them),
      MLIR_TEST(test_portable_syntax_has_hex_for_more_than_16_floats),
      MLIR_TEST(test_blocks_and_early_uses_survive_every_syntax),
      MLIR_TEST(test_what_could_not_be_read_back_is_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
