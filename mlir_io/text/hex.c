#include "mlir_io/text/hex.h"

static const char upper_digits[] = "0123456789ABCDEF";

/* The wide functions handle whole vectors, and return the number of bytes that they did. */
#ifdef __x86_64__
#include <immintrin.h>

__attribute__((target("avx2"))) static size_t encode_avx2(const char *bytes, size_t size,
                                                          char *digits) {
  const __m256i table = _mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)upper_digits));
  const __m256i nibble = _mm256_set1_epi8(0x0F);
  size_t done = 0;
  for (; size - done >= 32; done += 32) {
    /* Unpacking works within each half, so put the quarters in the order 0, 2, 1, 3. */
    __m256i in = _mm256_permute4x64_epi64(_mm256_loadu_si256((const void *)(bytes + done)), 0xD8);
    __m256i high = _mm256_shuffle_epi8(table, _mm256_and_si256(_mm256_srli_epi16(in, 4), nibble));
    __m256i low = _mm256_shuffle_epi8(table, _mm256_and_si256(in, nibble));
    _mm256_storeu_si256((void *)(digits + 2 * done), _mm256_unpacklo_epi8(high, low));
    _mm256_storeu_si256((void *)(digits + 2 * done + 32), _mm256_unpackhi_epi8(high, low));
  }
  return done;
}

/* The values of 32 digits, and something above 15 for any other character. Saturating arithmetic
 * pushes what is outside each range out of the way of the minimum. */
__attribute__((target("avx2"))) static __m256i digit_values_avx2(const char *digits) {
  __m256i in = _mm256_loadu_si256((const void *)digits);
  __m256i decimal = _mm256_add_epi8(in, _mm256_set1_epi8((char)(0xFF - '9')));
  decimal = _mm256_subs_epu8(decimal, _mm256_set1_epi8(6));
  decimal = _mm256_sub_epi8(decimal, _mm256_set1_epi8((char)0xF0));
  __m256i letter = _mm256_and_si256(in, _mm256_set1_epi8((char)0xDF));
  letter = _mm256_adds_epu8(_mm256_sub_epi8(letter, _mm256_set1_epi8('A')), _mm256_set1_epi8(10));
  return _mm256_min_epu8(decimal, letter);
}

__attribute__((target("avx2"))) static size_t decode_avx2(const char *digits, size_t size,
                                                          char *bytes) {
  const __m256i weights = _mm256_set1_epi16(0x0110), high_bits = _mm256_set1_epi8((char)0xF0);
  size_t done = 0;
  for (; size - done >= 32; done += 32) {
    __m256i first = digit_values_avx2(digits + 2 * done);
    __m256i second = digit_values_avx2(digits + 2 * done + 32);
    if (!_mm256_testz_si256(_mm256_or_si256(first, second), high_bits)) break;
    __m256i packed = _mm256_packus_epi16(_mm256_maddubs_epi16(first, weights),
                                         _mm256_maddubs_epi16(second, weights));
    _mm256_storeu_si256((void *)(bytes + done), _mm256_permute4x64_epi64(packed, 0xD8));
  }
  return done;
}

#define WIDE(function, in, size, out)                                                              \
  (__builtin_cpu_supports("avx2") ? function##_avx2(in, size, out) : 0)
#else
#define WIDE(function, in, size, out) 0
#endif

static void encode(const char *bytes, size_t size, char *digits) {
  for (size_t i = WIDE(encode, bytes, size, digits); i < size; i++) {
    digits[2 * i] = upper_digits[(unsigned char)bytes[i] >> 4];
    digits[2 * i + 1] = upper_digits[bytes[i] & 15];
  }
}

void hex_write(writer *out, span bytes) {
  enum { PIECE = 16 << 10 };
  while (bytes.size) {
    size_t size = bytes.size < PIECE ? bytes.size : PIECE;
    char *room = writer_reserve(out, 2 * size);
    if (!room) return;
    encode(bytes.data, size, room);
    out->size += 2 * size;
    bytes = span_after(bytes, size);
  }
}

size_t hex_decode_some(const char *digits, size_t size, char *bytes) {
  for (size_t i = WIDE(decode, digits, size, bytes); i < size; i++) {
    int high = hex_digit_value(digits[2 * i]), low = hex_digit_value(digits[2 * i + 1]);
    if (high < 0 || low < 0) return i;
    bytes[i] = (char)(high << 4 | low);
  }
  return size;
}
