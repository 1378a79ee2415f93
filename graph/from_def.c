/* Builds the graph model from a GraphDef. */
#include "graph/declared_types.h"
#include "graph/graph_def.h"
#include "graph/linker.h"
#include "graph/resolve.h"
#include "graph/signature.h"
#include "graph/unknown_outputs.h"

static graphferry_position position_of(const linker *link, const void *message) {
  const graphferry_position *found =
      link->positions ? pointer_map_get(link->positions, message) : NULL;
  return found ? *found : NO_POSITION;
}

static graphferry_status link_body(linker *link, graph_function *function, NodeDef *const *defs,
                                   size_t count) {
  graphferry_graph *graph = link->graph;
  link->function = function;
  link->unknown_ports = (string_map){0};
  TRY_ALLOC(link->error, VECTOR_RESERVE(graph->memory, &function->nodes, count));
  for (size_t i = 0; i < count; i++) {
    graph_node *node = graph_add_node(graph, function, defs[i]->name, defs[i]->op);
    TRY_ALLOC(link->error, node);
    node->device = defs[i]->device;
    node->attrs = (attr_map){defs[i]->attr, defs[i]->n_attr};
    node->extra_fields = defs[i];
    node->position = position_of(link, defs[i]);
    TRY(graph_resolve_in_turn(graph, function, node, &link->resolved, link->error));
  }
  TRY_ALLOC(link->error, function_index_names(link->scratch, function, &link->nodes));
  function->has_unique_names =
      link->nodes.count == function_size(function) && !function->polymorphic;
  for (size_t i = 0; i < count; i++) TRY(link_node(link, function->nodes.items[i]));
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
    if (!*args[i]->name || !dtype_describe(args[i]->type) || dtype_is_ref(args[i]->type) ||
        args[i]->is_ref || *args[i]->type_attr || *args[i]->number_attr || *args[i]->type_list_attr)
      return false;
  return true;
}

static const OpDef *signature_of(const FunctionDef *def) {
  static const OpDef none = OP_DEF__INIT;
  return def->signature ? def->signature : &none;
}

static bool declare_arguments(graphferry_graph *graph, graph_function *function) {
  const FunctionDef *def = function->extra_fields;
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
graphferry_status function_declare(graphferry_graph *graph, graph_function *function,
                                   const FunctionDef *def, graphferry_error *error) {
  const OpDef *signature = signature_of(def);
  function->extra_fields = def;
  function->attrs = (attr_map){def->attr, def->n_attr};
  function->is_stateful = signature->is_stateful;
  TRY_IN(error, op_check_attr_count(signature, error), function, NULL);
  function->polymorphic = signature->n_attr ||
                          !all_are_plain(signature->input_arg, signature->n_input_arg) ||
                          !all_are_plain(signature->output_arg, signature->n_output_arg);
  for (size_t i = 0; i < signature->n_output_arg; i++) {
    const ArgDef *arg = signature->output_arg[i];
    graph_result result = {.name = arg->name, .dtype = signature_fixed_dtype(arg)};
    TRY_ALLOC(error, VECTOR_PUSH(graph->memory, &function->results, result));
  }
  TRY_ALLOC(error, declare_arguments(graph, function));
  return GRAPHFERRY_OK;
}

static graphferry_status link_function(linker *link, graph_function *function) {
  const FunctionDef *def = function->extra_fields;
  if (!link->result_indexes)
    TRY_ALLOC(link->error, link->result_indexes = ARENA_ARRAY(link->scratch, string_map,
                                                              link->graph->functions.count));
  TRY(link_body(link, function, def->node_def, def->n_node_def));
  TRY(link_results(link, def));
  TRY(link_control_results(link, def, signature_of(def)));
  function_renumber(function);
  return resolve_unknown_outputs(link->graph, function, link->error);
}

static graphferry_status link_library(linker *link, const FunctionDefLibrary *library) {
  graphferry_graph *graph = link->graph;
  for (size_t i = 0; i < library->n_function; i++) {
    const FunctionDef *def = library->function[i];
    graph_function *function = graph_add_function(graph, signature_of(def)->name);
    TRY_ALLOC(link->error, function);
    function->position = position_of(link, def);
    TRY(function_declare(graph, function, def, link->error));
  }
  for (size_t i = 0; i < library->n_gradient; i++)
    TRY_ALLOC(link->error, VECTOR_PUSH(graph->memory, &graph->gradients, library->gradient[i]));
  for (size_t id = 1; id < graph->functions.count; id++)
    TRY(link_function(link, graph->functions.items[id]));
  return GRAPHFERRY_OK;
}

graphferry_status graph_from_def(graphferry_graph *graph, const GraphDef *def,
                                 const pointer_map *positions, graphferry_error *error) {
  graph->extra_fields = def;
  graph->versions = def->versions;
  SCOPED_ARENA scratch = arena_create();
  TRY_ALLOC(error, scratch);
  linker link = {.graph = graph, .positions = positions, .error = error, .scratch = scratch};
  if (def->library) TRY(link_library(&link, def->library));
  TRY(link_body(&link, graph_main(graph), def->node, def->n_node));
  return resolve_unknown_outputs(graph, graph_main(graph), error);
}

graphferry_status graph_restore_broken_functions(graphferry_graph *graph, graphferry_error *error) {
  SCOPED_ARENA scratch = arena_create();
  TRY_ALLOC(error, scratch);
  linker link = {.graph = graph, .error = error, .scratch = scratch};
  for (size_t id = 1; id < graph->functions.count; id++) {
    graph_function *function = graph->functions.items[id];
    if (function->broken_def) TRY(function_declare(graph, function, function->broken_def, error));
  }
  for (size_t id = 1; id < graph->functions.count; id++) {
    graph_function *function = graph->functions.items[id];
    if (!function->broken_def) continue;
    function->broken_def = NULL;
    graph->validated = false;
    TRY(link_function(&link, function));
  }
  return GRAPHFERRY_OK;
}
