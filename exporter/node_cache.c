/* Finds an earlier op with the same attributes and types, so that their nodes share one map. */
#include "graph/node_cache.h"

#include "exporter/state.h"
#include "support/hash.h"

struct exported_op {
  exported_node made; /* A copy, as later steps change the node itself. */
  named_attribute_list attributes;
};

static bool attributes_match(const named_attribute_list *a, const named_attribute_list *b) {
  return a->count == b->count &&
         (!a->count || memcmp(a->items, b->items, a->count * sizeof *a->items) == 0);
}

graphferry_status find_cached_node(exporter *ex, const exported_node *made, exported_op **place,
                                   const graph_node **earlier) {
  uint64_t hash = hash_word((uintptr_t)made->mlir_name.data << 20, (uintptr_t)made->notes);
  for (size_t i = 0; i < ex->attributes.count; i++)
    hash = hash_word(hash, (uintptr_t)ex->attributes.items[i].attribute.ptr);
  if (made->node.output_count) hash = hash_word(hash, made->node.outputs->dtype);
  if (!ex->node_cache)
    TRY_ALLOC(ex->error,
              ex->node_cache = ARENA_ARRAY(ex->scratch, exported_op *, NODE_CACHE_SLOTS));
  exported_op **slot = &ex->node_cache[hash % NODE_CACHE_SLOTS];
  if (!*slot) TRY_ALLOC(ex->error, *slot = ARENA_NEW(ex->scratch, exported_op));
  const exported_op *kept = *place = *slot;
  bool matches = kept->made.mlir_name.data == made->mlir_name.data &&
                 kept->made.notes == made->notes &&
                 attributes_match(&kept->attributes, &ex->attributes) &&
                 node_types_match(&kept->made.node, &made->node);
  *earlier = matches ? &kept->made.node : NULL;
  return GRAPHFERRY_OK;
}

graphferry_status cache_node(exporter *ex, const exported_node *made, exported_op *place) {
  const graph_node *node = &made->node;
  if (!node_is_built_in(node) || node->kind != NODE_OP || made->as_written ||
      notes_have(made->notes, NOTE_EXTRA_FIELDS) ||
      !mlirAttributeIsNull(find_attribute(ex, OUTPUTS_ATTR)))
    return GRAPHFERRY_OK;
  place->made = *made;
  place->attributes.count = 0;
  for (size_t i = 0; i < ex->attributes.count; i++)
    TRY_ALLOC(ex->error, VECTOR_PUSH(ex->scratch, &place->attributes, ex->attributes.items[i]));
  return GRAPHFERRY_OK;
}
