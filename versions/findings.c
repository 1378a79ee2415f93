#include "versions/findings.h"

#include <stdarg.h>
#include <stdio.h>

static const char *const cause_names[CAUSE_COUNT] = {
    [CAUSE_MODEL] = "model",
    [CAUSE_VERSION] = "version-stamp",
    [CAUSE_STRUCTURE] = "broken-graph",
    [CAUSE_MISSING_FUNCTION] = "missing-function",
    [CAUSE_MISSING_OP] = "missing-op",
    [CAUSE_RETIRED_OP] = "retired-op",
    [CAUSE_UNKNOWN_ATTR] = "unknown-attribute",
    [CAUSE_MISSING_ATTR] = "missing-attribute",
    [CAUSE_ATTR_VALUE] = "attribute-value",
    [CAUSE_TYPE] = "type",
    [CAUSE_REF] = "ref-mismatch",
    [CAUSE_NAME] = "illegal-name",
    [CAUSE_SHAPE] = "shape",
    [CAUSE_STALE_ATTR] = "stale-hint",
    [CAUSE_KERNEL] = "missing-kernel",
    [CAUSE_QUIRK] = "quirk",
};

static merged_finding *find_or_make(findings *found, finding_kind what, const char *message) {
  void **slot =
      string_map_slot_copying(found->memory, &found->by_message[what.is_warning], span_of(message));
  if (!slot || *slot) return slot ? *slot : NULL;
  merged_finding *made = ARENA_NEW(found->memory, merged_finding);
  if (!made) return NULL;
  *made = (merged_finding){.kind = what, .message = arena_text(found->memory, span_of(message))};
  if (!made->message || !VECTOR_PUSH(found->memory, &found->by_cause[what.cause], made))
    return NULL;
  return *slot = made;
}

static bool add_place(findings *found, merged_finding *to) {
  const graph_function *function = found->function;
  const graph_node *node = found->node;
  if (!function || (!node && !function->name)) return true;
  graphferry_place place = {function->name, NULL, NULL, function->position};
  if (node) place = (graphferry_place){function->name, node->name, node->op, node->position};
  /* Several revisions of an op may give the same finding for one node. */
  const void *subject = node ? (const void *)node : function;
  if (to->last_subject == subject) return true;
  to->last_subject = subject;
  return VECTOR_PUSH(found->memory, &to->places, place);
}

void findings_add(findings *found, finding_kind what, const char *format, ...) {
  if (!what.is_exact) what.releases = releases_with_neighbours(what.releases);
  if (!(what.releases & found->considered)) return;
  found->added++;
  what.is_warning |= found->is_unreached;
  if (!what.is_warning) found->refusing |= what.releases;
  if (!found->memory) return;

  char message[800];
  size_t start = (size_t)snprintf(message, sizeof message, "%s",
                                  found->is_unreached ? "in a function that nothing calls, " : "");
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(message + start, sizeof message - start, format, arguments);
  va_end(arguments);
  merged_finding *merged = find_or_make(found, what, message);
  if (merged) merged->kind.releases |= what.releases;
  if (!merged || !add_place(found, merged)) found->out_of_memory = true;
}

bool findings_publish(const findings *found, graphferry_check *out) {
  size_t total = 0;
  for (finding_cause cause = 0; cause < CAUSE_COUNT; cause++) total += found->by_cause[cause].count;
  graphferry_finding *list = ARENA_ARRAY(found->memory, graphferry_finding, total);
  if (!list || found->out_of_memory) return false;
  out->findings = list;
  out->finding_count = total;
  for (finding_cause cause = 0; cause < CAUSE_COUNT; cause++) {
    for (size_t i = 0; i < found->by_cause[cause].count; i++, list++) {
      const merged_finding *from = found->by_cause[cause].items[i];
      *list = (graphferry_finding){
          .cause = cause_names[cause],
          .message = from->message,
          .remedy = from->kind.remedy,
          .releases = release_set_text(found->memory, from->kind.releases),
          .blocks = !from->kind.is_warning,
          .places = from->places.items,
          .place_count = from->places.count,
      };
      if (!list->releases) return false;
    }
  }
  return true;
}

void tell_change(const graphferry_listener *listener, const graph_function *function,
                 const graph_node *node, const char *format, ...) {
  graphferry_error note = {0};
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(note.message, sizeof note.message, format, arguments);
  va_end(arguments);
  (void)graph_blame(&note, GRAPHFERRY_OK, function, node);
  listener_tell(listener, GRAPHFERRY_SEVERITY_NOTE, note.position, "%s", note.message);
}
