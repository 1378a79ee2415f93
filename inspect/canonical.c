/* The normal form: one choice for each thing that a comparison takes as spelling. */
#include "inspect/canonical.h"

#include <stdlib.h>

#include "graph/names.h"
#include "graph/order.h"
#include "graph/resolve.h"
#include "graph/signature.h"
#include "inspect/canonical_values.h"
#include "inspect/diff/mlir_details.h"
#include "inspect/residual_fields.h"
#include "inspect/structure_hashes.h"
#include "transforms/entry/placeholders.h"

static int compare_nodes(const void *left, const void *right) {
  const graph_node *a = *(graph_node *const *)left;
  const graph_node *b = *(graph_node *const *)right;
  int order = strcmp(a->name, b->name);
  return order ? order : (a->id > b->id) - (a->id < b->id);
}

/* The name is kept beside its node, which makes sorting a large graph faster. */
typedef struct named_node {
  const char *name;
  graph_node *node;
} named_node;

static int compare_named_nodes(const void *left, const void *right) {
  const named_node *a = left, *b = right;
  int order = strcmp(a->name, b->name);
  return order ? order : compare_nodes((const void *)&a->node, (const void *)&b->node);
}

static int compare_gradients(const void *left, const void *right) {
  const GradientDef *a = *(GradientDef *const *)left;
  const GradientDef *b = *(GradientDef *const *)right;
  int order = strcmp(a->function_name, b->function_name);
  return order ? order : strcmp(a->gradient_func, b->gradient_func);
}

static int compare_registered_gradients(const void *left, const void *right) {
  const RegisteredGradient *a = *(RegisteredGradient *const *)left;
  const RegisteredGradient *b = *(RegisteredGradient *const *)right;
  int order = strcmp(a->registered_op_type, b->registered_op_type);
  return order ? order : strcmp(a->gradient_func, b->gradient_func);
}

/* Sorts an array of pointers and drops repeats. Gives the new count. */
static size_t sort_as_set(void *array, size_t count, int (*compare)(const void *, const void *)) {
  void **items = array;
  if (count < 2) return count;
  qsort(array, count, sizeof *items, compare);
  size_t kept = 1;
  for (size_t i = 1; i < count; i++)
    if (compare((const void *)&items[kept - 1], (const void *)&items[i])) items[kept++] = items[i];
  return kept;
}

/* Defaults that give a type or a length are spelt out, since readers of a function body need them
 * to make sense of its edges. All others are left out, which suits the most releases. */
static bool respell_defaults(arena *memory, equality *rules, graph_node *node) {
  const OpDef *signature = node_signature(node);
  if (!signature) return true;
  attr_map kept = {ARENA_ARRAY(memory, AttrEntry *, node->attrs.count + signature->n_attr), 0};
  if (!kept.entries) return false;
  for (size_t i = 0; i < node->attrs.count; i++) {
    AttrEntry *entry = node->attrs.entries[i];
    if (!attr_is_default(rules, node, entry) || signature_uses_attr(signature, entry->key))
      kept.entries[kept.count++] = entry;
  }
  size_t spelt = kept.count;
  for (size_t i = 0; i < signature->n_attr; i++) {
    const AttrDef *def = signature->attr[i];
    if (def->default_value && !attr_find(node->attrs, def->name) &&
        op_find_attr(signature, def->name) == def && signature_uses_attr(signature, def->name) &&
        !(kept.entries[kept.count++] = attr_entry(memory, def->name, def->default_value)))
      return false;
  }
  if (spelt == node->attrs.count && spelt == kept.count)
    return true; /* Like nodes keep sharing one map. */
  attr_sort(kept);
  node->attrs = kept;
  return true;
}

static bool respell_node(arena *memory, equality *rules, graph_node *node) {
  for (size_t i = 0; i < node->inputs.count; i++) node->inputs.items[i].other_spelling = false;
  node->controls.count =
      sort_as_set((void *)node->controls.items, node->controls.count, compare_nodes);
  if (node->extra_fields && node->extra_fields->experimental_debug_info) {
    NodeDef residual = node_residual(node, &rules->options);
    if (!(node->extra_fields = message_shallow_copy(memory, &residual.base))) return false;
  }
  return respell_defaults(memory, rules, node);
}

static bool respell_arguments(arena *memory, arena *scratch, const graph_function *function) {
  name_pool pool = {.memory = scratch};
  for (size_t i = 0; i < function->arguments.count; i++) {
    graph_node *argument = function->arguments.items[i];
    const char *stem = node_stem(memory, function, argument);
    if (!stem) return false;
    if (stem == argument->name) continue;
    if (!pool.taken.count && !name_pool_reserve_nodes(&pool, function)) return false;
    if (!name_pool_has(&pool, stem)) argument->name = stem;
    if (!name_pool_reserve(&pool, stem)) return false;
  }
  return true;
}

static bool respell_body(arena *memory, equality *rules, graph_function *function) {
  if (!respell_arguments(memory, rules->memory, function)) return false;
  node_list *nodes = &function->nodes;
  named_node *sorted = ARENA_ARRAY(rules->memory, named_node, nodes->count);
  if (!sorted) return false;
  for (size_t i = 0; i < nodes->count; i++) {
    if (!respell_node(memory, rules, nodes->items[i])) return false;
    sorted[i] = (named_node){nodes->items[i]->name, nodes->items[i]};
  }
  qsort(sorted, nodes->count, sizeof *sorted, compare_named_nodes);
  for (size_t i = 0; i < nodes->count; i++) nodes->items[i] = sorted[i].node;
  for (size_t i = 0; i < function->results.count; i++)
    function->results.items[i].source.other_spelling = false;
  function_sort_control_results(function);
  function_renumber(function);
  if (!function->extra_fields) return true;
  FunctionDef *extra = message_shallow_copy(memory, &function->extra_fields->base);
  function->extra_fields = extra;
  return extra && drop_empty_arg_attrs(memory, extra);
}

/* Chooses the new names of functions: their stems, numbered where these clash. */
typedef struct namer {
  graphferry_graph *graph;
  arena *scratch;
  name_pool pool;
  VECTOR(graph_function *) order; /* The order in which functions take their names. */
  bool *is_listed;                /* By function id. */
} namer;

static bool list_function(namer *self, graph_function *function) {
  if (!function || self->is_listed[function->id]) return true;
  self->is_listed[function->id] = true;
  return VECTOR_PUSH(self->scratch, &self->order, function);
}

/* A name that stands for no function must not come to stand for one. */
static bool list_reference(namer *self, function_reference reference) {
  graph_function *function = referenced_function(self->graph, reference.name);
  if (function) return list_function(self, function);
  const char *name = arena_text(self->scratch, reference.name);
  if (name && reference.is_note) name = function_stem(self->scratch, name);
  return name && name_pool_reserve(&self->pool, name);
}

static bool list_callees(namer *self, const graph_function *function) {
  reference_list references = {0};
  for (size_t id = 0; id < function_size(function); id++) {
    const graph_node *node = function_node(function, id);
    if (!node_references(self->scratch, node, &references) ||
        (!node->callee && !name_pool_reserve(&self->pool, node->op)))
      return false;
  }
  if (!attrs_references(self->scratch, function->attrs, &references)) return false;
  for (size_t i = 0; i < references.count; i++)
    if (!list_reference(self, references.items[i])) return false;
  return true;
}

/* Functions go in the order of their call sites, so that editing a body renames nothing. Those that
 * the main graph does not reach have only their contents to go by. */
static bool list_functions(namer *self, equality *rules) {
  const graphferry_graph *graph = self->graph;
  structure library = {0};
  if (!list_function(self, graph_main(graph))) return false;
  for (size_t done = 0, place = 0; done < graph->functions.count; done++) {
    if (done == self->order.count && !library.count && !library_structure(rules, graph, &library))
      return false;
    while (done == self->order.count)
      if (!list_function(self, graph->functions.items[library.order[place++]])) return false;
    if (!list_callees(self, self->order.items[done])) return false;
  }
  return true;
}

static graphferry_status choose_name(namer *self, const graph_function *function, const char **out,
                                     graphferry_error *error) {
  const char *stem = function_stem(self->scratch, function->name);
  const op_info *op = NULL;
  do {
    const char *name = name_pool_take(&self->pool, stem);
    TRY_ALLOC(error, name && (*out = arena_text(self->graph->memory, span_of(name))));
    TRY(op_registry_find(&self->graph->ops, span_of(*out), &op, error));
  } while (op && op->record);
  return GRAPHFERRY_OK;
}

static graphferry_status choose_names(graphferry_graph *graph, equality *rules, const char **names,
                                      graphferry_error *error) {
  namer self = {graph, rules->memory, .pool = {.memory = rules->memory},
                .is_listed = ARENA_ARRAY(rules->memory, bool, graph->functions.count)};
  TRY_ALLOC(error, self.is_listed && list_functions(&self, rules));
  for (size_t i = 1; i < self.order.count; i++)
    TRY(choose_name(&self, self.order.items[i], &names[self.order.items[i]->id], error));
  return GRAPHFERRY_OK;
}

static bool respell_values(const value_speller *speller, graph_function *function) {
  for (size_t id = 0; id < function_size(function); id++) {
    graph_node *node = function_node(function, id);
    if (node->callee) node->op = speller->names[node->callee->id];
    if (!canonical_attrs(speller, &node->attrs)) return false;
  }
  return canonical_attrs(speller, &function->attrs);
}

static bool respell_gradients(const value_speller *speller, graphferry_graph *graph) {
  for (size_t i = 0; i < graph->gradients.count; i++) {
    GradientDef *entry = message_shallow_copy(graph->memory, &graph->gradients.items[i]->base);
    if (!(graph->gradients.items[i] = entry)) return false;
    entry->function_name = canonical_function_name(speller, entry->function_name);
    entry->gradient_func = canonical_function_name(speller, entry->gradient_func);
  }
  graph->gradients.count =
      sort_as_set((void *)graph->gradients.items, graph->gradients.count, compare_gradients);
  return true;
}

static bool respell_registered_gradients(const value_speller *speller,
                                         const graphferry_graph *graph, GraphDef *extra) {
  size_t count = registered_gradient_count(graph);
  if (!count) return true;
  RegisteredGradient **entries = ARENA_ARRAY(graph->memory, RegisteredGradient *, count);
  if (!extra->library)
    extra->library = message_new(graph->memory, &function_def_library__descriptor);
  if (!entries || !extra->library) return false;
  for (size_t i = 0; i < count; i++) {
    entries[i] = message_shallow_copy(graph->memory,
                                      &graph->extra_fields->library->registered_gradients[i]->base);
    if (!entries[i]) return false;
    entries[i]->gradient_func = canonical_function_name(speller, entries[i]->gradient_func);
  }
  extra->library->registered_gradients = entries;
  extra->library->n_registered_gradients =
      sort_as_set((void *)entries, count, compare_registered_gradients);
  return true;
}

graphferry_status graph_canonicalize(graphferry_graph *graph, const graphferry_listener *listener,
                                     graphferry_error *error) {
  TRY(entry_to_placeholders(graph, listener, error));
  SCOPED_ARENA scratch = arena_create();
  TRY_ALLOC(error, scratch);
  equality rules = {.memory = scratch};
  size_t count = graph->functions.count;
  for (size_t id = 0; id < count; id++)
    TRY_ALLOC(error, respell_body(graph->memory, &rules, graph->functions.items[id]));

  const char **names = ARENA_ARRAY(scratch, const char *, count);
  TRY_ALLOC(error, names);
  if (count > 1) TRY(choose_names(graph, &rules, names, error));
  value_speller speller = {graph, names};
  for (size_t id = 0; id < count; id++)
    TRY_ALLOC(error, respell_values(&speller, graph->functions.items[id]));

  GraphDef *extra = graph_residual(graph->memory, graph, &rules.options);
  VersionDef *versions = normal_versions(graph->memory, graph);
  TRY_ALLOC(error, extra && versions && respell_gradients(&speller, graph) &&
                       respell_registered_gradients(&speller, graph, extra) &&
                       !rules.out_of_memory);
  graph->extra_fields = extra;
  graph->versions = message_is_empty(&versions->base) ? NULL : versions;
  string_map details = {0};
  for (size_t id = 0; id < count; id++) {
    graph_function *function = graph->functions.items[id];
    TRY_ALLOC(error, string_map_put(graph->memory, &details, span_of(id ? names[id] : ""),
                                    mlir_details_of(graph, function)));
    if (id) function->name = names[id];
  }
  graph->mlir_details = details;
  graph_sort_library(graph);
  return graph_resolve(graph, error);
}
