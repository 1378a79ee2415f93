/* Turns the spelling of inputs into edges. */
#include "graph/graph_def.h"
#include "graph/linker.h"
#include "graph/signature.h"
#include "graph/unknown_outputs.h"

void tensor_name_split(span name, span *node, uint32_t *port) {
  size_t start = name.size;
  while (start && is_digit(name.data[start - 1])) start--;
  *node = name;
  *port = 0;
  if (start > 1 && name.data[start - 1] == ':' && span_to_index(span_after(name, start), port))
    node->size = start - 1;
}

span tensor_node_name(const char *name) {
  span node;
  uint32_t port;
  tensor_name_split(span_of(name), &node, &port);
  return node;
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

/* Each spelling that the body uses for an unknown output becomes a port. */
static graphferry_status find_unknown_port(linker *link, span spelling, span output,
                                           edge_run *run) {
  graph_node *node = run->first.node;
  void **port = string_map_slot(link->scratch, &link->unknown_ports, spelling);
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
  if (!span_to_index(element, &index)) return GRAPHFERRY_OK;
  const OpDef *signature = link->function->extra_fields->signature;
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
  if (node->outputs_unknown) return find_unknown_port(link, spelling, output, run);

  colon = span_find(output, ':');
  TRY(find_output(link, (span){output.data, colon}, run));
  run->first.other_spelling = colon == output.size;
  if (run->first.other_spelling) return GRAPHFERRY_OK;
  uint32_t index = 0;
  run->count = span_to_index(span_after(output, colon + 1), &index) && index < run->count;
  run->first.port += index;
  return GRAPHFERRY_OK;
}

graphferry_status find_data(linker *link, const char *spelling, edge_run *run) {
  if (link->function->name)
    TRY(find_in_function(link, span_of(spelling), run));
  else
    *run = find_in_main(link, span_of(spelling));
  if (run->count) return GRAPHFERRY_OK;
  *run = (edge_run){{.node = missing_node(link, spelling)}, 1};
  TRY_ALLOC(link->error, run->first.node);
  return GRAPHFERRY_OK;
}

graphferry_status link_node(linker *link, graph_node *node) {
  graphferry_graph *graph = link->graph;
  const NodeDef *def = node->extra_fields;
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
    if (run.count > 1) TRY(count_against_output_limit(graph, run.count, link->error));
    for (; run.count; run.count--, run.first.port++)
      TRY_ALLOC(link->error, graph_add_input(graph, node, run.first));
  }
  return GRAPHFERRY_OK;
}
