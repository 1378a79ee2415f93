/* Builds the graph model from a GraphDef. */
#include "graph/declared_types.h"
#include "graph/graph_def.h"
#include "graph/open_nodes.h"
#include "graph/resolve.h"
#include "graph/signature.h"

typedef struct linker {
  graphferry_graph *graph;
  const pointer_map *positions;
  graphferry_error *error;
  arena *scratch;
  string_map *result_indexes; /* By function id: result names, indexed on first use. */

  graph_function *function;
  string_map nodes;      /* By name. */
  string_map open_ports; /* By the whole spelling. */
} linker;

static graphferry_position position_of(const linker *link, const void *message) {
  const graphferry_position *found =
      link->positions ? pointer_map_get(link->positions, message) : NULL;
  return found ? *found : NO_POSITION;
}

/* Accepts only the one spelling that edge_spelling would give back. */
static bool parse_index(span digits, uint32_t *out) {
  if (!digits.size || digits.size > 9 || (digits.size > 1 && digits.data[0] == '0')) return false;
  uint32_t value = 0;
  for (size_t i = 0; i < digits.size; i++) {
    if (digits.data[i] < '0' || digits.data[i] > '9') return false;
    value = value * 10 + (uint32_t)(digits.data[i] - '0');
  }
  *out = value;
  return true;
}

void tensor_name_split(span name, span *node, uint32_t *port) {
  size_t start = name.size;
  while (start && name.data[start - 1] >= '0' && name.data[start - 1] <= '9') start--;
  *node = name;
  *port = 0;
  if (start > 1 && name.data[start - 1] == ':' && parse_index(span_after(name, start), port))
    node->size = start - 1;
}

static graph_node *missing_node(linker *link, const char *spelling) {
  graph_node *node = ARENA_NEW(link->graph->memory, graph_node);
  if (node) *node = (graph_node){.name = spelling, .op = "", .device = "", .kind = NODE_MISSING};
  return node;
}

static graph_node *find_control(linker *link, const char *name) {
  graph_node *node = string_map_get(&link->nodes, span_of(name));
  return node ? node : missing_node(link, name);
}

/* What one input names: `count` consecutive outputs from `first`, or nothing if `count` is 0. */
typedef struct edge_run {
  graph_edge first;
  size_t count;
} edge_run;

static edge_run find_in_main(const linker *link, span spelling) {
  edge_run run = {0};
  span name;
  tensor_name_split(spelling, &name, &run.first.port);
  run.first.node = string_map_get(&link->nodes, name);
  run.first.other_spelling = !run.first.port && name.size < spelling.size;
  run.count = run.first.node != NULL;
  return run;
}

static graphferry_status find_call_output(linker *link, span name, edge_run *run) {
  const graph_function *callee = run->first.node->callee;
  string_map *index = &link->result_indexes[callee->id];
  for (size_t i = index->count ? 0 : callee->results.count; i-- > 0;)
    TRY_ALLOC(link->error,
              string_map_put(link->scratch, index, span_of(callee->results.items[i].name),
                             map_value_of_index(i)));
  const void *found = string_map_get(index, name);
  run->count = found != NULL;
  if (found) run->first.port = (uint32_t)map_index_of_value(found);
  return GRAPHFERRY_OK;
}

/* Finds the whole of the output argument `name` of the run's node. */
static graphferry_status find_output(linker *link, span name, edge_run *run) {
  const graph_node *node = run->first.node;
  const OpDef *def = node_binding_signature(node);
  if (!def) return find_call_output(link, name, run);
  for (size_t i = 0; i < def->n_output_arg; i++) {
    size_t length = 0;
    (void)signature_length(def, def->output_arg[i], node->attrs, &length);
    if (span_is(name, def->output_arg[i]->name)) {
      run->count = length;
      break;
    }
    run->first.port += (uint32_t)length;
  }
  return GRAPHFERRY_OK;
}

/* Each spelling that the body uses for an output of an open node becomes a port. */
static graphferry_status find_open_port(linker *link, span spelling, span output, edge_run *run) {
  graph_node *node = run->first.node;
  void **port = string_map_slot(link->scratch, &link->open_ports, spelling);
  TRY_ALLOC(link->error, port);
  if (!*port) {
    *port = map_value_of_index(node->port_names.count);
    TRY_ALLOC(link->error, VECTOR_PUSH(link->graph->memory, &node->port_names, output.data));
  }
  run->first.port = (uint32_t)map_index_of_value(*port);
  run->count = 1;
  return GRAPHFERRY_OK;
}

static graphferry_status find_argument_element(linker *link, span spelling, span element,
                                               edge_run *run) {
  const graph_node *argument = run->first.node;
  uint32_t index;
  if (!parse_index(element, &index)) return GRAPHFERRY_OK;
  const OpDef *signature = link->function->rest->signature;
  const ArgDef *def = signature->input_arg[argument->id];
  if (!*def->number_attr && !*def->type_list_attr) {
    run->first.other_spelling = true;
    run->count = index == 0;
    return GRAPHFERRY_OK;
  }
  void **slot = string_map_slot(link->scratch, &link->nodes, spelling);
  TRY_ALLOC(link->error, slot);
  if (!*slot)
    *slot = graph_add_argument(link->graph, link->function, spelling.data, argument->outputs[0]);
  TRY_ALLOC(link->error, run->first.node = *slot);
  run->count = 1;
  return GRAPHFERRY_OK;
}

static graphferry_status find_in_function(linker *link, span spelling, edge_run *run) {
  size_t colon = span_find(spelling, ':');
  graph_node *node = string_map_get(&link->nodes, (span){spelling.data, colon});
  *run = (edge_run){.first.node = node};
  if (!node || colon == spelling.size) {
    run->count = node && node->kind == NODE_ARGUMENT;
    return GRAPHFERRY_OK;
  }
  span output = span_after(spelling, colon + 1);
  if (node->kind == NODE_ARGUMENT) return find_argument_element(link, spelling, output, run);
  if (node->open) return find_open_port(link, spelling, output, run);

  colon = span_find(output, ':');
  TRY(find_output(link, (span){output.data, colon}, run));
  run->first.other_spelling = colon == output.size;
  if (run->first.other_spelling) return GRAPHFERRY_OK;
  uint32_t index = 0;
  run->count = parse_index(span_after(output, colon + 1), &index) && index < run->count;
  run->first.port += index;
  return GRAPHFERRY_OK;
}

static graphferry_status find_data(linker *link, const char *spelling, edge_run *run) {
  if (link->function->name)
    TRY(find_in_function(link, span_of(spelling), run));
  else
    *run = find_in_main(link, span_of(spelling));
  if (run->count) return GRAPHFERRY_OK;
  *run = (edge_run){{.node = missing_node(link, spelling)}, 1};
  TRY_ALLOC(link->error, run->first.node);
  return GRAPHFERRY_OK;
}

static graphferry_status link_node(linker *link, graph_node *node) {
  graphferry_graph *graph = link->graph;
  const NodeDef *def = node->rest;
  if (def->n_input && def->input[def->n_input - 1][0] != '^')
    TRY_ALLOC(link->error, VECTOR_RESERVE(graph->memory, &node->inputs, def->n_input));
  for (size_t i = 0; i < def->n_input; i++) {
    if (def->input[i][0] == '^') {
      graph_node *control = find_control(link, def->input[i] + 1);
      TRY_ALLOC(link->error, control && graph_add_control(graph, node, control));
      continue;
    }
    node->data_after_control |= node->controls.count > 0;
    edge_run run;
    TRY(find_data(link, def->input[i], &run));
    if (run.count > 1) TRY(ration_edges(graph, run.count, link->error));
    for (; run.count; run.count--, run.first.port++)
      TRY_ALLOC(link->error, graph_add_input(graph, node, run.first));
  }
  return GRAPHFERRY_OK;
}

static graphferry_status link_body(linker *link, graph_function *function, NodeDef *const *defs,
                                   size_t count) {
  graphferry_graph *graph = link->graph;
  link->function = function;
  link->open_ports = (string_map){0};
  TRY_ALLOC(link->error, VECTOR_RESERVE(graph->memory, &function->nodes, count));
  for (size_t i = 0; i < count; i++) {
    graph_node *node = graph_add_node(graph, function, defs[i]->name, defs[i]->op);
    TRY_ALLOC(link->error, node);
    node->device = defs[i]->device;
    node->attrs = (attr_map){defs[i]->attr, defs[i]->n_attr};
    node->rest = defs[i];
    node->position = position_of(link, defs[i]);
    TRY(graph_resolve_node(graph, function, node, link->error));
  }
  TRY_ALLOC(link->error, function_index_names(link->scratch, function, &link->nodes));
  function->has_unique_names =
      link->nodes.count == function_size(function) && !function->polymorphic;
  for (size_t i = 0; i < count; i++) {
    for (size_t j = 0; i + MAP_LOOK_AHEAD < count && j < defs[i + MAP_LOOK_AHEAD]->n_input; j++)
      string_map_prefetch(&link->nodes, defs[i + MAP_LOOK_AHEAD]->input[j]);
    TRY(link_node(link, function->nodes.items[i]));
  }
  return GRAPHFERRY_OK;
}

static graphferry_status set_fault(linker *link, const char *what, const char *name,
                                   const char *fault) {
  if (link->function->fault) return GRAPHFERRY_OK;
  link->function->fault = arena_format(link->graph->memory, "%s '%s' %s", what, name, fault);
  TRY_ALLOC(link->error, link->function->fault);
  return GRAPHFERRY_OK;
}

static bool index_entries(arena *memory, StringEntry *const *entries, size_t count,
                          string_map *out) {
  for (size_t i = 0; i < count; i++)
    if (!string_map_put(memory, out, span_of(entries[i]->key), entries[i]->value)) return false;
  return true;
}

/* Takes the value of `key` out of the map, so that what is left at the end was never asked for. */
static graphferry_status claim(linker *link, string_map *map, const char *key, const char **out) {
  void **slot = string_map_slot(link->scratch, map, span_of(key));
  TRY_ALLOC(link->error, slot);
  *out = *slot;
  *slot = NULL;
  return GRAPHFERRY_OK;
}

static graphferry_status link_results(linker *link, const FunctionDef *def) {
  graph_function *function = link->function;
  string_map returned = {0};
  TRY_ALLOC(link->error, index_entries(link->scratch, def->ret, def->n_ret, &returned));
  for (size_t i = 0; i < function->results.count; i++) {
    graph_result *result = &function->results.items[i];
    const char *spelling;
    TRY(claim(link, &returned, result->name, &spelling));
    if (!spelling) TRY(set_fault(link, "output", result->name, "has no `ret` entry of its own"));
    edge_run run;
    TRY(find_data(link, spelling ? spelling : "", &run));
    if (run.count > 1) TRY(set_fault(link, "output", result->name, "returns a whole list"));
    result->source = run.first;
  }
  for (size_t i = 0; i < def->n_ret; i++)
    if (string_map_get(&returned, span_of(def->ret[i]->key)))
      TRY_ALLOC(link->error,
                VECTOR_PUSH(link->graph->memory, &function->stray_returns, def->ret[i]));
  return GRAPHFERRY_OK;
}

/* NULL unless `name`, which may be NULL, is that of a node that can run. */
static graph_node *find_control_result(const linker *link, const char *name) {
  graph_node *node = name ? string_map_get(&link->nodes, span_of(name)) : NULL;
  return node && node->kind != NODE_ARGUMENT ? node : NULL;
}

static graphferry_status list_stray_control(linker *link, size_t index, char *name) {
  stray_controls *strays = &link->function->stray_controls;
  while (strays->listed.count <= index)
    TRY_ALLOC(link->error, VECTOR_PUSH(link->graph->memory, &strays->listed, (char *)""));
  strays->listed.items[index] = name;
  return *name ? GRAPHFERRY_OK : set_fault(link, "control output", name, "has no name and no node");
}

static graphferry_status link_control_results(linker *link, const FunctionDef *def,
                                              const OpDef *signature) {
  arena *memory = link->graph->memory;
  graph_function *function = link->function;
  string_map returned = {0};
  TRY_ALLOC(link->error,
            index_entries(link->scratch, def->control_ret, def->n_control_ret, &returned));
  size_t listed = signature->n_control_output;
  for (size_t i = 0; i < listed + def->n_control_ret; i++) {
    char *name = i < listed ? signature->control_output[i] : def->control_ret[i - listed]->key;
    const char *target;
    TRY(claim(link, &returned, name, &target));
    graph_control_result result = {name, find_control_result(link, target), i >= listed};
    if (result.node)
      TRY_ALLOC(link->error, VECTOR_PUSH(memory, &function->control_results, result));
    else if (i < listed)
      TRY(list_stray_control(link, i, name));
  }
  for (size_t i = 0; i < def->n_control_ret; i++)
    if (!find_control_result(link, def->control_ret[i]->value))
      TRY_ALLOC(link->error,
                VECTOR_PUSH(memory, &function->stray_controls.returns, def->control_ret[i]));
  return GRAPHFERRY_OK;
}

static bool all_are_plain(ArgDef *const *args, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (!dtype_describe(args[i]->type) || dtype_is_ref(args[i]->type) || args[i]->is_ref ||
        *args[i]->type_attr || *args[i]->number_attr || *args[i]->type_list_attr)
      return false;
  return true;
}

static const OpDef *signature_of(const FunctionDef *def) {
  static const OpDef none = OP_DEF__INIT;
  return def->signature ? def->signature : &none;
}

static bool declare_arguments(graphferry_graph *graph, graph_function *function) {
  const FunctionDef *def = function->rest;
  const OpDef *signature = signature_of(def);
  for (size_t i = 0; i < signature->n_input_arg; i++)
    if (!graph_add_argument(graph, function, signature->input_arg[i]->name,
                            (value_type){.dtype = signature_fixed_dtype(signature->input_arg[i])}))
      return false;
  for (size_t i = 0; i < def->n_arg_attr; i++) {
    const FunctionDef__ArgAttrEntry *entry = def->arg_attr[i];
    if (entry->key < signature->n_input_arg)
      function->arguments.items[entry->key]->attrs =
          (attr_map){entry->value->attr, entry->value->n_attr};
  }
  return declare_argument_types(graph->memory, function);
}

/* Everything that a caller needs, so that bodies can then be linked in any order. */
static graphferry_status declare_function(linker *link, graph_function *function,
                                          const FunctionDef *def) {
  const OpDef *signature = signature_of(def);
  function->rest = def;
  function->attrs = (attr_map){def->attr, def->n_attr};
  function->is_stateful = signature->is_stateful;
  graphferry_status status = op_check_attr_count(signature, link->error);
  if (status != GRAPHFERRY_OK) return graph_blame(link->error, status, function, NULL);
  function->polymorphic = signature->n_attr ||
                          !all_are_plain(signature->input_arg, signature->n_input_arg) ||
                          !all_are_plain(signature->output_arg, signature->n_output_arg);
  for (size_t i = 0; i < signature->n_output_arg; i++) {
    const ArgDef *arg = signature->output_arg[i];
    graph_result result = {.name = arg->name, .dtype = signature_fixed_dtype(arg)};
    TRY_ALLOC(link->error, VECTOR_PUSH(link->graph->memory, &function->results, result));
  }
  TRY_ALLOC(link->error, declare_arguments(link->graph, function));
  return GRAPHFERRY_OK;
}

static graphferry_status link_function(linker *link, graph_function *function) {
  const FunctionDef *def = function->rest;
  if (!link->result_indexes)
    TRY_ALLOC(link->error, link->result_indexes = ARENA_ARRAY(link->scratch, string_map,
                                                              link->graph->functions.count));
  TRY(link_body(link, function, def->node_def, def->n_node_def));
  TRY(link_results(link, def));
  TRY(link_control_results(link, def, signature_of(def)));
  function_renumber(function);
  return resolve_open_nodes(link->graph, function, link->error);
}

static graphferry_status link_library(linker *link, const FunctionDefLibrary *library) {
  graphferry_graph *graph = link->graph;
  for (size_t i = 0; i < library->n_function; i++) {
    const FunctionDef *def = library->function[i];
    graph_function *function = graph_add_function(graph, signature_of(def)->name);
    TRY_ALLOC(link->error, function);
    function->position = position_of(link, def);
    TRY(declare_function(link, function, def));
  }
  for (size_t i = 0; i < library->n_gradient; i++)
    TRY_ALLOC(link->error, VECTOR_PUSH(graph->memory, &graph->gradients, library->gradient[i]));
  for (size_t id = 1; id < graph->functions.count; id++)
    TRY(link_function(link, graph->functions.items[id]));
  return GRAPHFERRY_OK;
}

static graphferry_status link_graph(linker *link, const GraphDef *def) {
  if (def->library) TRY(link_library(link, def->library));
  TRY(link_body(link, graph_main(link->graph), def->node, def->n_node));
  return resolve_open_nodes(link->graph, graph_main(link->graph), link->error);
}

graphferry_status graph_from_def(graphferry_graph *graph, const GraphDef *def,
                                 const pointer_map *positions, graphferry_error *error) {
  graph->rest = def;
  graph->versions = def->versions;
  linker link = {.graph = graph, .positions = positions, .error = error, .scratch = arena_create()};
  TRY_ALLOC(error, link.scratch);
  graphferry_status status = link_graph(&link, def);
  arena_destroy(link.scratch);
  return status;
}

static graphferry_status link_shelved(linker *link) {
  graphferry_graph *graph = link->graph;
  for (size_t id = 1; id < graph->functions.count; id++) {
    graph_function *function = graph->functions.items[id];
    if (function->shelved) TRY(declare_function(link, function, function->shelved));
  }
  for (size_t id = 1; id < graph->functions.count; id++) {
    graph_function *function = graph->functions.items[id];
    if (!function->shelved) continue;
    function->shelved = NULL;
    graph->validated = false;
    TRY(link_function(link, function));
  }
  return GRAPHFERRY_OK;
}

graphferry_status graph_unshelve(graphferry_graph *graph, graphferry_error *error) {
  linker link = {.graph = graph, .error = error, .scratch = arena_create()};
  TRY_ALLOC(error, link.scratch);
  graphferry_status status = link_shelved(&link);
  arena_destroy(link.scratch);
  return status;
}
