/* Fast hashing, not fit for cryptography. */
#ifndef SUPPORT_HASH_H
#define SUPPORT_HASH_H

#include <stdint.h>

#include "support/span.h"

/* Folds `word` into `hash`. The order of words matters. */
static inline uint64_t hash_word(uint64_t hash, uint64_t word) {
  __extension__ unsigned __int128 product =
      (unsigned __int128)(hash ^ word ^ 0x2545F4914F6CDD1DU) * 0x9E3779B97F4A7C15U;
  return ((uint64_t)(product >> 64) ^ (uint64_t)product) + (hash << 1);
}

static inline uint64_t hash_span(uint64_t hash, span text) {
  uint64_t word = 0;
  hash = hash_word(hash, text.size);
  if (text.size < sizeof word) {
    for (size_t i = 0; i < text.size; i++) word = word << 8 | (unsigned char)text.data[i];
    return hash_word(hash, word);
  }
  size_t last = text.size - sizeof word;
  for (size_t i = 0; i < last; i += sizeof word) {
    memcpy(&word, text.data + i, sizeof word);
    hash = hash_word(hash, word);
  }
  memcpy(&word, text.data + last, sizeof word);
  return hash_word(hash, word);
}

#endif
