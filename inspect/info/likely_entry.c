#include "inspect/info/likely_entry.h"

#include "graph/order.h"
#include "inspect/likely_shapes.h"
#include "inspect/roles.h"
#include "transforms/effects.h"

/* What a node is, or depends on. */
enum { FROM_INPUT = 1, FROM_VARIABLE = 2, FROM_TRAINING = 4, FROM_BOOKKEEPING = 8 };

typedef struct search {
  arena *memory;
  const graph_function *main;
  uint8_t *origins;  /* By node id. */
  unsigned in_graph; /* The origins of all nodes together. */
  use_index uses;
  bool *is_needed; /* By node id: an output depends on it. */
  node_list needed;
} search;

static unsigned origins_of(const search *self, const graph_node *node) {
  return node->kind == NODE_MISSING ? 0 : self->origins[node->id];
}

static bool is_input(const graph_node *node) {
  return role_of(node) == ROLE_INPUT || node_has_trait(node, TRAIT_READS_PIPELINE);
}

static unsigned own_origins(const graph_node *node, unsigned effects) {
  if (node_is_gradient(node) || effects & EFFECT_TRAINING) return FROM_TRAINING;
  if (effects & EFFECT_CHECKPOINT || node_has_trait(node, TRAIT_TESTS_VARIABLE) ||
      node_has_trait(node, TRAIT_SUMMARY))
    return FROM_BOOKKEEPING;
  if (is_input(node)) return FROM_INPUT;
  return role_of(node) == ROLE_VARIABLE ? FROM_VARIABLE : 0;
}

static bool trace_origins(search *self, const graphferry_graph *graph) {
  const uint8_t *effects = graph_lasting_effects(self->memory, graph);
  node_list sorted;
  self->origins = ARENA_ARRAY(self->memory, uint8_t, function_size(self->main));
  if (!effects || !self->origins || !graph_sort(self->memory, self->main, &sorted, NULL))
    return false;
  memset(self->origins, FROM_INPUT, self->main->arguments.count);
  for (size_t i = 0; i < sorted.count; i++) {
    const graph_node *node = sorted.items[i];
    unsigned origins = own_origins(node, effects[node->id]);
    for (size_t k = 0; k < node->inputs.count; k++)
      origins |= origins_of(self, node->inputs.items[k].node);
    for (size_t k = 0; k < node->controls.count; k++)
      origins |= origins_of(self, node->controls.items[k]) & FROM_BOOKKEEPING;
    self->origins[node->id] = (uint8_t)origins;
    self->in_graph |= origins;
  }
  return true;
}

static bool mark_needed(search *self, graph_node *node) {
  if (node->kind == NODE_MISSING || self->is_needed[node->id]) return true;
  self->is_needed[node->id] = true;
  return VECTOR_PUSH(self->memory, &self->needed, node);
}

static bool add_tensor(search *self, tensor_list *list, const char *name, graph_edge edge) {
  return name && mark_needed(self, edge.node) &&
         VECTOR_PUSH(self->memory, list,
                     (named_tensor){name, edge.node->op, edge_likely_type(self->memory, edge)});
}

static bool add_node(search *self, tensor_list *list, graph_node *node) {
  for (uint32_t port = 0; !port || port < node->output_count; port++) {
    const char *name = port ? arena_format(self->memory, "%s:%u", node->name, port) : node->name;
    if (!add_tensor(self, list, name, (graph_edge){.node = node, .port = port})) return false;
  }
  return true;
}

/* Initializers, input pipelines and conditionals leave behind nodes that nothing reads. */
static bool is_leftover(const graph_node *node) {
  DataType dtype = node->output_count ? node->outputs[0].dtype : DT(INVALID);
  if (dtype_is_ref(dtype) || dtype == DT(RESOURCE) || dtype == DT(VARIANT) ||
      node_has_trait(node, TRAIT_NAMES_ITERATOR))
    return true;
  if (role_of(node) != ROLE_READ || !node->inputs.count)
    return role_of(node) == ROLE_CONSTANT || is_input(node);
  const graph_node *source = node->inputs.items[0].node;
  return role_of(source) == ROLE_VARIABLE ||
         (source->kind == NODE_SWITCH && (span_ends_with(span_of(node->name), "/switch_t") ||
                                          span_ends_with(span_of(node->name), "/switch_f")));
}

/* Gradients and summaries read what the model computes, and are no part of it. */
static bool is_sink(const search *self, const graph_node *node) {
  for (size_t i = self->uses.first[node->id]; i < self->uses.first[node->id + 1]; i++) {
    const graph_node *user = self->uses.uses[i].user;
    if (!node_is_gradient(user) && !node_has_trait(user, TRAIT_SUMMARY)) return false;
  }
  return node->outputs_unknown || node->output_count;
}

static bool is_likely_output(const search *self, const graph_node *node) {
  unsigned origins = origins_of(self, node);
  if (origins & (FROM_TRAINING | FROM_BOOKKEEPING) || is_leftover(node)) return false;
  /* Losses leave the shapes of their arguments behind, and optimizers their constants. */
  return !(self->in_graph & FROM_TRAINING) ||
         (origins & FROM_VARIABLE && !node_has_trait(node, TRAIT_SHAPE_OF));
}

/* What a loss compares with the labels, or NULL. */
static graph_node *prediction_of(const search *self, const graph_node *loss) {
  if (!node_has_trait(loss, TRAIT_LOSS) || loss->inputs.count < 2 ||
      origins_of(self, loss) & FROM_TRAINING)
    return NULL;
  for (size_t side = 0; side < 2; side++) {
    graph_node *node = loss->inputs.items[side].node;
    if (origins_of(self, node) != (FROM_INPUT | FROM_VARIABLE) ||
        origins_of(self, loss->inputs.items[!side].node) != FROM_INPUT)
      continue;
    bool is_flattened_for_loss = text_equal(node->op, "Reshape") && node->inputs.count &&
                                 span_starts_with(span_of(node->name), loss->name);
    return is_flattened_for_loss ? node->inputs.items[0].node : node;
  }
  return NULL;
}

static bool find_outputs(search *self, tensor_list *out) {
  const node_list *nodes = &self->main->nodes;
  for (size_t i = 0; i < self->main->results.count; i++)
    if (!add_tensor(self, out, self->main->results.items[i].name,
                    self->main->results.items[i].source))
      return false;
  for (size_t i = 0; i < nodes->count; i++) {
    const graph_node *node = nodes->items[i];
    if (node_has_trait(node, TRAIT_RETVAL) && node->inputs.count &&
        !add_tensor(self, out, node->name, node->inputs.items[0]))
      return false;
  }
  if (out->count) return true;
  for (size_t i = 0; self->in_graph & FROM_TRAINING && i < nodes->count; i++) {
    graph_node *node = prediction_of(self, nodes->items[i]);
    if (node && node->kind != NODE_MISSING && !self->is_needed[node->id] &&
        !add_node(self, out, node))
      return false;
  }
  for (int takes_any = 0; takes_any < 2 && !(takes_any && out->count); takes_any++) {
    for (size_t i = 0; i < nodes->count; i++) {
      graph_node *node = nodes->items[i];
      if (is_sink(self, node) &&
          (takes_any ? !(origins_of(self, node) & FROM_BOOKKEEPING)
                     : is_likely_output(self, node)) &&
          !add_node(self, out, node))
        return false;
    }
  }
  return true;
}

/* A Placeholder that only a saver, an optimizer or an input pipeline reads is left out. */
static bool find_inputs(search *self, tensor_list *out) {
  while (self->needed.count) {
    const graph_node *node = self->needed.items[--self->needed.count];
    if (node_has_trait(node, TRAIT_READS_PIPELINE)) continue;
    for (size_t i = 0; i < node_predecessor_count(node); i++)
      if (!mark_needed(self, node_predecessor(node, i))) return false;
  }
  bool takes_all = !(self->in_graph & (FROM_TRAINING | FROM_BOOKKEEPING));
  for (size_t id = 0; id < function_size(self->main); id++) {
    graph_node *node = function_node(self->main, id);
    bool is_unread = self->uses.first[id] == self->uses.first[id + 1];
    bool is_offered = self->is_needed[id] || node->kind == NODE_ARGUMENT ||
                      (role_of(node) == ROLE_INPUT && (takes_all || is_unread));
    if (is_input(node) && is_offered && !add_node(self, out, node)) return false;
  }
  return true;
}

bool find_likely_entry(arena *memory, const graphferry_graph *graph, tensor_list *inputs,
                       tensor_list *outputs) {
  search self = {.memory = memory, .main = graph_main(graph)};
  self.is_needed = ARENA_ARRAY(memory, bool, function_size(self.main));
  return self.is_needed && trace_origins(&self, graph) &&
         graph_index_uses(memory, self.main, &self.uses) && find_outputs(&self, outputs) &&
         find_inputs(&self, inputs);
}
