/* Partition refinement. The vertices start in one cell for each color, and a cell is split whenever
 * its members are linked differently to some other cell. Members that nothing tells apart are taken
 * to be interchangeable, and one is singled out. No choice depends on how vertices are numbered. */
#include <stdlib.h>

#include "inspect/structure.h"
#include "support/hash.h"

/* A vertex, with a hash of its links to the cell that others are being split by. */
typedef struct touch {
  size_t cell, vertex;
  uint64_t links;
} touch;

/* A cell is a run of `order`, and is known by the place where it starts. */
typedef struct partition {
  structure *graph;
  size_t *place, *cell, *touch_of; /* By vertex. The last is 0, or an index in `touched` plus 1. */
  size_t *end;                     /* By cell. */
  bool *is_pending;                /* By cell. */
  size_t *pending, pending_count;
  touch *touched;
  size_t touched_count;
} partition;

static bool index_neighbors(arena *memory, structure *graph) {
  size_t *next = ARENA_ARRAY(memory, size_t, graph->count + 2);
  graph->neighbors = ARENA_ARRAY(memory, neighbor, 2 * graph->links.count);
  if (!next || !graph->neighbors) return false;
  for (size_t i = 0; i < graph->links.count; i++) {
    next[graph->links.items[i].from + 2]++;
    next[graph->links.items[i].to + 2]++;
  }
  for (size_t i = 2; i < graph->count + 2; i++) next[i] += next[i - 1];
  for (size_t i = 0; i < graph->links.count; i++) {
    structure_link link = graph->links.items[i];
    graph->neighbors[next[link.from + 1]++] = (neighbor){link.to, hash_word(link.label, 1)};
    graph->neighbors[next[link.to + 1]++] = (neighbor){link.from, hash_word(link.label, 2)};
  }
  graph->first = next;
  return true;
}

static void add_pending(partition *cells, size_t cell) {
  if (cells->is_pending[cell]) return;
  cells->is_pending[cell] = true;
  cells->pending[cells->pending_count++] = cell;
}

static void add_touch(partition *cells, size_t target, uint64_t links) {
  if (!cells->touch_of[target]) {
    cells->touched[cells->touched_count++] = (touch){cells->cell[target], target, 0};
    cells->touch_of[target] = cells->touched_count;
  }
  cells->touched[cells->touch_of[target] - 1].links += links;
}

static void move_to(partition *cells, size_t moved, size_t place) {
  size_t *order = cells->graph->order;
  size_t displaced = order[place];
  order[cells->place[moved]] = displaced;
  cells->place[displaced] = cells->place[moved];
  order[place] = moved;
  cells->place[moved] = place;
}

/* The untouched members stay in front and keep their cell, so this costs only `count`. */
static void split_cell(partition *cells, const touch *members, size_t count) {
  size_t start = members[0].cell;
  size_t end = cells->end[start];
  size_t part = start;
  for (size_t i = 0; i < count; i++) {
    size_t place = end - count + i;
    if (i == 0 || members[i].links != members[i - 1].links) {
      cells->end[part] = place;
      part = place;
    }
    move_to(cells, members[i].vertex, place);
    cells->cell[members[i].vertex] = part;
  }
  cells->end[part] = end;

  /* Splitting by the whole and by the other parts also splits by the largest: hence n log n. */
  size_t skipped = start;
  if (!cells->is_pending[start])
    for (part = start; part < end; part = cells->end[part])
      if (cells->end[part] - part > cells->end[skipped] - skipped) skipped = part;
  for (part = start; part < end; part = cells->end[part])
    if (part != skipped) add_pending(cells, part);
}

static int compare_touches(const void *left, const void *right) {
  const touch *a = left;
  const touch *b = right;
  if (a->cell != b->cell) return a->cell < b->cell ? -1 : 1;
  return (a->links > b->links) - (a->links < b->links);
}

static void split_touched(partition *cells) {
  touch *touched = cells->touched;
  qsort(touched, cells->touched_count, sizeof *touched, compare_touches);
  for (size_t start = 0, end = 0; start < cells->touched_count; start = end) {
    for (; end < cells->touched_count && touched[end].cell == touched[start].cell; end++)
      cells->touch_of[touched[end].vertex] = 0;
    split_cell(cells, touched + start, end - start);
  }
  cells->touched_count = 0;
}

static void refine(partition *cells) {
  const structure *graph = cells->graph;
  split_touched(cells);
  while (cells->pending_count) {
    size_t cell = cells->pending[--cells->pending_count];
    cells->is_pending[cell] = false;
    for (size_t place = cell; place < cells->end[cell]; place++) {
      size_t member = graph->order[place];
      for (size_t i = graph->first[member]; i < graph->first[member + 1]; i++)
        add_touch(cells, graph->neighbors[i].vertex, graph->neighbors[i].label);
    }
    split_touched(cells);
  }
}

static uint64_t certificate_of(const structure *graph, const size_t *place) {
  uint64_t hash = 0;
  for (size_t i = 0; i < graph->count; i++)
    hash = hash_word(hash, graph->vertices[graph->order[i]].color);
  for (size_t i = 0; i < graph->links.count; i++) {
    structure_link link = graph->links.items[i];
    hash += hash_word(hash_word(hash_word(0, link.label), place[link.from]), place[link.to]);
  }
  return hash;
}

bool structure_sort(arena *memory, structure *graph) {
  size_t count = graph->count;
  partition cells = {
      .graph = graph,
      .place = ARENA_ARRAY(memory, size_t, count),
      .cell = ARENA_ARRAY(memory, size_t, count),
      .touch_of = ARENA_ARRAY(memory, size_t, count),
      .end = ARENA_ARRAY(memory, size_t, count),
      .is_pending = ARENA_ARRAY(memory, bool, count),
      .pending = ARENA_ARRAY(memory, size_t, count),
      .touched = ARENA_ARRAY(memory, touch, count),
  };
  graph->order = ARENA_ARRAY(memory, size_t, count);
  if (!cells.place || !cells.cell || !cells.touch_of || !cells.end || !cells.is_pending ||
      !cells.pending || !cells.touched || !graph->order || !index_neighbors(memory, graph))
    return false;
  if (!count) return true;

  for (size_t i = 0; i < count; i++) {
    graph->order[i] = cells.place[i] = i;
    add_touch(&cells, i, graph->vertices[i].color);
  }
  cells.end[0] = count;
  add_pending(&cells, 0);
  refine(&cells);
  for (size_t cell = 0; cell < count; cell++) {
    while (cells.end[cell] > cell + 1) {
      add_touch(&cells, graph->order[cell], 0);
      refine(&cells);
    }
  }
  graph->certificate = certificate_of(graph, cells.place);
  return true;
}
