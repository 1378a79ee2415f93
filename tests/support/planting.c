/* Single changes of meaning. Each gives false if the node does not lend itself to it. */
#include "graph/tensor.h"
#include "tests/support/variations.h"

typedef struct site {
  variation *graph;
  variation_body body;
  size_t index;
  NodeDef *node;
} site;

static size_t pick(const site *at, size_t count) {
  return test_random(at->graph->random, count);
}

/* A random attribute of that kind, or NULL. */
static AttrValue *pick_attr(const site *at, AttrValue__ValueCase kind) {
  size_t count = at->node->n_attr;
  for (size_t i = 0, start = count ? pick(at, count) : 0; i < count; i++) {
    AttrValue *value = at->node->attr[(start + i) % count]->value;
    if (value->value_case == kind) return value;
  }
  return NULL;
}

static size_t data_input_count(const NodeDef *node) {
  size_t count = 0;
  while (count < node->n_input && node->input[count][0] != '^') count++;
  return count;
}

static void flip_bit(const site *at, void *bytes, size_t size) {
  ((unsigned char *)bytes)[pick(at, size)] ^= 1U << pick(at, 8);
}

static bool change_device(site *at) {
  at->node->device = *at->node->device ? "" : "/device:GPU:7";
  return true;
}

static bool change_op(site *at) {
  at->node->op = text_equal(at->node->op, "Neg") ? "Abs" : "Neg";
  return true;
}

static bool add_attr(site *at) {
  arena *memory = at->graph->memory;
  variation_append(at->graph, (void *)&at->node->attr, &at->node->n_attr,
                   attr_entry(memory, "_planted", attr_bool(memory, false)));
  return true;
}

static bool drop_tensor(site *at) {
  for (size_t i = 0; i < at->node->n_attr; i++) {
    if (!text_equal(at->node->attr[i]->key, "value")) continue;
    at->node->attr[i] = at->node->attr[--at->node->n_attr];
    return true;
  }
  return false;
}

static bool change_int(site *at) {
  AttrValue *value = pick_attr(at, ATTR_KIND(I));
  if (value) value->i ^= 1;
  return value;
}

static bool change_bool(site *at) {
  AttrValue *value = pick_attr(at, ATTR_KIND(B));
  if (value) value->b = !value->b;
  return value;
}

static bool change_float(site *at) {
  AttrValue *value = pick_attr(at, ATTR_KIND(F));
  if (value) flip_bit(at, &value->f, sizeof value->f);
  return value;
}

static bool change_type(site *at) {
  AttrValue *value = pick_attr(at, ATTR_KIND(TYPE));
  if (value) value->type = value->type == DT(HALF) ? DT(FLOAT) : DT(HALF);
  return value;
}

static bool change_string(site *at) {
  AttrValue *value = pick_attr(at, ATTR_KIND(S));
  if (value)
    value->s = bytes_of_span(
        span_of(arena_format(at->graph->memory, "!%.*s", SPAN_FORMAT(span_of_bytes(value->s)))));
  return value;
}

static bool change_list(site *at) {
  AttrValue *value = pick_attr(at, ATTR_KIND(LIST));
  if (!value || !value->list->n_i) return false;
  value->list->i[pick(at, value->list->n_i)] ^= 1;
  return true;
}

static bool change_shape(site *at) {
  AttrValue *value = pick_attr(at, ATTR_KIND(SHAPE));
  if (!value || !value->shape->n_dim) return false;
  value->shape->dim[pick(at, value->shape->n_dim)]->size++;
  return true;
}

static bool change_element(site *at) {
  arena *memory = at->graph->memory;
  AttrValue *value = pick_attr(at, ATTR_KIND(TENSOR));
  tensor_view view;
  if (!value || tensor_decode(memory, value->tensor, &view, NULL) != GRAPHFERRY_OK || !view.stored)
    return false;
  size_t index = pick(at, view.stored);
  if (view.strings) {
    ProtobufCBinaryData *strings = arena_copy(memory, view.strings, view.stored * sizeof *strings);
    strings[index].data = arena_copy(memory, strings[index].data, strings[index].len);
    strings[index].len++; /* It gains a NUL. */
    view.strings = strings;
  } else {
    size_t size = dtype_describe(view.dtype)->size;
    char *bytes = arena_copy(memory, view.bytes, view.stored * size);
    if (size == 1)
      bytes[index] ^= 1; /* The other bits of a bool or an int4 are no part of it. */
    else
      flip_bit(at, bytes + index * size, size);
    view.bytes = bytes;
  }
  value->tensor = tensor_encode_list(memory, &view, view.stored);
  return true;
}

static bool change_callee(site *at) {
  AttrValue *value = pick_attr(at, ATTR_KIND(FUNC));
  size_t count = variation_body_count(at->graph) - 1;
  if (!value || !count) return false;
  const FunctionDef *callee = NULL;
  const FunctionDef *other = variation_body_at(at->graph, 1 + pick(at, count)).function;
  for (size_t i = 1; i <= count; i++)
    if (text_equal(variation_body_at(at->graph, i).function->signature->name, value->func->name))
      callee = variation_body_at(at->graph, i).function;
  /* Two functions of one size might be the same but for their suffixes. */
  if (!callee || callee->n_node_def == other->n_node_def) return false;
  value->func->name = other->signature->name;
  return true;
}

static bool same_source(const char *a, const char *b) {
  return span_equal((span){a, strcspn(a, ":")}, (span){b, strcspn(b, ":")});
}

static bool rewire_input(site *at) {
  const NodeDef *other = (*at->body.nodes)[pick(at, *at->body.count)];
  if (!data_input_count(at->node) || !data_input_count(other)) return false;
  char **input = &at->node->input[pick(at, data_input_count(at->node))];
  if (same_source(*input, other->input[0])) return false;
  *input = other->input[0];
  return true;
}

static bool change_port(site *at) {
  if (at->body.function || !data_input_count(at->node) || strchr(at->node->input[0], ':'))
    return false;
  at->node->input[0] = arena_format(at->graph->memory, "%s:1", at->node->input[0]);
  return true;
}

static bool swap_inputs(site *at) {
  char **inputs = at->node->input;
  if (data_input_count(at->node) < 2 || same_source(inputs[0], inputs[1])) return false;
  char *first = inputs[0];
  inputs[0] = inputs[1];
  inputs[1] = first;
  return true;
}

static bool add_control(site *at) {
  const NodeDef *other = (*at->body.nodes)[pick(at, *at->body.count)];
  char *control = arena_format(at->graph->memory, "^%s", other->name);
  for (size_t i = 0; i < at->node->n_input; i++)
    if (text_equal(at->node->input[i], control)) return false;
  variation_append(at->graph, (void *)&at->node->input, &at->node->n_input, control);
  return true;
}

static bool drop_controls(site *at) {
  size_t before = at->node->n_input;
  at->node->n_input = data_input_count(at->node);
  return at->node->n_input < before;
}

static bool drop_node(site *at) {
  if (*at->body.count < 2) return false;
  (*at->body.nodes)[at->index] = (*at->body.nodes)[--*at->body.count];
  return true;
}

static bool add_node(site *at) {
  at->node = message_shallow_copy(at->graph->memory, &at->node->base);
  at->node->name = "planted";
  variation_append(at->graph, (void *)at->body.nodes, at->body.count, at->node);
  return true;
}

#define CHANGE(function, moves_edge) {#function, function, moves_edge}

static const struct {
  const char *kind;
  bool (*make)(site *at);
  bool moves_edge;
} changes[] = {
    CHANGE(change_device, false), CHANGE(change_op, false),    CHANGE(add_attr, false),
    CHANGE(drop_tensor, false),   CHANGE(change_int, false),   CHANGE(change_bool, false),
    CHANGE(change_float, false),  CHANGE(change_type, false),  CHANGE(change_string, false),
    CHANGE(change_list, false),   CHANGE(change_shape, false), CHANGE(change_element, false),
    CHANGE(change_callee, true),  CHANGE(rewire_input, true),  CHANGE(change_port, false),
    CHANGE(swap_inputs, true),    CHANGE(add_control, false),  CHANGE(drop_controls, false),
    CHANGE(drop_node, false),     CHANGE(add_node, false),
};

/* Keeps to one kind of change for a while, so that those which few nodes allow get their turn. */
bool variation_plant(variation *self, planted_change *out) {
  enum { TRIES_PER_KIND = 100, TRIES = 100 * TRIES_PER_KIND };
  site at = {.graph = self};
  for (size_t tries = 0, kind = 0; tries < TRIES; tries++) {
    if (tries % TRIES_PER_KIND == 0) kind = pick(&at, COUNT_OF(changes));
    at.body = variation_body_at(self, pick(&at, 2) ? pick(&at, variation_body_count(self)) : 0);
    if (!*at.body.count) continue;
    at.index = pick(&at, *at.body.count);
    at.node = (*at.body.nodes)[at.index];
    if (!changes[kind].make(&at)) continue;
    *out = (planted_change){changes[kind].kind, at.body.function, at.node->name,
                            changes[kind].moves_edge};
    return true;
  }
  return false;
}
