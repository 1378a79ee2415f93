/* The CRC-32C checksum, which guards every part of a checkpoint. */
#ifndef MODELS_CHECKPOINT_CRC32C_H
#define MODELS_CHECKPOINT_CRC32C_H

#include <stdint.h>

#include "support/span.h"

typedef struct crc32c_engine {
  bool in_hardware; /* May be cleared, to use the tables. */
  uint32_t tables[8][256];
} crc32c_engine;

void crc32c_prepare(crc32c_engine *engine);

/* The checksum of what gave `crc`, followed by `bytes`. That of nothing is 0. */
uint32_t crc32c_extend(const crc32c_engine *engine, uint32_t crc, span bytes);

/* A checksum as files hold it. */
static inline uint32_t crc32c_mask(uint32_t crc) {
  return (crc >> 15 | crc << 17) + 0xA282EAD8U;
}

#endif
