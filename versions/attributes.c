#include "versions/attributes.h"

#include "transforms/decompose/decompose.h"

static bool is_inference(const graph_node *node) {
  return !attr_as_bool(node_attr(node, "is_training"), true);
}

/* Whether the two operands broadcast, whatever their unknown sizes turn out to be. */
static bool surely_broadcasts(const graph_node *node) {
  if (node->inputs.count != 2) return false;
  shape a = edge_type(node->inputs.items[0]).shape, b = edge_type(node->inputs.items[1]).shape;
  if (shape_equal(a, SCALAR_SHAPE) || shape_equal(b, SCALAR_SHAPE)) return true;
  if (!a.ranked || !b.ranked) return false;
  for (uint32_t back = 1; back <= a.rank && back <= b.rank; back++) {
    int64_t left = a.dims[a.rank - back], right = b.dims[b.rank - back];
    if (left != 1 && right != 1 && (left != right || left == UNKNOWN_SIZE)) return false;
  }
  return true;
}

/* Attributes whose value does not bear on what a node computes. */
static const struct {
  const char *attr;
  const char *op_part;                   /* For the ops with this in their name. */
  bool (*holds)(const graph_node *node); /* NULL for always. */
} hints[] = {
    {"output_shapes", "If", NULL},
    {"output_shapes", "Case", NULL},
    {"output_shapes", "While", NULL},
    {"parallel_iterations", "While", NULL},
    {"config", "PartitionedCall", NULL},
    {"config_proto", "PartitionedCall", NULL},
    {"executor_type", "PartitionedCall", NULL},
    {"grad_a", "MatMul", NULL},
    {"grad_b", "MatMul", NULL},
    {"grad_x", "BatchMatMul", NULL},
    {"grad_y", "BatchMatMul", NULL},
    {"sparse_gradient", "SparseSegment", NULL},
    {"debug_name", "VarHandleOp", NULL},
    {"metadata", "Dataset", NULL},
    {"force_synchronous", "Dataset", NULL},
    {"is_files", "Dataset", NULL},
    {"replicate_on_split", "Dataset", NULL},
    {"use_unbounded_threadpool", "Dataset", NULL},
    {"bad_indices_policy", "", node_checks_indices},
    {"exponential_avg_factor", "FusedBatchNorm", is_inference},
    {"incompatible_shape_error", "Equal", surely_broadcasts},
};

bool attribute_has_no_effect(const graph_node *node, const revision_list *revisions,
                             const AttrEntry *entry) {
  const AttrDef *attr = history_find_attr(revisions, entry->key);
  if (!attr) return false;
  if (attr->default_value && attr_equal(attr->default_value, entry->value)) return true;
  for (size_t i = 0; i < COUNT_OF(hints); i++)
    if (text_equal(hints[i].attr, entry->key) && strstr(node->op, hints[i].op_part))
      return !hints[i].holds || hints[i].holds(node);
  return false;
}

static bool drop_without_effect(arena *memory, graph_node *node, const revision_list *revisions,
                                const OpDef *def) {
  const attr_map before = node->attrs;
  for (size_t i = 0; i < before.count; i++) {
    const AttrEntry *entry = before.entries[i];
    if (*entry->key == '_' || op_find_attr(def, entry->key)) continue;
    if (attribute_has_no_effect(node, revisions, entry) &&
        !attr_remove(memory, &node->attrs, entry->key))
      return false;
  }
  return true;
}

/* An attribute that is left out means what it does in the newest release. */
static bool spell_defaults(arena *memory, graph_node *node, const OpDef *def) {
  for (size_t i = 0; node->info && i < def->n_attr; i++) {
    const AttrDef *theirs = def->attr[i], *ours = op_find_attr(node->info->def, theirs->name);
    if (!ours || !ours->default_value || attr_find(node->attrs, ours->name)) continue;
    if (theirs->default_value && attr_equal(theirs->default_value, ours->default_value)) continue;
    if (!attr_set(memory, &node->attrs, ours->name, ours->default_value)) return false;
  }
  return true;
}

bool attributes_adapt(arena *memory, graph_node *node, const revision_list *revisions,
                      release_id target) {
  const release_id *sources = release_table[target].sources;
  for (size_t i = 0; i < revisions->count; i++) {
    const op_revision *revision = &revisions->items[i];
    if (!revision->def ||
        !(revision->releases & (release_bit(sources[0]) | release_bit(sources[1]))))
      continue;
    if (!drop_without_effect(memory, node, revisions, revision->def) ||
        !spell_defaults(memory, node, revision->def))
      return false;
  }
  return true;
}

bool attributes_adapt_call(arena *memory, graph_node *node, release_id target) {
  if (node->callee->polymorphic ||
      !(releases_with_neighbours(releases_strict_on_attrs()) & release_bit(target)))
    return true;
  attr_map kept = {.entries = ARENA_ARRAY(memory, AttrEntry *, node->attrs.count)};
  if (!kept.entries) return false;
  for (size_t i = 0; i < node->attrs.count; i++)
    if (*node->attrs.entries[i]->key == '_') kept.entries[kept.count++] = node->attrs.entries[i];
  node->attrs = kept;
  return true;
}
