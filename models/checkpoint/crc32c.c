#include "models/checkpoint/crc32c.h"

#ifdef __x86_64__
#include <nmmintrin.h>

__attribute__((target("sse4.2"))) static uint32_t extend_in_hardware(uint32_t crc, span *bytes) {
  uint64_t state = crc, word;
  size_t done = 0;
  for (; bytes->size - done >= sizeof word; done += sizeof word) {
    memcpy(&word, bytes->data + done, sizeof word);
    state = _mm_crc32_u64(state, word);
  }
  *bytes = span_after(*bytes, done);
  return (uint32_t)state;
}
#endif

void crc32c_prepare(crc32c_engine *engine) {
  engine->in_hardware = false;
#ifdef __x86_64__
  engine->in_hardware = __builtin_cpu_supports("sse4.2");
#endif
  for (uint32_t byte = 0; byte < 256; byte++) {
    uint32_t crc = byte;
    for (int bit = 0; bit < 8; bit++) crc = crc >> 1 ^ (crc & 1 ? 0x82F63B78U : 0);
    engine->tables[0][byte] = crc;
  }
  /* Table n is for a byte that n more follow. */
  for (size_t n = 1; n < 8; n++) {
    for (size_t byte = 0; byte < 256; byte++) {
      uint32_t crc = engine->tables[n - 1][byte];
      engine->tables[n][byte] = crc >> 8 ^ engine->tables[0][crc & 0xFF];
    }
  }
}

uint32_t crc32c_extend(const crc32c_engine *engine, uint32_t crc, span bytes) {
  if (!bytes.size) return crc;
  crc = ~crc;
#ifdef __x86_64__
  if (engine->in_hardware) crc = extend_in_hardware(crc, &bytes);
#endif
  const uint32_t (*table)[256] = engine->tables;
  const uint8_t *at = (const uint8_t *)bytes.data;
  size_t left = bytes.size;
  for (; left >= 8; left -= 8, at += 8) {
    crc = table[7][at[0] ^ (crc & 0xFF)] ^ table[6][at[1] ^ (crc >> 8 & 0xFF)] ^
          table[5][at[2] ^ (crc >> 16 & 0xFF)] ^ table[4][at[3] ^ crc >> 24] ^ table[3][at[4]] ^
          table[2][at[5]] ^ table[1][at[6]] ^ table[0][at[7]];
  }
  for (; left; left--, at++) crc = crc >> 8 ^ table[0][*at ^ (crc & 0xFF)];
  return ~crc;
}
