#include <mlir-c/BuiltinAttributes.h>

#include "mlir_io/op_kind.h"
#include "support/input.h"
#include "tests/support/mlir_text.h"

#define OP_WITH(attribute) "\"a.b\"() {v = " attribute "} : () -> ()"
#define RESOURCES(entries) "\n{-# dialect_resources: { builtin: { " entries " } } #-}"
#define CONTROL "!tf_executor.control"

static const char *reprinted(mlir_test *t, const char *text) {
  module_print_options options = {SYNTAX_GENERIC, .locations = true, .local_scope = true};
  return mlir_test_print(t, mlir_test_read(t, text), options);
}

static void test_spellings_that_mean_the_same(void **state) {
  mlir_test *t = *state;
  static const char *const pairs[][2] = {
      {"\xEF\xBB\xBF// c\r\nmodule { // c\r\n\t\"a.b\"( ) { // c\r\n v = tensor< // c\r\n2xf32> "
       "}\r\n"
       ": ( ) -> ( ) }\r\n// c",
       OP_WITH("tensor<2xf32>")},
      {"\"a.b\"() <{z = 1}> {a} : () -> ()", "\"a.b\"() {a = unit, z = 1 : i64} : () -> ()"},
      {"!e = f32\n!t = type tensor<2x!e>\n#d = {k = !t}\n" OP_WITH("[#d, !tf.resource<!t>]"),
       OP_WITH("[{k = tensor<2xf32>}, !tf_type.resource<tensor<2xf32>>]")},
      {"#a = loc(\"a\")\n\"a.b\"() : () -> () loc(#b)\n#b = loc(fused[#a, \"f\":1:2])",
       "\"a.b\"() : () -> () loc(fused[\"a\", \"f\":1:2])"},
      {OP_WITH("opaque<\"tf\", \"0x7a\"> : tensor<!tf.qint8>"),
       OP_WITH("#tf_type<tensor_proto : \"0x7A\"> : tensor<!tf_type.qint8>")},
      {OP_WITH("dense<\"0x0100ff7F\"> : tensor<2xi16>"),
       OP_WITH("dense<[1, 32767]> : tensor<2xi16>")},
      {OP_WITH("dense<\"0x05\"> : tensor<3xi1>"),
       OP_WITH("dense<[true, false, true]> : tensor<3xi1>")},
      {OP_WITH("dense<\"0x07\"> : tensor<1000000000000xi8>"),
       OP_WITH("dense<7> : tensor<1000000000000xi8>")},
      {OP_WITH(
           "[\"{-#\", dense_resource<a> : tensor<2xi8>, dense_resource<\"b c\"> : tensor<3xi1>]")
           RESOURCES("a: \"0x010000000506\", \"b c\": \"0x01000000010001\""),
       OP_WITH(
           "[\"{-#\", dense<[5, 6]> : tensor<2xi8>, dense<[true, false, true]> : tensor<3xi1>]")},
      {OP_WITH("[-0, 0x10, -9223372036854775808, 007]"), OP_WITH("[0, 16, 0x8000000000000000, 7]")},
      {"func @f(%a: i8 {a.b}) -> i8 { %c = constant 1 : i8\n %0 = call @f(%c) : (i8) -> i8\n"
       "return %0 : i8 }",
       "\"module\"() ({ \"func\"() ({ ^bb0(%a: i8): %c = \"std.constant\"() {value = 1 : i8} : () "
       "-> i8\n %0 = \"std.call\"(%c) {callee = @f} : (i8) -> i8\n \"std.return\"(%0) : (i8) -> "
       "()\n"
       "}) {arg0 = {a.b}, sym_name = \"f\", type = (i8) -> i8} : () -> ()\n"
       "\"module_terminator\"() : () -> () }) : () -> ()"},
      {"%0 = \"a.b\"() : () -> tensor<f32>\n %1 = tensor.cast %0 : tensor<f32> to tensor<*xf32>",
       "%0 = \"a.b\"() : () -> tensor<f32>\n \"tensor.cast\"(%0) : (tensor<f32>) -> tensor<*xf32>"},
      {"tf_executor.graph { %c = tf_executor.island() { \"tf.A\"() : () -> () loc(\"n\") } }",
       "tf_executor.graph { %c = tf_executor.island wraps \"tf.A\"() : () -> () loc(\"n\")\n"
       "tf_executor.fetch }"},
      {"%a = tf_executor.ControlTrigger\n%b = tf_executor.ControlTrigger\n  %a",
       "%a = \"tf_executor.ControlTrigger\"() : () -> " CONTROL "\n"
       "\"tf_executor.ControlTrigger\"(%a) : (" CONTROL ") -> " CONTROL},
  };
  for (size_t i = 0; i < COUNT_OF(pairs); i++)
    assert_string_equal(reprinted(t, pairs[i][0]), reprinted(t, pairs[i][1]));
}

static void test_tf_type_text_gets_tensorflows_spelling(void **state) {
  mlir_test *t = *state;
  static const char *const pairs[][2] = {
      {OP_WITH("#tf.shape< ? x 0 x 3 >"), OP_WITH("#tf_type.shape<?x0x3>")},
      {OP_WITH("#tf_type.full_type<product<array<a>,b>>"),
       OP_WITH("#tf_type.full_type<product<array<a>, b>>")},
      {OP_WITH("#tf_type<shape<*>>"), OP_WITH("#tf_type.shape<*>")},
      {OP_WITH("#tf.func< @\"f\" ,{z=1,a=#tf.placeholder< \"\\54\" >} >"),
       OP_WITH("#tf_type.func<@f, {a = #tf_type.placeholder<\"T\">, z = 1 : i64}>")},
      {OP_WITH("tensor<*x!tf.variant< tensor<2 x !tf.string>,tensor<f32> >>"),
       OP_WITH("tensor<*x!tf_type.variant<tensor<2x!tf_type.string>, tensor<f32>>>")},
  };
  for (size_t i = 0; i < COUNT_OF(pairs); i++)
    assert_contains(reprinted(t, pairs[i][0]), pairs[i][1]);
}

static void test_uses_settle_the_types_that_short_forms_leave_out(void **state) {
  mlir_test *t = *state;
  const char *text = reprinted(
      t,
      "func.func @f(%x: tensor<f32>, %p: tensor<1xi1>) {\n tf_executor.graph {\n"
      "%m:3 = tf_executor.Merge %x, %x : tensor<f32>\n"
      "%e:2 = tf_executor.Exit %x : tensor<*xf32>\n"
      "%s:3 = tf_executor.Switch %x, %p : tensor<f32>\n"
      "%n:3 = tf_executor._SwitchN %x, %m#1 of 2 : tensor<*xf32>\n"
      "%c = tf_executor.island wraps \"a.b\"(%m#1, %n#1) : (tensor<*xi32>, tensor<?xf32>) -> ()\n"
      "}\n return }");
  assert_contains(text, "(tensor<f32>, tensor<f32>) -> (tensor<f32>, tensor<*xi32>, " CONTROL ")");
  assert_contains(text, "(tensor<f32>) -> (tensor<*xf32>, " CONTROL ")");
  assert_contains(text, "(tensor<f32>, tensor<1xi1>) -> (tensor<f32>, tensor<f32>, " CONTROL ")");
  assert_contains(text, "(tensor<f32>, tensor<*xi32>) -> (tensor<*xf32>, tensor<?xf32>, " CONTROL);
}

static void test_a_signature_is_not_mistaken_for_the_last_one(void **state) {
  mlir_test *t = *state;
  const char *text = reprinted(t, "\"a.b\"() : () -> i1\n\"a.b\"() : () -> i16\n"
                                  "\"a.b\"() : () -> !a.t\n\"a.b\"() : () -> !a.t<1>\n");
  assert_contains(text, "-> i16 ");
  assert_contains(text, "-> !a.t<1> ");
}

static void test_faults_are_named_and_placed(void **state) {
  mlir_test *t = *state;
  static const char *const cases[][2] = {
      {"\n  \"a.b\"(%x) : (i1) -> ()", "2:9: %x is not defined"},
      {"func.func @f() { return %x : i1 }\nfunc.func @g(%x: i1)", "1:25: %x is not defined"},
      {"%x = \"a.b\"() : () -> i1\n%x = \"a.b\"() : () -> i1", "2:1: %x is defined twice"},
      {"%x = \"a.b\"(%x) : (i8) -> i1", "1:12: %x has type i1, but is used here as i8"},
      {"%x = \"a.b\"(%x#1) : (i1) -> i1", "1:12: %x has no result #1"},
      {"%x:2 = \"a.b\"() : () -> i1", "1:1: the op has 1 results, but 2 are named"},
      {"\"a.b\"() : (i1) -> ()", "1:1: this op has 0 operands, but types for 1"},
      {"\"a.b\"() {a, a} : () -> ()", "1:9: the attribute 'a' is given twice"},
      {"\"a.b\"() <{a}> {a} : () -> ()", "1:1: the attribute 'a' is given twice"},
      {"\"a.b\"() {\"\" = 1} : () -> ()", "1:10: the name of an attribute cannot be empty"},
      {"\"a.b\"() <5> : () -> ()", "1:10: expected '{'"},
      {"\"a.b\"() ({ \"a.c\"()[^x] : () -> () }) : () -> ()", "1:20: ^x is not defined"},
      {"\"a.b\"() : () -> () loc(#x)", "1:24: #x is not defined"},
      {"#x = 1\n\"a.b\"() : () -> () loc(#x)", "2:24: #x is not a location"},
      {"module {\n", "1:9: expected '}', but the input ends here"},
      {"tf.Add %a", "1:1: 'tf.Add' is no op with a known short form"},
      {OP_WITH("\"a\nb\""), "1:14: this string does not end on its line"},
      {OP_WITH("\"\\q\""), "1:15: unknown escape"},
      {OP_WITH("dense<(1.0, 2.0)> : tensor<3xf32>"), "1:14: pairs in ( ) are for complex"},
      {OP_WITH("tensor<f32, dense<(1, 2)> : tensor<3xi8>>"), "1:26: pairs in ( )"},
      {OP_WITH("dense<> : tensor<4294967296x4294967296xi8>"), "1:14: a dense tensor needs"},
      {OP_WITH("dense<\"0x\"> : tensor<2305843009213693952xi4>"), "1:14: a dense tensor needs"},
      {OP_WITH("array<index: 1>"), "1:20: expected i1, i8"},
      {OP_WITH("sparse<> : tensor<2xi8>"), "1:14: a graph cannot hold a sparse<> tensor"},
      {OP_WITH("dense<[[1.0, 2.0], [3.0]]> : tensor<2x2xf32>"), "1:14: bad attribute: "},
      {OP_WITH("dense<[[1.0], 2.0]> : tensor<2x1xf32>"), "1:14: bad attribute: "},
      {OP_WITH("dense<[1.0, 2.0]> : tensor<1x2xf32>"), "1:14: bad attribute: "},
      {OP_WITH("1 : f32"), "1:14: bad attribute: "},
      {"\"a.b\"() : () -> tensor<2xf33>", "1:17: bad type: "},
      {OP_WITH("dense<\"0x0g\"> : tensor<i8>"), "1:24: expected a hex digit"},
      {OP_WITH("dense<\"0x0000\"> : tensor<3xi8>"), "1:21: these are 2 bytes, but tensor<3xi8>"},
      {OP_WITH("dense_resource<__elided__> : tensor<2xi8>"), "1:29: the data of dense_resource"},
      {OP_WITH("dense_resource<a> : tensor<2xi8>") RESOURCES("a: \"0x0100000005\""),
       "1:29: the 1 bytes of this dense_resource are too few"},
      {OP_WITH("opaque<\"_\", \"0xDEADBEEF\"> : tensor<9xi8>"), "1:21: this tensor was elided"},
  };
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    MlirModule module;
    assert_int_equal(mlir_test_try(t, span_of(cases[i][0]), &module), GRAPHFERRY_MALFORMED);
    assert_null(module.ptr);
    assert_contains(arena_format(t->memory, "%u:%u: %s", t->error.position.line,
                                 t->error.position.column, t->error.message),
                    cases[i][1]);
  }
}

static void test_lines_are_counted_from_the_start_of_the_file(void **state) {
  mlir_test *t = *state;
  module_read_options options = {.tables = &t->tables, .lines_before = 10};
  MlirModule module;
  assert_int_not_equal(module_read(t->context, span_of("\n ?"), &options, &module, &t->error), 0);
  assert_int_equal(t->error.position.line, 12);

  enum { OPS = 200 };
  const char *text = mlir_test_nest(t, "", "  \"a.b\"() {a,\nb} : () -> ()\n", "", "", "", OPS);
  assert_ok(module_read(t->context, span_of(text), &options, &module, &error));
  mlir_test_keep(t, module);
  MlirOperation first = mlirBlockGetFirstOperation(mlirModuleGetBody(module)), op = first;
  for (uint32_t i = 0; i < OPS; i++, op = mlirOperationGetNextInBlock(op)) {
    assert_int_equal(op_position(&t->tables, op).line, 11 + 2 * i);
    assert_int_equal(op_position(&t->tables, first).column, 3);
  }
  assert_int_equal(op_position(&t->tables, mlirModuleGetOperation(module)).line, 0);
}

static void test_large_tensors_are_stand_ins(void **state) {
  mlir_test *t = *state;
  const char *text = mlir_test_nest(t, "\"a.b\"() {v = dense<\"0x", "01", "", "02",
                                    "\"> : tensor<200xi8>} : () -> ()", 100);
  MlirModule module = mlir_test_read(t, text);
  MlirOperation op = mlirBlockGetFirstOperation(mlirModuleGetBody(module));
  span bytes;
  assert_true(weights_find(&t->tables.weights, mlirOperationGetAttribute(op, 0).attribute, &bytes));
  assert_int_equal(bytes.size, 200);
  assert_memory_equal(bytes.data + 99, "\1\2", 2);
  assert_contains(mlir_test_print(t, module, (module_print_options){0}), text);
}

static void test_deep_nesting_and_long_numbers_are_refused(void **state) {
  mlir_test *t = *state;
  static const char *const shapes[][5] = {
      {"", "\"a.b\"() ({", "", "}) : () -> ()", ""},
      {"", "tf_executor.island wraps \"a.b\"() ({", "", "}) : () -> ()", ""},
      {"#a = ", "[", "", "]", ""},
      {"#a = ", "{a = ", "1", "}", ""},
      {"#a = ", "#tf_type.func<@f, {a = ", "1", "}>", ""},
      {"#a = dense<", "[", "1", "]", "> : tensor<i8>"},
      {"#a = loc(", "\"n\"(", "unknown", ")", ")"},
      {"#a = affine_map<(d) -> (", "-", "d", "", ")>"},
      {"#a = ", "1", "", "", " : i8"},
      {"#a = 1 : i99999", "", "", "", ""},
      {"#a = ", "dense<1> : tensor<i8, ", "1", ">", ""},
      {"#a = ", "dense<\"0x01\"> : tensor<i1, ", "1", ">", ""},
      {"!a = ", "tuple<", "i1", ">", ""},
      {"!a = ", "(", "i1", ") -> i1", ""},
  };
  for (size_t i = 0; i < COUNT_OF(shapes); i++) {
    const char *const *s = shapes[i];
    MlirModule module;
    const char *text = mlir_test_nest(t, s[0], s[1], s[2], s[3], s[4], 50000);
    assert_int_equal(mlir_test_try(t, span_of(text), &module), GRAPHFERRY_TOO_LARGE);
  }
  mlir_test_read(t, mlir_test_nest(t, "#a = ", "[", "", "]", "", MAX_VALUE_DEPTH));
}

static void test_aliases_cannot_hide_depth_or_size(void **state) {
  mlir_test *t = *state;
  writer deep = {0}, wide = {0};
  writer_text(&deep, "#a0 = 1\n");
  writer_text(&wide, "#a0 = 1\n");
  for (int i = 0; i < 2 * MAX_VALUE_DEPTH; i++) {
    writer_format(&deep, "#a%d = [#a%d]\n", i + 1, i);
    writer_format(&wide, "#a%d = [#a%d, #a%d]\n", i + 1, i, i);
  }
  MlirModule module;
  assert_int_equal(mlir_test_try(t, writer_contents(&deep), &module), GRAPHFERRY_TOO_LARGE);
  assert_contains(t->error.message, "nest at most");
  assert_int_equal(mlir_test_try(t, writer_contents(&wide), &module), GRAPHFERRY_TOO_LARGE);
  assert_contains(t->error.message, "expand to more");
  writer_release(&deep);
  writer_release(&wide);
}

static void test_a_file_cut_short_is_refused_with_a_position(void **state) {
  mlir_test *t = *state;
  span text;
  assert_ok(input_read(t->memory, "testdata/syntax/local-scope.mlir", &text, &error));
  for (size_t size = 7; size < text.size - strlen("} loc(\"mod\")"); size += 3) {
    MlirModule module;
    assert_int_equal(mlir_test_try(t, (span){text.data, size}, &module), GRAPHFERRY_MALFORMED);
    assert_int_not_equal(t->error.position.line, 0);
  }
}

static void test_one_attribute_is_read_alone(void **state) {
  mlir_test *t = *state;
  MlirAttribute attribute;
  assert_ok(attribute_read(t->context, (span){"{a = 1}}", 7}, &attribute, &error));
  assert_true(mlirAttributeIsADictionary(attribute));
  assert_int_equal(attribute_read(t->context, span_of("i8 i8"), &attribute, &t->error),
                   GRAPHFERRY_MALFORMED);
  assert_int_equal(t->error.position.line, 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      MLIR_TEST(test_spellings_that_mean_the_same),
      MLIR_TEST(test_tf_type_text_gets_tensorflows_spelling),
      MLIR_TEST(test_uses_settle_the_types_that_short_forms_leave_out),
      MLIR_TEST(test_a_signature_is_not_mistaken_for_the_last_one),
      MLIR_TEST(test_faults_are_named_and_placed),
      MLIR_TEST(test_lines_are_counted_from_the_start_of_the_file),
      MLIR_TEST(test_large_tensors_are_stand_ins),
      MLIR_TEST(test_deep_nesting_and_long_numbers_are_refused),
      MLIR_TEST(test_aliases_cannot_hide_depth_or_size),
      MLIR_TEST(test_a_file_cut_short_is_refused_with_a_position),
      MLIR_TEST(test_one_attribute_is_read_alone),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
