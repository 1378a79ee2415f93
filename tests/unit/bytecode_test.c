/* MLIR's own writer and reader are the judges of our reader. */
#include <mlir-c/BuiltinAttributes.h>
#include <mlir-c/BuiltinTypes.h>

#include "dialect/verify.h"
#include "mlir_io/capture.h"
#include "support/input.h"
#include "tests/support/mlir_text.h"

enum { NEWEST_VERSION = 6 };

static MlirModule parsed_by_mlir(mlir_test *t, span input) {
  MlirModule module = mlirModuleCreateParse(t->context, (MlirStringRef){input.data, input.size});
  assert_non_null(module.ptr);
  mlir_test_keep(t, module);
  return module;
}

static MlirModule sample(mlir_test *t, const char *name) {
  span text;
  assert_ok(
      input_read(t->memory, arena_format(t->memory, "testdata/syntax/%s", name), &text, &error));
  return parsed_by_mlir(t, span_of(arena_text(t->memory, text)));
}

static span taken(mlir_test *t, writer *out) {
  size_t size = out->size;
  return (span){writer_take(out, t->memory), size};
}

static span written_by_mlir(mlir_test *t, MlirModule module, int version) {
  writer out = {0};
  MlirBytecodeWriterConfig config = mlirBytecodeWriterConfigCreate();
  mlirBytecodeWriterConfigDesiredEmitVersion(config, version);
  assert_true(mlirLogicalResultIsSuccess(mlirOperationWriteBytecodeWithConfig(
      mlirModuleGetOperation(module), config, capture_text, &out)));
  mlirBytecodeWriterConfigDestroy(config);
  return taken(t, &out);
}

static const char *printed_by_mlir(mlir_test *t, MlirModule module) {
  writer out = {0};
  MlirOpPrintingFlags flags = mlirOpPrintingFlagsCreate();
  mlirOpPrintingFlagsEnableDebugInfo(flags, true, false);
  mlirOperationPrintWithFlags(mlirModuleGetOperation(module), flags, capture_text, &out);
  mlirOpPrintingFlagsDestroy(flags);
  return taken(t, &out).data;
}

static graphferry_status read_what_mlir_writes(mlir_test *t, const char *text, MlirModule *out) {
  return mlir_test_try(t, written_by_mlir(t, parsed_by_mlir(t, span_of(text)), NEWEST_VERSION),
                       out);
}

static void assert_reads_every_version(mlir_test *t, MlirModule original) {
  for (int version = 0; version <= NEWEST_VERSION; version++) {
    MlirModule module;
    assert_ok(module_read(t->context, written_by_mlir(t, original, version),
                          &(module_read_options){0}, &module, &error));
    mlir_test_keep(t, module);
    assert_string_equal(printed_by_mlir(t, module), printed_by_mlir(t, original));
  }
}

static void test_every_version_that_mlir_writes_is_read(void **state) {
  assert_reads_every_version(*state, sample(*state, "builtin.mlir"));
}

static void test_branches_are_read(void **state) {
  assert_reads_every_version(
      *state, parsed_by_mlir(*state, span_of("\"a.b\"() ({ \"a.go\"()[^bb2] : () -> ()\n"
                                             "^bb1(%x: i1): \"a.end\"(%x, %y) : (i1, i8) -> ()\n"
                                             "^bb2: %y = \"a.go\"()[^bb1, ^bb2] : () -> i8\n"
                                             "}) : () -> ()")));
}

static void test_properties_become_attributes_and_hide_their_namesakes(void **state) {
  MlirModule module;
  assert_int_equal(
      read_what_mlir_writes(*state, "\"a.b\"() <{b, c = 2}> {a, c = 3} : () -> ()", &module),
      GRAPHFERRY_OK);
  assert_contains(printed_by_mlir(*state, module), "\"a.b\"() {a, b, c = 2 : i64} :");
}

#define WITH_RESOURCE(name, type)                                                                  \
  "\"a.b\"() {a = dense_resource<" name "> : tensor<" type ">} : () -> ()\n"                       \
  "{-# dialect_resources: {builtin: {r: \"0x4000000001000200\"}} #-}"

static void test_a_resource_becomes_a_dense_tensor(void **state) {
  MlirModule module;
  assert_int_equal(read_what_mlir_writes(*state, WITH_RESOURCE("r", "2xi16"), &module),
                   GRAPHFERRY_OK);
  assert_contains(printed_by_mlir(*state, module), "{a = dense<[1, 2]> : tensor<2xi16>}");
}

static void test_what_cannot_be_read_is_named(void **state) {
  static const char *const cases[][2] = {
      {WITH_RESOURCE("r", "3xi16"), "the 4 bytes of dense_resource 'r' are too few"},
      {WITH_RESOURCE("gone", "2xi16"), "dense_resource 'gone' is elided or missing"},
      {"\"a.b\"() <5> : () -> ()", "the properties of 'a.b' have no names"},
      {"\"a.b\"() {a = sparse<0, 1> : tensor<9xi8>} : () -> ()", "has a sparse<> tensor"},
      {"\"a.b\"() : () -> memref<f32>", "has a memref"},
      {"\"a.b\"() : () -> i1000", "at most 999 bits"},
  };
  mlir_test *t = *state;
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    assert_int_not_equal(read_what_mlir_writes(t, cases[i][0], &(MlirModule){NULL}), GRAPHFERRY_OK);
    assert_contains(t->error.message, cases[i][1]);
  }
  assert_int_equal(mlir_test_try(t, span_of("ML\xEFR\x0F"), &(MlirModule){NULL}),
                   GRAPHFERRY_UNSUPPORTED);
  assert_contains(t->error.message, "is of version 7");
}

static const char *repeated(mlir_test *t, const char *part, size_t count) {
  writer out = {0};
  while (count--) writer_text(&out, part);
  return taken(t, &out).data;
}

/* Of 20,000 ops that have `location`, in which #long is a name of 20,000 bytes. */
static graphferry_status read_ops_sharing(mlir_test *t, const char *location) {
  const char *text =
      arena_format(t->memory, "#long = loc(\"%s\")\n#all = loc(%s)\n%s", repeated(t, "n", 20000),
                   location, repeated(t, "\"tf.NoOp\"() : () -> () loc(#all)\n", 20000));
  return read_what_mlir_writes(t, text, &(MlirModule){NULL});
}

static void test_names_and_notes_count_for_each_op_but_stack_traces_do_not(void **state) {
  assert_int_equal(read_ops_sharing(*state, "#long"), GRAPHFERRY_TOO_LARGE);
  assert_int_equal(read_ops_sharing(*state, "fused[\"NoOp:\", #long]"), GRAPHFERRY_TOO_LARGE);
  /* Notes may come to as much as a GraphDef's nodes can hold. */
  arena *memory = ((mlir_test *)*state)->memory;
  const char *noted = arena_format(memory, "fused<\"%s\">[\"n\"]", repeated(*state, "s", 20000));
  assert_int_equal(read_ops_sharing(*state, noted), GRAPHFERRY_OK);
  noted = arena_format(memory, "fused<\"%s\">[\"n\"]", repeated(*state, "s", 700000));
  assert_int_equal(read_ops_sharing(*state, noted), GRAPHFERRY_TOO_LARGE);
  assert_int_equal(read_ops_sharing(*state, "callsite(#long at \"f\")"), GRAPHFERRY_TOO_LARGE);
  assert_int_equal(read_ops_sharing(*state, "callsite(\"n\" at #long)"), GRAPHFERRY_OK);
}

static void test_a_shared_string_counts_for_each_element(void **state) {
  mlir_test *t = *state;
  const char *element = arena_format(t->memory, "\"%s\", ", repeated(t, "s", 5000));
  const char *text = arena_format(
      t->memory, "\"a.b\"() {a = dense<[%s\"\"]> : tensor<4001x!tf_type.string>} : () -> ()",
      repeated(t, element, 4000));
  assert_int_equal(read_what_mlir_writes(t, text, &(MlirModule){NULL}), GRAPHFERRY_TOO_LARGE);
}

static void test_a_string_splat_may_have_no_elements(void **state) {
  assert_int_equal(
      read_what_mlir_writes(*state,
                            "\"a.b\"() {a = dense<\"a\"> : tensor<0x!tf_type.string>} : () -> ()",
                            &(MlirModule){NULL}),
      GRAPHFERRY_OK);
}

static void test_the_bits_of_a_tensor_cannot_overflow(void **state) {
  mlir_test *t = *state;
  MlirType i4 = mlirIntegerTypeGet(t->context, 4);
  MlirAttribute plain = mlirAttributeGetNull();
  MlirType two = mlirRankedTensorTypeGet(1, (int64_t[]){2}, i4, plain);
  MlirType wraps = mlirRankedTensorTypeGet(1, (int64_t[]){(INT64_C(1) << 61) + 2}, i4, plain);
  assert_non_null(weights_attribute(NULL, two, span_of("\1\2")).ptr);
  assert_null(weights_attribute(NULL, wraps, span_of("\1\2")).ptr);
}

static void test_every_truncation_is_refused(void **state) {
  mlir_test *t = *state;
  span whole = written_by_mlir(t, sample(t, "builtin.mlir"), NEWEST_VERSION);
  for (size_t size = strlen("ML\xEFR"); size < whole.size; size++) {
    assert_int_equal(mlir_test_try(t, (span){whole.data, size}, &(MlirModule){NULL}),
                     GRAPHFERRY_MALFORMED);
    assert_contains(t->error.message, "is truncated");
  }
}

/* Some of these copies crash MLIR's own reader. */
static void test_a_changed_byte_gives_a_module_or_an_error(void **state) {
  mlir_test *t = *state;
  span whole = written_by_mlir(t, sample(t, "builtin.mlir"), NEWEST_VERSION);
  char *bytes = (char *)whole.data;
  size_t refused = 0;
  for (size_t i = 0; i < whole.size; i++) {
    char sound = bytes[i];
    const char changes[] = {0, (char)(sound ^ 2), (char)(sound + 4)};
    for (size_t j = 0; j < COUNT_OF(changes); j++) {
      MlirModule module;
      bytes[i] = changes[j];
      *t->error.message = '\0';
      graphferry_status status =
          module_read(t->context, whole, &(module_read_options){0}, &module, &t->error);
      if (status == GRAPHFERRY_OK) {
        status = module_verify(module, NULL, &t->error);
        mlirModuleDestroy(module);
      }
      assert_int_equal(status != GRAPHFERRY_OK, *t->error.message != '\0');
      refused += status != GRAPHFERRY_OK;
    }
    bytes[i] = sound;
  }
  assert_true(refused > whole.size);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      MLIR_TEST(test_every_version_that_mlir_writes_is_read),
      MLIR_TEST(test_branches_are_read),

      MLIR_TEST(test_properties_become_attributes_and_hide_their_namesakes),
      MLIR_TEST(test_a_resource_becomes_a_dense_tensor),
      MLIR_TEST(test_what_cannot_be_read_is_named),
      MLIR_TEST(test_names_and_notes_count_for_each_op_but_stack_traces_do_not),
      MLIR_TEST(test_a_shared_string_counts_for_each_element),
      MLIR_TEST(test_a_string_splat_may_have_no_elements),
      MLIR_TEST(test_the_bits_of_a_tensor_cannot_overflow),
      MLIR_TEST(test_every_truncation_is_refused),
      MLIR_TEST(test_a_changed_byte_gives_a_module_or_an_error),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
