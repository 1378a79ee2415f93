#include "versions/value_rules.h"

static bool is_legal_shape(const TensorShapeProto *proto) {
  if (proto->n_dim > (proto->unknown_rank ? 0 : RANK_LIMIT)) return false;
  int64_t count = 1;
  for (size_t i = 0; i < proto->n_dim; i++) {
    int64_t size = proto->dim[i]->size;
    if (size < UNKNOWN_SIZE) return false;
    if (size == UNKNOWN_SIZE)
      count = 0;
    else if (__builtin_mul_overflow(count, size, &count))
      return false;
  }
  return true;
}

static bool has_legal_shapes(const AttrValue *value) {
  const AttrValue__ListValue *list = attr_as_list(value);
  for (size_t i = 0; i < list->n_shape; i++)
    if (!is_legal_shape(list->shape[i])) return false;
  return !attr_as_shape(value) || is_legal_shape(value->shape);
}

static bool is_plain_type(DataType dtype) {
  return dtype != DT(INVALID) && !dtype_is_ref(dtype);
}

static bool has_plain_types(const AttrValue *value) {
  const AttrValue__ListValue *list = attr_as_list(value);
  for (size_t i = 0; i < list->n_type; i++)
    if (!is_plain_type(list->type[i])) return false;
  return value->value_case != ATTR_KIND(TYPE) || is_plain_type(value->type);
}

static const char bad_shape[] = "holds a shape that no tensor can have";

/* NULL if there is none. */
static const char *fault_of_declared(const findings *found, const AttrDef *attr,
                                     const AttrValue *value) {
  if (value->value_case == ATTR_KIND(PLACEHOLDER) && !found->function->name)
    return "is a placeholder, which only a function can fill";
  if (value->value_case == ATTR_KIND(LIST) && message_is_empty(&value->list->base) &&
      !span_starts_with(span_of(attr->type), "list"))
    return "is an empty list, not one value";
  if (!has_plain_types(value)) return "holds a Ref type, or no type";
  return has_legal_shapes(value) ? NULL : bad_shape;
}

/* TensorFlow reads these as it loads the main graph. */
static const char *fault_of_internal_attr(const AttrEntry *entry) {
  if (text_equal(entry->key, "_output_shapes") && !has_legal_shapes(entry->value)) return bad_shape;
  if (text_equal(entry->key, "_class") && entry->value->value_case != ATTR_KIND(LIST))
    return "is not a list";
  return NULL;
}

void value_rules_check(findings *found) {
  const graph_node *node = found->node;
  for (size_t i = 0; i < node->attrs.count; i++) {
    const AttrEntry *entry = node->attrs.entries[i];
    const AttrDef *attr = node->info ? op_find_attr(node->info->def, entry->key) : NULL;
    const char *fault = attr ? fault_of_declared(found, attr, entry->value) : NULL;
    if (!attr && !found->function->name) fault = fault_of_internal_attr(entry);
    if (fault)
      findings_add(found, (finding_kind){CAUSE_ATTR_VALUE, .releases = release_all()},
                   "attribute '%.200s' %s", entry->key, fault);
  }
}
