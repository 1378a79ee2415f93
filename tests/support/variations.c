#include "tests/support/variations.h"

#include "graph/tensor.h"
#include "proto/field.h"
#include "proto/wire.h"

enum { LARGEST_EXPANDED = 1 << 16 };

/* The decoder lets messages share their maps, and a variation writes to them. */
static void unshare(arena *memory, ProtobufCMessage *message) {
  for (size_t i = 0; i < message->descriptor->n_fields; i++) {
    const proto_field *field = &message->descriptor->fields[i];
    field_values values = field_get(message, field, false);
    void **items = member_at(message, field->offset);
    if (field_is_repeated(field) && values.count)
      items = *items = arena_copy(memory, values.items, values.count * field_item_size(field));
    for (size_t j = 0; field->type == PROTOBUF_C_TYPE_MESSAGE && j < values.count; j++)
      unshare(memory, items[j] = message_shallow_copy(memory, items[j]));
  }
}

variation variation_start(span binary_graph, uint64_t *random) {
  variation self = {.memory = arena_create(), .random = random};
  self.ops.memory = self.memory;
  binary_graph.data = arena_text(self.memory, binary_graph);
  assert_ok(wire_decode(self.memory, &graph_def__descriptor, binary_graph,
                        (ProtobufCMessage **)&self.def, &error));
  unshare(self.memory, &self.def->base);
  return self;
}

graphferry_graph *variation_finish(variation *self) {
  writer bytes = {0};
  graphferry_graph *graph = NULL;
  assert_ok(wire_encode(&self->def->base, &bytes, &error));
  assert_ok(graphferry_graph_decode(bytes.data, bytes.size, NULL, &graph, &error));
  writer_release(&bytes);
  arena_destroy(self->memory);
  return graph;
}

size_t variation_body_count(const variation *self) {
  return 1 + (self->def->library ? self->def->library->n_function : 0);
}

variation_body variation_body_at(const variation *self, size_t index) {
  if (!index) return (variation_body){NULL, &self->def->node, &self->def->n_node};
  FunctionDef *function = self->def->library->function[index - 1];
  return (variation_body){function, &function->node_def, &function->n_node_def};
}

void variation_append(variation *self, void *array, size_t *count, void *item) {
  void **old;
  memcpy((void *)&old, array, sizeof old);
  void **items = ARENA_ARRAY(self->memory, void *, *count + 1);
  for (size_t i = 0; i < *count; i++) items[i] = old[i];
  items[(*count)++] = item;
  memcpy(array, (void *)&items, sizeof items);
}

static bool toss(variation *self) {
  return test_random(self->random, 2);
}

static void shuffle(variation *self, void *array, size_t count) {
  void **items = array;
  for (; count > 1; count--) {
    size_t other = test_random(self->random, count);
    void *last = items[count - 1];
    items[count - 1] = items[other];
    items[other] = last;
  }
}

static TensorProto *respell_tensor(variation *self, TensorProto *proto) {
  tensor_view view;
  if (tensor_decode(self->memory, proto, &view, NULL) != GRAPHFERRY_OK ||
      dtype_describe(view.dtype)->family == DTYPE_HANDLE)
    return proto;
  uint64_t length = tensor_is_zero(&view) ? 0 : tensor_shortest_list(&view);
  bool may_expand = view.count <= LARGEST_EXPANDED || view.count == view.stored;
  if (may_expand && toss(self)) length += test_random(self->random, view.count - length + 1);
  TensorProto *made = may_expand && toss(self) ? tensor_encode_content(self->memory, &view)
                                               : tensor_encode_list(self->memory, &view, length);
  made->tensor_shape = view.shape.rank || toss(self) ? proto->tensor_shape : NULL;
  return made;
}

static char *new_name(const string_map *renames, char *name) {
  char *found = string_map_get(renames, span_of(name));
  return found ? found : name;
}

static void respell_attrs(variation *self, const string_map *renames, AttrEntry **attrs,
                          size_t count);

static void respell_func(variation *self, const string_map *renames, NameAttrList *function) {
  function->name = new_name(renames, function->name);
  respell_attrs(self, renames, function->attr, function->n_attr);
}

static void respell_attrs(variation *self, const string_map *renames, AttrEntry **attrs,
                          size_t count) {
  for (size_t i = 0; i < count; i++) {
    AttrValue *value = attrs[i]->value;
    const AttrValue__ListValue *list = attr_as_list(value);
    if (attr_as_tensor(value)) value->tensor = respell_tensor(self, value->tensor);
    if (attr_as_func(value)) respell_func(self, renames, value->func);
    for (size_t j = 0; j < list->n_tensor; j++)
      list->tensor[j] = respell_tensor(self, list->tensor[j]);
    for (size_t j = 0; j < list->n_func; j++) respell_func(self, renames, list->func[j]);
    if (span_ends_with(span_of(attrs[i]->key), "ward_function_name")) {
      char *noted = arena_text(self->memory, attr_as_string(value));
      value->s = bytes_of_span(span_of(new_name(renames, noted)));
    }
  }
  shuffle(self, (void *)attrs, count);
}

static void respell_defaults(variation *self, NodeDef *node) {
  const op_info *op;
  assert_ok(op_registry_find(&self->ops, span_of(node->op), &op, &error));
  for (size_t i = 0; op && i < op->def->n_attr; i++) {
    const AttrDef *def = op->def->attr[i];
    if (!def->default_value || toss(self)) continue;
    size_t at = 0;
    while (at < node->n_attr && !text_equal(node->attr[at]->key, def->name)) at++;
    if (at == node->n_attr)
      variation_append(self, (void *)&node->attr, &node->n_attr,
                       attr_entry(self->memory, def->name, def->default_value));
    else if (attr_equal(node->attr[at]->value, def->default_value))
      node->attr[at] = node->attr[--node->n_attr];
  }
}

static void respell_inputs(variation *self, NodeDef *node, const string_map *main_names) {
  size_t data = node->n_input;
  while (data && node->input[data - 1][0] == '^') data--;
  for (size_t i = 0; main_names && i < data; i++) {
    span input = span_of(node->input[i]);
    bool has_zero = span_ends_with(input, ":0");
    if (has_zero) input.size -= 2;
    if (string_map_get(main_names, input))
      node->input[i] =
          arena_format(self->memory, "%.*s%s", (int)input.size, input.data, toss(self) ? ":0" : "");
  }
  if (data == node->n_input) return;
  if (toss(self)) variation_append(self, (void *)&node->input, &node->n_input, node->input[data]);
  shuffle(self, (void *)(node->input + data), node->n_input - data);
}

static void respell_debug_info(variation *self, NodeDef *node) {
  node->experimental_debug_info = NULL;
  if (toss(self)) return;
  NodeDef__ExperimentalDebugInfo *info = node->experimental_debug_info =
      message_new(self->memory, &node_def__experimental_debug_info__descriptor);
  variation_append(self, (void *)&info->original_node_names, &info->n_original_node_names,
                   "origin");
}

static string_map index_nodes(variation *self, variation_body body) {
  string_map names = {0};
  for (size_t i = 0; i < *body.count; i++)
    string_map_put(self->memory, &names, span_of((*body.nodes)[i]->name), (*body.nodes)[i]);
  return names;
}

static void respell_body(variation *self, const string_map *renames, variation_body body) {
  string_map names = index_nodes(self, body);
  for (size_t i = 0; i < *body.count; i++) {
    NodeDef *node = (*body.nodes)[i];
    node->op = new_name(renames, node->op);
    respell_attrs(self, renames, node->attr, node->n_attr);
    respell_defaults(self, node);
    respell_inputs(self, node, body.function ? NULL : &names);
    respell_debug_info(self, node);
  }
  /* Of two nodes with one name, the first is the one that counts. */
  if (names.count == *body.count) shuffle(self, (void *)*body.nodes, *body.count);
  if (!body.function) return;
  OpDef *signature = body.function->signature;
  signature->name = new_name(renames, signature->name);
  shuffle(self, (void *)signature->control_output, signature->n_control_output);
  respell_attrs(self, renames, body.function->attr, body.function->n_attr);
}

void variation_respell(variation *self) {
  if (!self->def->library && toss(self))
    self->def->library = message_new(self->memory, &function_def_library__descriptor);
  FunctionDefLibrary *library = self->def->library;
  string_map renames = {0};
  if (library) shuffle(self, (void *)library->function, library->n_function);
  for (size_t i = 0; library && i < library->n_function; i++) {
    span name = span_of(library->function[i]->signature->name);
    int kept = (int)name.size;
    while (kept > 1 && strchr("0123456789", name.data[kept - 1])) kept--;
    const char *separator = kept < (int)name.size ? "" : "_";
    string_map_put(self->memory, &renames, name,
                   arena_format(self->memory, "%.*s%s%zu", kept, name.data, separator, 900000 + i));
  }
  for (size_t i = 0; i < variation_body_count(self); i++)
    respell_body(self, &renames, variation_body_at(self, i));
  self->def->debug_info = NULL;
  if (!library) return;
  for (size_t i = 0; i < library->n_gradient; i++) {
    GradientDef *entry = library->gradient[i];
    entry->function_name = new_name(&renames, entry->function_name);
    entry->gradient_func = new_name(&renames, entry->gradient_func);
  }
  shuffle(self, (void *)library->gradient, library->n_gradient);
  shuffle(self, (void *)library->function, library->n_function);
}

/* `text` is `skipped` bytes, a node's old name, and maybe a colon and more. */
static char *follow_rename(variation *self, const string_map *nodes, const char *text,
                           size_t skipped) {
  span name = {text + skipped, strcspn(text + skipped, ":")};
  const NodeDef *node = string_map_get(nodes, name);
  if (!node) return (char *)text;
  return arena_format(self->memory, "%.*s%s%s", (int)skipped, text, node->name,
                      name.data + name.size);
}

static void follow_renames(variation *self, const string_map *nodes, NodeDef *node) {
  for (size_t i = 0; i < node->n_input; i++)
    node->input[i] = follow_rename(self, nodes, node->input[i], node->input[i][0] == '^');
  for (size_t i = 0; i < node->n_attr; i++) {
    const AttrValue__ListValue *list = attr_as_list(node->attr[i]->value);
    for (size_t j = 0; text_equal(node->attr[i]->key, "_class") && j < list->n_s; j++) {
      const char *entry = arena_text(self->memory, span_of_bytes(list->s[j]));
      if (span_starts_with(span_of(entry), "loc:@"))
        list->s[j] = bytes_of_span(span_of(follow_rename(self, nodes, entry, strlen("loc:@"))));
    }
  }
}

void variation_rename_nodes(variation *self) {
  for (size_t index = 0; index < variation_body_count(self); index++) {
    variation_body body = variation_body_at(self, index);
    string_map nodes = index_nodes(self, body);
    shuffle(self, (void *)*body.nodes, *body.count);
    for (size_t i = 0; i < *body.count; i++)
      (*body.nodes)[i]->name = arena_format(self->memory, "renamed%zu", i);
    for (size_t i = 0; i < *body.count; i++) follow_renames(self, &nodes, (*body.nodes)[i]);
    FunctionDef *function = body.function;
    for (size_t i = 0; function && i < function->n_ret + function->n_control_ret; i++) {
      StringEntry *entry =
          i < function->n_ret ? function->ret[i] : function->control_ret[i - function->n_ret];
      entry->value = follow_rename(self, &nodes, entry->value, 0);
    }
  }
}
