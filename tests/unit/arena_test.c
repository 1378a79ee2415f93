/* Arenas of every size, from the first small block to mapped huge pages. */
#include "support/arena.h"
#include "support/hash.h"
#include "tests/support/test.h"

enum { PIECES = 400, LARGEST_PIECE = 256 << 10, EVERY_HUGE = 100, HUGE_PIECE = 5 << 20 };

static size_t size_of_piece(size_t index) {
  return index % EVERY_HUGE ? hash_word(0, index) % LARGEST_PIECE + 1 : HUGE_PIECE;
}

static void assert_all(const char *bytes, size_t size, char value) {
  assert_int_equal(bytes[0], value);
  assert_int_equal(memcmp(bytes, bytes + 1, size - 1), 0);
}

static void test_pieces_start_zeroed_and_keep_what_is_written(void **state) {
  (void)state;
  arena *memory = arena_create();
  char *pieces[PIECES];
  for (size_t i = 0; i < PIECES; i++) {
    pieces[i] = (i % 3 ? arena_alloc : arena_guess)(memory, size_of_piece(i), 1);
    assert_non_null(pieces[i]);
    assert_all(pieces[i], size_of_piece(i), 0);
    memset(pieces[i], (char)(i | 1), size_of_piece(i));
  }
  for (size_t i = 0; i < PIECES; i++) assert_all(pieces[i], size_of_piece(i), (char)(i | 1));
  arena_destroy(memory);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_pieces_start_zeroed_and_keep_what_is_written),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
