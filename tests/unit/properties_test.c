#include <mlir-c/BuiltinAttributes.h>

#include "mlir_io/capture.h"
#include "mlir_io/op_kind.h"
#include "tests/support/mlir_text.h"

static MlirModule parse_as_a_host(mlir_test *t, const char *text) {
  MlirModule module = mlirModuleCreateParse(t->context, mlirStringRefCreateFromCString(text));
  mlir_test_keep(t, module);
  return module;
}

static MlirOperation first_op(MlirModule module) {
  return mlirBlockGetFirstOperation(mlirModuleGetBody(module));
}

static const char *printed(mlir_test *t, MlirModule module) {
  property_reader *properties = property_reader_create(t->memory, module);
  return mlir_test_print(t, module, (module_print_options){.properties = properties});
}

static const char with_properties[] =
    "%0:2 = \"a.b\"() <{\"b, \\22}>\" = \"}>, x = \", c, d = [(i1) -> i1, {e = 1}], f = 2}> ({"
    "\"a.c\"() <{g = dense<[1, 2]> : tensor<2xi8>}> : () -> () }) {a, f = 3} : () -> (i1, i1)";

static void assert_has_all_properties(const char *text) {
  assert_contains(text, "{a, \"b, \\22}>\" = \"}>, x = \", c, d = [(i1) -> i1, {e = 1 : i64}], "
                        "f = 2 : i64}");
  assert_contains(text, "{g = dense<[1, 2]> : tensor<2xi8>}");
}

static void test_properties_of_a_hosts_module_are_found(void **state) {
  assert_has_all_properties(printed(*state, parse_as_a_host(*state, with_properties)));
}

static void test_properties_in_bytecode_are_found(void **state) {
  mlir_test *t = *state;
  writer bytecode = {0};
  mlirOperationWriteBytecode(mlirModuleGetOperation(parse_as_a_host(t, with_properties)),
                             capture_text, &bytecode);
  MlirModule module;
  assert_int_equal(mlir_test_try(t, writer_contents(&bytecode), &module), GRAPHFERRY_OK);
  writer_release(&bytecode);
  assert_has_all_properties(printed(t, module));
}

static void test_a_registered_op_shows_attributes_of_every_kind(void **state) {
  MlirModule module = parse_as_a_host(*state, "func.func private @f() attributes {a.b, no_inline}");
  assert_contains(printed(*state, module), "private @f() attributes {a.b, no_inline}");
}

static void test_properties_without_names_are_refused(void **state) {
  mlir_test *t = *state;
  MlirModule module = parse_as_a_host(t, "\"a.b\"() <5> : () -> ()");
  named_attribute_list list = {0};
  assert_int_equal(op_attributes(t->memory, property_reader_create(t->memory, module),
                                 first_op(module), &list, &t->error),
                   GRAPHFERRY_UNSUPPORTED);
  assert_contains(t->error.message, "the properties of 'a.b' are no dictionary");
}

/* This rests on how MLIR's bytecode writer hands over blobs, which it does not document. */
static void test_the_blob_of_a_resource_is_found_with_its_true_size(void **state) {
  mlir_test *t = *state;
  MlirModule module = parse_as_a_host(
      t,
      "\"a.b\"() {a = dense_resource<whole> : tensor<3xi16>, b = dense_resource<short> : "
      "tensor<3xi16>, c = dense_resource<__elided__> : tensor<3xi16>, d = dense_resource<absent> "
      ": tensor<3xi16>} : () -> ()\n"
      "{-# dialect_resources: {builtin: {whole: \"0x40000000010002000300\", short: "
      "\"0x020000000100\"}} #-}");
  const char *const faults[] = {NULL, "too short", "elided or missing", "elided or missing"};
  for (intptr_t i = 0; i < 4; i++) {
    span bytes;
    MlirAttribute attribute = mlirOperationGetAttribute(first_op(module), i).attribute;
    graphferry_status status = dense_resource_bytes(attribute, &bytes, &t->error);
    assert_int_equal(status, faults[i] ? GRAPHFERRY_INVALID_GRAPH : GRAPHFERRY_OK);
    if (faults[i])
      assert_contains(t->error.message, faults[i]);
    else
      assert_true(span_equal(bytes, (span){"\1\0\2\0\3\0", 6}));
  }
}

static void test_a_resource_prints_as_a_dense_tensor(void **state) {
  MlirModule module =
      parse_as_a_host(*state, "\"a.b\"() {a = dense_resource<r> : tensor<2xi8>} : () -> ()\n"
                              "{-# dialect_resources: {builtin: {r: \"0x010000000506\"}} #-}");
  assert_contains(printed(*state, module), "{a = dense<[5, 6]> : tensor<2xi8>}");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      MLIR_TEST(test_properties_of_a_hosts_module_are_found),
      MLIR_TEST(test_properties_in_bytecode_are_found),
      MLIR_TEST(test_a_registered_op_shows_attributes_of_every_kind),
      MLIR_TEST(test_properties_without_names_are_refused),
      MLIR_TEST(test_the_blob_of_a_resource_is_found_with_its_true_size),
      MLIR_TEST(test_a_resource_prints_as_a_dense_tensor),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
