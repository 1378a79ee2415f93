#include "mlir_io/text/hex.h"

#include <ctype.h>
#include <stdio.h>

#include "tests/support/test.h"

/* Long enough for the vector path, with every length of tail for the portable one. */
enum { LONGEST = 300 };

static void test_hex_agrees_with_printf_and_decodes_again(void **state) {
  (void)state;
  uint64_t seed = 1;
  for (size_t size = 0; size <= LONGEST; size++) {
    char bytes[LONGEST], digits[2 * LONGEST + 1], decoded[LONGEST];
    for (size_t i = 0; i < size; i++) {
      bytes[i] = (char)test_random(&seed, 256);
      (void)snprintf(digits + 2 * i, 3, "%02X", (unsigned char)bytes[i]);
    }
    writer out = {0};
    hex_write(&out, (span){bytes, size});
    assert_true(span_equal(writer_contents(&out), (span){digits, 2 * size}));
    writer_release(&out);
    for (size_t i = 0; i < 2 * size; i += 3) digits[i] = (char)tolower(digits[i]);
    assert_true(hex_decode(digits, size, decoded));
    assert_true(span_equal((span){decoded, size}, (span){bytes, size}));
  }
}

static void test_hex_refuses_every_other_character_anywhere(void **state) {
  (void)state;
  char digits[70], bytes[sizeof digits / 2];
  for (size_t place = 0; place < sizeof digits; place++) {
    for (int character = 0; character < 256; character++) {
      memset(digits, '7', sizeof digits);
      digits[place] = (char)character;
      assert_int_equal(hex_decode(digits, sizeof bytes, bytes), isxdigit(character) != 0);
    }
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_hex_agrees_with_printf_and_decodes_again),
      cmocka_unit_test(test_hex_refuses_every_other_character_anywhere),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
