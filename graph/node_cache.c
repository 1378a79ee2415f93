#include "graph/node_cache.h"

#include "support/hash.h"

size_t node_cache_slot(const graph_node *node) {
  return hash_word((uintptr_t)node->info << 20, (uintptr_t)node->attrs.entries) % NODE_CACHE_SLOTS;
}

static bool types_match(const value_type *a, const value_type *b) {
  return a->dtype == b->dtype && a->subtype_count == b->subtype_count &&
         a->subtypes == b->subtypes && shape_equal(a->shape, b->shape);
}

bool node_types_match(const graph_node *a, const graph_node *b) {
  if (a->inputs.count != b->inputs.count || a->output_count != b->output_count) return false;
  for (size_t i = 0; i < a->inputs.count; i++)
    if (edge_type(a->inputs.items[i]).dtype != edge_type(b->inputs.items[i]).dtype) return false;
  for (size_t i = 0; i < a->output_count; i++)
    if (!types_match(&a->outputs[i], &b->outputs[i])) return false;
  return true;
}

bool nodes_are_alike(const graph_node *a, const graph_node *b) {
  return b && a->info && a->info == b->info && a->attrs.entries == b->attrs.entries &&
         a->attrs.count == b->attrs.count && !a->outputs_unknown && !b->outputs_unknown &&
         node_types_match(a, b);
}
