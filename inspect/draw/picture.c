#include "inspect/draw/picture.h"

#include "graph/order.h"
#include "graphferry/inspect.h"
#include "inspect/roles.h"

/* More boxes than the first are hard to take in, and fewer than the second say too little. */
enum { MANY_BOXES = 150, FEW_BOXES = 8 };

static bool *find_returned(arena *memory, const graph_function *function) {
  bool *returned = ARENA_ARRAY(memory, bool, function_size(function));
  for (size_t i = 0; returned && i < function->results.count; i++) {
    const graph_node *source = function->results.items[i].source.node;
    if (source->kind != NODE_MISSING) returned[source->id] = true;
  }
  for (size_t i = 0; returned && i < function->control_results.count; i++) {
    const graph_node *node = function->control_results.items[i].node;
    if (node->kind != NODE_MISSING) returned[node->id] = true;
  }
  return returned;
}

static graph_node *sole_reader(const use_index *uses, const bool *returned,
                               const graph_node *node) {
  graph_node *reader = NULL;
  for (size_t i = uses->first[node->id]; i < uses->first[node->id + 1]; i++) {
    graph_use use = uses->uses[i];
    if (use.input == USE_CONTROL && gathers_controls(use.user)) continue;
    if (reader || use.input == USE_CONTROL) return NULL;
    reader = use.user;
  }
  return returned[node->id] ? NULL : reader;
}

bool picture_start(arena *memory, const graph_function *function, picture *out) {
  size_t size = function_size(function);
  *out = (picture){.function = function, .hosts = ARENA_ARRAY(memory, graph_node *, size)};
  const bool *returned = find_returned(memory, function);
  use_index uses;
  if (!out->hosts || !returned || !graph_index_uses(memory, function, &uses)) return false;
  for (size_t id = 0; id < size; id++) out->hosts[id] = function_node(function, id);

  for (size_t id = 0; id < size; id++) {
    graph_node *source = function_node(function, id);
    node_role role = role_of(source);
    if ((role != ROLE_CONSTANT && role != ROLE_VARIABLE) || source->inputs.count) continue;
    /* Each step reads only the one before, so the chain is no cycle and shares no node. */
    graph_node *host = source;
    for (graph_node *next; (next = sole_reader(&uses, returned, host));) {
      host = next;
      if (role_of(host) != ROLE_READ || host->inputs.count != 1) break;
    }
    for (graph_node *part = source; part != host; part = sole_reader(&uses, returned, part))
      out->hosts[part->id] = host;
  }
  return true;
}

/* The first `depth` parts of `name`, or nothing if it has fewer. */
static span leading_parts(const char *name, size_t depth) {
  const char *end = strchrnul(name, '/');
  for (; depth > 1 && *end; depth--) end = strchrnul(end + 1, '/');
  return depth > 1 ? (span){0} : (span){name, (size_t)(end - name)};
}

static bool count_boxes(arena *memory, const picture *drawing, size_t depth, size_t *out) {
  string_map folded = {0};
  size_t whole = 0;
  for (size_t id = 0; id < function_size(drawing->function); id++) {
    const graph_node *node = function_node(drawing->function, id);
    if (drawing->hosts[id] != node) continue;
    span key = leading_parts(node->name, depth);
    whole += !key.data;
    if (key.data && !string_map_put(memory, &folded, key, node)) return false;
  }
  *out = whole + folded.count;
  return true;
}

bool picture_choose_depth(arena *memory, const picture *drawing, size_t *out) {
  size_t unfolded;
  size_t chosen_count = 0;
  *out = GRAPHFERRY_DRAW_UNFOLDED;
  if (!count_boxes(memory, drawing, *out, &unfolded)) return false;
  for (size_t depth = 1; unfolded > MANY_BOXES && depth <= SCOPE_DEPTH_LIMIT; depth++) {
    size_t count;
    if (!count_boxes(memory, drawing, depth, &count)) return false;
    if (count > MANY_BOXES && chosen_count >= FEW_BOXES) break;
    *out = count < unfolded ? depth : GRAPHFERRY_DRAW_UNFOLDED;
    chosen_count = count;
    if (count > MANY_BOXES) break;
  }
  return true;
}

typedef struct folder {
  arena *memory;
  picture *drawing;
  string_map scopes, folded, missing; /* By name. */
  string_map arrows;                  /* Indexes, by the ids of both boxes. */
} folder;

static box *add_box(folder *self, span name) {
  box *made = ARENA_NEW(self->memory, box);
  if (!made) return NULL;
  *made = (box){.id = self->drawing->box_count++, .name = name};
  scope *parent = &self->drawing->root;
  parent->box_count++;
  for (int depth = 0; depth < SCOPE_DEPTH_LIMIT; depth++) {
    size_t size = parent->path.size + span_find(span_after(name, parent->path.size), '/') + 1;
    if (size >= name.size) break;
    void **slot = string_map_slot(self->memory, &self->scopes, (span){name.data, size});
    if (!slot) return NULL;
    if (!*slot) {
      scope *child = *slot = ARENA_NEW(self->memory, scope);
      if (!child || !VECTOR_PUSH(self->memory, &parent->scopes, child)) return NULL;
      child->path = (span){name.data, size};
    }
    parent = *slot;
    parent->box_count++;
  }
  return VECTOR_PUSH(self->memory, &parent->boxes, made) ? made : NULL;
}

static box *shared_box(folder *self, string_map *boxes, span name) {
  void **slot = string_map_slot(self->memory, boxes, name);
  if (slot && !*slot) *slot = add_box(self, name);
  return slot ? *slot : NULL;
}

static box *source_box(folder *self, graph_node *node) {
  if (node->kind != NODE_MISSING) return self->drawing->box_of[node->id];
  box *found = shared_box(self, &self->missing, span_of(node->name));
  return found && (found->nodes.count || VECTOR_PUSH(self->memory, &found->nodes, node)) ? found
                                                                                         : NULL;
}

static void note_leaving(box *from, graph_edge edge) {
  if (!from->leaving.node) from->leaving = edge;
  from->several_leave |= from->leaving.node != edge.node || from->leaving.port != edge.port;
}

/* Edges between two plain nodes are each drawn. Others are merged, to one for each pair of boxes.
 */
static bool add_arrow(folder *self, graph_edge edge, const graph_node *user, bool is_control) {
  picture *drawing = self->drawing;
  box *from = source_box(self, edge.node);
  const box *to = drawing->box_of[user->id];
  if (!from) return false;
  if (from == to && (edge.node != user || to->nodes.count > 1)) return true;
  if (!is_control) note_leaving(from, edge);

  arrow made = {from, to, edge, is_control, edge.node->kind == NODE_NEXT_ITERATION};
  if (from->nodes.count == 1 && to->node_count == 1) /* Then nothing will be merged with it. */
    return VECTOR_PUSH(self->memory, &drawing->arrows, made);
  size_t ends[3] = {from->id, to->id, is_control && to->nodes.count == 1};
  void **slot =
      string_map_slot_copying(self->memory, &self->arrows, (span){(const char *)ends, sizeof ends});
  if (!slot) return false;
  bool is_plain =
      from->nodes.count == 1 && to->nodes.count == 1 && drawing->hosts[user->id] == user;
  if (!*slot || is_plain) {
    *slot = map_value_of_index(drawing->arrows.count);
    return VECTOR_PUSH(self->memory, &drawing->arrows, made);
  }
  arrow *merged = &drawing->arrows.items[map_index_of_value(*slot)];
  if (merged->is_control) merged->edge = edge;
  merged->is_control &= made.is_control;
  merged->closes_loop &= made.closes_loop;
  return true;
}

static bool add_arrows(folder *self, bool of_hosts) {
  const graph_function *function = self->drawing->function;
  for (size_t n = 0; n < function->nodes.count; n++) {
    const graph_node *node = function->nodes.items[n];
    if ((self->drawing->hosts[node->id] == node) != of_hosts) continue;
    for (size_t i = 0; i < node->inputs.count; i++)
      if (!add_arrow(self, node->inputs.items[i], node, false)) return false;
    for (size_t i = 0; i < node->controls.count && !gathers_controls(node); i++)
      if (!add_arrow(self, (graph_edge){.node = node->controls.items[i]}, node, true)) return false;
  }
  return true;
}

bool picture_fold(arena *memory, picture *drawing, size_t depth) {
  folder self = {.memory = memory, .drawing = drawing};
  size_t size = function_size(drawing->function);
  if (!(drawing->box_of = ARENA_ARRAY(memory, box *, size))) return false;
  for (size_t id = 0; id < size; id++) {
    graph_node *node = function_node(drawing->function, id);
    if (drawing->hosts[id] != node) continue;
    span key = leading_parts(node->name, depth);
    box *home =
        key.data ? shared_box(&self, &self.folded, key) : add_box(&self, span_of(node->name));
    if (!home || !VECTOR_PUSH(memory, &home->nodes, node)) return false;
    drawing->box_of[id] = home;
  }
  for (size_t id = 0; id < size; id++) {
    drawing->box_of[id] = drawing->box_of[drawing->hosts[id]->id];
    drawing->box_of[id]->node_count++;
  }
  return add_arrows(&self, true) && add_arrows(&self, false);
}
