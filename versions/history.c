#include "versions/history.h"

#include "proto/op_history.pb-c.h"
#include "proto/text.h"
#include "support/embed.h"

/* One OpHistory a line, for each op that has changed. Each starts with LINE_START and the name. */
EMBED_FILE(history_table, "versions/history.txt")
#define LINE_START "name: \""

static bool index_lines(op_history *history) {
  for (span rest = history_table(); rest.size; rest = span_after(rest, span_find(rest, '\n') + 1)) {
    span name = span_after(rest, strlen(LINE_START));
    name.size = span_find(name, '"');
    if (!string_map_put(history->memory, &history->lines, name, rest.data)) return false;
  }
  return true;
}

static AttrDef *without_types(arena *memory, const AttrDef *attr, const OpChange__Types *types) {
  const AttrValue__ListValue *before = attr_as_list(attr->allowed_values);
  AttrDef *copy = message_shallow_copy(memory, &attr->base);
  AttrValue *allowed = attr_new(memory, ATTR_KIND(LIST));
  DataType *kept = ARENA_ARRAY(memory, DataType, before->n_type);
  if (!copy || !allowed || !kept) return NULL;
  for (size_t i = 0; i < before->n_type; i++) {
    bool is_gone = false;
    for (size_t j = 0; j < types->n_type; j++) is_gone |= types->type[j] == before->type[i];
    if (!is_gone) kept[allowed->list->n_type++] = before->type[i];
  }
  allowed->list->type = kept;
  copy->allowed_values = allowed;
  return copy;
}

/* Appends to `def` what the change leaves of `attr`. */
static bool copy_attr(arena *memory, const OpChange *change, AttrDef *attr, OpDef *def) {
  for (size_t i = 0; i < change->n_lacks; i++)
    if (text_equal(change->lacks[i], attr->name)) return true;
  for (size_t i = 0; i < change->n_attr; i++)
    if (text_equal(change->attr[i]->name, attr->name)) attr = change->attr[i];
  for (size_t i = 0; attr && i < change->n_disallows; i++)
    if (text_equal(change->disallows[i]->attr, attr->name))
      attr = without_types(memory, attr, change->disallows[i]);
  def->attr[def->n_attr++] = attr;
  return attr != NULL;
}

static bool apply_change(arena *memory, const OpChange *change, const OpDef **def) {
  const OpDef *newer = *def;
  *def = change->def;
  if (change->absent || change->def || !newer) return true;
  OpDef *older = message_shallow_copy(memory, &newer->base);
  if (!older) return false;
  older->attr = ARENA_ARRAY(memory, AttrDef *, newer->n_attr);
  older->n_attr = 0;
  *def = older;
  for (size_t i = 0; i < newer->n_attr; i++)
    if (!older->attr || !copy_attr(memory, change, newer->attr[i], older)) return false;
  return true;
}

static graphferry_status read_revisions(op_history *history, span name, revision_list *revisions,
                                        graphferry_error *error) {
  const op_info *op;
  TRY(op_registry_find(history->registry, name, &op, error));
  const OpDef *def = op && op->record ? op->def : NULL;
  bool is_plugin = op && !def && history->plugins && string_map_get(history->plugins, name);
  const OpDef *added = is_plugin ? op->def : NULL;
  const char *line = string_map_get(&history->lines, name);
  ProtobufCMessage *message;
  TRY(text_decode(history->memory, &op_history__descriptor,
                  line ? (span){line, strcspn(line, "\n")} : span_of(""), NULL, &message, error));
  const OpHistory *record = (const OpHistory *)message;
  size_t next = 0;
  for (release_id id = release_count; id-- > 0;) {
    bool changes =
        next < record->n_change && text_equal(record->change[next]->up_to, release_table[id].name);
    if (changes) TRY_ALLOC(error, apply_change(history->memory, record->change[next++], &def));
    if (changes || !revisions->count)
      TRY_ALLOC(error,
                VECTOR_PUSH(history->memory, revisions, (op_revision){.def = def ? def : added}));
    if (release_has_op_list(id)) revisions->items[revisions->count - 1].releases |= release_bit(id);
  }
  return GRAPHFERRY_OK;
}

graphferry_status history_find(op_history *history, const char *op, const revision_list **out,
                               graphferry_error *error) {
  span name = span_of(op);
  *out = string_map_get(&history->revisions, name);
  if (*out) return GRAPHFERRY_OK;
  if (!history->lines.count) TRY_ALLOC(error, index_lines(history));
  revision_list *revisions = ARENA_NEW(history->memory, revision_list);
  TRY_ALLOC(error, revisions);
  TRY(read_revisions(history, name, revisions, error));
  TRY_ALLOC(error, string_map_put(history->memory, &history->revisions, name, revisions));
  *out = revisions;
  return GRAPHFERRY_OK;
}

const AttrDef *history_find_attr(const revision_list *revisions, const char *name) {
  for (size_t i = 0; i < revisions->count; i++) {
    const AttrDef *attr =
        revisions->items[i].def ? op_find_attr(revisions->items[i].def, name) : NULL;
    if (attr) return attr;
  }
  return NULL;
}
