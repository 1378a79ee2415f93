#include "versions/node_rules.h"

#include "graph/signature.h"
#include "versions/attributes.h"
#include "versions/rewrites.h"

static const struct {
  DataType first, last;
  const char *since;
} newer_dtypes[] = {
    {DT(FLOAT8_E5M2), DT(FLOAT8_E4M3FN), "2.12"},
    {DT(INT4), DT(UINT4), "2.15"},
    {DT(FLOAT8_E4M3FNUZ), DT(FLOAT8_E5M2FNUZ), "2.19"},
};

static const char drops_it[] = "`retarget` drops it, as it changes nothing here";

/* One node before one era of its op. */
typedef struct hearing {
  findings *found;
  node_rules rules;
  const graph_node *node;
  const era_list *eras;
  op_era era;
} hearing;

static objection objection_of(const hearing *heard, finding_cause cause) {
  return (objection){cause, .releases = heard->era.releases};
}

/* For a fault that the op's rewrite, if it has one, may cure. */
static objection curable_objection(const hearing *heard, finding_cause cause) {
  objection what = objection_of(heard, cause);
  const rewrite_rule *rule = heard->found->memory ? rewrite_find(heard->node->op) : NULL;
  if (rule && rule->condition)
    what.remedy = rule->condition;
  else if (rule && !heard->rules.retargeting)
    what.remedy = "`retarget` rewrites it";
  return what;
}

void node_rules_check_dtype(findings *found, DataType dtype) {
  dtype = dtype_base(dtype);
  for (size_t i = 0; i < COUNT_OF(newer_dtypes); i++)
    if (dtype >= newer_dtypes[i].first && dtype <= newer_dtypes[i].last)
      findings_add(found,
                   (objection){CAUSE_TYPE, .releases = releases_before(newer_dtypes[i].since)},
                   "there is no type %s", dtype_describe(dtype)->name);
}

static void check_type(const hearing *heard, const AttrDef *attr, DataType dtype) {
  const AttrValue__ListValue *allowed = attr_as_list(attr->allowed_values);
  if (!allowed->n_type) node_rules_check_dtype(heard->found, dtype);
  if (!allowed->n_type || !dtype_describe(dtype)) return;
  for (size_t i = 0; i < allowed->n_type; i++)
    if (allowed->type[i] == dtype) return;
  findings_add(heard->found, objection_of(heard, CAUSE_TYPE), "%s does not allow %s%s for '%s'",
               heard->node->op, dtype_describe(dtype)->name, dtype_is_ref(dtype) ? "_ref" : "",
               attr->name);
}

static void check_string(const hearing *heard, const AttrDef *attr, span value) {
  const AttrValue__ListValue *allowed = attr_as_list(attr->allowed_values);
  if (!allowed->n_s) return;
  for (size_t i = 0; i < allowed->n_s; i++)
    if (span_equal(span_of_bytes(allowed->s[i]), value)) return;
  findings_add(heard->found, curable_objection(heard, CAUSE_ATTR_VALUE),
               "%s does not allow \"%.*s\" for '%s'", heard->node->op, SPAN_FORMAT(value),
               attr->name);
}

static void check_minimum(const hearing *heard, const AttrDef *attr, const AttrValue *value) {
  const AttrValue__ListValue *list = attr_as_list(value);
  bool is_list = value->value_case == ATTR_KIND(LIST);
  size_t length = list->n_s + list->n_i + list->n_f + list->n_b + list->n_type + list->n_shape +
                  list->n_tensor + list->n_func;
  if (attr_as_int(value, is_list ? (int64_t)length : attr->minimum) >= attr->minimum) return;
  findings_add(heard->found, objection_of(heard, CAUSE_ATTR_VALUE),
               "%s needs %s'%s' to be at least %lld", heard->node->op,
               is_list ? "the length of " : "", attr->name, (long long)attr->minimum);
}

static void check_value(const hearing *heard, const AttrDef *attr, const AttrValue *value) {
  const AttrValue__ListValue *list = attr_as_list(value);
  if (value->value_case == ATTR_KIND(TYPE)) check_type(heard, attr, value->type);
  if (value->value_case == ATTR_KIND(S)) check_string(heard, attr, attr_as_string(value));
  for (size_t i = 0; i < list->n_type; i++) check_type(heard, attr, list->type[i]);
  for (size_t i = 0; i < list->n_s; i++) check_string(heard, attr, span_of_bytes(list->s[i]));
  if (attr->has_minimum) check_minimum(heard, attr, value);
}

static void check_absent_attr(const hearing *heard, const AttrDef *attr) {
  const AttrDef *today =
      heard->node->info ? op_find_attr(heard->node->info->def, attr->name) : NULL;
  /* What the newest release requires too is among the graph's own problems. */
  if (attr->default_value || (today && !today->default_value)) return;
  objection what = {CAUSE_MISSING_ATTR, heard->era.releases,
                    .remedy = today ? "`retarget` spells out the default" : NULL};
  findings_add(heard->found, what, "%s has no default for attribute '%s'", heard->node->op,
               attr->name);
}

static void check_unknown_attr(const hearing *heard, const AttrEntry *entry) {
  const graph_node *node = heard->node;
  objection what = objection_of(heard, CAUSE_UNKNOWN_ATTR);
  bool is_idle = attribute_is_idle(node, heard->eras, entry);
  if (is_idle) what.remedy = drops_it;
  bool sets_types = node->info && signature_uses_attr(node->info->def, entry->key);
  bool must_be_heeded = !is_idle && (sets_types || heard->rules.retargeting);
  if (!must_be_heeded) what.releases &= releases_strict_on_attrs();
  findings_add(heard->found, what, "%s has no attribute '%.200s'%s", node->op, entry->key,
               is_idle                                      ? ""
               : history_find_attr(heard->eras, entry->key) ? ", and its value here may matter"
                                                            : " in any release that we know");
  if (is_idle || must_be_heeded) return;
  what.releases ^= heard->era.releases;
  what.is_warning = true;
  findings_add(heard->found, what, "%s ignores attribute '%.200s', which may change the result",
               node->op, entry->key);
}

bool count_op_inputs(const OpDef *def, attr_map attrs, size_t *out) {
  *out = 0;
  for (size_t i = 0, length; i < def->n_input_arg; i++, *out += length)
    if (!signature_length(def, def->input_arg[i], attrs, &length)) return false;
  return true;
}

static void check_input_count(const hearing *heard) {
  const OpDef *def = heard->era.def;
  const graph_node *node = heard->node;
  if (node->info && node->info->def->n_input_arg == def->n_input_arg) return;
  size_t expected;
  if (count_op_inputs(def, node->attrs, &expected) && expected != node->inputs.count)
    findings_add(heard->found, objection_of(heard, CAUSE_STRUCTURE),
                 "%s takes %zu data inputs, not %zu", node->op, expected, node->inputs.count);
}

static void check_against_def(const hearing *heard, const OpDef *def) {
  const graph_node *node = heard->node;
  if (def->deprecation && heard->rules.producer >= def->deprecation->version)
    findings_add(heard->found, curable_objection(heard, CAUSE_RETIRED_OP),
                 "%s was retired at GraphDef version %d, and the graph is version %d", node->op,
                 def->deprecation->version, heard->rules.producer);
  for (size_t i = 0; i < node->attrs.count; i++) {
    const AttrEntry *entry = node->attrs.entries[i];
    if (*entry->key == '_') continue;
    const AttrDef *attr = op_find_attr(def, entry->key);
    if (attr)
      check_value(heard, attr, entry->value);
    else
      check_unknown_attr(heard, entry);
  }
  for (size_t i = 0; i < def->n_attr; i++)
    if (!attr_find(node->attrs, def->attr[i]->name)) check_absent_attr(heard, def->attr[i]);
  check_input_count(heard);
}

void node_rules_check(findings *found, node_rules rules, const era_list *eras) {
  for (size_t i = 0; i < eras->count; i++) {
    hearing heard = {found, rules, found->node, eras, eras->items[i]};
    if (heard.era.def) {
      check_against_def(&heard, heard.era.def);
      continue;
    }
    objection what = curable_objection(&heard, CAUSE_MISSING_OP);
    if (eras->count == 1)
      what.remedy = "if a plug-in provides it, give its definition with `op_files`";
    findings_add(found, what, "op '%.200s' is not registered", heard.node->op);
  }
}

void node_rules_check_call(findings *found) {
  const graph_node *node = found->node;
  for (size_t i = 0; !node->callee->polymorphic && i < node->attrs.count; i++) {
    const char *key = node->attrs.entries[i]->key;
    if (*key == '_') continue;
    objection what = {CAUSE_UNKNOWN_ATTR, releases_strict_on_attrs(), .remedy = drops_it};
    findings_add(found, what, "function '%.200s' has no attribute '%.200s'", node->op, key);
  }
}
