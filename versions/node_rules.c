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
    {DT(INT2), DT(UINT2), "2.20"},
};

static const char drops_it[] = "`retarget` drops it, as it changes nothing here";

/* One node, and the revision of its op that it is checked against. */
typedef struct node_check {
  findings *found;
  node_rules rules;
  const graph_node *node;
  const revision_list *revisions;
  op_revision revision;
} node_check;

static finding_kind kind_of(const node_check *check, finding_cause cause) {
  return (finding_kind){cause, .releases = check->revision.releases};
}

/* For a fault that the op's rewrite, if it has one, may remove. */
static finding_kind kind_with_remedy(const node_check *check, finding_cause cause) {
  finding_kind what = kind_of(check, cause);
  const rewrite_rule *rule = check->found->memory ? rewrite_find(check->node->op, NULL) : NULL;
  if (rule && rule->condition)
    what.remedy = rule->condition;
  else if (rule && !check->rules.retargeting)
    what.remedy = "`retarget` rewrites it";
  return what;
}

void node_rules_check_dtype(findings *found, DataType dtype) {
  dtype = dtype_base(dtype);
  for (size_t i = 0; i < COUNT_OF(newer_dtypes); i++)
    if (dtype >= newer_dtypes[i].first && dtype <= newer_dtypes[i].last)
      findings_add(found,
                   (finding_kind){CAUSE_TYPE, .releases = releases_before(newer_dtypes[i].since)},
                   "there is no type %s", dtype_describe(dtype)->name);
}

static void check_type(const node_check *check, const AttrDef *attr, DataType dtype) {
  const AttrValue__ListValue *allowed = attr_as_list(attr->allowed_values);
  if (!allowed->n_type) node_rules_check_dtype(check->found, dtype);
  if (!allowed->n_type || !dtype_describe(dtype)) return;
  for (size_t i = 0; i < allowed->n_type; i++)
    if (allowed->type[i] == dtype) return;
  finding_kind what = kind_of(check, CAUSE_TYPE);
  what.remedy = check->rules.cast_remedy;
  findings_add(check->found, what, "%s does not allow %s%s for '%s'", check->node->op,
               dtype_describe(dtype)->name, dtype_is_ref(dtype) ? "_ref" : "", attr->name);
}

static void check_string(const node_check *check, const AttrDef *attr, span value) {
  const AttrValue__ListValue *allowed = attr_as_list(attr->allowed_values);
  if (!allowed->n_s) return;
  for (size_t i = 0; i < allowed->n_s; i++)
    if (span_equal(span_of_bytes(allowed->s[i]), value)) return;
  findings_add(check->found, kind_with_remedy(check, CAUSE_ATTR_VALUE),
               "%s does not allow \"%.*s\" for '%s'", check->node->op, SPAN_FORMAT(value),
               attr->name);
}

static void check_minimum(const node_check *check, const AttrDef *attr, const AttrValue *value) {
  const AttrValue__ListValue *list = attr_as_list(value);
  bool is_list = value->value_case == ATTR_KIND(LIST);
  size_t length = list->n_s + list->n_i + list->n_f + list->n_b + list->n_type + list->n_shape +
                  list->n_tensor + list->n_func;
  if (attr_as_int(value, is_list ? (int64_t)length : attr->minimum) >= attr->minimum) return;
  findings_add(check->found, kind_of(check, CAUSE_ATTR_VALUE),
               "%s needs %s'%s' to be at least %lld", check->node->op,
               is_list ? "the length of " : "", attr->name, (long long)attr->minimum);
}

static void check_value(const node_check *check, const AttrDef *attr, const AttrValue *value) {
  const AttrValue__ListValue *list = attr_as_list(value);
  if (value->value_case == ATTR_KIND(TYPE)) check_type(check, attr, value->type);
  if (value->value_case == ATTR_KIND(S)) check_string(check, attr, attr_as_string(value));
  for (size_t i = 0; i < list->n_type; i++) check_type(check, attr, list->type[i]);
  for (size_t i = 0; i < list->n_s; i++) check_string(check, attr, span_of_bytes(list->s[i]));
  if (attr->has_minimum) check_minimum(check, attr, value);
}

static void check_absent_attr(const node_check *check, const AttrDef *attr) {
  const AttrDef *today =
      check->node->info ? op_find_attr(check->node->info->def, attr->name) : NULL;
  /* Validation reports an attribute that the newest release requires too. */
  if (attr->default_value || (today && !today->default_value)) return;
  finding_kind what = {CAUSE_MISSING_ATTR, check->revision.releases,
                       .remedy = today ? "`retarget` spells out the default" : NULL};
  findings_add(check->found, what, "%s has no default for attribute '%s'", check->node->op,
               attr->name);
}

static void check_unknown_attr(const node_check *check, const AttrEntry *entry) {
  const graph_node *node = check->node;
  finding_kind what = kind_with_remedy(check, CAUSE_UNKNOWN_ATTR);
  bool has_no_effect = attribute_has_no_effect(node, check->revisions, entry);
  bool is_known = history_find_attr(check->revisions, entry->key);
  if (!is_known) what.remedy = NULL;
  if (has_no_effect) what.remedy = drops_it;
  bool sets_types = node->info && signature_uses_attr(node->info->def, entry->key);
  /* A release that ignores validate_shape gives the same wherever the graph succeeds. */
  bool matters = is_known && !text_equal(entry->key, "validate_shape");
  bool must_be_known = !has_no_effect && (matters || check->rules.retargeting);
  if (sets_types && !has_no_effect) what.remedy = check->rules.cast_remedy;
  if (!must_be_known) what.releases &= releases_strict_on_attrs();
  findings_add(check->found, what, "%s has no attribute '%.200s'%s", node->op, entry->key,
               has_no_effect ? ""
               : is_known    ? ", and its value here may matter"
                             : " in any release that we know");
  if (has_no_effect || must_be_known) return;
  what.releases ^= check->revision.releases;
  what.is_warning = true;
  findings_add(check->found, what, "%s ignores attribute '%.200s', which may change the result",
               node->op, entry->key);
}

bool count_op_inputs(const OpDef *def, attr_map attrs, size_t *out) {
  *out = 0;
  for (size_t i = 0, length; i < def->n_input_arg; i++, *out += length)
    if (!signature_length(def, def->input_arg[i], attrs, &length)) return false;
  return true;
}

static void check_input_count(const node_check *check) {
  const OpDef *def = check->revision.def;
  const graph_node *node = check->node;
  if (node->info && node->info->def->n_input_arg == def->n_input_arg) return;
  size_t expected;
  if (count_op_inputs(def, node->attrs, &expected) && expected != node->inputs.count)
    findings_add(check->found, kind_of(check, CAUSE_STRUCTURE), "%s takes %zu data inputs, not %zu",
                 node->op, expected, node->inputs.count);
}

static void check_against_def(const node_check *check, const OpDef *def) {
  const graph_node *node = check->node;
  if (def->deprecation && check->rules.producer >= def->deprecation->version)
    findings_add(check->found, kind_with_remedy(check, CAUSE_RETIRED_OP),
                 "%s was retired at GraphDef version %d, and the graph is version %d", node->op,
                 def->deprecation->version, check->rules.producer);
  for (size_t i = 0; i < node->attrs.count; i++) {
    const AttrEntry *entry = node->attrs.entries[i];
    if (*entry->key == '_') continue;
    const AttrDef *attr = op_find_attr(def, entry->key);
    if (attr)
      check_value(check, attr, entry->value);
    else
      check_unknown_attr(check, entry);
  }
  for (size_t i = 0; i < def->n_attr; i++)
    if (!attr_find(node->attrs, def->attr[i]->name)) check_absent_attr(check, def->attr[i]);
  check_input_count(check);
}

void node_rules_check(findings *found, node_rules rules, const revision_list *revisions) {
  for (size_t i = 0; i < revisions->count; i++) {
    node_check check = {found, rules, found->node, revisions, revisions->items[i]};
    if (check.revision.def) {
      check_against_def(&check, check.revision.def);
      continue;
    }
    finding_kind what = kind_with_remedy(&check, CAUSE_MISSING_OP);
    if (revisions->count == 1)
      what.remedy = "if a plug-in provides it, give its definition with `op_files`";
    findings_add(found, what, "op '%.200s' is not registered", check.node->op);
  }
}

bool node_rules_accept(const graph_node *node, const revision_list *revisions, release_id target) {
  findings found = {.considered = release_bit(target), .node = node};
  node_rules_check(&found, (node_rules){release_table[target].producer, .retargeting = true},
                   revisions);
  return !found.refusing;
}

void node_rules_check_call(findings *found) {
  const graph_node *node = found->node;
  for (size_t i = 0; !node->callee->polymorphic && i < node->attrs.count; i++) {
    const char *key = node->attrs.entries[i]->key;
    if (*key == '_') continue;
    finding_kind what = {CAUSE_UNKNOWN_ATTR, releases_strict_on_attrs(), .remedy = drops_it};
    findings_add(found, what, "function '%.200s' has no attribute '%.200s'", node->op, key);
  }
}
