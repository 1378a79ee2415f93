/* Differences as text in the unified style, or as JSON. */
#include "inspect/diff/comparison.h"
#include "support/escape.h"
#include "support/json.h"

#define BOLD "\033[1m"
#define RED "\033[31m"
#define GREEN "\033[32m"
#define CYAN "\033[36m"
#define PLAIN "\033[0m"

typedef struct printer {
  writer *out;
  bool colored;
} printer;

static void start_line(printer self, const char *color, const char *mark) {
  if (self.colored) writer_text(self.out, color);
  writer_text(self.out, mark);
}

static void end_line(printer self) {
  writer_text(self.out, self.colored ? PLAIN "\n" : "\n");
}

static void write_escaped(printer self, const char *before, const char *text) {
  writer_text(self.out, before);
  escape_for_terminal(self.out, span_of(text));
}

static const char *either(const char *const names[2]) {
  return names[0] ? names[0] : names[1];
}

static bool was_renamed(const char *const names[2]) {
  return names[0] && names[1] && !text_equal(names[0], names[1]);
}

static void write_names(printer self, const char *noun, const char *const names[2]) {
  write_escaped(self, noun, either(names));
  if (was_renamed(names)) write_escaped(self, " -> ", names[1]);
}

static bool in_both(const char *const names[2]) {
  return names[0] && names[1];
}

/* A node or function that only one graph has is a line under its parent's heading. Differences at
 * one place share its very strings. */
static bool share_heading(const graphferry_difference *a, const graphferry_difference *b) {
  return a->in_model == b->in_model &&
         (in_both(a->function) ? a->function[0] : NULL) ==
             (in_both(b->function) ? b->function[0] : NULL) &&
         (in_both(a->node) ? a->node[0] : NULL) == (in_both(b->node) ? b->node[0] : NULL);
}

static void write_heading(printer self, const graphferry_difference *item) {
  start_line(self, CYAN, "@@ ");
  if (in_both(item->function)) {
    write_names(self, "function ", item->function);
    if (was_renamed(item->function) && item->caller) {
      write_escaped(self, " (called by ", item->caller);
      writer_char(self.out, ')');
    }
  }
  if (in_both(item->node)) {
    write_names(self, in_both(item->function) ? ", node " : "node ", item->node);
    write_escaped(self, " (", item->op);
    writer_char(self.out, ')');
  } else if (!in_both(item->function)) {
    writer_text(self.out, item->in_model ? "model" : "graph");
  }
  writer_text(self.out, " @@");
  end_line(self);
}

static void write_side(printer self, const graphferry_difference *item, int side) {
  if (!item->value[side]) return;
  start_line(self, side ? GREEN : RED, side ? "+ " : "- ");
  writer_text(self.out, item->subject);
  if (item->attribute) write_escaped(self, " ", item->attribute);
  if (item->node[side] && !item->node[!side]) write_escaped(self, " ", item->node[side]);
  if (item->function[side] && !item->function[!side])
    write_escaped(self, " ", item->function[side]);
  write_escaped(self, ": ", item->value[side]);
  end_line(self);
}

static void write_tensor_line(writer *out, graphferry_tensor_difference tensor) {
  writer_text(out, "  ");
  describe_count(out, tensor.differing, NULL);
  writer_text(out, " of ");
  describe_count(out, tensor.element_count, "element");
  writer_text(out, tensor.differing == 1 ? " differs" : " differ");
  if (tensor.largest_error >= 0) writer_format(out, "; largest error %g", tensor.largest_error);
  writer_char(out, '\n');
}

static void write_text(printer self, const graphferry_diff *diff, const char *const labels[2]) {
  for (int side = 0; side < 2; side++) {
    start_line(self, BOLD, side ? "+++" : "---");
    write_escaped(self, " ", labels[side]);
    end_line(self);
  }
  for (size_t i = 0; i < diff->items.count; i++) {
    const graphferry_difference *item = &diff->items.items[i];
    if (!i || !share_heading(item - 1, item)) write_heading(self, item);
    for (int side = 0; side < 2; side++) write_side(self, item, side);
    if (item->tensor.differing) write_tensor_line(self.out, item->tensor);
  }
  describe_count(self.out, diff->items.count, "difference");
  writer_char(self.out, '\n');
}

static void write_json_item(json_writer *json, const graphferry_difference *item) {
  json_open(json, NULL, '{');
  json_text(json, "function", either(item->function));
  if (was_renamed(item->function)) json_text(json, "function_in_b", item->function[1]);
  if (was_renamed(item->function)) json_text(json, "caller", item->caller);
  json_text(json, "node", either(item->node));
  if (was_renamed(item->node)) json_text(json, "node_in_b", item->node[1]);
  json_text(json, "op", item->op);
  json_text(json, "subject", item->subject);
  json_text(json, "attribute", item->attribute);
  json_text(json, "a", item->value[0]);
  json_text(json, "b", item->value[1]);
  if (item->tensor.differing) {
    json_open(json, "tensor", '{');
    json_int(json, "elements", (int64_t)item->tensor.element_count);
    json_int(json, "differing", (int64_t)item->tensor.differing);
    json_int(json, "first", (int64_t)item->tensor.first);
    if (item->tensor.largest_error >= 0)
      json_number(json, "largest_error", item->tensor.largest_error);
    json_close(json, '}');
  }
  json_close(json, '}');
}

static void write_json(writer *out, const graphferry_diff *diff, const char *const labels[2]) {
  json_writer json = {.out = out};
  json_open(&json, NULL, '{');
  json_text(&json, "a", labels[0]);
  json_text(&json, "b", labels[1]);
  json_bool(&json, "equal", !diff->items.count);
  json_open(&json, "differences", '[');
  for (size_t i = 0; i < diff->items.count; i++) write_json_item(&json, &diff->items.items[i]);
  json_close(&json, ']');
  json_close(&json, '}');
}

void diff_write(const graphferry_diff *diff, const char *const labels[2],
                graphferry_report_style style, writer *out) {
  if (style == GRAPHFERRY_REPORT_JSON)
    write_json(out, diff, labels);
  else if (diff->items.count)
    write_text((printer){out, style == GRAPHFERRY_REPORT_COLORED_TEXT}, diff, labels);
}
