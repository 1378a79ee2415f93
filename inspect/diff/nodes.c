/* Compares nodes: their ops, edges, attributes and all else. */
#include <inttypes.h>

#include "graph/colocation.h"
#include "graph/graph_def.h"
#include "inspect/diff/comparison.h"
#include "inspect/residual_fields.h"

static void describe_first_element(writer *out, const tensor_view *tensor, uint64_t index) {
  describe_type(out, (value_type){.dtype = tensor->dtype, .shape = tensor->shape});
  uint64_t stride = tensor->count;
  for (uint32_t axis = 0; axis < tensor->shape.rank; axis++) {
    uint64_t size = (uint64_t)tensor->shape.dims[axis];
    stride /= size;
    writer_format(out, "%s%" PRIu64, axis ? "," : " at [", index / stride % size);
  }
  writer_text(out, tensor->shape.rank ? "]: " : " ");
  describe_element(out, tensor, index);
}

/* False unless both are tensors of one type and shape, whose elements differ. */
static bool report_elements(comparison *self, const char *key, const TensorProto *a,
                            const TensorProto *b) {
  tensor_view views[2];
  if (!a || !b || !tensor_read(&self->rules, a, &views[0]) ||
      !tensor_read(&self->rules, b, &views[1]) || a->dtype != b->dtype ||
      !shape_equal(views[0].shape, views[1].shape))
    return false;
  graphferry_tensor_difference found = tensor_compare(&self->rules.options, &views[0], &views[1]);
  if (!found.differing) return false;
  for (int side = 0; side < 2; side++)
    describe_first_element(&self->texts[side], &views[side], found.first);
  graphferry_difference *made = report_attribute(self, key);
  if (made) made->tensor = found;
  return true;
}

/* The same for the items of two lists. */
static bool report_listed_elements(comparison *self, const char *key, const AttrValue *values[2]) {
  const AttrValue__ListValue *a = attr_as_list(values[0]);
  const AttrValue__ListValue *b = attr_as_list(values[1]);
  bool reported = false;
  for (size_t i = 0; a->n_tensor == b->n_tensor && i < a->n_tensor; i++) {
    const char *item = arena_format(self->rules.memory, "%s[%zu]", key, i);
    if (!comparison_check(self, item)) break;
    reported |= report_elements(self, item, a->tensor[i], b->tensor[i]);
  }
  return reported;
}

static void compare_attr(comparison *self, const attr_pairs *pair) {
  const AttrValue *values[2] = {pair->values[0], pair->values[1]};
  for (int side = 0; side < 2; side++)
    if (!values[side] && self->nodes[side] && !self->rules.options.exact)
      values[side] = node_default(self->nodes[side], pair->key);
  if (attrs_same(&self->rules, pair->key, values[0], values[1])) return;

  /* Where the ops differ, so do their attributes, and spelling out a default is still no
   * difference. */
  for (int side = 0; side < 2 && !self->rules.options.exact; side++) {
    AttrEntry entry = {.key = (char *)pair->key, .value = (AttrValue *)values[side]};
    if (!values[!side] && self->nodes[side] &&
        attr_is_default(&self->rules, self->nodes[side], &entry))
      return;
  }
  if (report_elements(self, pair->key, attr_as_tensor(values[0]), attr_as_tensor(values[1])) ||
      report_listed_elements(self, pair->key, values))
    return;
  for (int side = 0; side < 2; side++)
    if (values[side]) describe_attr(&self->rules, &self->texts[side], values[side]);
  if (span_equal(writer_contents(&self->texts[0]), writer_contents(&self->texts[1]))) {
    for (int side = 0; side < 2; side++) {
      if (!values[side]) continue;
      self->texts[side].size = 0;
      describe_message(&self->texts[side], &values[side]->base);
    }
  }
  for (int side = 0; side < 2; side++)
    if (values[side] && !pair->values[side]) writer_text(&self->texts[side], " (default)");
  (void)report_attribute(self, pair->key);
}

void compare_attrs(comparison *self, attr_map a, attr_map b) {
  const graphferry_diff_options *options = &self->rules.options;
  for (attr_pairs pairs = {.maps = {a, b}}; attr_pairs_next(&pairs);)
    if (!attr_is_ignored(options, pairs.key) &&
        !(self->nodes[0] && attr_is_colocation(options, pairs.key)))
      compare_attr(self, &pairs);
}

/* A node without a partner goes by its name, so that its readers are not reported with it. */
member node_member(const comparison *self, int side, const graph_node *node) {
  size_t partner = node->kind == NODE_MISSING ? NO_VERTEX : self->node_partners[side][node->id];
  if (partner == NO_VERTEX) return (member){NO_VERTEX, node->name, node->name};
  return (member){side ? partner : node->id, "", node->name};
}

bool edges_same(const comparison *self, graph_edge a, graph_edge b) {
  member from[2] = {node_member(self, 0, a.node), node_member(self, 1, b.node)};
  if (from[0].id != from[1].id || !text_equal(from[0].key, from[1].key)) return false;
  if (self->rules.options.exact && a.other_spelling != b.other_spelling) return false;
  const char *ports[2] = {edge_port_name(a), edge_port_name(b)};
  if (ports[0] && ports[1]) return text_equal(ports[0], ports[1]);
  /* If only one node's outputs are unknown, their ops or attributes are reported. */
  return a.port == b.port;
}

void describe_compared_edge(comparison *self, int side, graph_edge edge) {
  writer *out = &self->texts[side];
  if (self->rules.options.exact) {
    const char *spelling = edge_spelling(self->rules.memory, self->functions[side], edge);
    if (comparison_check(self, spelling)) writer_text(out, spelling);
  } else {
    describe_edge(out, edge);
  }
  if (edge.node->kind == NODE_MISSING) writer_text(out, " (no such tensor)");
}

static void describe_inputs(comparison *self, int side) {
  const graph_node *node = self->nodes[side];
  writer_char(&self->texts[side], '(');
  for (size_t i = 0; i < node->inputs.count; i++) {
    if (i) writer_text(&self->texts[side], ", ");
    describe_compared_edge(self, side, node->inputs.items[i]);
  }
  writer_char(&self->texts[side], ')');
}

static void compare_inputs(comparison *self, const graph_node *a, const graph_node *b) {
  if (a->inputs.count != b->inputs.count) {
    for (int side = 0; side < 2; side++) describe_inputs(self, side);
    (void)report(self, "inputs");
    return;
  }
  for (size_t i = 0; i < a->inputs.count; i++) {
    if (edges_same(self, a->inputs.items[i], b->inputs.items[i])) continue;
    for (int side = 0; side < 2; side++)
      describe_compared_edge(self, side, self->nodes[side]->inputs.items[i]);
    (void)report_numbered(self, "input", i);
  }
}

static void compare_controls(comparison *self) {
  member_list controls[2] = {0};
  for (int side = 0; side < 2; side++) {
    const graph_node *node = self->nodes[side];
    for (size_t i = 0; i < node->controls.count; i++)
      add_member(self, &controls[side], node_member(self, side, node->controls.items[i]));
  }
  compare_sets(self, "control input", controls);
}

static void compare_colocations(comparison *self) {
  member_list targets[2] = {0};
  for (int side = 0; side < 2; side++) {
    const AttrValue__ListValue *list = attr_as_list(attr_find(self->nodes[side]->attrs, "_class"));
    for (size_t i = 0; i < list->n_s; i++) {
      span name = colocation_target(list->s[i]);
      const graph_node *target = name.data ? string_map_get(&self->node_names[side], name) : NULL;
      const char *text = target ? NULL : arena_text(self->rules.memory, span_of_bytes(list->s[i]));
      add_member(self, &targets[side],
                 target ? node_member(self, side, target) : (member){NO_VERTEX, text, text});
    }
  }
  compare_sets(self, "colocation", targets);
}

/* Between GraphDefs, types follow from attributes, and only those of arguments are compared. */
static void compare_types(comparison *self, const graph_node *a, const graph_node *b) {
  bool is_argument = a->kind == NODE_ARGUMENT && b->kind == NODE_ARGUMENT;
  bool with_shapes = self->compares_types || !self->functions[0]->name;
  if (!is_argument && (!self->compares_types || a->port_names.count || b->port_names.count)) return;
  /* A Merge's second output is a scalar, which TensorFlow's two syntaxes spell differently. */
  size_t count = a->kind == NODE_MERGE && a->output_count ? 1 : a->output_count;
  for (size_t port = 0; port < count && port < b->output_count; port++) {
    for (int side = 0; side < 2; side++) {
      value_type type = self->nodes[side]->outputs[port];
      if (with_shapes)
        describe_type(&self->texts[side], type);
      else
        describe_dtype(&self->texts[side], type.dtype);
    }
    if (is_argument)
      report_if_unlike(self, "type");
    else if (!span_equal(writer_contents(&self->texts[0]), writer_contents(&self->texts[1])))
      (void)report_numbered(self, "type of output", port);
    self->texts[0].size = self->texts[1].size = 0;
  }
}

static const char *op_text(const graph_node *node) {
  return node->kind == NODE_ARGUMENT ? "(argument)" : node->op;
}

static void compare_ops(comparison *self, const graph_node *a, const graph_node *b) {
  if (a->kind != NODE_CALL || b->kind != NODE_CALL) {
    compare_texts(self, "op", op_text(a), op_text(b));
  } else if (!pair_at_call_site(self, (function_reference){.name = span_of(a->op)},
                                (function_reference){.name = span_of(b->op)})) {
    writer_text(&self->texts[0], a->op);
    writer_text(&self->texts[1], b->op);
    (void)report(self, "op");
  }
}

static void compare_pair(comparison *self, const graph_node *a, const graph_node *b) {
  const graphferry_diff_options *options = &self->rules.options;
  static const char misplaced[] = "a data input follows a control input";
  comparison_enter_nodes(self, a, b);
  compare_ops(self, a, b);
  compare_inputs(self, a, b);
  compare_controls(self);
  compare_texts(self, "fault", a->data_after_control ? misplaced : "",
                b->data_after_control ? misplaced : "");
  if (!options->ignore_devices) compare_texts(self, "device", a->device, b->device);
  compare_attrs(self, a->attrs, b->attrs);
  if (attr_is_colocation(options, "_class")) compare_colocations(self);
  compare_types(self, a, b);
  NodeDef residuals[2] = {node_residual(a, options), node_residual(b, options)};
  compare_messages(self, "other fields", &residuals[0], &residuals[1]);
}

static void report_lone_node(comparison *self, int side, const graph_node *node) {
  comparison_enter_nodes(self, side ? NULL : node, side ? node : NULL);
  if (node->kind == NODE_ARGUMENT) {
    describe_type(&self->texts[side], node->outputs[0]);
  } else {
    writer_text(&self->texts[side], node->op);
    describe_inputs(self, side);
  }
  (void)report(self, node->kind == NODE_ARGUMENT ? "argument" : "node");
}

static void compare_order(comparison *self, const size_t starts[2], const size_t ends[2]) {
  size_t ids[2];
  if (!find_disorder(self->node_partners, starts, ends, ids)) return;
  comparison_enter_nodes(self, function_node(self->functions[0], ids[0]),
                         function_node(self->functions[1], ids[1]));
  for (int side = 0; side < 2; side++)
    writer_int(&self->texts[side], (int64_t)ids[side] - (int64_t)starts[side]);
  (void)report(self, "position");
}

void compare_nodes(comparison *self) {
  const graph_function *a = self->functions[0];
  const graph_function *b = self->functions[1];
  size_t arguments[2] = {a->arguments.count, b->arguments.count};
  size_t sizes[2] = {function_size(a), function_size(b)};
  for (size_t id = 0; id < sizes[0] && !self->rules.out_of_memory; id++) {
    size_t partner = self->node_partners[0][id];
    if (partner == NO_VERTEX)
      report_lone_node(self, 0, function_node(a, id));
    else
      compare_pair(self, function_node(a, id), function_node(b, partner));
  }
  for (size_t id = 0; id < sizes[1]; id++)
    if (self->node_partners[1][id] == NO_VERTEX) report_lone_node(self, 1, function_node(b, id));

  /* A polymorphic signature is compared whole, as part of the function's residual. */
  if (!a->polymorphic && !b->polymorphic) compare_order(self, (size_t[]){0, 0}, arguments);
  if (self->rules.options.exact) compare_order(self, arguments, sizes);
  comparison_enter_nodes(self, NULL, NULL);
}
