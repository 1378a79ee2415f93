#include "inspect/structure_hashes.h"

#include "graph/colocation.h"
#include "graph/resolve.h"
#include "inspect/residual_fields.h"
#include "support/hash.h"

typedef struct hasher {
  equality *rules;
  const graphferry_graph *graph;
  const structure *library; /* May be NULL. */
} hasher;

typedef struct hashing_buffer {
  ProtobufCBuffer base;
  uint64_t hash;
} hashing_buffer;

static void append_to_hash(ProtobufCBuffer *buffer, size_t size, const uint8_t *bytes) {
  hashing_buffer *self = (hashing_buffer *)buffer;
  self->hash = hash_span(self->hash, (span){(const char *)bytes, size});
}

uint64_t hash_message(uint64_t hash, const ProtobufCMessage *message) {
  hashing_buffer buffer = {{append_to_hash}, hash};
  (void)protobuf_c_message_pack_to_buffer(message, &buffer.base);
  return buffer.hash;
}

static uint64_t hash_text(uint64_t hash, const char *text) {
  return hash_span(hash, span_of(text));
}

static uint64_t hash_name(const hasher *self, uint64_t hash, const char *name) {
  return self->rules->options.ignore_names ? hash : hash_text(hash, name);
}

static uint64_t hash_stem(const hasher *self, uint64_t hash, span name) {
  const char *text = arena_text(self->rules->memory, name);
  const char *stem = text ? function_stem(self->rules->memory, text) : NULL;
  self->rules->out_of_memory |= !stem;
  return stem ? hash_name(self, hash, stem) : hash;
}

static uint64_t hash_reference(const hasher *self, uint64_t hash, span name, bool is_note) {
  const graph_function *function = referenced_function(self->graph, name);
  if (function && self->library)
    return hash_word(hash, self->library->vertices[function->id].color);
  return function || is_note ? hash_stem(self, hash, name) : hash_span(hash, name);
}

static uint64_t hash_tensor(const hasher *self, uint64_t hash, const TensorProto *proto) {
  tensor_view view;
  if (!tensor_read(self->rules, proto, &view)) return hash_message(hash, &proto->base);
  hash = hash_word(hash, view.dtype);
  for (uint32_t i = 0; i < view.shape.rank; i++)
    hash = hash_word(hash, (uint64_t)view.shape.dims[i]);
  const dtype_info *type = dtype_describe(view.dtype);
  bool is_float = type->family == DTYPE_FLOAT || type->family == DTYPE_COMPLEX;
  if (is_float && has_tolerance(&self->rules->options)) return hash;
  uint64_t length = tensor_shortest_list(&view);
  if (!view.strings) return hash_span(hash, (span){view.bytes, length * type->size});
  for (uint64_t i = 0; i < length; i++) hash = hash_span(hash, tensor_element(&view, i));
  return hash;
}

static uint64_t hash_floats(const hasher *self, uint64_t hash, const float *values, size_t count) {
  if (has_tolerance(&self->rules->options)) return hash;
  return hash_span(hash, (span){(const char *)values, count * sizeof *values});
}

static uint64_t hash_attrs(const hasher *self, uint64_t hash, const graph_node *node,
                           attr_map attrs);

static uint64_t hash_func(const hasher *self, uint64_t hash, const NameAttrList *function) {
  hash = hash_reference(self, hash, span_of(function->name), false);
  return hash_attrs(self, hash, NULL, attrs_of_func(function));
}

static uint64_t hash_list(const hasher *self, uint64_t hash, AttrValue__ListValue list) {
  hash = hash_floats(self, hash, list.f, list.n_f);
  for (size_t i = 0; i < list.n_tensor; i++) hash = hash_tensor(self, hash, list.tensor[i]);
  for (size_t i = 0; i < list.n_func; i++) hash = hash_func(self, hash, list.func[i]);
  list.n_f = list.n_tensor = list.n_func = 0;
  return hash_message(hash, &list.base);
}

static uint64_t hash_attr(const hasher *self, uint64_t hash, const AttrEntry *entry) {
  const AttrValue *value = entry->value;
  hash = hash_word(hash_text(hash, entry->key), value->value_case);
  if (attr_notes_function(entry->key, value))
    return hash_reference(self, hash, attr_as_string(value), true);
  switch (value->value_case) {
  case ATTR_KIND(TYPE): return hash_word(hash, value->type);
  case ATTR_KIND(F): return hash_floats(self, hash, &value->f, 1);
  case ATTR_KIND(TENSOR): return hash_tensor(self, hash, value->tensor);
  case ATTR_KIND(FUNC): return hash_func(self, hash, value->func);
  case ATTR_KIND(LIST): return hash_list(self, hash, *value->list);
  default: return hash_message(hash, &value->base);
  }
}

/* `node` is NULL for attributes that are not a node's own. */
static uint64_t hash_attrs(const hasher *self, uint64_t hash, const graph_node *node,
                           attr_map attrs) {
  const graphferry_diff_options *options = &self->rules->options;
  for (size_t i = 0; i < attrs.count; i++) {
    const AttrEntry *entry = attrs.entries[i];
    /* Whether a float is tolerably close to another says nothing of its being the default. */
    if (attr_is_ignored(options, entry->key) ||
        (has_tolerance(options) && entry->value->value_case == ATTR_KIND(F)) ||
        (node && attr_is_colocation(options, entry->key)) ||
        (node && attr_is_default(self->rules, node, entry)))
      continue;
    hash = hash_attr(self, hash, entry);
  }
  return hash;
}

/* An argument is told by its place alone, so that it is always matched with its like. */
static vertex node_vertex(const hasher *self, const graph_function *function,
                          const graph_node *node) {
  const graphferry_diff_options *options = &self->rules->options;
  vertex made = {.name = hash_text(0, node->name)};
  if (node->kind == NODE_ARGUMENT) {
    made.color = made.kind = function->polymorphic ? made.name : hash_word(1, node->id);
    return made;
  }
  made.kind = node->kind == NODE_CALL ? 0 : hash_text(0, node->op);
  made.color = hash_name(self, made.kind, node->name);
  if (node->kind == NODE_CALL)
    made.color = hash_reference(self, made.color, span_of(node->op), false);
  if (!options->ignore_devices) made.color = hash_text(made.color, node->device);
  made.color = hash_attrs(self, made.color, node, node->attrs);
  if (node->extra_fields &&
      (node->extra_fields->experimental_type || node->extra_fields->base.n_unknown_fields)) {
    NodeDef residual = node_residual(node, &(graphferry_diff_options){0});
    made.color = hash_message(made.color, &residual.base);
  }
  return made;
}

static void add_link(const hasher *self, structure *out, size_t from, size_t to, uint64_t label) {
  if (!VECTOR_PUSH(self->rules->memory, &out->links, (structure_link){from, to, label}))
    self->rules->out_of_memory = true;
}

static void link_edge(const hasher *self, structure *out, graph_edge edge, size_t user,
                      uint64_t role) {
  const char *port_name = edge_port_name(edge);
  uint64_t label = port_name ? hash_text(role, port_name) : hash_word(role, edge.port);
  if (edge.node->kind == NODE_MISSING)
    out->vertices[user].color += hash_text(label, edge.node->name);
  else
    add_link(self, out, edge.node->id, user, label);
}

static void link_colocations(const hasher *self, structure *out, const graph_node *node,
                             const string_map *names) {
  const AttrValue__ListValue *list = attr_as_list(attr_find(node->attrs, "_class"));
  for (size_t i = 0; i < list->n_s; i++) {
    graph_node *target = string_map_get(names, colocation_target(list->s[i]));
    if (target) add_link(self, out, target->id, node->id, hash_text(0, "colocation"));
  }
}

static bool link_nodes(const hasher *self, const graph_function *function, structure *out) {
  arena *memory = self->rules->memory;
  const graphferry_diff_options *options = &self->rules->options;
  bool follows_colocation = attr_is_colocation(options, "_class");
  string_map names = {0};
  const graph_node **last_user = ARENA_ARRAY(memory, const graph_node *, out->count);
  if (!last_user || (follows_colocation && !function_index_names(memory, function, &names)))
    return false;
  for (size_t n = 0; n < function->nodes.count; n++) {
    const graph_node *node = function->nodes.items[n];
    for (size_t i = 0; i < node->inputs.count; i++)
      link_edge(self, out, node->inputs.items[i], node->id, hash_word(2, i));
    for (size_t i = 0; i < node->controls.count; i++) {
      const graph_node *control = node->controls.items[i];
      if (control->kind == NODE_MISSING || last_user[control->id] == node) continue;
      last_user[control->id] = node;
      add_link(self, out, control->id, node->id, hash_text(0, "control"));
    }
    if (follows_colocation) link_colocations(self, out, node, &names);
  }
  return true;
}

static bool fill_body(const hasher *self, const graph_function *function, structure *out) {
  size_t results = function_size(function);
  *out = (structure){.count = results + 1};
  if (!(out->vertices = ARENA_ARRAY(self->rules->memory, vertex, out->count))) return false;
  for (size_t id = 0; id < results; id++)
    out->vertices[id] = node_vertex(self, function, function_node(function, id));
  out->vertices[results].color = out->vertices[results].kind = hash_text(3, "results");

  for (size_t i = 0; i < function->results.count; i++)
    link_edge(self, out, function->results.items[i].source, results, hash_word(2, i));
  for (size_t i = 0; i < function->control_results.count; i++) {
    const graph_control_result *result = &function->control_results.items[i];
    link_edge(self, out, (graph_edge){.node = result->node}, results,
              hash_name(self, hash_word(4, result->unlisted), result->name));
  }
  return link_nodes(self, function, out) && !self->rules->out_of_memory;
}

bool body_structure(equality *rules, const graphferry_graph *graph, const graph_function *function,
                    const structure *library, structure *out) {
  return fill_body(&(hasher){rules, graph, library}, function, out) &&
         structure_sort(rules->memory, out);
}

static bool hash_function(const hasher *self, const graph_function *function, vertex *out) {
  structure body;
  const FunctionDef *residual =
      function_residual(self->rules->memory, function, &(graphferry_diff_options){0});
  if (!residual || !body_structure(self->rules, self->graph, function, NULL, &body)) return false;
  out->name = hash_text(0, function->name);
  out->kind = hash_stem(self, 5, span_of(function->name));
  uint64_t hash = hash_word(hash_word(out->kind, body.certificate), function->is_stateful);
  hash = hash_attrs(self, hash_message(hash, &residual->base), NULL, function->attrs);
  for (size_t i = 0; i < function->arguments.count; i++) {
    const graph_node *argument = function->arguments.items[i];
    uint64_t own = hash_word(body.vertices[i].color, argument->outputs[0].dtype);
    const char *name = node_stem(self->rules->memory, function, argument);
    if (!name) return false;
    hash += hash_attrs(self, hash_name(self, own, name), NULL, argument->attrs);
  }
  for (size_t i = 0; i < function->results.count; i++) {
    const graph_result *result = &function->results.items[i];
    hash = hash_name(self, hash_word(hash, result_dtype(result)), result->name);
  }
  out->color = hash;
  return true;
}

/* Links `caller` to each function in `references`, and empties that. */
static void link_references(const hasher *self, structure *out, size_t caller, uint64_t site,
                            reference_list *references) {
  for (size_t i = 0; i < references->count; i++) {
    const graph_function *callee = referenced_function(self->graph, references->items[i].name);
    if (callee) add_link(self, out, caller, callee->id, hash_word(site, i));
  }
  references->count = 0;
}

static bool link_calls(const hasher *self, const graph_function *function, structure *out) {
  arena *memory = self->rules->memory;
  reference_list references = {0};
  if (!attrs_references(memory, function->attrs, &references)) return false;
  link_references(self, out, function->id, hash_text(0, "attributes"), &references);
  for (size_t id = 0; id < function_size(function); id++) {
    const graph_node *node = function_node(function, id);
    if (!node_references(memory, node, &references)) return false;
    if (references.count)
      link_references(self, out, function->id, node_vertex(self, function, node).color,
                      &references);
  }
  return true;
}

/* A gradient entry may name an op in place of a function. It then hangs from the main one. */
static void link_gradient(const hasher *self, structure *out, uint64_t label, const char *of,
                          const char *gradient) {
  const graph_function *ends[2] = {graph_find_function(self->graph, of),
                                   graph_find_function(self->graph, gradient)};
  label = hash_text(hash_text(label, ends[0] ? "" : of), ends[1] ? "" : gradient);
  add_link(self, out, ends[0] ? ends[0]->id : 0, ends[1] ? ends[1]->id : 0, label);
}

bool library_structure(equality *rules, const graphferry_graph *graph, structure *out) {
  hasher self = {rules, graph, NULL};
  *out = (structure){.count = graph->functions.count};
  if (!(out->vertices = ARENA_ARRAY(rules->memory, vertex, out->count))) return false;
  for (size_t id = 0; out->count > 1 && id < out->count; id++) {
    const graph_function *function = graph->functions.items[id];
    if (id && !hash_function(&self, function, &out->vertices[id])) return false;
    if (!link_calls(&self, function, out)) return false;
  }
  for (size_t i = 0; i < graph->gradients.count; i++) {
    const GradientDef *entry = graph->gradients.items[i];
    link_gradient(&self, out, 6, entry->function_name, entry->gradient_func);
  }
  for (size_t i = 0; i < registered_gradient_count(graph); i++) {
    const RegisteredGradient *entry = graph->extra_fields->library->registered_gradients[i];
    link_gradient(&self, out, hash_text(7, entry->registered_op_type), "", entry->gradient_func);
  }
  return !rules->out_of_memory && structure_sort(rules->memory, out);
}

static bool add_body(const hasher *self, const graph_function *function, size_t start,
                     structure *out) {
  structure body;
  reference_list references = {0};
  if (!fill_body(self, function, &body)) return false;
  for (size_t id = 0; id < body.count; id++) {
    out->vertices[start + id] = body.vertices[id];
    add_link(self, out, function->id, start + id, hash_text(0, "member"));
    if (id < function_size(function) &&
        !node_references(self->rules->memory, function_node(function, id), &references))
      return false;
    link_references(self, out, start + id, hash_text(0, "call"), &references);
  }
  for (size_t i = 0; i < body.links.count; i++) {
    structure_link link = body.links.items[i];
    add_link(self, out, start + link.from, start + link.to, link.label);
  }
  return true;
}

bool whole_structure(equality *rules, const graphferry_graph *graph, const structure *library,
                     size_t *starts, structure *out) {
  hasher self = {rules, graph, library};
  *out = (structure){.count = library->count};
  for (size_t id = 0; id < library->count; id++) {
    starts[id] = out->count;
    out->count += function_size(graph->functions.items[id]) + 1;
  }
  if (!(out->vertices = ARENA_ARRAY(rules->memory, vertex, out->count))) return false;
  memcpy(out->vertices, library->vertices, library->count * sizeof(vertex));
  for (size_t i = 0; i < library->links.count; i++) {
    structure_link link = library->links.items[i];
    add_link(&self, out, link.from, link.to, link.label);
  }
  for (size_t id = 0; id < library->count; id++)
    if (!add_body(&self, graph->functions.items[id], starts[id], out)) return false;
  return !rules->out_of_memory && structure_sort(rules->memory, out);
}
