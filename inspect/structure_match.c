/* Matches two structures that differ. Vertices that are unmistakable are paired first, and pairs
 * then spread along links. Weaker evidence is used only when the stronger has run out. */
#include <stdlib.h>

#include "inspect/structure.h"
#include "support/hash.h"

typedef enum evidence {
  BY_SURROUNDINGS, /* Its color, and those of the vertices a few links away. */
  BY_COLOR,
  BY_COLOR_AND_NAME,
  BY_KIND_AND_NAME,
  BY_KIND,
  BY_NOTHING,
} evidence;

typedef struct rule {
  evidence by;
  bool breaks_ties; /* Also pairs candidates that the evidence does not tell apart. */
} rule;

/* For the neighbors of a pair, which must also be linked to it in the same way. */
static const rule spreading_rules[] = {
    {BY_SURROUNDINGS, false}, {BY_COLOR, false}, {BY_SURROUNDINGS, true}, {BY_KIND, false},
    {BY_COLOR, true},         {BY_KIND, true},   {BY_NOTHING, false},
};

/* For all vertices that spreading has not reached. */
static const rule seeding_rules[] = {
    {BY_COLOR, false}, {BY_COLOR_AND_NAME, false}, {BY_KIND_AND_NAME, false},
    {BY_COLOR, true},  {BY_KIND, false},
};

enum { SURROUNDING_ROUNDS = 3 };

typedef struct candidate {
  uint64_t key;
  size_t side, vertex;
} candidate;

typedef struct matcher {
  const structure *sides[2];
  uint64_t *surroundings[2];
  size_t **partners;
  size_t *paired, paired_count;             /* Vertices of the first side, oldest pair first. */
  size_t spread[COUNT_OF(spreading_rules)]; /* How many of `paired` each rule has seen. */
  candidate *seeds, *nearby;
} matcher;

static uint64_t *hash_surroundings(arena *memory, const structure *graph) {
  uint64_t *hashes = ARENA_ARRAY(memory, uint64_t, graph->count);
  uint64_t *next = ARENA_ARRAY(memory, uint64_t, graph->count);
  if (!hashes || !next) return NULL;
  for (size_t v = 0; v < graph->count; v++) hashes[v] = graph->vertices[v].color;
  for (int round = 0; round < SURROUNDING_ROUNDS; round++) {
    for (size_t v = 0; v < graph->count; v++) {
      next[v] = hash_word(0, hashes[v]);
      for (size_t i = graph->first[v]; i < graph->first[v + 1]; i++)
        next[v] += hash_word(graph->neighbors[i].label, hashes[graph->neighbors[i].vertex]);
    }
    memcpy(hashes, next, graph->count * sizeof *next);
  }
  return hashes;
}

static uint64_t key_of(const matcher *match, evidence by, size_t side, size_t index) {
  vertex facts = match->sides[side]->vertices[index];
  switch (by) {
  case BY_SURROUNDINGS: return match->surroundings[side][index];
  case BY_COLOR: return facts.color;
  case BY_COLOR_AND_NAME: return hash_word(facts.color, facts.name);
  case BY_KIND_AND_NAME: return hash_word(facts.kind, facts.name);
  case BY_KIND: return facts.kind;
  default: return 0;
  }
}

static int compare_candidates(const void *left, const void *right) {
  const candidate *a = left;
  const candidate *b = right;
  if (a->key != b->key) return a->key < b->key ? -1 : 1;
  if (a->side != b->side) return a->side < b->side ? -1 : 1;
  return (a->vertex > b->vertex) - (a->vertex < b->vertex);
}

static bool is_free(const matcher *match, size_t side, size_t index) {
  return match->partners[side][index] == NO_VERTEX;
}

static void spread(matcher *match);

/* With `spread_ties`, each arbitrary choice is followed up before the next is made. */
static void pair_candidates(matcher *match, candidate *all, size_t count, rule applied,
                            bool spread_ties) {
  qsort(all, count, sizeof *all, compare_candidates);
  for (size_t a = 0, end = 0; a < count; a = end) {
    size_t middle = a;
    for (; end < count && all[end].key == all[a].key; end++) middle += all[end].side == 0;
    if (!applied.breaks_ties && (middle - a != 1 || end - middle != 1)) continue;
    for (size_t b = middle; a < middle && b < end;) {
      if (!is_free(match, 0, all[a].vertex)) {
        a++;
      } else if (!is_free(match, 1, all[b].vertex)) {
        b++;
      } else {
        match->partners[0][all[a].vertex] = all[b].vertex;
        match->partners[1][all[b].vertex] = all[a].vertex;
        match->paired[match->paired_count++] = all[a].vertex;
        if (spread_ties) spread(match);
      }
    }
  }
}

static void pair_neighbors(matcher *match, size_t a, rule applied) {
  size_t count = 0;
  for (size_t side = 0; side < 2; side++) {
    const structure *graph = match->sides[side];
    size_t center = side ? match->partners[0][a] : a;
    for (size_t i = graph->first[center]; i < graph->first[center + 1]; i++) {
      neighbor near = graph->neighbors[i];
      if (!is_free(match, side, near.vertex)) continue;
      uint64_t key = hash_word(near.label, key_of(match, applied.by, side, near.vertex));
      match->nearby[count++] = (candidate){key, side, near.vertex};
    }
  }
  pair_candidates(match, match->nearby, count, applied, false);
}

static void spread(matcher *match) {
  for (size_t level = 0; level < COUNT_OF(spreading_rules);) {
    if (match->spread[level] == match->paired_count) {
      level++;
      continue;
    }
    pair_neighbors(match, match->paired[match->spread[level]++], spreading_rules[level]);
    level = 0;
  }
}

static void seed(matcher *match, rule applied) {
  size_t count = 0;
  for (size_t side = 0; side < 2; side++)
    for (size_t v = 0; v < match->sides[side]->count; v++)
      if (is_free(match, side, v))
        match->seeds[count++] = (candidate){key_of(match, applied.by, side, v), side, v};
  pair_candidates(match, match->seeds, count, applied, applied.breaks_ties);
}

static bool match_unlike(arena *memory, const structure *a, const structure *b, size_t **partners) {
  matcher match = {
      .sides = {a, b},
      .surroundings = {hash_surroundings(memory, a), hash_surroundings(memory, b)},
      .partners = partners,
      .paired = ARENA_ARRAY(memory, size_t, a->count),
      .seeds = ARENA_ARRAY(memory, candidate, a->count + b->count),
      .nearby = ARENA_ARRAY(memory, candidate, 2 * (a->links.count + b->links.count)),
  };
  if (!match.surroundings[0] || !match.surroundings[1] || !match.paired || !match.seeds ||
      !match.nearby)
    return false;
  seed(&match, (rule){BY_COLOR, false});
  seed(&match, (rule){BY_SURROUNDINGS, false});
  spread(&match);
  for (size_t i = 0; i < COUNT_OF(seeding_rules); i++) {
    seed(&match, seeding_rules[i]);
    spread(&match);
  }
  return true;
}

bool structure_match(arena *memory, const structure *a, const structure *b, size_t *partners[2]) {
  for (size_t v = 0; v < a->count; v++) partners[0][v] = NO_VERTEX;
  for (size_t v = 0; v < b->count; v++) partners[1][v] = NO_VERTEX;
  if (!structures_are_alike(a, b)) return match_unlike(memory, a, b, partners);
  for (size_t i = 0; i < a->count; i++) {
    partners[0][a->order[i]] = b->order[i];
    partners[1][b->order[i]] = a->order[i];
  }
  return true;
}
