#include "versions/name_rules.h"

#include <strings.h>

#include "graph/names.h"

/* The first release known to allow '>' in a node's name. */
static const char first_with_namespaces[] = "2.4";

static const char renames_it[] = "`repair` renames it";

void name_rules_check(findings *found, span name) {
  if (!found->function->name && span_starts_with(name, "_"))
    findings_add(found, (finding_kind){CAUSE_NAME, release_all(), .remedy = renames_it},
                 "a name in the main graph may not start with '_'");
  if (span_find(name, '>') < name.size)
    findings_add(found,
                 (finding_kind){CAUSE_NAME, .releases = releases_before(first_with_namespaces)},
                 "a name may not contain '>'");
}

void name_rules_check_argument(findings *found, const char *name) {
  if (!name_is_legal(name))
    findings_add(found, (finding_kind){CAUSE_NAME, release_all(), .remedy = renames_it},
                 "the input's name has a character other than letters, digits and . _ / - >");
  name_rules_check(found, span_of(name));
}

/* Each span here lies within a C string, and ends at a separator or at the end of that. */
static bool is_index(span text) {
  return span_is(text, "*") || (text.size && strspn(text.data, "-0123456789") == text.size);
}

static bool is_short_type(span word) {
  static const char *const types[] = {"cpu", "gpu", "tpu"};
  for (size_t i = 0; i < COUNT_OF(types); i++)
    if (word.size == strlen(types[i]) && strncasecmp(word.data, types[i], word.size) == 0)
      return true;
  return false;
}

/* As tf.import_graph_def reads it. `types` counts the parts that give a type of device. */
static bool is_device_part(span part, int *types) {
  bool has_value = span_find(part, ':') < part.size;
  span key = span_take(&part, ':');
  if (!key.size) return true;
  if (span_is(key, "job")) return has_value && span_find(part, ':') == part.size;
  if (span_is(key, "replica") || span_is(key, "task")) return is_index(part);
  ++*types;
  if (!span_is(key, "device")) return is_short_type(key) && (!has_value || is_index(part));
  (void)span_take(&part, ':');
  return is_index(part);
}

void name_rules_check_device(findings *found, const char *device) {
  int types = 0;
  finding_kind what = {.cause = CAUSE_NAME};
  for (span rest = span_of(device); rest.size;) {
    span part = span_take(&rest, '/');
    if (strncasecmp(part.data, "tpu", strlen("tpu")) == 0) what.releases |= releases_before("1.15");
    if (!is_device_part(part, &types) || types > 1) what.releases = release_all();
  }
  findings_add(found, what, "'%.200s' is not the name of a device, such as /device:CPU:0", device);
}
