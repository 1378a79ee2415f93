/* The problems of attributes: in their values, and against the op's signature. */
#include "graph/checker.h"
#include "graph/resolve.h"
#include "graph/signature.h"
#include "graph/tensor.h"

static void check_tensor(checker *check, const TensorProto *tensor) {
  tensor_view view;
  graphferry_error error;
  graphferry_status status = tensor_decode(check->memory, tensor, &view, &error);
  check->out_of_memory |= status == GRAPHFERRY_NO_MEMORY;
  if (status != GRAPHFERRY_OK)
    checker_report(check, PROBLEM_BAD_ATTR, true, "attribute '%s': %s", check->attr, error.message);
}

/* False, with a report, if the function's arguments or results are not of the listed types. */
static bool check_passed(checker *check, const graph_function *callee, bool are_results,
                         const char *key) {
  const AttrValue *value = attr_find(check->node->attrs, key);
  const AttrValue__ListValue *listed = attr_as_list(value);
  size_t count = are_results ? callee->results.count : callee->arguments.count;
  const char *what = are_results ? "result" : "argument";
  if (!value || value->value_case == ATTR_KIND(PLACEHOLDER)) return true;
  if (count != listed->n_type) {
    checker_report(check, PROBLEM_BAD_ATTR, false,
                   "function '%s' has %zu %s%s, but this node has %zu, so TensorFlow cannot run it",
                   callee->name, count, what, count == 1 ? "" : "s", listed->n_type);
    return false;
  }
  for (size_t i = 0; i < count; i++) {
    const dtype_info *wanted = dtype_describe(listed->type[i]);
    const dtype_info *has =
        dtype_describe(are_results ? result_dtype(&callee->results.items[i])
                                   : callee->arguments.items[i]->outputs->dtype);
    if (!wanted || !has || wanted == has) continue;
    checker_report(
        check, PROBLEM_BAD_ATTR, false,
        "%s %zu of function '%s' is %s, but this node has %s, so TensorFlow cannot run it", what, i,
        callee->name, has->name, wanted->name);
    return false;
  }
  return true;
}

static void check_callee(checker *check, const graph_function *callee) {
  const graph_node *node = check->node;
  if (callee->polymorphic || callee->fault || callee->broken_def) return;
  if (node->kind == NODE_WHILE) {
    if (check_passed(check, callee, false, "T") && text_equal(check->attr, "body"))
      (void)check_passed(check, callee, true, "T");
  } else if (node->kind == NODE_IF || node->kind == NODE_CASE ||
             node_has_trait(node, TRAIT_PARTITIONED_CALL)) {
    if (check_passed(check, callee, false, "Tin")) (void)check_passed(check, callee, true, "Tout");
  }
}

static void check_value(checker *check, const AttrValue *value, bool is_used);

/* `is_used` says that TensorFlow would call the function, rather than carry its name along. */
static void check_function_value(checker *check, const NameAttrList *function, bool is_used) {
  for (size_t i = 0; i < function->n_attr; i++) check_value(check, function->attr[i]->value, false);
  const graph_function *callee = graph_find_function(check->graph, function->name);
  if (callee && is_used) check_callee(check, callee);
  if (callee || !*function->name) return;
  const op_info *op; /* SymbolicGradient may name an op. */
  if (op_registry_find(&check->graph->ops, span_of(function->name), &op, NULL) != GRAPHFERRY_OK)
    check->out_of_memory = true;
  else if (!op && is_used)
    checker_report(
        check, PROBLEM_MISSING_FUNCTION, check->reached[check->function->id],
        "attribute '%s' names function '%s', which the library lacks; the tool that wrote "
        "the graph may have dropped the library",
        check->attr, function->name);
}

static void check_value(checker *check, const AttrValue *value, bool is_used) {
  if (value->value_case == ATTR_KIND(TENSOR)) check_tensor(check, value->tensor);
  if (value->value_case == ATTR_KIND(FUNC)) check_function_value(check, value->func, is_used);
  if (value->value_case != ATTR_KIND(LIST)) return;
  for (size_t i = 0; i < value->list->n_tensor; i++) check_tensor(check, value->list->tensor[i]);
  for (size_t i = 0; i < value->list->n_func; i++)
    check_function_value(check, value->list->func[i], is_used);
}

void check_values(checker *check, attr_map attrs) {
  for (size_t i = 0; i < attrs.count; i++) {
    check->attr = attrs.entries[i]->key;
    check_value(check, attrs.entries[i]->value, *check->attr != '_' && check->node);
  }
}

/* The type of `value` as an OpDef spells it, or NULL if it fits any of several. */
static const char *attr_type_name(const AttrValue *value) {
  const AttrValue__ListValue *list = attr_as_list(value);
  switch (value->value_case) {
  case ATTR_KIND(S): return "string";
  case ATTR_KIND(I): return "int";
  case ATTR_KIND(F): return "float";
  case ATTR_KIND(B): return "bool";
  case ATTR_KIND(TYPE): return "type";
  case ATTR_KIND(SHAPE): return "shape";
  case ATTR_KIND(TENSOR): return "tensor";
  case ATTR_KIND(FUNC): return "func";
  default: break;
  }
  if (list->n_s) return "list(string)";
  if (list->n_i) return "list(int)";
  if (list->n_f) return "list(float)";
  if (list->n_b) return "list(bool)";
  if (list->n_type) return "list(type)";
  if (list->n_shape) return "list(shape)";
  if (list->n_tensor) return "list(tensor)";
  return list->n_func ? "list(func)" : NULL;
}

void check_attrs_against_op(checker *check, const OpDef *def) {
  attr_map attrs = check->node->attrs;
  size_t declared = 0;
  for (size_t i = 0; i < def->n_attr; i++) {
    const AttrDef *attr = def->attr[i];
    const AttrValue *value = attr_find(attrs, attr->name);
    const char *type = value ? attr_type_name(value) : NULL;
    declared += value != NULL;
    bool is_amiss = value ? type && !text_equal(type, attr->type) : !attr->default_value;
    if (!is_amiss || signature_uses_attr(def, attr->name)) continue;
    if (value)
      checker_report(check, PROBLEM_BAD_ATTR, false,
                     "attribute '%s' has type %s, not %s, so TensorFlow will refuse the graph",
                     attr->name, type, attr->type);
    else
      checker_report(check, PROBLEM_MISSING_ATTR, false,
                     "attribute '%s' is missing, so TensorFlow will refuse the graph", attr->name);
  }
  const TensorProto *constant = attr_as_tensor(attr_find(attrs, "value"));
  DataType dtype = constant ? attr_as_type(attr_find(attrs, "dtype")) : DT(INVALID);
  if (dtype != DT(INVALID) && dtype != constant->dtype &&
      node_has_trait(check->node, TRAIT_CONSTANT))
    checker_report(check, PROBLEM_BAD_ATTR, false,
                   "its value is %s, but its dtype %s, so TensorFlow cannot run it",
                   dtype_enum_name(constant->dtype), dtype_enum_name(dtype));
  for (size_t i = 0; declared < attrs.count && i < attrs.count; i++) {
    const char *key = attrs.entries[i]->key;
    if (*key != '_' && !op_find_attr(def, key))
      checker_report(check, PROBLEM_UNKNOWN_ATTR, false,
                     "TensorFlow 2.19 knows no attribute '%s' of this op; a newer release may",
                     key);
  }
}
