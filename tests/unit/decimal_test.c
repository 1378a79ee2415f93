#include "mlir_io/text/decimal.h"

#include <mlir-c/BuiltinAttributes.h>
#include <mlir-c/BuiltinTypes.h>

#include "mlir_io/capture.h"
#include "mlir_io/op_kind.h"
#include "tests/support/mlir_text.h"

enum { TRIALS = 20000 };

/* Any bits, a value of everyday size, or a short decimal. */
static float random_float(uint64_t *seed) {
  uint32_t bits = (uint32_t)test_random(seed, UINT64_C(1) << 32);
  uint64_t family = test_random(seed, 3);
  if (family == 1) bits = (bits & 0x807FFFFF) | (uint32_t)(105 + test_random(seed, 45)) << 23;
  float value;
  memcpy(&value, &bits, sizeof value);
  if (family != 2) return value;
  double decimal = (double)(bits % (test_random(seed, 2) ? 100 : 1000000));
  for (uint64_t i = test_random(seed, 12); i--;) decimal /= 10;
  return (float)decimal;
}

static void test_decimals_are_written_as_mlir_writes_them(void **state) {
  mlir_test *t = *state;
  uint64_t seed = 1, written = 0;
  writer ours = {0}, theirs = {0};
  for (int i = 0; i < TRIALS; i++) {
    float value = random_float(&seed);
    ours.size = theirs.size = 0;
    if (!decimal_write(&ours, value)) continue;
    written++;
    writer_bytes(&ours, " : f32", sizeof " : f32");
    mlirAttributePrint(mlirFloatAttrDoubleGet(t->context, mlirF32TypeGet(t->context), value),
                       capture_text, &theirs);
    writer_char(&theirs, '\0');
    assert_string_equal(ours.data, theirs.data);
  }
  assert_true(written > TRIALS / 2);
  writer_release(&ours);
  writer_release(&theirs);
}

static void test_decimals_are_read_as_mlir_reads_them(void **state) {
  mlir_test *t = *state;
  uint64_t seed = 2, read = 0;
  writer text = {0};
  for (int i = 0; i < TRIALS; i++) {
    int digits = (int)test_random(&seed, 18);
    double value = random_float(&seed);
    text.size = 0;
    writer_format(&text, i % 2 ? "%#.*e : f32" : "%#.*f : f32", digits, value);
    float ours;
    size_t length = decimal_read(writer_contents(&text), &ours);
    if (!length) continue;
    read++;
    assert_int_equal(length, span_find(writer_contents(&text), ' '));
    float theirs = (float)mlirFloatAttrGetValueDouble(
        mlirAttributeParseGet(t->context, ref_of_span(writer_contents(&text))));
    assert_memory_equal(&ours, &theirs, sizeof ours);
  }
  assert_true(read > TRIALS / 3);
  writer_release(&text);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      MLIR_TEST(test_decimals_are_written_as_mlir_writes_them),
      MLIR_TEST(test_decimals_are_read_as_mlir_reads_them),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
