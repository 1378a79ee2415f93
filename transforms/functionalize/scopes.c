/* The tree of scopes: under which conditions a value exists. */
#include "transforms/functionalize/state.h"

static scope child_of(scope *parent) {
  const scope *far = parent->jump;
  bool evenly_spaced = parent->depth - far->depth == far->depth - far->jump->depth;
  return (scope){.parent = parent,
                 .jump = evenly_spaced ? far->jump : parent,
                 .depth = parent->depth + 1,
                 .in_body = parent->in_body};
}

void frame_init(frame *self) {
  self->header.jump = &self->header;
  self->body = child_of(&self->header);
  self->body.in_body = true;
}

scope *scope_of(const flow *f, graph_edge edge) {
  flow_node *source = flow_of(f, edge.node);
  if (!node_is_switch(edge.node) || edge.port == CONTROL_PORT) return source->scope;
  return source->cond ? &source->cond->branches[edge.port] : &source->frame->body;
}

bool scope_contains(const scope *outer, const scope *inner) {
  while (inner->depth > outer->depth)
    inner = inner->jump->depth >= outer->depth ? inner->jump : inner->parent;
  return inner == outer;
}

graphferry_status scope_branch(flow *f, scope *parent, graph_edge predicate, uint32_t count,
                               bool indexed, conditional **out) {
  void **slot = flow_memo(f, MEMO_CONDITIONAL, parent, predicate);
  TRY_ALLOC(f->error, slot);
  conditional *cond = *out = *slot;
  if (cond && cond->count != count)
    return flow_refuse(f, predicate.node, "it chooses among %u branches and among %u", cond->count,
                       count);
  if (cond) return GRAPHFERRY_OK;
  TRY_ALLOC(f->error, *slot = *out = cond = ARENA_NEW(f->scratch, conditional));
  *cond = (conditional){.parent = parent,
                        .branches = ARENA_ARRAY(f->scratch, scope, count),
                        .count = count,
                        .predicate = predicate,
                        .indexed = indexed,
                        .offered = ARENA_ARRAY(f->scratch, graph_edge, count)};
  TRY_ALLOC(f->error, cond->branches && cond->offered);
  for (uint32_t i = 0; i < count; i++) {
    cond->branches[i] = child_of(parent);
    cond->branches[i].cond = cond;
    cond->branches[i].branch = i;
  }
  return GRAPHFERRY_OK;
}

/* Where to note that a predicate has this branch's value, whatever scope it is tested in. */
static void **literal_slot(flow *f, const scope *branch) {
  return flow_memo(f, MEMO_LITERAL, map_value_of_index(branch->branch), branch->cond->predicate);
}

/* Neither scope holds the other, so the conditions that `*into` lacks are nested inside it. */
static graphferry_status nest_conditions(flow *f, scope **into, scope *other) {
  void *mark = map_value_of_index(++f->search);
  for (const scope *own = *into; own->cond && !scope_contains(own, other); own = own->parent) {
    void **slot = literal_slot(f, own);
    TRY_ALLOC(f->error, slot);
    *slot = mark;
  }
  VECTOR(const scope *) lacking = {0};
  for (; !scope_contains(other, *into); other = other->parent) {
    void **slot = literal_slot(f, other);
    TRY_ALLOC(f->error, slot && (*slot == mark || VECTOR_PUSH(f->scratch, &lacking, other)));
  }
  while (lacking.count) {
    const scope *model = lacking.items[--lacking.count];
    conditional *cond;
    TRY(scope_branch(f, *into, model->cond->predicate, model->cond->count, model->cond->indexed,
                     &cond));
    *into = &cond->branches[model->branch];
  }
  return GRAPHFERRY_OK;
}

graphferry_status scope_join(flow *f, scope **into, scope *other) {
  scope *own = *into;
  if (own->in_body != other->in_body ? other->in_body : other->depth > own->depth) {
    *into = other;
    other = own;
  }
  return scope_contains(other, *into) ? GRAPHFERRY_OK : nest_conditions(f, into, other);
}

const char *scope_text(const flow *f, const scope *where) {
  if (!where->cond) return "whatever the predicates are";
  graph_edge predicate = where->cond->predicate;
  const char *port = predicate.port ? arena_format(f->scratch, ":%u", predicate.port) : "";
  const char *value = where->branch ? "true" : "false";
  if (where->cond->indexed) value = arena_format(f->scratch, "%u", where->branch);
  const char *text = port && value ? arena_format(f->scratch, "when '%.150s%s' is %s",
                                                  predicate.node->name, port, value)
                                   : NULL;
  return text ? text : "in one branch";
}
