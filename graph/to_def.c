/* Writes the graph model as a GraphDef. Each builder gives NULL or false when memory runs out. */
#include <stdlib.h>

#include "graph/graph_def.h"
#include "graph/resolve.h"
#include "graph/signature.h"

/* "a", "a:b", "a:7" or "a:b:7": `middle` may be NULL, and a negative `index` is left out. */
static char *join_name(arena *memory, const char *name, const char *middle, int64_t index) {
  char digits[12];
  size_t digit_count = 0;
  for (int64_t rest = index; rest > 0 || (rest == 0 && !digit_count); rest /= 10)
    digits[digit_count++] = (char)('0' + rest % 10);
  char *text =
      arena_alloc(memory, strlen(name) + (middle ? strlen(middle) : 0) + digit_count + 3, 1);
  if (!text) return NULL;
  char *end = stpcpy(text, name);
  if (middle) end = stpcpy(stpcpy(end, ":"), middle);
  if (digit_count) *end++ = ':';
  while (digit_count) *end++ = digits[--digit_count];
  return text;
}

/* Where an output stands in its node's signature: element `index` of the `length` in `name`. */
typedef struct output_place {
  const char *name;
  size_t index, length;
} output_place;

/* For a port that no signature describes, `length` is 0. */
static output_place node_output_place(const graph_node *node, size_t port) {
  const OpDef *def = node_binding_signature(node);
  if (!def && node->callee && port < node->callee->results.count)
    return (output_place){node->callee->results.items[port].name, 0, 1};
  for (size_t i = 0, length; def && i < def->n_output_arg; i++, port -= length) {
    if (!signature_length(def, def->output_arg[i], node->attrs, &length)) break;
    if (port < length) return (output_place){def->output_arg[i]->name, port, length};
  }
  return (output_place){"output", port, 0};
}

/* Whether the edges start with all of an output list, each marked as spelt so. */
static bool starts_with_whole_list(const graph_edge *edges, size_t count, output_place place) {
  if (place.index || !place.length || place.length > count) return false;
  for (size_t i = 0; i < place.length; i++)
    if (!edges[i].other_spelling || edges[i].node != edges->node ||
        edges[i].port != edges->port + i)
      return false;
  return true;
}

/* An illegal name such as "x:1" would be misread without a port of its own. */
static bool is_named_like_a_tensor(const graph_node *node) {
  if (node->kind == NODE_ARGUMENT || node->kind == NODE_MISSING) return false;
  span whole = span_of(node->name), stem;
  uint32_t port;
  tensor_name_split(whole, &stem, &port);
  return stem.size < whole.size;
}

/* Spells the first of `count` edges, and sets `*covered` to how many that spelling stands for. */
static const char *spell_edges(arena *memory, const graph_function *function,
                               const graph_edge *edges, size_t count, size_t *covered) {
  const graph_node *node = edges->node;
  *covered = 1;
  if (!function->name || node->kind == NODE_ARGUMENT || node->kind == NODE_MISSING) {
    bool bare = !edges->port && !edges->other_spelling && !is_named_like_a_tensor(node);
    return bare ? node->name : join_name(memory, node->name, NULL, edges->port);
  }
  if (node->outputs_unknown && edges->port < node->port_names.count)
    return join_name(memory, node->name, node->port_names.items[edges->port], -1);
  output_place place = node_output_place(node, edges->port);
  if (!starts_with_whole_list(edges, count, place))
    return join_name(memory, node->name, place.name, (int64_t)place.index);
  *covered = place.length;
  return join_name(memory, node->name, place.name, -1);
}

const char *edge_spelling(arena *memory, const graph_function *function, graph_edge edge) {
  size_t covered;
  return spell_edges(memory, function, &edge, 1, &covered);
}

NodeDef node_extra_fields(const graph_node *node) {
  NodeDef extra = NODE_DEF__INIT;
  if (!node->extra_fields) return extra;
  extra.base = node->extra_fields->base;
  extra.experimental_debug_info = node->extra_fields->experimental_debug_info;
  extra.experimental_type = node->extra_fields->experimental_type;
  return extra;
}

bool node_to_def(arena *memory, const graph_function *function, const graph_node *node,
                 NodeDef *def) {
  *def = node->extra_fields ? *node->extra_fields : (NodeDef)NODE_DEF__INIT;
  def->name = (char *)node->name;
  def->op = (char *)node->op;
  def->device = (char *)node->device;
  def->attr = node->attrs.entries;
  def->n_attr = node->attrs.count;
  def->n_input = 0;
  def->input = ARENA_ARRAY(memory, char *, node->inputs.count + node->controls.count);
  if (!def->input) return false;
  for (size_t i = 0, covered; i < node->inputs.count; i += covered) {
    const char *spelling =
        spell_edges(memory, function, &node->inputs.items[i], node->inputs.count - i, &covered);
    if (!spelling) return false;
    def->input[def->n_input++] = (char *)spelling;
  }
  for (size_t i = 0; i < node->controls.count; i++) {
    const char *name = node->controls.items[i]->name;
    char *spelling = arena_alloc(memory, strlen(name) + 2, 1);
    if (!spelling) return false;
    (void)stpcpy(stpcpy(spelling, "^"), name);
    def->input[def->n_input++] = spelling;
  }
  return true;
}

static NodeDef **build_nodes(arena *memory, const graph_function *function) {
  size_t count = function->nodes.count;
  NodeDef *defs = ARENA_ARRAY(memory, NodeDef, count);
  NodeDef **list = ARENA_ARRAY(memory, NodeDef *, count);
  if (!defs || !list) return NULL;
  for (size_t i = 0; i < count; i++) {
    list[i] = &defs[i];
    if (!node_to_def(memory, function, function->nodes.items[i], &defs[i])) return NULL;
  }
  return list;
}

static ArgDef *build_arg(arena *memory, const ArgDef *old, const char *name, DataType dtype) {
  bool old_fits = old && old->type == dtype;
  ArgDef *arg = message_start_from(memory, old_fits ? old : NULL, &arg_def__descriptor);
  if (!arg) return NULL;
  arg->name = (char *)name;
  arg->type = dtype;
  return arg;
}

static bool fill_args(arena *memory, const graph_function *function, OpDef *signature) {
  ArgDef **inputs = ARENA_ARRAY(memory, ArgDef *, function->arguments.count);
  ArgDef **outputs = ARENA_ARRAY(memory, ArgDef *, function->results.count);
  if (!inputs || !outputs) return false;
  for (size_t i = 0; i < function->arguments.count; i++) {
    const graph_node *argument = function->arguments.items[i];
    inputs[i] = build_arg(memory, i < signature->n_input_arg ? signature->input_arg[i] : NULL,
                          argument->name, argument->outputs[0].dtype);
    if (!inputs[i]) return false;
  }
  for (size_t i = 0; i < function->results.count; i++) {
    const graph_result *result = &function->results.items[i];
    outputs[i] = build_arg(memory, i < signature->n_output_arg ? signature->output_arg[i] : NULL,
                           result->name, result_dtype(result));
    if (!outputs[i]) return false;
  }
  signature->input_arg = inputs;
  signature->n_input_arg = function->arguments.count;
  signature->output_arg = outputs;
  signature->n_output_arg = function->results.count;
  return true;
}

/* Control results fill the "" entries of `stray_controls.listed`, and the rest come after it. */
static bool fill_control_outputs(arena *memory, const graph_function *function, OpDef *signature) {
  char *const *strays = function->stray_controls.listed.items;
  size_t stray_count = function->stray_controls.listed.count, next = 0, count = 0;
  char **names = ARENA_ARRAY(memory, char *, function->control_results.count + stray_count);
  if (!names) return false;
  for (size_t i = 0; i < function->control_results.count; i++) {
    if (function->control_results.items[i].unlisted) continue;
    for (; next < stray_count && *strays[next]; next++) names[count++] = strays[next];
    names[count++] = (char *)function->control_results.items[i].name;
    next++;
  }
  for (; next < stray_count; next++)
    if (*strays[next]) names[count++] = strays[next];
  signature->control_output = names;
  signature->n_control_output = count;
  return true;
}

static OpDef *build_signature(arena *memory, const graph_function *function) {
  OpDef *signature =
      message_start_from(memory, function->extra_fields ? function->extra_fields->signature : NULL,
                         &op_def__descriptor);
  if (!signature || !fill_control_outputs(memory, function, signature)) return NULL;
  signature->name = (char *)function->name;
  signature->is_stateful = function->is_stateful;
  return function->polymorphic || fill_args(memory, function, signature) ? signature : NULL;
}

static StringEntry *string_entry(arena *memory, const char *key, const char *value) {
  StringEntry *entry = value ? message_new(memory, &string_entry__descriptor) : NULL;
  if (!entry) return NULL;
  entry->key = (char *)key;
  entry->value = (char *)value;
  return entry;
}

static int compare_string_entries(const void *a, const void *b) {
  return strcmp((*(StringEntry *const *)a)->key, (*(StringEntry *const *)b)->key);
}

void function_put_stray_returns(const graph_function *function, FunctionDef *def) {
  def->ret = function->stray_returns.items;
  def->n_ret = function->stray_returns.count;
  def->control_ret = function->stray_controls.returns.items;
  def->n_control_ret = function->stray_controls.returns.count;
}

static bool fill_returns(arena *memory, const graph_function *function, FunctionDef *def) {
  def->n_ret = function->results.count + function->stray_returns.count;
  def->n_control_ret = function->control_results.count + function->stray_controls.returns.count;
  def->ret = ARENA_ARRAY(memory, StringEntry *, def->n_ret);
  def->control_ret = ARENA_ARRAY(memory, StringEntry *, def->n_control_ret);
  if (!def->ret || !def->control_ret) return false;
  for (size_t i = 0; i < function->stray_returns.count; i++)
    def->ret[function->results.count + i] = function->stray_returns.items[i];
  for (size_t i = 0; i < function->results.count; i++) {
    const graph_result *result = &function->results.items[i];
    def->ret[i] =
        string_entry(memory, result->name, edge_spelling(memory, function, result->source));
    if (!def->ret[i]) return false;
  }
  for (size_t i = 0; i < function->stray_controls.returns.count; i++)
    def->control_ret[function->control_results.count + i] =
        function->stray_controls.returns.items[i];
  for (size_t i = 0; i < function->control_results.count; i++) {
    const graph_control_result *result = &function->control_results.items[i];
    if (!(def->control_ret[i] = string_entry(memory, result->name, result->node->name)))
      return false;
  }
  qsort((void *)def->ret, def->n_ret, sizeof(StringEntry *), compare_string_entries);
  qsort((void *)def->control_ret, def->n_control_ret, sizeof(StringEntry *),
        compare_string_entries);
  return true;
}

static FunctionDef__ArgAttrEntry *build_arg_attrs(arena *memory, size_t index, attr_map attrs) {
  FunctionDef__ArgAttrEntry *entry = message_new(memory, &function_def__arg_attr_entry__descriptor);
  if (!entry || !(entry->value = message_new(memory, &function_def__arg_attrs__descriptor)))
    return NULL;
  entry->key = (uint32_t)index;
  entry->value->attr = attrs.entries;
  entry->value->n_attr = attrs.count;
  return entry;
}

bool arg_attr_entry_is_unused(const FunctionDef__ArgAttrEntry *entry, size_t argument_count) {
  return entry->key >= argument_count || !entry->value->n_attr;
}

/* Merges the arguments' attributes with the unused entries that `def` has from `extra_fields`. */
static bool fill_arg_attrs(arena *memory, const graph_function *function, FunctionDef *def) {
  size_t arguments = def->signature->n_input_arg, count = 0, old = 0;
  FunctionDef__ArgAttrEntry **entries =
      ARENA_ARRAY(memory, FunctionDef__ArgAttrEntry *, arguments + def->n_arg_attr);
  if (!entries) return false;
  for (size_t i = 0; i < arguments && i < function->arguments.count; i++) {
    attr_map attrs = function->arguments.items[i]->attrs;
    bool had_entry = old < def->n_arg_attr && def->arg_attr[old]->key == i;
    bool was_unused = had_entry && arg_attr_entry_is_unused(def->arg_attr[old], arguments);
    old += had_entry;
    if (!attrs.count && !was_unused) continue;
    if (!(entries[count] = build_arg_attrs(memory, i, attrs))) return false;
    if (had_entry) entries[count]->value->base = def->arg_attr[old - 1]->value->base;
    count++;
  }
  size_t declared = function->extra_fields && function->extra_fields->signature
                        ? function->extra_fields->signature->n_input_arg
                        : 0;
  for (; old < def->n_arg_attr; old++)
    if (def->arg_attr[old]->key >= declared) entries[count++] = def->arg_attr[old];
  def->arg_attr = entries;
  def->n_arg_attr = count;
  return true;
}

FunctionDef *function_to_def(arena *memory, const graph_function *function) {
  FunctionDef *def = message_start_from(memory, function->extra_fields, &function_def__descriptor);
  if (!def) return NULL;
  def->attr = function->attrs.entries;
  def->n_attr = function->attrs.count;
  def->signature = build_signature(memory, function);
  def->node_def = build_nodes(memory, function);
  def->n_node_def = function->nodes.count;
  bool built = def->signature && def->node_def && fill_returns(memory, function, def) &&
               fill_arg_attrs(memory, function, def);
  return built ? def : NULL;
}

/* The function may have been renamed since it became a stub. */
static FunctionDef *renamed_broken_def(arena *memory, const graph_function *function) {
  FunctionDef *def = message_shallow_copy(memory, &function->broken_def->base);
  if (!def || !(def->signature = message_start_from(memory, def->signature, &op_def__descriptor)))
    return NULL;
  def->signature->name = (char *)function->name;
  return def;
}

static bool fill_library(arena *memory, const graphferry_graph *graph, GraphDef *def) {
  size_t count = graph->functions.count - 1;
  if (!def->library && !count && !graph->gradients.count) return true;
  def->library = message_start_from(memory, def->library, &function_def_library__descriptor);
  FunctionDef **functions = ARENA_ARRAY(memory, FunctionDef *, count);
  if (!def->library || !functions) return false;
  for (size_t i = 0; i < count; i++) {
    const graph_function *function = graph->functions.items[i + 1];
    functions[i] = (function->broken_def ? renamed_broken_def : function_to_def)(memory, function);
    if (!functions[i]) return false;
  }
  def->library->function = functions;
  def->library->n_function = count;
  def->library->gradient = graph->gradients.items;
  def->library->n_gradient = graph->gradients.count;
  return true;
}

graphferry_status graph_to_def(arena *memory, const graphferry_graph *graph, GraphDef **out,
                               graphferry_error *error) {
  GraphDef *def = message_start_from(memory, graph->extra_fields, &graph_def__descriptor);
  TRY_ALLOC(error, def);
  def->versions = (VersionDef *)graph->versions;
  def->n_node = graph_main(graph)->nodes.count;
  TRY_ALLOC(error, def->node = build_nodes(memory, graph_main(graph)));
  TRY_ALLOC(error, fill_library(memory, graph, def));
  *out = def;
  return GRAPHFERRY_OK;
}
