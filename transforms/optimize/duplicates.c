/* Finds repeated subexpressions: pure nodes with the same op, attributes and edges. */
#include "support/hash.h"
#include "transforms/effects.h"
#include "transforms/optimize/sweep.h"

/* How many elements of a constant go into its hash. */
enum { HASHED_ELEMENTS = 32 };

static bool may_be_merged(const sweep *s, const graph_node *node) {
  const node_state *state = state_of(s, node);
  if (state->purity != PURE || state->is_dead || state->is_untouchable) return false;
  /* Each variable of a v1 loop needs nodes of its own. */
  if (node->kind == NODE_ENTER) return attr_as_bool(node_attr(node, "is_constant"), false);
  if (node->kind == NODE_SWITCH) return node->inputs.items[1].node->kind != NODE_LOOP_COND;
  return !node_is_v1_control_flow(node);
}

static const tensor_view *contents_of(sweep *s, graph_node *node) {
  return node_has_trait(node, TRAIT_CONSTANT) ? known_value(s, (graph_edge){.node = node}) : NULL;
}

static bool is_compared(const AttrEntry *entry) {
  return !text_equal(entry->key, "_class") && !text_equal(entry->key, "_output_shapes");
}

static uint64_t hash_contents(uint64_t hash, const tensor_view *value) {
  hash = hash_word(hash, value->dtype);
  for (uint32_t axis = 0; axis < value->shape.rank; axis++)
    hash = hash_word(hash, (uint64_t)value->shape.dims[axis]);
  for (uint64_t i = 0; i < value->count; i += value->count / HASHED_ELEMENTS + 1)
    hash = hash_span(hash, tensor_element(value, i));
  return hash;
}

static uint64_t hash_attr(uint64_t hash, const AttrValue *value) {
  const AttrValue__ListValue *list = attr_as_list(value);
  for (size_t i = 0; i < list->n_i; i++) hash = hash_word(hash, (uint64_t)list->i[i]);
  if (attr_as_func(value)) hash = hash_span(hash, span_of(value->func->name));
  const TensorProto *tensor = attr_as_tensor(value);
  if (tensor && tensor->n_string_val) hash = hash_span(hash, span_of_bytes(*tensor->string_val));
  hash = hash_word(hash, (uint64_t)attr_as_int(value, attr_as_bool(value, false)));
  return hash_span(hash_word(hash, attr_as_type(value)), attr_as_string(value));
}

static uint64_t hash_node(sweep *s, graph_node *node) {
  uint64_t hash = hash_span(hash_span(0, span_of(node->op)), span_of(node->device));
  for (size_t i = 0; i < node->inputs.count; i++)
    hash = hash_word(hash_word(hash, node->inputs.items[i].node->id), node->inputs.items[i].port);
  for (size_t i = 0; i < node->controls.count; i++)
    hash = hash_word(hash, node->controls.items[i]->id);
  const tensor_view *value = contents_of(s, node);
  if (value) return hash_contents(hash, value);
  for (size_t i = 0; i < node->attrs.count; i++)
    if (is_compared(node->attrs.entries[i])) hash = hash_attr(hash, node->attrs.entries[i]->value);
  return hash;
}

static bool contents_equal(const tensor_view *a, const tensor_view *b) {
  if (a->dtype != b->dtype || !shape_equal(a->shape, b->shape)) return false;
  for (uint64_t i = 0; i < a->stored || i < b->stored; i++)
    if (!span_equal(tensor_element(a, i), tensor_element(b, i))) return false;
  return true;
}

static bool attrs_within(const graph_node *node, const graph_node *other) {
  for (size_t i = 0; i < node->attrs.count; i++) {
    const AttrEntry *entry = node->attrs.entries[i];
    const AttrValue *theirs = node_attr(other, entry->key);
    if (is_compared(entry) && (!theirs || !attr_equal(entry->value, theirs))) return false;
  }
  return true;
}

static bool give_the_same(sweep *s, graph_node *a, graph_node *b) {
  if (!text_equal(a->op, b->op) || !text_equal(a->device, b->device) ||
      a->inputs.count != b->inputs.count || a->controls.count != b->controls.count)
    return false;
  for (size_t i = 0; i < a->inputs.count; i++)
    if (!edge_equal(a->inputs.items[i], b->inputs.items[i])) return false;
  for (size_t i = 0; i < a->controls.count; i++)
    if (a->controls.items[i] != b->controls.items[i]) return false;
  const tensor_view *ours = contents_of(s, a), *theirs = contents_of(s, b);
  return ours && theirs ? contents_equal(ours, theirs) : attrs_within(a, b) && attrs_within(b, a);
}

/* A hash has room for one node, the latest, so that no graph makes the search quadratic. */
void find_duplicate(sweep *s, graph_node *node) {
  if (!may_be_merged(s, node)) return;
  uint64_t hash = hash_node(s, node);
  void **slot =
      string_map_slot_copying(s->scratch, &s->by_hash, (span){(char *)&hash, sizeof hash});
  if (!sweep_require(s, slot != NULL)) return;
  if (*slot && give_the_same(s, node, *slot))
    state_of(s, node)->same_as = *slot;
  else
    *slot = node;
}
