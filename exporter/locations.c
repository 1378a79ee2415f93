/* Node names and debug info, from locations. */
#include "exporter/state.h"
#include "graph/names.h"

/* Locations share their parts, so a small one can spell an enormous name. */
enum { NAME_PART_LIMIT = 1024 };

static MlirLocation without_callers(MlirLocation location) {
  while (mlirLocationIsACallSite(location)) location = mlirLocationCallSiteGetCallee(location);
  return location;
}

span location_text(const exporter *ex, MlirLocation location) {
  location = without_callers(location);
  if (!mlirLocationIsAName(location)) return (span){0};
  return location_name(ex->options->tables, ex->op, location);
}

/* "node" of "node@function". */
static span node_part(span text) {
  return (span){text.data, span_find(text, '@')};
}

static bool is_label(span text) {
  return span_ends_with(node_part(text), ":");
}

span argument_name(MlirLocation location) {
  if (mlirLocationIsAFused(location) && mlirLocationFusedGetNumLocations(location) == 1)
    mlirLocationFusedGetLocations(location, &location);
  return mlirLocationIsAName(location) ? identifier_text(mlirLocationNameGetName(location))
                                       : (span){0};
}

static bool append_members(arena *memory, MlirLocation fused, location_list *list) {
  size_t count = mlirLocationFusedGetNumLocations(fused);
  if (!VECTOR_RESERVE(memory, list, list->count + count)) return false;
  mlirLocationFusedGetLocations(fused, list->items + list->count);
  list->count += count;
  return true;
}

graphferry_status join_location_names(exporter *ex, MlirLocation location, span *out) {
  writer *joined = &ex->conv.text;
  location_list waiting = {0};
  size_t parts = 0, named = 0;
  joined->size = 0;
  TRY_ALLOC(ex->error, VECTOR_PUSH(ex->scratch, &waiting, location));
  for (size_t step = 0; waiting.count && step < NAME_PART_LIMIT; step++) {
    location = without_callers(waiting.items[--waiting.count]);
    if (mlirLocationIsAFused(location)) {
      size_t first = waiting.count;
      TRY_ALLOC(ex->error, append_members(ex->scratch, location, &waiting));
      for (size_t low = first, high = waiting.count; low + 1 < high; low++) {
        MlirLocation member = waiting.items[--high];
        waiting.items[high] = waiting.items[low];
        waiting.items[low] = member;
      }
      continue;
    }
    span text = location_text(ex, location);
    if (is_label(text)) continue;
    if (parts++) writer_char(joined, ';');
    writer_span(joined, node_part(text));
    named += node_part(text).size > 0;
  }
  *out = named ? writer_contents(joined) : span_of("");
  return writer_finish(joined, ex->error);
}

/* Whether the members are a label and then names, as import writes them. */
static bool is_imported_form(const exporter *ex, location_list members, span label, span name) {
  /* An op, or a function, may have an '@' in its name. */
  if (members.count < 2 || (!span_ends_with(label, ":") && !is_label(label))) return false;
  for (size_t i = 1; i < members.count; i++) {
    span node = node_part(i + 1 < members.count ? location_text(ex, members.items[i]) : name);
    if (!node.size || span_ends_with(node, ":")) return false;
  }
  return true;
}

static graphferry_status append_text(exporter *ex, span text, char **items, size_t *count) {
  return converter_copy_name(&ex->conv, text, (const char **)&items[(*count)++]);
}

graphferry_status read_origins(exporter *ex, const MlirLocation *members, size_t count,
                               NodeDef *extra) {
  NodeDef__ExperimentalDebugInfo *origins =
      message_new(ex->memory, &node_def__experimental_debug_info__descriptor);
  TRY_ALLOC(ex->error, extra->experimental_debug_info = origins);
  origins->original_node_names = ARENA_ARRAY(ex->memory, char *, count);
  origins->original_func_names = ARENA_ARRAY(ex->memory, char *, count);
  TRY_ALLOC(ex->error, origins->original_node_names && origins->original_func_names);
  for (size_t i = 0; i < count; i++) {
    span text = location_text(ex, members[i]), node = node_part(text);
    TRY(append_text(ex, node, origins->original_node_names, &origins->n_original_node_names));
    if (node.size < text.size)
      TRY(append_text(ex, span_after(text, node.size + 1), origins->original_func_names,
                      &origins->n_original_func_names));
  }
  return GRAPHFERRY_OK;
}

graphferry_status location_members(exporter *ex, MlirLocation location, location_list *out) {
  ex->members.count = 0;
  TRY_ALLOC(ex->error, mlirLocationIsAFused(location)
                           ? append_members(ex->scratch, location, &ex->members)
                           : VECTOR_PUSH(ex->scratch, &ex->members, location));
  *out = ex->members;
  return GRAPHFERRY_OK;
}

static graphferry_status set_name(exporter *ex, exported_node *made, span name) {
  char *copy = arena_text(ex->memory, name);
  if (copy && (strlen(copy) < name.size || !name_is_legal(copy)))
    copy = name_legalize(ex->memory, name);
  TRY_ALLOC(ex->error, made->node.name = copy);
  return GRAPHFERRY_OK;
}

/* TensorFlow keeps names that start with an underscore for itself. */
static span without_underscores(span name) {
  while (span_starts_with(name, "_")) name = span_after(name, 1);
  return name;
}

graphferry_status name_after_op(exporter *ex, exported_node *made) {
  return set_name(ex, made, without_underscores(span_of(made->node.op)));
}

graphferry_status read_node_location(exporter *ex, MlirLocation location, exported_node *made,
                                     NodeDef *extra) {
  location_list members;
  TRY(location_members(ex, location, &members));
  size_t count = members.count;
  span label = count ? location_text(ex, members.items[0]) : (span){0};
  span name = count ? location_text(ex, members.items[count - 1]) : label;
  made->anonymous = false;
  made->replaces_op = label.size > 1 && span_ends_with(label, ":") &&
                      !span_is((span){label.data, label.size - 1}, made->node.op);
  if (notes_have(made->notes, NOTE_VERBATIM) && name.size)
    return converter_copy_name(&ex->conv, name, &made->node.name);
  if (is_imported_form(ex, members, label, name)) {
    if (count > 2) TRY(read_origins(ex, members.items + 1, count - 2, extra));
    return set_name(ex, made, node_part(name));
  }
  TRY(join_location_names(ex, location, &name));
  made->anonymous = !name.size;
  return name.size ? set_name(ex, made, without_underscores(name)) : name_after_op(ex, made);
}
