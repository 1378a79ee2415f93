/* Records differences. */
#include <stdio.h>
#include <stdlib.h>

#include "inspect/diff/comparison.h"

/* A long value is cut to a window around the first byte that differs. */
enum { VALUE_WIDTH = 120, VALUE_CONTEXT = 40 };

bool comparison_check(comparison *self, bool succeeded) {
  self->rules.out_of_memory |= !succeeded;
  return succeeded;
}

static const char *keep(comparison *self, const char *text) {
  const char *copy = text ? arena_text(self->diff->memory, span_of(text)) : NULL;
  (void)comparison_check(self, copy || !text);
  return copy;
}

void comparison_enter_functions(comparison *self, const graph_function *a,
                                const graph_function *b) {
  self->functions[0] = a;
  self->functions[1] = b;
  self->place = (graphferry_difference){
      .function = {keep(self, a ? a->name : NULL), keep(self, b ? b->name : NULL)},
      .caller = keep(self, a && b ? self->callers[a->id] : NULL),
  };
  comparison_enter_nodes(self, NULL, NULL);
}

void comparison_enter_nodes(comparison *self, const graph_node *a, const graph_node *b) {
  self->nodes[0] = a;
  self->nodes[1] = b;
  self->place.node[0] = self->place.node[1] = self->place.op = NULL;
}

static void keep_node_names(comparison *self) {
  if (self->place.op) return;
  for (int side = 2; side-- > 0;) {
    if (!self->nodes[side]) continue;
    self->place.node[side] = keep(self, self->nodes[side]->name);
    self->place.op = keep(self, self->nodes[side]->op);
  }
}

static void keep_values(comparison *self, const char *values[2]) {
  span texts[2] = {{self->texts[0].data, self->texts[0].size},
                   {self->texts[1].data, self->texts[1].size}};
  size_t common = 0;
  while (common < texts[0].size && common < texts[1].size &&
         texts[0].data[common] == texts[1].data[common])
    common++;
  bool is_long = texts[0].size > VALUE_WIDTH || texts[1].size > VALUE_WIDTH;
  size_t start = is_long && common > 2 * VALUE_CONTEXT ? common - VALUE_CONTEXT : 0;
  for (int side = 0; side < 2; side++) {
    (void)comparison_check(self, !self->texts[side].failure);
    if (!texts[side].size) continue;
    writer part = {0};
    describe_part(&part, texts[side], start, VALUE_WIDTH);
    values[side] = writer_take(&part, self->diff->memory);
    (void)comparison_check(self, values[side]);
    self->texts[side].size = 0;
  }
}

graphferry_difference *report(comparison *self, const char *subject) {
  keep_node_names(self);
  graphferry_difference made = self->place;
  made.subject = keep(self, subject);
  keep_values(self, made.value);
  graphferry_diff *diff = self->diff;
  if (!comparison_check(self, VECTOR_PUSH(diff->memory, &diff->items, made))) return NULL;
  return &diff->items.items[diff->items.count - 1];
}

graphferry_difference *report_numbered(comparison *self, const char *subject, size_t number) {
  char text[64];
  (void)snprintf(text, sizeof text, "%s %zu", subject, number);
  return report(self, text);
}

graphferry_difference *report_attribute(comparison *self, const char *key) {
  graphferry_difference *made = report(self, self->attr_subject);
  if (made) made->attribute = keep(self, key);
  return made;
}

void report_if_unlike(comparison *self, const char *subject) {
  if (!span_equal(writer_contents(&self->texts[0]), writer_contents(&self->texts[1])))
    (void)report(self, subject);
  self->texts[0].size = self->texts[1].size = 0;
}

void compare_texts(comparison *self, const char *subject, const char *a, const char *b) {
  if (text_equal(a, b)) return;
  writer_text(&self->texts[0], a);
  writer_text(&self->texts[1], b);
  (void)report(self, subject);
}

void compare_messages(comparison *self, const char *subject, const void *a, const void *b) {
  if (message_equal(a, b)) return;
  const ProtobufCMessage *messages[2] = {a, b};
  for (int side = 0; side < 2; side++) {
    if (!messages[side]) continue;
    describe_message(&self->texts[side], messages[side]);
    if (!self->texts[side].size && !messages[!side]) writer_text(&self->texts[side], "{ }");
  }
  (void)report(self, subject);
}

void add_member(comparison *self, member_list *list, member added) {
  (void)comparison_check(self,
                         added.key && added.text && VECTOR_PUSH(self->rules.memory, list, added));
}

static int compare_members(const void *left, const void *right) {
  const member *a = left;
  const member *b = right;
  return a->id == b->id ? strcmp(a->key, b->key) : a->id < b->id ? -1 : 1;
}

/* Sorts the sets. True if it reported anything. */
static bool report_lone_members(comparison *self, const char *subject, member_list sets[2]) {
  size_t before = self->diff->items.count;
  for (int side = 0; side < 2; side++)
    qsort(sets[side].items, sets[side].count, sizeof(member), compare_members);
  for (size_t next[2] = {0, 0}; next[0] < sets[0].count || next[1] < sets[1].count;) {
    int order = next[0] == sets[0].count ? 1
                : next[1] == sets[1].count
                    ? -1
                    : compare_members(&sets[0].items[next[0]], &sets[1].items[next[1]]);
    member least = sets[order > 0].items[next[order > 0]];
    for (int side = 0; side < 2; side++)
      while (next[side] < sets[side].count &&
             compare_members(&sets[side].items[next[side]], &least) == 0)
        next[side]++;
    if (!order) continue;
    writer_text(&self->texts[order > 0], *least.text ? least.text : "\"\"");
    (void)report(self, subject);
  }
  return self->diff->items.count > before;
}

void compare_sets(comparison *self, const char *subject, member_list sets[2]) {
  size_t same = 0;
  while (same < sets[0].count && same < sets[1].count &&
         compare_members(&sets[0].items[same], &sets[1].items[same]) == 0)
    same++;
  if (same == sets[0].count && same == sets[1].count) return;

  member_list sorted[2] = {sets[0], sets[1]};
  for (int side = 0; side < 2; side++) {
    sorted[side].items =
        arena_copy(self->rules.memory, sets[side].items, sets[side].count * sizeof(member));
    if (!comparison_check(self, sorted[side].items)) return;
  }
  if (report_lone_members(self, subject, sorted) || !self->rules.options.exact) return;
  for (int side = 0; side < 2; side++)
    for (size_t i = 0; i < sets[side].count; i++)
      writer_format(&self->texts[side], "%s%s", i ? ", " : "", sets[side].items[i].text);
  char text[64];
  (void)snprintf(text, sizeof text, "order of %ss", subject);
  (void)report(self, text);
}

bool find_disorder(size_t *const partners[2], const size_t starts[2], const size_t ends[2],
                   size_t found[2]) {
  for (size_t a = starts[0], b = starts[1];; a++, b++) {
    while (a < ends[0] && partners[0][a] == NO_VERTEX) a++;
    while (b < ends[1] && partners[1][b] == NO_VERTEX) b++;
    if (a >= ends[0] || b >= ends[1]) return false;
    found[0] = a;
    found[1] = partners[0][a];
    if (found[1] != b) return true;
  }
}
