#include "transforms/entry/placeholders.h"

#include "graph/colocation.h"
#include "graph/graph_def.h"
#include "graph/names.h"
#include "graph/resolve.h"

/* A result named "x:7" may need an IdentityN of eight outputs, seven of them idle. */
enum { IDLE_PORT_LIMIT = 1 << 12 };

/* The results that are named after one node, as "split" and "split:1" are. */
typedef struct result_group {
  const char *name;
  VECTOR(const graph_result *) results;
} result_group;

typedef struct lowering {
  graphferry_graph *graph;
  graph_function *main;
  const graphferry_listener *listener;
  graphferry_error *error;
  string_map old_names; /* To the nodes and arguments that had them. */
  string_map owners;    /* The entry names given out so far, to their nodes. */
  name_pool names;
} lowering;

static graphferry_status split_entry_name(const lowering *lower, const char *tensor,
                                          const char **name, uint32_t *port) {
  span node;
  tensor_name_split(span_of(tensor), &node, port);
  TRY_ALLOC(lower->error, *name = arena_text(lower->graph->memory, node));
  if (!name_is_legal(*name) && !string_map_get(&lower->old_names, node))
    TRY_ALLOC(lower->error, *name = name_legalize(lower->graph->memory, node));
  return GRAPHFERRY_OK;
}

/* Gives `node` the name, and another to any node that had it. */
static graphferry_status give_name(lowering *lower, graph_node *node, const char *name) {
  graph_node *holder = string_map_get(&lower->old_names, span_of(name));
  TRY_ALLOC(lower->error,
            name_pool_reserve(&lower->names, name) &&
                string_map_put(lower->graph->memory, &lower->owners, span_of(name), node));
  if (holder && holder != node && holder->kind != NODE_ARGUMENT)
    TRY_ALLOC(lower->error, holder->name = name_pool_take(&lower->names, name));
  node->name = name;
  return GRAPHFERRY_OK;
}

static uint32_t named_port(const graph_result *result) {
  span node;
  uint32_t port;
  tensor_name_split(span_of(result->name), &node, &port);
  return port;
}

/* Whether the results are the very outputs of a node that has their name. */
static bool needs_no_adapter(const result_group *group) {
  const graph_node *source = group->results.items[0]->source.node;
  span name = span_of(source->name);
  uint32_t fed_port = 0;
  if (source->kind == NODE_ARGUMENT) tensor_name_split(name, &name, &fed_port);
  if (fed_port || !span_is(name, group->name)) return false;
  for (size_t i = 0; i < group->results.count; i++) {
    const graph_result *result = group->results.items[i];
    if (result->source.node != source || result->source.port != named_port(result)) return false;
  }
  return true;
}

/* The result for each output of the group's adapter; the first fills any gaps. */
static graphferry_status arrange_by_port(const lowering *lower, const result_group *group,
                                         const graph_result ***out, size_t *count) {
  *count = 0;
  for (size_t i = 0; i < group->results.count; i++)
    if (*count <= named_port(group->results.items[i]))
      *count = named_port(group->results.items[i]) + 1;
  if (*count > group->results.count + IDLE_PORT_LIMIT)
    return error_set(lower->error, GRAPHFERRY_TOO_LARGE,
                     "result '%s:%zu' needs a node with more than %d unused outputs; rename it",
                     group->name, *count - 1, IDLE_PORT_LIMIT);
  const graph_result **ports = *out =
      ARENA_ARRAY(lower->graph->memory, const graph_result *, *count);
  TRY_ALLOC(lower->error, ports);
  for (size_t i = 0; i < group->results.count; i++) {
    const graph_result *result = group->results.items[i], *other = ports[named_port(result)];
    if (other &&
        (other->source.node != result->source.node || other->source.port != result->source.port))
      return error_set(lower->error, GRAPHFERRY_INVALID_GRAPH,
                       "two different results of the main function are both named '%s'",
                       result->name);
    ports[named_port(result)] = result;
  }
  for (size_t port = 0; port < *count; port++)
    if (!ports[port]) ports[port] = group->results.items[0];
  return GRAPHFERRY_OK;
}

static graphferry_status add_adapter(lowering *lower, const result_group *group) {
  graphferry_graph *graph = lower->graph;
  const graph_result **ports;
  size_t count;
  TRY(arrange_by_port(lower, group, &ports, &count));
  graph_node *adapter =
      graph_add_node(graph, lower->main, group->name, count == 1 ? "Identity" : "IdentityN");
  value_type *types = ARENA_ARRAY(graph->memory, value_type, count);
  TRY_ALLOC(lower->error, adapter && types);
  for (size_t port = 0; port < count; port++) {
    types[port].dtype = dtype_base(result_dtype(ports[port]));
    TRY_ALLOC(lower->error, graph_add_input(graph, adapter, ports[port]->source));
  }
  if (ports[0]->device) adapter->device = ports[0]->device;
  TRY_ALLOC(lower->error, attr_set(graph->memory, &adapter->attrs, "T",
                                   count == 1 ? attr_type(graph->memory, types->dtype)
                                              : attr_dtype_list(graph->memory, types, count)));
  TRY(graph_resolve_node(graph, lower->main, adapter, lower->error));
  return give_name(lower, adapter, group->name);
}

static graphferry_status name_results(lowering *lower) {
  arena *memory = lower->graph->memory;
  string_map by_name = {0};
  VECTOR(result_group *) groups = {0}, adapted = {0};
  for (size_t i = 0; i < lower->main->results.count; i++) {
    const graph_result *result = &lower->main->results.items[i];
    const char *name;
    uint32_t port;
    TRY(split_entry_name(lower, result->name, &name, &port));
    result_group *group = string_map_get(&by_name, span_of(name));
    if (!group) {
      TRY_ALLOC(lower->error, group = ARENA_NEW(memory, result_group));
      group->name = name;
      TRY_ALLOC(lower->error, string_map_put(memory, &by_name, span_of(name), group) &&
                                  VECTOR_PUSH(memory, &groups, group) &&
                                  name_pool_reserve(&lower->names, name));
    }
    TRY_ALLOC(lower->error, VECTOR_PUSH(memory, &group->results, result));
  }
  for (size_t i = 0; i < groups.count; i++) {
    result_group *group = groups.items[i];
    if (needs_no_adapter(group))
      TRY(give_name(lower, group->results.items[0]->source.node, group->name));
    else
      TRY_ALLOC(lower->error, VECTOR_PUSH(memory, &adapted, group));
  }
  for (size_t i = 0; i < adapted.count; i++) TRY(add_adapter(lower, adapted.items[i]));
  return GRAPHFERRY_OK;
}

static graphferry_status name_control_result(lowering *lower, const graph_control_result *result) {
  if (!result->name || !*result->name) return GRAPHFERRY_OK;
  if (text_equal(result->node->name, result->name)) return GRAPHFERRY_OK;
  const char *name = name_legalize(lower->graph->memory, span_of(result->name));
  TRY_ALLOC(lower->error, name);
  if (string_map_get(&lower->owners, span_of(name))) return GRAPHFERRY_OK;
  graph_node *node = graph_add_node(lower->graph, lower->main, name, "NoOp");
  TRY_ALLOC(lower->error, node && graph_add_control(lower->graph, node, result->node));
  TRY(graph_resolve_node(lower->graph, lower->main, node, lower->error));
  return give_name(lower, node, name);
}

static graphferry_status name_argument(lowering *lower, graph_node *argument) {
  const char *tensor = argument->name, *name;
  uint32_t port;
  TRY(split_entry_name(lower, tensor, &name, &port));
  const graph_node *owner = string_map_get(&lower->owners, span_of(name));
  if (!port && (!owner || owner == argument)) return give_name(lower, argument, name);
  argument->name =
      name_pool_take(&lower->names, arena_format(lower->graph->memory, "%s_%u", name, port));
  TRY_ALLOC(lower->error, argument->name);
  listener_tell(lower->listener, GRAPHFERRY_SEVERITY_NOTE, NO_POSITION,
                "feed input '%s' as '%s', since its Placeholder cannot have that name", tensor,
                argument->name);
  return GRAPHFERRY_OK;
}

static graphferry_status make_placeholder(const lowering *lower, graph_node *node) {
  arena *memory = lower->graph->memory;
  value_type type = node->outputs[0];
  node->op = "Placeholder";
  uint64_t aliased = (uint64_t)attr_as_int(attr_find(node->attrs, ALIASING_KEY), -1);
  if (aliased < lower->main->results.count) /* A GraphDef does not number its results. */
    TRY_ALLOC(lower->error,
              attr_set(memory, &node->attrs, ALIASING_KEY,
                       attr_string(memory, span_of(lower->main->results.items[aliased].name))));
  TRY_ALLOC(
      lower->error,
      attr_remove(memory, &node->attrs, "_output_shapes") &&
          attr_set(memory, &node->attrs, "dtype", attr_type(memory, dtype_base(type.dtype))) &&
          attr_set(memory, &node->attrs, "shape", attr_shape(memory, type.shape)));
  TRY(graph_resolve_node(lower->graph, lower->main, node, lower->error));
  node->outputs[0].subtypes = type.subtypes;
  node->outputs[0].subtype_count = type.subtype_count;
  return GRAPHFERRY_OK;
}

static graphferry_status move_arguments_to_nodes(lowering *lower) {
  graph_function *main = lower->main;
  node_list nodes = {0};
  TRY_ALLOC(lower->error, VECTOR_RESERVE(lower->graph->memory, &nodes, function_size(main)));
  for (size_t id = 0; id < function_size(main); id++) {
    graph_node *node = nodes.items[nodes.count++] = function_node(main, id);
    if (node->kind == NODE_ARGUMENT) TRY(make_placeholder(lower, node));
    /* A hint that was stale before is not ours to drop. */
    if (!colocation_find_stale(node, &lower->old_names).data)
      TRY_ALLOC(lower->error, colocation_update(lower->graph->memory, node, &lower->old_names));
  }
  main->nodes = nodes;
  main->arguments.count = main->results.count = main->control_results.count = 0;
  function_renumber(main);
  return GRAPHFERRY_OK;
}

graphferry_status entry_to_placeholders(graphferry_graph *graph,
                                        const graphferry_listener *listener,
                                        graphferry_error *error) {
  graph_function *main = graph_main(graph);
  if (!graph_has_entry(graph)) return GRAPHFERRY_OK;
  lowering lower = {.graph = graph,
                    .main = main,
                    .listener = listener,
                    .error = error,
                    .names.memory = graph->memory};
  TRY_ALLOC(error, function_index_names(graph->memory, main, &lower.old_names) &&
                       name_pool_reserve_nodes(&lower.names, main));
  TRY(name_results(&lower));
  for (size_t i = 0; i < main->arguments.count; i++)
    TRY(name_argument(&lower, main->arguments.items[i]));
  for (size_t i = 0; i < main->control_results.count; i++)
    TRY(name_control_result(&lower, &main->control_results.items[i]));
  return move_arguments_to_nodes(&lower);
}
