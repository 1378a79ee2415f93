#include "graph/signature.h"

static const AttrValue *bound_value(const OpDef *def, const char *name, attr_map attrs) {
  const AttrValue *value = attr_find(attrs, name);
  const AttrDef *attr = value ? NULL : op_find_attr(def, name);
  return attr ? attr->default_value : value;
}

static bool binds_as(const AttrValue *value, AttrValue__ValueCase kind) {
  return value && value->value_case == kind;
}

bool signature_length(const OpDef *def, const ArgDef *arg, attr_map attrs, size_t *out) {
  int64_t length = 1;
  if (*arg->number_attr) {
    length = attr_as_int(bound_value(def, arg->number_attr, attrs), -1);
  } else if (*arg->type_list_attr) {
    const AttrValue *types = bound_value(def, arg->type_list_attr, attrs);
    /* Old writers left an empty list with no value at all. */
    if (!binds_as(types, ATTR_KIND(LIST)) && !binds_as(types, ATTR_KIND(_NOT_SET))) return false;
    length = (int64_t)attr_as_list(types)->n_type;
  }
  if (length < 0 || length > ARGUMENT_LENGTH_LIMIT) return false;
  *out = (size_t)length;
  return true;
}

DataType signature_dtype(const OpDef *def, const ArgDef *arg, attr_map attrs, size_t index) {
  DataType dtype = arg->type;
  if (*arg->type_attr) {
    dtype = attr_as_type(bound_value(def, arg->type_attr, attrs));
  } else if (*arg->type_list_attr) {
    const AttrValue__ListValue *list = attr_as_list(bound_value(def, arg->type_list_attr, attrs));
    dtype = index < list->n_type ? list->type[index] : DT(INVALID);
  }
  if (!dtype_describe(dtype)) return DT(INVALID);
  return arg->is_ref ? dtype_ref(dtype) : dtype;
}

DataType signature_fixed_dtype(const ArgDef *arg) {
  if (*arg->type_attr || *arg->type_list_attr || !dtype_describe(arg->type)) return DT(INVALID);
  return arg->is_ref ? dtype_ref(arg->type) : arg->type;
}

const char *signature_unbound_attr(const OpDef *def, const ArgDef *arg, attr_map attrs) {
  size_t length;
  if (!signature_length(def, arg, attrs, &length)) return signature_length_attr(arg);
  if (length && *arg->type_attr &&
      !binds_as(bound_value(def, arg->type_attr, attrs), ATTR_KIND(TYPE)))
    return arg->type_attr;
  return NULL;
}

static bool any_uses_attr(ArgDef *const *args, size_t count, const char *name) {
  for (size_t i = 0; i < count; i++)
    if (text_equal(args[i]->type_attr, name) || text_equal(args[i]->number_attr, name) ||
        text_equal(args[i]->type_list_attr, name))
      return true;
  return false;
}

bool signature_uses_attr(const OpDef *def, const char *name) {
  return *name && (any_uses_attr(def->input_arg, def->n_input_arg, name) ||
                   any_uses_attr(def->output_arg, def->n_output_arg, name));
}

const OpDef *node_binding_signature(const graph_node *node) {
  return node->callee && !node->callee->polymorphic ? NULL : node_signature(node);
}

input_cursor node_expected_inputs(const graph_node *node) {
  return (input_cursor){.node = node, .def = node_binding_signature(node)};
}

bool input_cursor_next(input_cursor *cursor, DataType *out) {
  const graph_node *node = cursor->node;
  if (!cursor->def) {
    if (!node->callee || cursor->arg == node->callee->arguments.count) return false;
    *out = node->callee->arguments.items[cursor->arg++]->outputs[0].dtype;
    return true;
  }
  for (; cursor->arg < cursor->def->n_input_arg; cursor->arg++, cursor->index = 0) {
    const ArgDef *arg = cursor->def->input_arg[cursor->arg];
    size_t length;
    if (!signature_length(cursor->def, arg, node->attrs, &length)) return false;
    if (cursor->index == length) continue;
    *out = signature_dtype(cursor->def, arg, node->attrs, cursor->index++);
    return true;
  }
  return false;
}

/* False if the lists among the arguments may differ in length. */
static bool common_list_length(const OpDef *def, size_t input_count, size_t *out) {
  const char *shared = NULL;
  size_t lists = 0;
  for (size_t i = 0; i < def->n_input_arg; i++) {
    const char *name = signature_length_attr(def->input_arg[i]);
    if (!*name) continue;
    if (lists++ && !text_equal(name, shared)) return false;
    shared = name;
  }
  if (!lists || input_count + lists < def->n_input_arg) return false;
  *out = (input_count + lists - def->n_input_arg) / lists;
  return true;
}

static bool bind_argument(arena *memory, graph_node *node, const ArgDef *arg, size_t first,
                          size_t length) {
  DataType dtype = length ? dtype_base(edge_type(node->inputs.items[first]).dtype) : DT(INVALID);
  if (*arg->type_attr && dtype != DT(INVALID) &&
      !attr_set(memory, &node->attrs, arg->type_attr, attr_type(memory, dtype)))
    return false;
  if (*arg->number_attr)
    return attr_set(memory, &node->attrs, arg->number_attr, attr_int(memory, (int64_t)length));
  if (!*arg->type_list_attr) return true;
  value_type *types = ARENA_ARRAY(memory, value_type, length);
  for (size_t i = 0; types && i < length; i++) {
    types[i] = edge_type(node->inputs.items[first + i]);
    if (types[i].dtype == DT(INVALID)) return true;
  }
  return types && attr_set(memory, &node->attrs, arg->type_list_attr,
                           attr_dtype_list(memory, types, length));
}

bool signature_bind_inputs(arena *memory, graph_node *node, const OpDef *def) {
  size_t list_length = 0;
  bool is_told = common_list_length(def, node->inputs.count, &list_length);
  for (size_t i = 0, first = 0, length; i < def->n_input_arg; i++, first += length) {
    const ArgDef *arg = def->input_arg[i];
    length = *signature_length_attr(arg) ? list_length : 1;
    if ((!is_told && !signature_length(def, arg, node->attrs, &length)) ||
        first + length > node->inputs.count)
      break;
    if (!bind_argument(memory, node, arg, first, length)) return false;
  }
  return true;
}
