/* A directed graph reduced to hashes, for ordering and matching things whose names mean nothing:
 * the nodes of a function, or the functions of a library. Hashes only choose what is compared with
 * what, so a collision can never hide a difference. */
#ifndef INSPECT_STRUCTURE_H
#define INSPECT_STRUCTURE_H

#include <stdint.h>

#include "support/vector.h"

#define NO_VERTEX SIZE_MAX

typedef struct vertex {
  uint64_t color; /* All of its own that counts. */
  uint64_t kind;  /* What usually survives an edit, such as a node's op. */
  uint64_t name;  /* Used only when nothing else decides. */
} vertex;

typedef struct structure_link {
  size_t from, to;
  uint64_t label;
} structure_link;

/* A link as one of its ends sees it. The label also tells the direction. */
typedef struct neighbor {
  size_t vertex;
  uint64_t label;
} neighbor;

typedef struct structure {
  size_t count;
  vertex *vertices;
  VECTOR(structure_link) links;

  /* Set by structure_sort. Vertex v has `neighbors[first[v]]` up to `neighbors[first[v + 1]]`. */
  size_t *first;
  neighbor *neighbors;
  size_t *order;        /* The vertices, by rising color, and then as their links decide. */
  uint64_t certificate; /* Equal for two structures when their orders map one onto the other. */
} structure;

static inline bool structures_are_alike(const structure *a, const structure *b) {
  return a->count == b->count && a->certificate == b->certificate;
}

/* Each of these returns false when memory runs out. */
bool structure_sort(arena *memory, structure *graph);

/* Pairs the vertices of two sorted structures: exactly if they are alike, and otherwise so that
 * few pairs differ. `partners[0]` gets an entry for each vertex of `a`, and `partners[1]` of `b`.
 */
bool structure_match(arena *memory, const structure *a, const structure *b, size_t *partners[2]);

#endif
