/* Decides which node is compared with which. */
#include "inspect/diff/comparison.h"
#include "inspect/structure_hashes.h"

static void **name_slot(comparison *self, string_map *map, const graph_function *function,
                        size_t id) {
  const graph_node *node = function_node(function, id);
  const char *name =
      self->rules.options.exact ? node->name : node_stem(self->rules.memory, function, node);
  return name ? string_map_slot(self->rules.memory, map, span_of(name)) : NULL;
}

/* Most graphs that are compared list their nodes alike. Returns how many are paired. */
static size_t pair_common_start(comparison *self) {
  const graph_function *a = self->functions[0];
  const graph_function *b = self->functions[1];
  size_t id = 0;
  if (a->name || b->name) return 0; /* Nodes in functions go by their stems. */
  for (; id < function_size(a) && id < function_size(b); id++) {
    if (!text_equal(function_node(a, id)->name, function_node(b, id)->name)) break;
    self->node_partners[0][id] = self->node_partners[1][id] = id;
  }
  return id;
}

/* Nodes that share a name, which is a fault, are paired in file order. */
static bool pair_nodes_by_name(comparison *self) {
  arena *memory = self->rules.memory;
  const graph_function *a = self->functions[0];
  const graph_function *b = self->functions[1];
  string_map unpaired = {0};
  size_t first = pair_common_start(self);
  void **next_namesake = ARENA_ARRAY(memory, void *, function_size(b));
  if (!next_namesake || !string_map_reserve(memory, &unpaired, function_size(b) - first))
    return false;
  for (size_t id = function_size(b); id-- > first;) {
    void **slot = name_slot(self, &unpaired, b, id);
    if (!slot) return false;
    next_namesake[id] = *slot;
    *slot = function_node(b, id);
  }
  for (size_t id = first; id < function_size(a); id++) {
    void **slot = name_slot(self, &unpaired, a, id);
    if (!slot) return false;
    const graph_node *partner = *slot;
    if (!partner) continue;
    *slot = next_namesake[partner->id];
    self->node_partners[0][id] = partner->id;
    self->node_partners[1][partner->id] = id;
  }
  return true;
}

static void pair_nodes_as_in_wholes(comparison *self) {
  const graph_function *a = self->functions[0];
  const graph_function *b = self->functions[1];
  for (size_t id = 0; id < function_size(a); id++) {
    size_t partner =
        self->whole_partners[0][self->body_starts[0][a->id] + id] - self->body_starts[1][b->id];
    if (partner >= function_size(b)) continue; /* Hashes collided. */
    self->node_partners[0][id] = partner;
    self->node_partners[1][partner] = id;
  }
}

static bool pair_nodes_by_structure(comparison *self) {
  arena *memory = self->rules.memory;
  structure bodies[2];
  for (int side = 0; side < 2; side++)
    if (!function_index_names(memory, self->functions[side], &self->node_names[side])) return false;
  if (self->whole_partners[0]) {
    pair_nodes_as_in_wholes(self);
    return true;
  }
  for (int side = 0; side < 2; side++)
    if (!body_structure(&self->rules, self->graphs[side], self->functions[side],
                        &self->libraries[side], &bodies[side]))
      return false;
  if (!structure_match(memory, &bodies[0], &bodies[1], self->node_partners)) return false;
  /* The vertex of the results is no node. */
  for (int side = 0; side < 2; side++) {
    size_t partner = self->node_partners[side][bodies[side].count - 1];
    if (partner != NO_VERTEX) self->node_partners[!side][partner] = NO_VERTEX;
  }
  return true;
}

bool pair_nodes(comparison *self) {
  return new_partners(self, self->node_partners, function_size(self->functions[0]) + 1,
                      function_size(self->functions[1]) + 1) &&
         comparison_check(self, self->rules.options.ignore_names ? pair_nodes_by_structure(self)
                                                                 : pair_nodes_by_name(self));
}
