#include "tests/support/test.h"

#include "graph/tensor.h"
#include "models/checkpoint/checkpoint.h"
#include "models/checkpoint/slice.h"
#include "models/checkpoint/table.h"
#include "support/input.h"

/* testdata/models/make_models.py says what it holds. */
static const char prefix[] = "testdata/models/session/model";
enum { GRID_ROWS = 2, GRID_COLUMNS = 150 };

#define BYTES(literal) ((span){literal, sizeof(literal) - 1})

typedef struct fixture {
  arena *memory;
  crc32c_engine crc;
} fixture;

static int set_up(void **state) {
  arena *memory = arena_create();
  fixture *test = *state = ARENA_NEW(memory, fixture);
  test->memory = memory;
  crc32c_prepare(&test->crc);
  return 0;
}

static int tear_down(void **state) {
  arena_destroy(((fixture *)*state)->memory);
  return 0;
}

static void test_checksums_are_the_published_ones_on_both_paths(void **state) {
  fixture *test = *state;
  crc32c_engine portable = test->crc;
  portable.in_hardware = false;
  char bytes[100] = {0};
  assert_int_equal(crc32c_extend(&portable, 0, span_of("123456789")), 0xE3069283);
  assert_int_equal(crc32c_extend(&portable, 0, (span){bytes, 32}), 0x8A9136AA);
  uint64_t seed = 1;
  for (size_t i = 0; i < sizeof bytes; i++) bytes[i] = (char)test_random(&seed, 256);
  span all = {bytes, sizeof bytes};
  for (size_t split = 0; split <= all.size; split++) {
    uint32_t start = crc32c_extend(&test->crc, 0, (span){bytes, split});
    assert_int_equal(crc32c_extend(&test->crc, start, span_after(all, split)),
                     crc32c_extend(&portable, 0, all));
  }
}

static tensor_view read_tensor(arena *memory, const char *key, const char *slice_text) {
  checkpoint *from;
  TensorProto *proto;
  tensor_view view;
  assert_ok(checkpoint_open(memory, prefix, NULL, &from, &error));
  assert_ok(checkpoint_read(from, span_of(key), span_of(slice_text), &proto, &error));
  assert_ok(tensor_decode(memory, proto, &view, &error));
  return view;
}

static void test_reads_strings(void **state) {
  tensor_view words = read_tensor(((fixture *)*state)->memory, "words", "");
  assert_int_equal(words.count, 3);
  assert_true(span_is(tensor_element(&words, 0), "ferry"));
  assert_int_equal(tensor_element(&words, 1).size, 0);
  assert_int_equal(tensor_element(&words, 2).size, 200);
}

static void test_any_box_of_a_partitioned_tensor_has_its_elements(void **state) {
  arena *memory = ((fixture *)*state)->memory;
  uint64_t seed = 2;
  for (int round = 0; round < 100; round++) {
    size_t top = test_random(&seed, GRID_ROWS), left = test_random(&seed, GRID_COLUMNS);
    size_t rows = 1 + test_random(&seed, GRID_ROWS - top);
    size_t columns = test_random(&seed, GRID_COLUMNS - left + 1);
    const char *text = arena_format(memory, "2 150 %zu,%zu:%zu,%zu", top, rows, left, columns);
    tensor_view box = read_tensor(memory, "grid", text);
    assert_int_equal(box.count, rows * columns);
    for (size_t row = 0; row < rows; row++)
      for (size_t column = 0; column < columns; column++)
        assert_int_equal(tensor_integer(&box, row * columns + column),
                         (top + row) * GRID_COLUMNS + left + column);
  }
  tensor_view whole = read_tensor(memory, "grid", "");
  assert_int_equal(tensor_integer(&whole, 299), 299);
  tensor_view part = read_tensor(memory, "bias", "2 1,1");
  assert_int_equal(tensor_integer(&part, 0), 6);
}

static void test_refuses_a_slice_that_does_not_fit(void **state) {
  static const char *const texts[] = {"2 151 -:-", "2 150 -:100,51", "2 150 -", "2 150 -:-:-", "x"};
  checkpoint *from;
  assert_ok(checkpoint_open(((fixture *)*state)->memory, prefix, NULL, &from, &error));
  for (size_t i = 0; i < COUNT_OF(texts); i++) {
    TensorProto *proto;
    graphferry_error error = {0};
    assert_int_equal(checkpoint_read(from, span_of("grid"), span_of(texts[i]), &proto, &error),
                     GRAPHFERRY_MALFORMED);
    assert_contains(error.message, "the saved shape is [2,150]");
  }
}

static void test_slices_that_overlap_are_noticed(void **state) {
  arena *memory = ((fixture *)*state)->memory;
  shape tensor = {.ranked = true, .rank = 1, .dims = (int64_t[]){4}};
  slice whole, first, second;
  assert_ok(slice_parse(memory, span_of(""), tensor, &whole, &error));
  assert_ok(slice_parse(memory, span_of("4 0,2"), tensor, &first, &error));
  assert_ok(slice_parse(memory, span_of("4 1,2"), tensor, &second, &error));
  char target[4], filled[4] = {0};
  assert_true(slice_copy(&first, "ab", &whole, target, 1, filled));
  assert_false(slice_copy(&second, "bc", &whole, target, 1, filled));
}

static void write_block(const fixture *test, writer *out, span contents, char compression) {
  size_t start = out->size;
  writer_span(out, contents);
  writer_char(out, compression);
  uint32_t crc = crc32c_mask(crc32c_extend(&test->crc, 0, span_after(writer_contents(out), start)));
  writer_bytes(out, &crc, sizeof crc);
}

/* A table of one data block, with sound checksums. */
static span make_table(const fixture *test, span block, char compression) {
  writer out = {0};
  write_block(test, &out, block, compression);
  size_t index_offset = out.size;
  const char index[] = {0, 0, 3, 0, (char)(block.size | 0x80), (char)(block.size >> 7), 0, 0, 0, 0};
  write_block(test, &out, (span){index, sizeof index}, 0);
  writer_bytes(&out, "\0\0", 2);
  size_t place_size = write_varint(&out, index_offset);
  place_size += write_varint(&out, sizeof index);
  writer_spaces(&out, 38 - place_size);
  writer_text(&out, TABLE_MAGIC);
  size_t size = out.size;
  return (span){writer_take(&out, test->memory), size};
}

/* 18 bytes: a literal of 6, a copy of 8 from 2 back, a zero, and 3 more copies of it. */
#define SNAPPY_BLOCK "\x12\x14\x00\x01\x0Akab\x11\x02\x00\x00\x0A\x01\x00"

static void test_expands_a_compressed_block(void **state) {
  fixture *test = *state;
  span table = make_table(test, BYTES(SNAPPY_BLOCK), 1);
  table_rows rows = {0};
  assert_ok(table_read(test->memory, &test->crc, table, &rows, &error));
  assert_int_equal(rows.count, 1);
  assert_true(span_is(rows.items[0].key, "k"));
  assert_true(span_is(rows.items[0].value, "ababababab"));
}

static void test_refuses_headers_that_we_cannot_honour(void **state) {
  fixture *test = *state;
  const struct {
    span block;
    const char *message;
  } cases[] = {
      {BYTES("\0\0\2\x10\1\0\0\0\0"), "big-endian"},
      {BYTES("\0\0\4\x1A\2\x10\2\0\0\0\0"), "needs a reader of version 2"},
      {BYTES("\0\1\0k\0\0\0\0"), "no header"},
  };
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    checkpoint *from;
    graphferry_error error = {0};
    span table = make_table(test, cases[i].block, 0);
    assert_int_not_equal(checkpoint_decode(test->memory, table, "", NULL, &from, &error),
                         GRAPHFERRY_OK);
    assert_contains(error.message, cases[i].message);
  }
}

/* The checksums are made to fit, so that the damage reaches the code behind them. Whatever is then
 * read has passed its own checksum, and so must be the right bytes. */
static void test_a_damaged_index_gives_an_error_or_the_right_value(void **state) {
  fixture *test = *state;
  span index;
  assert_ok(
      input_map(test->memory, arena_format(test->memory, "%s.index", prefix), &index, &error));
  const uint8_t *footer = (const uint8_t *)index.data + index.size - 48;
  span block = {index.data, (size_t)((footer[0] & 0x7F) | footer[1] << 7) - 5};
  uint64_t seed = 3;
  size_t reads = 0, refusals = 0;
  for (int round = 0; round < 2000; round++) {
    bool compressed = round % 4 == 0;
    span original = compressed ? BYTES(SNAPPY_BLOCK) : block;
    char *damaged = arena_text(test->memory, original);
    damaged[test_random(&seed, original.size)] = (char)test_random(&seed, 256);
    span table = make_table(test, (span){damaged, original.size}, (char)compressed);
    arena *memory = arena_create();
    checkpoint *from;
    TensorProto *grid, *words;
    graphferry_error error = {0};
    if (checkpoint_decode(memory, table, prefix, NULL, &from, &error) == GRAPHFERRY_OK &&
        checkpoint_read(from, span_of("words"), span_of(""), &words, &error) == GRAPHFERRY_OK &&
        checkpoint_read(from, span_of("grid"), span_of("2 150 -:-"), &grid, &error) ==
            GRAPHFERRY_OK) {
      int32_t last;
      memcpy(&last, grid->tensor_content.data + 299 * sizeof last, sizeof last);
      assert_int_equal(last, 299);
      reads++;
    } else {
      assert_true(*error.message);
      refusals++;
    }
    arena_destroy(memory);
  }
  assert_true(reads > 0 && refusals > 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_checksums_are_the_published_ones_on_both_paths),
      cmocka_unit_test(test_reads_strings),
      cmocka_unit_test(test_any_box_of_a_partitioned_tensor_has_its_elements),
      cmocka_unit_test(test_refuses_a_slice_that_does_not_fit),
      cmocka_unit_test(test_slices_that_overlap_are_noticed),
      cmocka_unit_test(test_expands_a_compressed_block),
      cmocka_unit_test(test_refuses_headers_that_we_cannot_honour),
      cmocka_unit_test(test_a_damaged_index_gives_an_error_or_the_right_value),
  };
  return cmocka_run_group_tests(tests, set_up, tear_down);
}
