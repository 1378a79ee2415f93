/* Caches the draft of a node, for other nodes that differ from it only in name and inputs. */
#include "graph/node_cache.h"

#include "importer/state.h"

typedef struct drafted_node {
  const graph_node *node;
  const graph_function *function;
  MlirAttribute moved, verbatim; /* Those notes, or null. */
  const char *op_name;
  MlirLocation location;
  named_attribute_list attributes;
  type_list types;
} drafted_node;

bool may_cache_draft(const importer *im, const graph_node *node) {
  const NodeDef *extra = node->extra_fields;
  if (!node_is_built_in(node) || node->kind != NODE_OP ||
      notes_have(&im->draft.notes, NOTE_CONTROL_ORDER) ||
      (extra && (extra->experimental_type || extra->base.n_unknown_fields)))
    return false;
  for (size_t i = 0; i < node->inputs.count; i++)
    if (node->inputs.items[i].other_spelling ||
        node->inputs.items[i].node->kind == NODE_NEXT_ITERATION)
      return false;
  return true;
}

graphferry_status keep_draft(importer *im, const graph_node *node, const op_parts *parts) {
  drafted_node **slot = &im->node_cache[node_cache_slot(node)];
  if (!*slot) TRY_ALLOC(im->error, *slot = ARENA_NEW(im->scratch, drafted_node));
  drafted_node *kept = *slot;
  kept->attributes.count = kept->types.count = 0;
  for (size_t i = 0; i < parts->attributes->count; i++)
    TRY_ALLOC(im->error, VECTOR_PUSH(im->scratch, &kept->attributes, parts->attributes->items[i]));
  for (size_t i = 0; i < parts->type_count; i++)
    TRY_ALLOC(im->error, VECTOR_PUSH(im->scratch, &kept->types, parts->types[i]));
  /* MLIR would otherwise sort them for each op. */
  named_attributes_sort(kept->attributes.items, kept->attributes.count);
  kept->node = node;
  kept->function = im->function;
  kept->moved = im->draft.notes.values[NOTE_MOVED];
  kept->verbatim = im->draft.notes.values[NOTE_VERBATIM];
  kept->op_name = parts->name;
  kept->location = parts->location;
  return GRAPHFERRY_OK;
}

bool recall_draft(importer *im, const graph_node *node, op_parts *out) {
  const drafted_node *kept = im->node_cache[node_cache_slot(node)];
  if (!kept || !nodes_are_alike(node, kept->node) ||
      !text_equal(node->device, kept->node->device) ||
      !im->function->name != !kept->function->name ||
      kept->moved.ptr != im->draft.notes.values[NOTE_MOVED].ptr ||
      kept->verbatim.ptr != im->draft.notes.values[NOTE_VERBATIM].ptr)
    return false;
  out->name = kept->op_name;
  out->location = kept->location;
  out->attributes = &kept->attributes;
  for (size_t i = 0; i < kept->types.count; i++) im->types.items[i] = kept->types.items[i];
  return true;
}
