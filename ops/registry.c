#include "ops/registry.h"

#include <stdio.h>

#include "proto/text.h"
#include "support/embed.h"
#include "support/suggest.h"

/* One OpRecord a line, sorted by name. Each line starts with LINE_START, then the name. */
EMBED_FILE(op_table, "ops/op_table.txt")
#define LINE_START "def { name: \""

/* Stands in the map for a name that the table lacks. */
static const op_info unknown_op;

static span first_line(span text) {
  return (span){text.data, span_find(text, '\n')};
}

static span name_in(span line) {
  span rest = span_after(line, strlen(LINE_START));
  return (span){rest.data, span_find(rest, '"')};
}

static int compare_names(span a, span b) {
  int order = memcmp(a.data, b.data, a.size < b.size ? a.size : b.size);
  return order ? order : (a.size > b.size) - (a.size < b.size);
}

/* The table's line for an op, or an empty one. */
static span find_line(span name) {
  span lines = op_table();
  while (lines.size > 0 && name.size > 0) {
    const char *newline = memrchr(lines.data, '\n', lines.size / 2);
    size_t start = newline ? (size_t)(newline - lines.data) + 1 : 0;
    span line = first_line(span_after(lines, start));
    int order = compare_names(name, name_in(line));
    if (order == 0) return line;
    lines = order < 0 ? (span){lines.data, start} : span_after(lines, start + line.size + 1);
  }
  return (span){0};
}

static graphferry_status parse_line(arena *memory, span line, const op_info **out,
                                    graphferry_error *error) {
  ProtobufCMessage *message = NULL;
  TRY(text_decode(memory, &op_record__descriptor, line, NULL, &message, error));
  op_info *op = ARENA_NEW(memory, op_info);
  TRY_ALLOC(error, op);
  op->record = (const OpRecord *)message;
  op->def = op->record->def;
  *out = op;
  return GRAPHFERRY_OK;
}

graphferry_status op_registry_find(op_registry *registry, span name, const op_info **out,
                                   graphferry_error *error) {
  *out = NULL;
  const op_info *op = string_map_get(&registry->ops, name);
  if (!op) {
    op = &unknown_op;
    span line = find_line(name);
    if (line.size > 0) TRY(parse_line(registry->memory, line, &op, error));
    void **slot = string_map_slot_copying(registry->memory, &registry->ops, name);
    TRY_ALLOC(error, slot);
    *slot = (void *)op;
  }
  if (op != &unknown_op) *out = op;
  return GRAPHFERRY_OK;
}

/* `attrs` maps the names of the op's attributes to their definitions. */
static graphferry_status check_attr_use(const string_map *attrs, const ArgDef *arg,
                                        const char *name, const char *type,
                                        graphferry_error *error) {
  if (!*name) return GRAPHFERRY_OK;
  const AttrDef *attr = string_map_get(attrs, span_of(name));
  if (!attr) {
    return error_set(error, GRAPHFERRY_INVALID_GRAPH,
                     "argument '%s' uses attribute '%s', which the op does not declare", arg->name,
                     name);
  }
  if (text_equal(attr->type, type)) return GRAPHFERRY_OK;
  return error_set(error, GRAPHFERRY_INVALID_GRAPH,
                   "argument '%s' needs attribute '%s' to be of type '%s', not '%s'", arg->name,
                   name, type, attr->type);
}

static graphferry_status check_arguments(const string_map *attrs, ArgDef *const *args, size_t count,
                                         graphferry_error *error) {
  for (size_t i = 0; i < count; i++) {
    const ArgDef *arg = args[i];
    int types = (arg->type != DATA_TYPE__DT_INVALID) + !!*arg->type_attr + !!*arg->type_list_attr;
    if (types != 1) {
      return error_set(error, GRAPHFERRY_INVALID_GRAPH,
                       "argument '%s' needs exactly one of type, type_attr and type_list_attr",
                       arg->name);
    }
    if (*arg->number_attr && *arg->type_list_attr) {
      return error_set(error, GRAPHFERRY_INVALID_GRAPH,
                       "argument '%s' cannot have both number_attr and type_list_attr", arg->name);
    }
    TRY(check_attr_use(attrs, arg, arg->type_attr, "type", error));
    TRY(check_attr_use(attrs, arg, arg->number_attr, "int", error));
    TRY(check_attr_use(attrs, arg, arg->type_list_attr, "list(type)", error));
  }
  return GRAPHFERRY_OK;
}

graphferry_status op_check_attr_count(const OpDef *def, graphferry_error *error) {
  enum { DECLARED_ATTR_LIMIT = 256 };
  if (def->n_attr <= DECLARED_ATTR_LIMIT) return GRAPHFERRY_OK;
  return error_set(error, GRAPHFERRY_TOO_LARGE, "it declares more than %d attributes, the limit",
                   DECLARED_ATTR_LIMIT);
}

static graphferry_status check_op(arena *memory, const OpDef *def, graphferry_error *error) {
  TRY(op_check_attr_count(def, error));
  string_map attrs = {0};
  for (size_t i = 0; i < def->n_attr; i++) {
    void **slot = string_map_slot(memory, &attrs, span_of(def->attr[i]->name));
    TRY_ALLOC(error, slot);
    if (*slot) {
      return error_set(error, GRAPHFERRY_INVALID_GRAPH, "attribute '%s' is declared twice",
                       def->attr[i]->name);
    }
    *slot = def->attr[i];
  }
  TRY(check_arguments(&attrs, def->input_arg, def->n_input_arg, error));
  return check_arguments(&attrs, def->output_arg, def->n_output_arg, error);
}

static graphferry_status add_op(op_registry *registry, const OpDef *def, graphferry_error *error) {
  span name = span_of(def->name);
  const op_info *known = string_map_get(&registry->ops, name);
  if ((known && known != &unknown_op) || find_line(name).size > 0) return GRAPHFERRY_OK;
  TRY(check_op(registry->memory, def, error));
  op_info *op = ARENA_NEW(registry->memory, op_info);
  TRY_ALLOC(error, op);
  op->def = def;
  TRY_ALLOC(error, string_map_put(registry->memory, &registry->ops, name, op));
  return GRAPHFERRY_OK;
}

graphferry_status op_registry_add(op_registry *registry, const OpList *list,
                                  graphferry_error *error) {
  for (size_t i = 0; i < list->n_op; i++) {
    const OpDef *def = list->op[i];
    if (!*def->name) {
      return error_set(error, GRAPHFERRY_INVALID_GRAPH, "op %zu of the op list has no name", i + 1);
    }
    graphferry_status status = add_op(registry, def, error);
    if (status != GRAPHFERRY_OK) {
      return error_prefix(error, status, "definition of op '%s'", def->name);
    }
  }
  return GRAPHFERRY_OK;
}

const char *op_registry_suggest(arena *memory, span name) {
  suggestion search = {.typed = name};
  char candidates[2][128]; /* The best so far stays in one while the other is tried. */
  for (span lines = op_table(); lines.size > 0;) {
    span line = first_line(lines);
    char *candidate = candidates[search.best == candidates[0]];
    (void)snprintf(candidate, sizeof candidates[0], "%.*s", SPAN_FORMAT(name_in(line)));
    suggestion_offer(&search, candidate);
    lines = span_after(lines, line.size + 1);
  }
  return search.best ? arena_text(memory, span_of(search.best)) : NULL;
}

const AttrDef *op_find_attr(const OpDef *def, const char *name) {
  for (size_t i = 0; i < def->n_attr; i++) {
    if (text_equal(def->attr[i]->name, name)) return def->attr[i];
  }
  return NULL;
}

static bool is_listed(char *const *names, size_t count, span name) {
  for (size_t i = 0; i < count; i++) {
    if (span_is(name, names[i])) return true;
  }
  return false;
}

bool op_attr_is_derived(const op_info *op, const char *name) {
  return op && op->record && is_listed(op->record->derived, op->record->n_derived, span_of(name));
}

bool op_attr_is_property(const op_info *op, span name) {
  return op && op->record && is_listed(op->record->property, op->record->n_property, name);
}
