/* Decides which function is compared with which. */
#include "inspect/diff/comparison.h"
#include "inspect/structure_hashes.h"

bool new_partners(comparison *self, size_t *partners[2], size_t a, size_t b) {
  for (int side = 0; side < 2; side++) {
    size_t count = side ? b : a;
    partners[side] = ARENA_ARRAY(self->rules.memory, size_t, count);
    if (!comparison_check(self, partners[side])) return false;
    for (size_t i = 0; i < count; i++) partners[side][i] = NO_VERTEX;
  }
  return true;
}

static bool stems_agree(comparison *self, span a, span b) {
  if (self->rules.options.ignore_names || span_equal(a, b)) return true;
  if (self->rules.options.exact) return false;
  const char *stems[2];
  for (int side = 0; side < 2; side++) {
    const char *name = arena_text(self->rules.memory, side ? b : a);
    stems[side] = name ? function_stem(self->rules.memory, name) : NULL;
  }
  if (stems[0] && stems[1]) return text_equal(stems[0], stems[1]);
  return comparison_check(self, false);
}

static uint64_t color_of(const comparison *self, int side, size_t id) {
  return self->libraries[side].vertices[id].color;
}

static bool pairs_by_name_alone(const comparison *self) {
  return self->rules.options.exact && !self->rules.options.ignore_names;
}

static bool is_free(const comparison *self, int side, size_t id) {
  return self->function_partners[side][id] == NO_VERTEX;
}

/* An unchanged function is paired only with its equal, so that a call that was pointed elsewhere
 * shows at its node, and not as two bodies that differ. */
static void pair_if_free(comparison *self, size_t a, size_t b) {
  if (!is_free(self, 0, a) || !is_free(self, 1, b) || !a != !b) return;
  if ((self->is_unchanged[0][a] || self->is_unchanged[1][b]) &&
      color_of(self, 0, a) != color_of(self, 1, b))
    return;
  const char *names[2] = {self->graphs[0]->functions.items[a]->name,
                          self->graphs[1]->functions.items[b]->name};
  if (a && !stems_agree(self, span_of(names[0]), span_of(names[1]))) return;
  self->function_partners[0][a] = b;
  self->function_partners[1][b] = a;
  (void)comparison_check(self, VECTOR_PUSH(self->rules.memory, &self->paired, a));
}

bool pair_at_call_site(void *user, function_reference a, function_reference b) {
  comparison *self = user;
  const graph_function *first = referenced_function(self->graphs[0], a.name);
  const graph_function *second = referenced_function(self->graphs[1], b.name);
  /* A function that one library lacks is reported once, and not at each call site too. */
  if ((!first || !second) && span_equal(a.name, b.name)) {
    if (first) self->is_missed[0][first->id] = true;
    if (second) self->is_missed[1][second->id] = true;
    return true;
  }
  if (!first || !second) return a.is_note && !first && !second && stems_agree(self, a.name, b.name);
  pair_if_free(self, first->id, second->id);
  if (self->function_partners[0][first->id] != second->id) return false;
  if (!self->callers[first->id] && self->nodes[0]) self->callers[first->id] = self->nodes[0]->name;
  return true;
}

/* Steps through the colors that both libraries have. Start with `{0}`. */
typedef struct color_run {
  size_t starts[2], ends[2]; /* Places in the orders of the libraries. */
} color_run;

static bool next_color_run(const comparison *self, color_run *run) {
  const structure *libraries = self->libraries;
  while (run->ends[0] < libraries[0].count && run->ends[1] < libraries[1].count) {
    uint64_t a = color_of(self, 0, libraries[0].order[run->ends[0]]);
    uint64_t b = color_of(self, 1, libraries[1].order[run->ends[1]]);
    for (int side = 0; side < 2; side++) {
      size_t *end = &run->ends[side];
      run->starts[side] = *end;
      while (*end < libraries[side].count &&
             color_of(self, side, libraries[side].order[*end]) == (a < b ? a : b))
        ++*end;
    }
    if (a == b) return true;
  }
  return false;
}

/* Without names, which of two like calls is which may depend on who else shares their callees. */
static bool pair_as_wholes(comparison *self) {
  structure wholes[2];
  for (int side = 0; side < 2; side++) {
    const structure *library = &self->libraries[side];
    self->body_starts[side] = ARENA_ARRAY(self->rules.memory, size_t, library->count);
    if (!self->body_starts[side] || !whole_structure(&self->rules, self->graphs[side], library,
                                                     self->body_starts[side], &wholes[side]))
      return false;
  }
  if (!structures_are_alike(&wholes[0], &wholes[1])) return true;
  if (!new_partners(self, self->whole_partners, wholes[0].count, wholes[1].count) ||
      !structure_match(self->rules.memory, &wholes[0], &wholes[1], self->whole_partners))
    return false;
  for (size_t id = 1; id < self->libraries[0].count; id++)
    if (self->whole_partners[0][id] < self->libraries[1].count)
      pair_if_free(self, id, self->whole_partners[0][id]);
  return true;
}

void pair_main_functions(comparison *self) {
  size_t count = self->graphs[0]->functions.count;
  self->callers = ARENA_ARRAY(self->rules.memory, const char *, count);
  if (!comparison_check(self, self->callers) ||
      !new_partners(self, self->function_partners, count, self->graphs[1]->functions.count))
    return;
  for (int side = 0; side < 2; side++) {
    const graphferry_graph *graph = self->graphs[side];
    self->is_unchanged[side] = ARENA_ARRAY(self->rules.memory, bool, graph->functions.count);
    self->is_missed[side] = ARENA_ARRAY(self->rules.memory, bool, graph->functions.count);
    if (!comparison_check(self, self->is_unchanged[side] && self->is_missed[side] &&
                                    library_structure(&self->rules, graph, &self->libraries[side])))
      return;
  }
  pair_if_free(self, 0, 0);
  if (self->rules.options.ignore_names && count > 1 &&
      structures_are_alike(&self->libraries[0], &self->libraries[1]))
    (void)comparison_check(self, pair_as_wholes(self));
  for (color_run run = {0}; !pairs_by_name_alone(self) && next_color_run(self, &run);) {
    if (run.ends[0] - run.starts[0] != run.ends[1] - run.starts[1]) continue;
    for (int side = 0; side < 2; side++)
      for (size_t place = run.starts[side]; place < run.ends[side]; place++)
        self->is_unchanged[side][self->libraries[side].order[place]] = true;
  }
}

static void pair_functions_by_color(comparison *self) {
  for (color_run run = {0}; next_color_run(self, &run);) {
    for (size_t *next = run.starts; next[0] < run.ends[0] && next[1] < run.ends[1];) {
      size_t a = self->libraries[0].order[next[0]];
      size_t b = self->libraries[1].order[next[1]];
      pair_if_free(self, a, b);
      next[is_free(self, 0, a)]++;
    }
  }
}

static void pair_functions_by_name(comparison *self) {
  for (size_t id = 1; id < self->graphs[0]->functions.count; id++) {
    const char *name = self->graphs[0]->functions.items[id]->name;
    const graph_function *namesake = graph_find_function(self->graphs[1], name);
    if (namesake) pair_if_free(self, id, namesake->id);
  }
}

void pair_remaining_functions(comparison *self) {
  const structure *a = &self->libraries[0];
  const structure *b = &self->libraries[1];
  size_t *likely[2];
  if (pairs_by_name_alone(self)) pair_functions_by_name(self);
  if (!new_partners(self, likely, a->count, b->count) ||
      !comparison_check(self, structure_match(self->rules.memory, a, b, likely)))
    return;
  for (size_t id = 1; id < a->count; id++)
    if (likely[0][id] != NO_VERTEX) pair_if_free(self, id, likely[0][id]);
  pair_functions_by_color(self);
  pair_functions_by_name(self);
}
