/* Rules that are only a pattern of sizes. rules.h describes the notation. */
#include <ctype.h>

#include "transforms/shapes/rules.h"

enum { LETTERS = 26 };

typedef struct bindings {
  int64_t sizes[LETTERS];
  shape runs[LETTERS];
} bindings;

static bool is_run(char token) {
  return token == '*' || (token >= 'A' && token <= 'Z');
}

static bool is_size_name(char token) {
  return token >= 'a' && token <= 'z';
}

static shape bound_run(const bindings *bound, char token) {
  return token == '*' ? UNRANKED_SHAPE : bound->runs[token - 'A'];
}

static shape subject_of(rule_context *c, size_t index, span *term) {
  if (term->size == 0 || !strchr("$!#@", term->data[0])) return input(c, index);
  char mark = term->data[0];
  *term = span_after(*term, 1);
  if (mark == '#') return SHAPE(c, input_as_size(c, index));
  if (mark == '@') return input_subshape(c, index, 0);
  (void)input_of_rank(c, index, 1);
  return mark == '!' ? input_as_whole_shape(c, index) : input_as_shape(c, index);
}

static void match_size(rule_context *c, bindings *bound, char token, int64_t size) {
  if (isdigit((unsigned char)token)) {
    (void)size_merge(c, size, token - '0');
  } else if (is_size_name(token)) {
    bound->sizes[token - 'a'] = size_merge(c, bound->sizes[token - 'a'], size);
  }
}

/* False if it must wait for another term to tell the length of one of its runs. */
static bool match_term(rule_context *c, bindings *bound, size_t index, span term) {
  shape subject = subject_of(c, index, &term);
  if (!subject.ranked) return true;
  int64_t fixed = 0;
  size_t open_runs = 0;
  for (size_t i = 0; i < term.size; i++) {
    int64_t length = is_run(term.data[i]) ? rank_of(bound_run(bound, term.data[i])) : 1;
    open_runs += length < 0;
    fixed += length < 0 ? 0 : length;
  }
  if (open_runs > 1) return false;
  if (subject.rank < fixed || (open_runs == 0 && subject.rank != fixed)) {
    contradict(c, "input %zu must give %srank %d, not %s", index, open_runs ? "at least " : "",
               (int)fixed, shape_label_of(subject).text);
    return true;
  }
  int64_t open_length = subject.rank - fixed;
  for (size_t i = 0; i < term.size; i++) {
    char token = term.data[i];
    int64_t length = 1;
    if (is_run(token)) {
      shape run = bound_run(bound, token);
      length = run.ranked ? run.rank : open_length;
      run = shape_merge(c, run, dims_before(subject, length));
      if (token != '*') bound->runs[token - 'A'] = run;
    } else {
      match_size(c, bound, token, dim(subject, 0));
    }
    subject = dims_from(subject, length);
  }
  return true;
}

static bool match_inputs(rule_context *c, bindings *bound, span terms) {
  bool matched = true;
  for (size_t index = 0; terms.size > 0; index++) {
    matched &= match_term(c, bound, index, span_take(&terms, ','));
  }
  return matched;
}

static shape attribute_sizes(rule_context *c, span name, size_t output) {
  char key[32] = {0};
  memcpy(key, name.data, name.size < sizeof key ? name.size : sizeof key - 1);
  const AttrValue *value = node_attr(c->node, key);
  bool is_size = value && value->value_case == ATTR_KIND(I);
  return is_size ? SHAPE(c, value->i) : shape_attr(c, key, output);
}

static shape build_term(rule_context *c, const bindings *bound, span term, size_t output) {
  shape result = SCALAR_SHAPE;
  for (; term.size > 0; term = span_after(term, 1)) {
    char token = term.data[0];
    shape part;
    if (token == '{') {
      size_t end = span_find(term, '}');
      part = attribute_sizes(c, (span){term.data + 1, end - 1}, output);
      term = span_after(term, end);
    } else if (is_run(token)) {
      part = bound_run(bound, token);
    } else if (isdigit((unsigned char)token)) {
      part = SHAPE(c, token - '0');
    } else {
      part = SHAPE(c, is_size_name(token) ? bound->sizes[token - 'a'] : UNKNOWN_SIZE);
    }
    result = shape_concat(c, result, part);
  }
  return result;
}

void apply_pattern(rule_context *c, const char *pattern) {
  bindings bound = {0};
  for (size_t i = 0; i < LETTERS; i++) bound.sizes[i] = UNKNOWN_SIZE;
  span inputs = {pattern, span_find(span_of(pattern), '-')};
  if (!match_inputs(c, &bound, inputs)) (void)match_inputs(c, &bound, inputs);

  span outputs = span_of(pattern + inputs.size + strlen("->"));
  for (size_t i = 0; i < c->node->output_count; i++) {
    bool is_last = span_find(outputs, ',') == outputs.size;
    set_output(c, i, build_term(c, &bound, is_last ? outputs : span_take(&outputs, ','), i));
  }
}
