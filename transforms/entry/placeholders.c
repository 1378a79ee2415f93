#include "transforms/entry/placeholders.h"

#include "graph/colocation.h"
#include "graph/graph_def.h"
#include "graph/names.h"
#include "graph/resolve.h"

/* A result named "x:7" may need an IdentityN of eight outputs, seven of them unused. */
enum { UNUSED_PORT_LIMIT = 1 << 12 };

/* The results that are named after one node, as "split" and "split:1" are. */
typedef struct result_group {
  const char *name;
  VECTOR(const graph_result *) results;
} result_group;

typedef struct entry_namer {
  graphferry_graph *graph;
  graph_function *main;
  const graphferry_listener *listener;
  graphferry_error *error;
  string_map old_names; /* To the nodes and arguments that had them. */
  string_map owners;    /* The entry names given out so far, to their nodes. */
  name_pool names;
} entry_namer;

/* The new nodes have _output_shapes if the results do. */
static bool record_shapes(const entry_namer *namer, graph_node *node, const value_type *types,
                          size_t count) {
  static const char key[] = "_output_shapes";
  arena *memory = namer->graph->memory;
  return namer->main->results.count && attr_find(namer->main->results.items[0].attrs, key)
             ? attr_set(memory, &node->attrs, key, attr_shape_list(memory, types, count))
             : attr_remove(memory, &node->attrs, key);
}

static graphferry_status split_entry_name(const entry_namer *namer, const char *tensor,
                                          const char **name, uint32_t *port) {
  span node;
  tensor_name_split(span_of(tensor), &node, port);
  TRY_ALLOC(namer->error, *name = arena_text(namer->graph->memory, node));
  if (!name_is_legal(*name) && !string_map_get(&namer->old_names, node))
    TRY_ALLOC(namer->error, *name = name_legalize(namer->graph->memory, node));
  return GRAPHFERRY_OK;
}

/* Gives `node` the name, and another to any node that had it. */
static graphferry_status give_name(entry_namer *namer, graph_node *node, const char *name) {
  graph_node *holder = string_map_get(&namer->old_names, span_of(name));
  TRY_ALLOC(namer->error,
            name_pool_reserve(&namer->names, name) &&
                string_map_put(namer->graph->memory, &namer->owners, span_of(name), node));
  if (holder && holder != node && holder->kind != NODE_ARGUMENT)
    TRY_ALLOC(namer->error, holder->name = name_pool_take(&namer->names, name));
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
static bool needs_no_identity(const result_group *group) {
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

/* The result for each output of the group's Identity; the first fills any gaps. */
static graphferry_status arrange_by_port(const entry_namer *namer, const result_group *group,
                                         const graph_result ***out, size_t *count) {
  *count = 0;
  for (size_t i = 0; i < group->results.count; i++)
    if (*count <= named_port(group->results.items[i]))
      *count = named_port(group->results.items[i]) + 1;
  if (*count > group->results.count + UNUSED_PORT_LIMIT)
    return error_set(namer->error, GRAPHFERRY_TOO_LARGE,
                     "result '%s:%zu' needs a node with more than %d unused outputs; rename it",
                     group->name, *count - 1, UNUSED_PORT_LIMIT);
  const graph_result **ports = *out =
      ARENA_ARRAY(namer->graph->memory, const graph_result *, *count);
  TRY_ALLOC(namer->error, ports);
  for (size_t i = 0; i < group->results.count; i++) {
    const graph_result *result = group->results.items[i], *other = ports[named_port(result)];
    if (other && !edge_equal(other->source, result->source))
      return error_set(namer->error, GRAPHFERRY_INVALID_GRAPH,
                       "two different results of the main function are both named '%s'",
                       result->name);
    ports[named_port(result)] = result;
  }
  for (size_t port = 0; port < *count; port++)
    if (!ports[port]) ports[port] = group->results.items[0];
  return GRAPHFERRY_OK;
}

static graphferry_status add_identity(entry_namer *namer, const result_group *group) {
  graphferry_graph *graph = namer->graph;
  const graph_result **ports;
  size_t count;
  TRY(arrange_by_port(namer, group, &ports, &count));
  graph_node *identity =
      graph_add_node(graph, namer->main, group->name, count == 1 ? "Identity" : "IdentityN");
  value_type *types = ARENA_ARRAY(graph->memory, value_type, count);
  TRY_ALLOC(namer->error, identity && types);
  for (size_t port = 0; port < count; port++) {
    types[port].dtype = dtype_base(result_dtype(ports[port]));
    types[port].shape = edge_type(ports[port]->source).shape;
    TRY_ALLOC(namer->error, graph_add_input(graph, identity, ports[port]->source));
  }
  TRY_ALLOC(namer->error, record_shapes(namer, identity, types, count));
  if (ports[0]->device) identity->device = ports[0]->device;
  TRY_ALLOC(namer->error, attr_set(graph->memory, &identity->attrs, "T",
                                   count == 1 ? attr_type(graph->memory, types->dtype)
                                              : attr_dtype_list(graph->memory, types, count)));
  TRY(graph_resolve_node(graph, namer->main, identity, namer->error));
  return give_name(namer, identity, group->name);
}

static graphferry_status name_results(entry_namer *namer) {
  arena *memory = namer->graph->memory;
  string_map by_name = {0};
  VECTOR(result_group *) groups = {0}, unnamed = {0};
  for (size_t i = 0; i < namer->main->results.count; i++) {
    const graph_result *result = &namer->main->results.items[i];
    const char *name;
    uint32_t port;
    TRY(split_entry_name(namer, result->name, &name, &port));
    result_group *group = string_map_get(&by_name, span_of(name));
    if (!group) {
      TRY_ALLOC(namer->error, group = ARENA_NEW(memory, result_group));
      group->name = name;
      TRY_ALLOC(namer->error, string_map_put(memory, &by_name, span_of(name), group) &&
                                  VECTOR_PUSH(memory, &groups, group) &&
                                  name_pool_reserve(&namer->names, name));
    }
    TRY_ALLOC(namer->error, VECTOR_PUSH(memory, &group->results, result));
  }
  for (size_t i = 0; i < groups.count; i++) {
    result_group *group = groups.items[i];
    if (needs_no_identity(group))
      TRY(give_name(namer, group->results.items[0]->source.node, group->name));
    else
      TRY_ALLOC(namer->error, VECTOR_PUSH(memory, &unnamed, group));
  }
  for (size_t i = 0; i < unnamed.count; i++) TRY(add_identity(namer, unnamed.items[i]));
  return GRAPHFERRY_OK;
}

static graphferry_status name_control_result(entry_namer *namer,
                                             const graph_control_result *result) {
  if (!result->name || !*result->name) return GRAPHFERRY_OK;
  if (text_equal(result->node->name, result->name)) return GRAPHFERRY_OK;
  const char *name = name_legalize(namer->graph->memory, span_of(result->name));
  TRY_ALLOC(namer->error, name);
  if (string_map_get(&namer->owners, span_of(name))) return GRAPHFERRY_OK;
  graph_node *node = graph_add_node(namer->graph, namer->main, name, "NoOp");
  TRY_ALLOC(namer->error, node && graph_add_control(namer->graph, node, result->node));
  TRY(graph_resolve_node(namer->graph, namer->main, node, namer->error));
  return give_name(namer, node, name);
}

static graphferry_status name_argument(entry_namer *namer, graph_node *argument) {
  const char *tensor = argument->name, *name;
  uint32_t port;
  TRY(split_entry_name(namer, tensor, &name, &port));
  const graph_node *owner = string_map_get(&namer->owners, span_of(name));
  if (!port && (!owner || owner == argument)) return give_name(namer, argument, name);
  argument->name =
      name_pool_take(&namer->names, arena_format(namer->graph->memory, "%s_%u", name, port));
  TRY_ALLOC(namer->error, argument->name);
  listener_tell(namer->listener, GRAPHFERRY_SEVERITY_NOTE, NO_POSITION,
                "feed input '%s' as '%s', since its Placeholder cannot have that name", tensor,
                argument->name);
  return GRAPHFERRY_OK;
}

static graphferry_status make_placeholder(const entry_namer *namer, graph_node *node) {
  arena *memory = namer->graph->memory;
  value_type type = node->outputs[0];
  node->op = "Placeholder";
  uint64_t aliased = (uint64_t)attr_as_int(attr_find(node->attrs, ALIASING_KEY), -1);
  if (aliased < namer->main->results.count) /* A GraphDef does not number its results. */
    TRY_ALLOC(namer->error,
              attr_set(memory, &node->attrs, ALIASING_KEY,
                       attr_string(memory, span_of(namer->main->results.items[aliased].name))));
  TRY_ALLOC(
      namer->error,
      record_shapes(namer, node, &type, 1) &&
          attr_set(memory, &node->attrs, "dtype", attr_type(memory, dtype_base(type.dtype))) &&
          attr_set(memory, &node->attrs, "shape", attr_shape(memory, type.shape)));
  TRY(graph_resolve_node(namer->graph, namer->main, node, namer->error));
  node->outputs[0].subtypes = type.subtypes;
  node->outputs[0].subtype_count = type.subtype_count;
  return GRAPHFERRY_OK;
}

static graphferry_status move_arguments_to_nodes(entry_namer *namer) {
  graph_function *main = namer->main;
  node_list nodes = {0};
  TRY_ALLOC(namer->error, VECTOR_RESERVE(namer->graph->memory, &nodes, function_size(main)));
  for (size_t id = 0; id < function_size(main); id++) {
    graph_node *node = nodes.items[nodes.count++] = function_node(main, id);
    if (node->kind == NODE_ARGUMENT) TRY(make_placeholder(namer, node));
    /* A _class that was stale before must survive a round trip. */
    if (!colocation_find_stale(node, &namer->old_names).data)
      TRY_ALLOC(namer->error, colocation_update(namer->graph->memory, node, &namer->old_names));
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
  entry_namer namer = {.graph = graph,
                       .main = main,
                       .listener = listener,
                       .error = error,
                       .names.memory = graph->memory};
  TRY_ALLOC(error, function_index_names(graph->memory, main, &namer.old_names) &&
                       name_pool_reserve_nodes(&namer.names, main));
  TRY(name_results(&namer));
  for (size_t i = 0; i < main->arguments.count; i++)
    TRY(name_argument(&namer, main->arguments.items[i]));
  for (size_t i = 0; i < main->control_results.count; i++)
    TRY(name_control_result(&namer, &main->control_results.items[i]));
  return move_arguments_to_nodes(&namer);
}
