/* Writes a picture in Graphviz's DOT language. Labels are of its HTML-like kind. */
#include "inspect/describe.h"
#include "inspect/draw/picture.h"
#include "inspect/likely_shapes.h"
#include "inspect/roles.h"
#include "models/variables.h"
#include "support/escape.h"

enum { LINE_LIMIT = 56, TOOLTIP_LIMIT = 400, DETAIL_LIMIT = 4 };

/* With this many more arrows than boxes, Graphviz is told to settle for a rougher layout. */
enum { TANGLED_SURPLUS = 100 };

#define INPUT_COLOR "#cdeccd"
#define OUTPUT_COLOR "#cfe2ff"
#define DATA_COLOR "#eeeeee"
#define CONTROL_FLOW_COLOR "#ffe3b3"
#define CALL_COLOR "#e6d9f7"
#define SCOPE_COLOR "#dde7ee"
#define FAULT_COLOR "#ffc9c9"

typedef struct painter {
  arena *memory;
  const picture *drawing;
  writer out;
  writer line;    /* The next line of a label, unescaped. */
  writer escaped; /* Scratch. */
  size_t cluster_count;
  bool out_of_memory;
} painter;

/* Fit for a label or a quoted string: in both, Graphviz expands entities and backslashes. */
static void write_text(painter *self, span text) {
  self->escaped.size = 0;
  escape_for_terminal(&self->escaped, text);
  for (span rest = {self->escaped.data, self->escaped.size}; rest.size;
       rest = span_after(rest, 1)) {
    char character = rest.data[0];
    if (span_starts_with(rest, "\xEF\xBF\xBE") || span_starts_with(rest, "\xEF\xBF\xBF")) {
      writer_char(&self->out, '?'); /* XML forbids these two characters. */
      rest = span_after(rest, 2);
    } else if (strchr("&<>\"", character)) {
      writer_format(&self->out, "&#%d;", character);
    } else {
      writer_bytes(&self->out, character == '\\' ? "\\\\" : rest.data, character == '\\' ? 2 : 1);
    }
  }
}

/* Writes and empties `line`. */
static void write_line(painter *self, size_t limit) {
  span text = writer_contents(&self->line);
  writer part = {0};
  describe_part(&part, text.size ? text : span_of(" "), 0, limit);
  write_text(self, writer_contents(&part));
  self->out_of_memory |= part.failure != 0;
  writer_release(&part);
  self->line.size = 0;
}

static void add_detail(painter *self) {
  writer_text(&self->out, "<br/><font point-size=\"10\" color=\"#444444\">");
  write_line(self, LINE_LIMIT);
  writer_text(&self->out, "</font>");
}

static void start_box(painter *self, char kind, size_t id) {
  writer_format(&self->out, "%c%zu [label=<<b>", kind, id);
  write_line(self, LINE_LIMIT);
  writer_text(&self->out, "</b>");
}

static void end_box(painter *self, span full_name, const char *color, const char *more) {
  writer_text(&self->out, ">, tooltip=\"");
  /* Graphviz expands the backslashes of a tooltip twice, so that no escape is safe there. */
  if (span_find(full_name, '\\') == full_name.size) writer_span(&self->line, full_name);
  write_line(self, TOOLTIP_LIMIT);
  writer_format(&self->out, "\", fillcolor=\"%s\"%s];\n", color, more);
}

/* The end of a long name says more than its start. */
static void put_name(painter *self, span name, size_t limit) {
  describe_part(&self->line, name, name.size > limit ? name.size - limit + 3 : 0, limit);
}

static void put_stored_value(painter *self, const graph_node *node) {
  equality reader = {.memory = self->memory};
  const TensorProto *value = attr_as_tensor(attr_find(node->attrs, "value"));
  tensor_view view;
  value_type type = edge_type((graph_edge){.node = (graph_node *)node});
  if (node_is_variable(node)) self->out_of_memory |= !variable_type(self->memory, node, &type);
  if (value && tensor_read(&reader, value, &view))
    describe_tensor(&self->line, &view);
  else
    describe_type(&self->line, type);
  self->out_of_memory |= reader.out_of_memory;
}

/* `name` without the scopes that it shares with `reader`. */
static span relative_name(const char *name, const char *reader) {
  size_t shared = 0;
  for (size_t i = 0; name[i] && (name[i] == reader[i] || (name[i] == '/' && !reader[i])); i++) {
    if (name[i] == '/') shared = i + 1;
    if (!reader[i]) break;
  }
  return span_of(name + shared);
}

/* Counts a detail, and tells whether there is room for it. */
static bool fits(size_t *count) {
  return ++*count <= DETAIL_LIMIT;
}

/* Callees go first, since no edge leads to them. */
static void add_callees_and_operands(painter *self, const graph_node *node) {
  size_t count = 0;
  for (size_t i = 0; i < node->attrs.count; i++) {
    const AttrEntry *entry = node->attrs.entries[i];
    const AttrValue__ListValue *list = attr_as_list(entry->value);
    const NameAttrList *single = attr_as_func(entry->value);
    for (size_t j = 0; j < (single ? 1 : list->n_func); j++) {
      if (!fits(&count)) continue;
      writer_format(&self->line, "%s: @%s", entry->key, (single ? single : list->func[j])->name);
      add_detail(self);
    }
  }
  for (size_t i = 0; i < node->inputs.count; i++) {
    const graph_node *source = node->inputs.items[i].node;
    if (source->kind == NODE_MISSING || self->drawing->hosts[source->id] == source || !fits(&count))
      continue;
    while (source->inputs.count) source = source->inputs.items[0].node;
    put_name(self, relative_name(source->name, node->name), LINE_LIMIT / 2);
    writer_text(&self->line, " = ");
    put_stored_value(self, source);
    add_detail(self);
  }
  if (count <= DETAIL_LIMIT) return;
  writer_format(&self->line, "and %zu more", count - DETAIL_LIMIT);
  add_detail(self);
}

static void add_type(painter *self, graph_edge edge) {
  value_type type = edge_likely_type(self->memory, edge);
  if (type.dtype == DT(INVALID)) return;
  writer_text(&self->line, "\xE2\x86\x92 "); /* An arrow. */
  if (type.shape.ranked || type.subtype_count)
    describe_type(&self->line, type);
  else
    describe_dtype(&self->line, type.dtype);
  add_detail(self);
}

static void add_undrawn_controls(painter *self, const box *item) {
  size_t count = 0;
  for (size_t i = 0; i < item->nodes.count; i++)
    if (gathers_controls(item->nodes.items[i])) count += item->nodes.items[i]->controls.count;
  if (!count) return;
  describe_count(&self->line, count, "control input");
  writer_text(&self->line, ", not drawn");
  add_detail(self);
}

static const char *color_of(const graph_node *node) {
  node_role role = role_of(node);
  if (role == ROLE_INPUT) return INPUT_COLOR;
  if (role == ROLE_CONSTANT || role == ROLE_VARIABLE) return DATA_COLOR;
  switch (node->kind) {
  case NODE_OP: return span_ends_with(span_of(node->op), "PartitionedCall") ? CALL_COLOR : "white";
  case NODE_MISSING: return FAULT_COLOR;
  case NODE_CALL: return CALL_COLOR;
  default: return CONTROL_FLOW_COLOR;
  }
}

static void write_node_box(painter *self, const box *item, size_t prefix) {
  graph_node *node = item->nodes.items[0];
  node_role role = role_of(node);
  span name = span_after(span_of(node->name), prefix);
  writer_text(&self->line, node->kind == NODE_MISSING    ? "Missing"
                           : node->kind == NODE_ARGUMENT ? "Argument"
                                                         : node->op);
  start_box(self, 'n', item->id);
  if (!span_is(name, node->op)) {
    put_name(self, name, LINE_LIMIT);
    add_detail(self);
  }
  add_callees_and_operands(self, node);
  add_undrawn_controls(self, item);
  if (role == ROLE_CONSTANT || role == ROLE_VARIABLE) {
    put_stored_value(self, node);
    add_detail(self);
  } else if (!item->several_leave || node->kind == NODE_SWITCH) {
    add_type(self, item->leaving.node ? item->leaving : (graph_edge){.node = node});
  }
  end_box(self, span_of(node->name), color_of(node), "");
}

static void write_folded_box(painter *self, const box *item, size_t prefix) {
  histogram ops = {0};
  for (size_t i = 0; i < item->nodes.count; i++)
    self->out_of_memory |= !histogram_add(self->memory, &ops, item->nodes.items[i]->op, 1);
  histogram_sort(&ops);
  put_name(self, span_after(item->name, prefix), LINE_LIMIT - 1);
  writer_char(&self->line, '/');
  start_box(self, 'n', item->id);
  describe_count(&self->line, item->node_count, "node");
  for (size_t i = 0; i < ops.rows.count; i++) {
    const char *op = ops.rows.items[i].name;
    bool has_room = !i || self->line.size + strlen(op) + strlen(", , ...") <= LINE_LIMIT;
    writer_format(&self->line, "%s%s", i ? ", " : ": ", has_room ? op : "...");
    if (!has_room) break;
  }
  add_detail(self);
  add_undrawn_controls(self, item);
  if (item->leaving.node && !item->several_leave) add_type(self, item->leaving);
  end_box(self, item->name, SCOPE_COLOR, ", penwidth=2");
}

/* `prefix` is how much of each name the clusters around it show. */
static void write_scope(painter *self, const scope *group, size_t prefix, size_t depth) {
  bool is_cluster =
      group->path.size && group->box_count > 1 && (group->boxes.count || group->scopes.count > 1);
  if (is_cluster) {
    writer_spaces(&self->out, 2 * depth++);
    writer_format(&self->out, "subgraph cluster_%zu { label=<", self->cluster_count++);
    put_name(self, (span){group->path.data + prefix, group->path.size - prefix - 1}, LINE_LIMIT);
    write_line(self, LINE_LIMIT);
    writer_format(&self->out, ">; fillcolor=\"%s\";\n", depth % 2 ? "#ffffff" : "#f5f7f9");
    prefix = group->path.size;
  }
  for (size_t i = 0; i < group->boxes.count; i++) {
    const box *item = group->boxes.items[i];
    writer_spaces(&self->out, 2 * depth);
    (item->nodes.count == 1 ? write_node_box : write_folded_box)(self, item, prefix);
  }
  for (size_t i = 0; i < group->scopes.count; i++)
    write_scope(self, group->scopes.items[i], prefix, depth);
  if (!is_cluster) return;
  writer_spaces(&self->out, 2 * depth - 2);
  writer_text(&self->out, "}\n");
}

static void write_arrow(painter *self, const arrow *item, char kind, size_t to) {
  writer *out = &self->out;
  const char *separator = " [";
  /* Given backwards, an edge that closes a loop leaves the layout without a cycle. */
  writer_format(out, "  n%zu -> %c%zu", item->closes_loop ? to : item->from->id, kind,
                item->closes_loop ? item->from->id : to);
  if (item->is_control) {
    writer_text(out, " [style=dashed");
    separator = ", ";
  } else if (item->from->nodes.count == 1 && (item->edge.port || item->from->several_leave ||
                                              item->edge.node->kind == NODE_SWITCH)) {
    if (item->edge.node->kind == NODE_SWITCH && item->edge.port < 2)
      writer_text(&self->line, item->edge.port ? "true" : "false");
    else if (edge_port_name(item->edge))
      writer_text(&self->line, edge_port_name(item->edge));
    else
      writer_uint(&self->line, item->edge.port);
    writer_text(out, " [label=\" ");
    write_line(self, LINE_LIMIT);
    writer_char(out, '"');
    separator = ", ";
  }
  if (item->closes_loop) {
    writer_format(out, "%sdir=back, weight=0, color=\"#d97706\"", separator);
    separator = ", ";
  }
  writer_text(out, *separator == ',' ? "];\n" : ";\n");
}

static void write_result(painter *self, size_t id, const char *name, graph_edge source,
                         bool is_control) {
  writer_text(&self->out, "  ");
  writer_text(&self->line, is_control ? "Must run" : "Result");
  start_box(self, 'r', id);
  put_name(self, span_of(name), LINE_LIMIT);
  add_detail(self);
  bool is_missing = source.node->kind == NODE_MISSING;
  end_box(self, span_of(name), is_missing ? FAULT_COLOR : OUTPUT_COLOR, "");
  if (is_missing) return;
  arrow link = {self->drawing->box_of[source.node->id], .edge = source, .is_control = is_control};
  write_arrow(self, &link, 'r', id);
}

static void write_picture(painter *self) {
  const picture *drawing = self->drawing;
  const graph_function *function = drawing->function;
  writer_text(&self->out, "digraph \"");
  writer_text(&self->line, function->name ? function->name : "main");
  write_line(self, TOOLTIP_LIMIT);
  writer_text(&self->out,
              "\" {\n"
              "  graph [fontname=Helvetica, fontsize=12, labeljust=l, style=\"rounded,filled\", "
              "color=\"#9aa7b1\", newrank=true, nodesep=0.3, ranksep=0.3];\n"
              "  node [fontname=Helvetica, fontsize=12, shape=box, style=\"rounded,filled\", "
              "color=\"#55626d\", height=0.3];\n"
              "  edge [fontname=Helvetica, fontsize=10, color=\"#55626d\", arrowsize=0.7];\n");
  if (drawing->arrows.count > drawing->box_count + TANGLED_SURPLUS)
    writer_text(&self->out, "  graph [nslimit=3, mclimit=0.3];\n");
  write_scope(self, &drawing->root, 0, 1);
  for (size_t i = 0; i < drawing->arrows.count; i++)
    write_arrow(self, &drawing->arrows.items[i], 'n', drawing->arrows.items[i].to->id);
  for (size_t i = 0; i < function->results.count; i++)
    write_result(self, i, function->results.items[i].name, function->results.items[i].source,
                 false);
  for (size_t i = 0; i < function->control_results.count; i++) {
    const graph_control_result *result = &function->control_results.items[i];
    write_result(self, function->results.count + i, result->name,
                 (graph_edge){.node = result->node}, true);
  }
  writer_text(&self->out, "}\n");
}

graphferry_status picture_write_dot(arena *memory, const picture *drawing, graphferry_sink sink,
                                    graphferry_error *error) {
  painter self = {.memory = memory, .drawing = drawing, .out = {.sink = sink}};
  write_picture(&self);
  graphferry_status status = self.out_of_memory ? error_no_memory(error) : GRAPHFERRY_OK;
  status = writer_close(&self.escaped, writer_close(&self.line, status, error), error);
  return writer_close(&self.out, status, error);
}
