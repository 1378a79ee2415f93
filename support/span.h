/* A borrowed run of bytes, not NUL-terminated. */
#ifndef SUPPORT_SPAN_H
#define SUPPORT_SPAN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

typedef struct span {
  const char *data;
  size_t size;
} span;

/* The arguments for a "%.*s" in a message, cut to a length that suits one. */
#define SPAN_FORMAT(text) (int)((text).size < 200 ? (text).size : 200), (text).data

static inline span span_of(const char *text) {
  return (span){text, strlen(text)};
}

static inline bool span_equal(span a, span b) {
  return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

static inline bool span_is(span a, const char *text) {
  return span_equal(a, span_of(text));
}

static inline bool span_starts_with(span a, const char *prefix) {
  size_t size = strlen(prefix);
  return a.size >= size && span_is((span){a.data, size}, prefix);
}

static inline bool span_ends_with(span a, const char *suffix) {
  size_t size = strlen(suffix);
  return a.size >= size && span_is((span){a.data + a.size - size, size}, suffix);
}

/* `a` without its first `count` bytes. */
static inline span span_after(span a, size_t count) {
  return (span){a.data + count, a.size - count};
}

/* The index of the first `byte`, or the size. */
static inline size_t span_find(span a, char byte) {
  const char *found = a.size ? memchr(a.data, byte, a.size) : NULL;
  return found ? (size_t)(found - a.data) : a.size;
}

/* Takes the text before the first `separator` off `*text`, and the separator with it. */
static inline span span_take(span *text, char separator) {
  span part = {text->data, span_find(*text, separator)};
  *text = span_after(*text, part.size + (part.size < text->size));
  return part;
}

/* Whether `word` is among those of `list`, which are separated by spaces. */
static inline bool word_list_has(const char *list, const char *word) {
  for (span rest = span_of(list); rest.size;)
    if (span_is(span_take(&rest, ' '), word)) return true;
  return false;
}

/* Unlike those of <ctype.h>, these do not depend on the locale. */
static inline bool is_digit(int character) {
  return character >= '0' && character <= '9';
}

static inline bool is_letter(int character) {
  return (character | 0x20) >= 'a' && (character | 0x20) <= 'z';
}

/* Takes `prefix` off the front of `*text`, if it is there. */
static inline bool span_skip(span *text, const char *prefix) {
  if (!span_starts_with(*text, prefix)) return false;
  *text = span_after(*text, strlen(prefix));
  return true;
}

/* Accepts only the one spelling that printing the number would give back, of up to 9 digits. */
static inline bool span_to_index(span digits, uint32_t *out) {
  if (!digits.size || digits.size > 9 || (digits.size > 1 && digits.data[0] == '0')) return false;
  uint32_t value = 0;
  for (size_t i = 0; i < digits.size; i++) {
    if (digits.data[i] < '0' || digits.data[i] > '9') return false;
    value = value * 10 + (uint32_t)(digits.data[i] - '0');
  }
  *out = value;
  return true;
}

static inline bool text_equal(const char *a, const char *b) {
  return strcmp(a, b) == 0;
}

#endif
