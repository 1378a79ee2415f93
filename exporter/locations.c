/* Node names and debug info, from locations. */
#include "exporter/state.h"
#include "graph/names.h"

/* Locations share their parts, so a small one can spell an enormous name. */
enum { NAME_PART_LIMIT = 1024 };

typedef VECTOR(MlirLocation) location_list;

static MlirLocation without_callers(MlirLocation location) {
  while (mlirLocationIsACallSite(location)) location = mlirLocationCallSiteGetCallee(location);
  return location;
}

/* The whole text of a name location, or of the one that is called; `data` is NULL for others. */
static span member_text(const exporter *ex, MlirLocation location) {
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

/* TensorFlow's rule: every name in the location, depth first, with ";" between. */
static graphferry_status join_names(exporter *ex, MlirLocation location, span *out) {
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
    span text = member_text(ex, location);
    if (is_label(text)) continue;
    if (parts++) writer_char(joined, ';');
    writer_span(joined, node_part(text));
    named += node_part(text).size > 0;
  }
  *out = named ? writer_contents(joined) : span_of("");
  return writer_finish(joined, ex->error);
}

/* Whether the members are a label and then names, as import writes them. */
static bool is_imported_form(const exporter *ex, const MlirLocation *members, size_t count) {
  if (count < 2) return false;
  span label = member_text(ex, members[0]); /* An op, or a function, may have an '@' in its name. */
  if (!is_label(label) && !span_ends_with(label, ":")) return false;
  for (size_t i = 1; i < count; i++) {
    span text = member_text(ex, members[i]);
    if (!node_part(text).size || is_label(text)) return false;
  }
  return true;
}

static graphferry_status append_text(exporter *ex, span text, char **items, size_t *count) {
  return converter_copy_name(&ex->conv, text, (const char **)&items[(*count)++]);
}

static graphferry_status read_origins(exporter *ex, const MlirLocation *members, size_t count,
                                      NodeDef *extra) {
  NodeDef__ExperimentalDebugInfo *origins =
      message_new(ex->memory, &node_def__experimental_debug_info__descriptor);
  TRY_ALLOC(ex->error, extra->experimental_debug_info = origins);
  origins->original_node_names = ARENA_ARRAY(ex->memory, char *, count);
  origins->original_func_names = ARENA_ARRAY(ex->memory, char *, count);
  TRY_ALLOC(ex->error, origins->original_node_names && origins->original_func_names);
  for (size_t i = 0; i < count; i++) {
    span text = member_text(ex, members[i]), node = node_part(text);
    TRY(append_text(ex, node, origins->original_node_names, &origins->n_original_node_names));
    if (node.size < text.size)
      TRY(append_text(ex, span_after(text, node.size + 1), origins->original_func_names,
                      &origins->n_original_func_names));
  }
  return GRAPHFERRY_OK;
}

/* TensorFlow's exporter fills debug info only from call sites: from the members of a fused location
 * but the last, or from a lone one that is named other than its node. */
static graphferry_status read_origins_as_tensorflow(exporter *ex, const MlirLocation *members,
                                                    size_t count, bool is_fused,
                                                    const graph_node *node, NodeDef *extra) {
  location_list called = {0};
  for (size_t i = 0; i + is_fused < count; i++) {
    span text = member_text(ex, members[i]);
    if (mlirLocationIsACallSite(members[i]) && text.data && !span_is(text, node->name))
      TRY_ALLOC(ex->error, VECTOR_PUSH(ex->scratch, &called, members[i]));
  }
  return read_origins(ex, called.items, called.count, extra);
}

static graphferry_status set_name(exporter *ex, exported_node *made, span name) {
  made->anonymous = !name.size;
  if (made->anonymous) name = ex->options->as_tensorflow ? made->mlir_name : span_of(made->node.op);
  char *copy = arena_text(ex->memory, name);
  TRY_ALLOC(ex->error, made->node.name = copy);
  if (ex->options->as_tensorflow || strlen(copy) < name.size || !name_is_legal(copy))
    TRY_ALLOC(ex->error, made->node.name = name_legalize(ex->memory, name));
  return GRAPHFERRY_OK;
}

graphferry_status read_node_location(exporter *ex, MlirLocation location, exported_node *made,
                                     NodeDef *extra, span *label) {
  bool is_fused = mlirLocationIsAFused(location);
  size_t count = is_fused ? mlirLocationFusedGetNumLocations(location) : 1;
  MlirLocation few[4] = {location};
  MlirLocation *members =
      count <= COUNT_OF(few) ? few : ARENA_ARRAY(ex->scratch, MlirLocation, count);
  TRY_ALLOC(ex->error, members);
  if (is_fused) mlirLocationFusedGetLocations(location, members);

  span first = count ? member_text(ex, members[0]) : (span){0};
  span name = count ? member_text(ex, members[count - 1]) : first;
  *label = span_ends_with(first, ":") ? (span){first.data, first.size - 1} : span_of("");
  if (notes_have(made->notes, NOTE_VERBATIM) && name.size)
    return converter_copy_name(&ex->conv, name, &made->node.name);
  if (!ex->options->as_tensorflow && is_imported_form(ex, members, count)) {
    if (count > 2) TRY(read_origins(ex, members + 1, count - 2, extra));
    return set_name(ex, made, node_part(name));
  }
  TRY(join_names(ex, location, &name));
  TRY(set_name(ex, made, name));
  if (!ex->options->as_tensorflow) return GRAPHFERRY_OK;
  return read_origins_as_tensorflow(ex, members, count, is_fused, &made->node, extra);
}
