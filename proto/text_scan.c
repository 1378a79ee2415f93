#include "proto/text_scan.h"

#include <inttypes.h>
#include <math.h>

#include "proto/text_real.h"

static inline bool starts_name(char c) {
  return is_letter(c) || c == '_';
}

/* 16 for what is no digit in any base. */
static inline unsigned digit_value(char c) {
  if (is_digit(c)) return (unsigned)(c - '0');
  return (c | 0x20) >= 'a' && (c | 0x20) <= 'f' ? (unsigned)((c | 0x20) - 'a' + 10) : 16;
}

static span remaining(const text_scanner *s, const char *from) {
  return (span){from, (size_t)(s->end - from)};
}

void scan_blanks(text_scanner *s) {
  const char *at = s->at, *end = s->end;
  for (; at < end; at++) {
    if (*at == ' ') continue;
    if (*at == '\n') {
      s->line++;
      s->line_start = at + 1;
    } else if (*at == '#') {
      at += first_line(remaining(s, at)).size - 1;
    } else if (*at < '\t' || *at > '\r') {
      break;
    }
  }
  s->at = at;
}

/* The number or identifier that is next, with whatever is wrongly joined to it. */
static inline span peek_word(const text_scanner *s) {
  const char *at = s->at;
  for (; at < s->end; at++) {
    bool is_exponent_sign = (*at == '-' || *at == '+') && at > s->at && (at[-1] | 0x20) == 'e';
    if (!is_digit(*at) && !starts_name(*at) && *at != '.' && !is_exponent_sign) break;
  }
  return (span){s->at, (size_t)(at - s->at)};
}

static void take(text_scanner *s, span token) {
  s->at = token.data + token.size;
  scan_blanks(s);
}

void scan_describe_next(const text_scanner *s, const char *wanted) {
  span word = peek_word(s);
  unsigned char next = (unsigned char)scan_peek(s);
  if (s->at == s->end) {
    (void)scan_error(s, s->at, "expected %s, but the text ends; is the file truncated?", wanted);
  } else if (scan_is_at_string(s)) {
    (void)scan_error(s, s->at, "expected %s, found a string", wanted);
  } else if (next < ' ' || next > '~') {
    (void)scan_error(s, s->at, "expected %s, found the byte 0x%02X", wanted, next);
  } else if (span_starts_with(remaining(s, s->at), "//")) {
    (void)scan_error(s, s->at, "expected %s, found '//'; comments start with '#'", wanted);
  } else {
    if (!word.size) word.size = 1;
    (void)scan_error(s, s->at, "expected %s, found '%.*s'", wanted, SPAN_FORMAT(word));
  }
}

span scan_name(text_scanner *s) {
  const char *at = s->at;
  if (starts_name(scan_peek(s)))
    while (at < s->end && (starts_name(*at) || is_digit(*at))) at++;
  span name = {s->at, (size_t)(at - s->at)};
  take(s, name);
  return name;
}

static bool has_base_prefix(span word) {
  return word.size > 1 && word.data[0] == '0' &&
         (is_digit(word.data[1]) || (word.data[1] | 0x20) == 'x');
}

graphferry_status scan_integer(text_scanner *s, uint64_t least, uint64_t most, uint64_t *out) {
  const char *start = s->at;
  bool negative = scan_mark(s, '-'), overflows = false;
  span word = peek_word(s);
  unsigned base = !has_base_prefix(word) ? 10 : is_digit(word.data[1]) ? 8 : 16;
  span digits = span_after(word, base == 16 ? 2 : 0);
  if (!digits.size) return scan_expected(s, "an integer");
  uint64_t value = 0;
  for (size_t i = 0; i < digits.size; i++) {
    unsigned digit = digit_value(digits.data[i]);
    if (digit >= base) return scan_expected(s, "an integer");
    overflows |= __builtin_mul_overflow(value, base, &value);
    overflows |= __builtin_add_overflow(value, digit, &value);
  }
  if (overflows || value > (negative ? least : most))
    return scan_error(s, start, "%s%.*s is out of range, which is %s%" PRIu64 " to %" PRIu64,
                      negative ? "-" : "", SPAN_FORMAT(word), least ? "-" : "", least, most);
  take(s, word);
  *out = negative ? -value : value;
  return GRAPHFERRY_OK;
}

graphferry_status scan_real(text_scanner *s, double *out) {
  bool negative = scan_mark(s, '-');
  span word = peek_word(s);
  if (has_base_prefix(word) || !real_parse(word, out)) return scan_expected(s, "a decimal number");
  take(s, word);
  *out = copysign(*out, negative ? -1 : 1);
  return GRAPHFERRY_OK;
}

/* Takes one quoted string, and gives what is between the quotes. */
static graphferry_status take_quoted(text_scanner *s, span *out) {
  const char *body = s->at + 1, *close = body;
  for (;; close++) {
    close += span_find(remaining(s, close), *s->at);
    const char *slashes = close;
    while (slashes[-1] == '\\') slashes--;
    if (close == s->end || (close - slashes) % 2 == 0) break;
  }
  *out = (span){body, (size_t)(close - body)};
  if (span_find(*out, '\n') < out->size)
    return scan_error(s, s->at, "this string is not closed on its line");
  if (close == s->end)
    return scan_error(s, s->at, "the text ends inside this string; is the file truncated?");
  take(s, (span){close, 1});
  return GRAPHFERRY_OK;
}

/* Takes up to `most` digits from `*at`, and returns how many there were. */
static inline size_t take_digits(const char **at, const char *end, unsigned base, size_t most,
                                 uint32_t *out) {
  size_t count = 0;
  for (*out = 0; count < most && *at < end && digit_value(**at) < base; count++)
    *out = *out * base + digit_value(*(*at)++);
  return count;
}

static char *put_utf8(char *out, uint32_t code) {
  static const uint8_t lead[] = {0x00, 0xC0, 0xE0, 0xF0};
  unsigned more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
  *out++ = (char)(lead[more] | code >> (6 * more));
  while (more--) *out++ = (char)(0x80 | (code >> (6 * more) & 0x3F));
  return out;
}

/* What follows \u or \U, with the second half if it is a surrogate pair. */
static bool take_code_point(const char **at, const char *end, size_t length, uint32_t *out) {
  if (take_digits(at, end, 16, length, out) != length || *out > 0x10FFFF) return false;
  if (*out >> 10 != 0xD800 >> 10 || !span_starts_with((span){*at, (size_t)(end - *at)}, "\\u"))
    return true;
  const char *after = *at + 2;
  uint32_t low;
  if (take_digits(&after, end, 16, 4, &low) == 4 && low >> 10 == 0xDC00 >> 10) {
    *out = 0x10000 + ((*out & 0x3FF) << 10 | (low & 0x3FF));
    *at = after;
  }
  return true;
}

/* Decodes the escape whose backslash is just before `*at`. NULL if it is none. */
static char *unescape_one(const char **at, const char *end, char *out) {
  static const char letters[] = "abfnrtv\\?'\"", meanings[] = "\a\b\f\n\r\t\v\\?'\"";
  uint32_t value;
  if (!take_digits(at, end, 8, 3, &value)) {
    char letter = *(*at)++;
    if (letter == 'u' || letter == 'U')
      return take_code_point(at, end, letter == 'u' ? 4 : 8, &value) ? put_utf8(out, value) : NULL;
    size_t known = span_find(span_of(letters), letter);
    value = (uint8_t)meanings[known];
    if (!value && ((letter | 0x20) != 'x' || !take_digits(at, end, 16, 2, &value))) return NULL;
  }
  *out = (char)value;
  return value <= UINT8_MAX ? out + 1 : NULL;
}

/* Weights are a random mix of plain bytes and "\ooo", on which any branch would be guessed wrongly.
 * This stops at another kind of escape, or near the end. */
static inline char *unescape_octals(const char **from, const char *end, char *out) {
  const char *at = *from;
  for (uint32_t word; end - at >= 4; out++) {
    memcpy(&word, at, sizeof word);
    uint32_t is_octal = (word & 0xF8F8FCFF) == (0x30303000 | '\\'), mask = -is_octal;
    if (((word & 0xFF) == '\\') != is_octal) break;
    uint32_t octal = (word >> 2 & 0300) | (word >> 13 & 070) | (word >> 24 & 07);
    *out = (char)((octal & mask) | (word & ~mask));
    at += 1 + 3 * (size_t)is_octal;
  }
  *from = at;
  return out;
}

static graphferry_status unescape(const text_scanner *s, span body, char **next) {
  char *out = *next;
  const char *at = body.data, *end = at + body.size;
  if (span_find(body, '\\') == body.size) {
    *next = mempcpy(out, body.data, body.size);
    return GRAPHFERRY_OK;
  }
  while (out = unescape_octals(&at, end, out), at < end) {
    const char *first = at++;
    if (*first != '\\') {
      *out++ = *first;
    } else if (!(out = unescape_one(&at, end, out))) {
      return scan_error(s, first, "'%.*s' is not a valid escape", (int)(at - first), first);
    }
  }
  *next = out;
  return GRAPHFERRY_OK;
}

graphferry_status scan_string(text_scanner *s, arena *memory, span *out) {
  if (!scan_is_at_string(s)) return scan_expected(s, "a quoted string");
  span body, later;
  TRY(take_quoted(s, &body));
  size_t room = body.size + 1;
  for (text_scanner ahead = *s; scan_is_at_string(&ahead); room += later.size)
    TRY(take_quoted(&ahead, &later));

  char *bytes = arena_alloc(memory, room, 1), *next = bytes;
  TRY_ALLOC(s->error, bytes);
  TRY(unescape(s, body, &next));
  while (scan_is_at_string(s)) {
    TRY(take_quoted(s, &body));
    TRY(unescape(s, body, &next));
  }
  *out = (span){bytes, (size_t)(next - bytes)};
  return GRAPHFERRY_OK;
}

graphferry_status scan_skip_scalar(text_scanner *s) {
  span token;
  if (scan_is_at_string(s)) {
    while (scan_is_at_string(s)) TRY(take_quoted(s, &token));
    return GRAPHFERRY_OK;
  }
  (void)scan_mark(s, '-');
  token = peek_word(s);
  if (!token.size) return scan_expected(s, "a value");
  take(s, token);
  return GRAPHFERRY_OK;
}
