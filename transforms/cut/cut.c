#include "transforms/cut/cut.h"

#include "graph/graph_def.h"
#include "graph/order.h"
#include "graph/resolve.h"
#include "graph/signature.h"
#include "graph/unknown_outputs.h"
#include "graph/validate.h"
#include "support/suggest.h"
#include "transforms/cut/feed_type.h"
#include "transforms/cut/set.h"
#include "transforms/entry/placeholders.h"
#include "transforms/optimize/optimize.h"
#include "transforms/prune.h"
#include "transforms/replace_op.h"
#include "transforms/rewriter.h"
#include "transforms/shapes/output_shapes.h"

typedef struct cutter {
  graphferry_graph *graph;
  graph_function *main;
  const graphferry_cut *cut;
  graphferry_error *error;
  string_map names;
  graph_node ***feeds; /* By old node id, then by port: the argument that replaces the output. */
} cutter;

/* The messages in this file keep the wording of TensorFlow's, which scripts look for. */
static graphferry_status fail_to_find(const cutter *cutting, span name) {
  suggestion search = {.typed = name};
  for (size_t i = 0; i < cutting->main->nodes.count; i++)
    suggestion_offer(&search, cutting->main->nodes.items[i]->name);
  if (!search.best)
    return error_set(cutting->error, GRAPHFERRY_INVALID_ARGUMENT,
                     "`info` lists the likely inputs and outputs");
  return error_set(cutting->error, GRAPHFERRY_INVALID_ARGUMENT, "did you mean '%s'?", search.best);
}

static graphferry_status find_tensor(cutter *cutting, const char *role, const char *tensor,
                                     graph_edge *out) {
  span name;
  *out = (graph_edge){0};
  tensor_name_split(span_of(tensor), &name, &out->port);
  graph_node *node = out->node = string_map_get(&cutting->names, name);
  if (!node && *tensor == '^')
    return error_set(cutting->error, GRAPHFERRY_INVALID_ARGUMENT,
                     "%s '%s' is no tensor: name a node that must run as a control output, without "
                     "the '^'",
                     role, tensor);
  if (!node) {
    graphferry_status status = fail_to_find(cutting, name);
    if (text_equal(role, "output"))
      return error_prefix(cutting->error, status, "Output %s was not found in graph", tensor);
    return error_prefix(cutting->error, status, "input '%s': Graph does not contain node: %.*s",
                        tensor, SPAN_FORMAT(name));
  }
  if (out->port < node->output_count) return GRAPHFERRY_OK;
  /* An unknown op has as many outputs as are used, and this is one more use. */
  if (node->outputs_unknown && out->port < ARGUMENT_LENGTH_LIMIT)
    return allocate_outputs(cutting->graph, node, out->port + 1, cutting->error);
  return error_set(
      cutting->error, GRAPHFERRY_INVALID_ARGUMENT,
      "%s '%s': Invalid output index %u specified for node: %s (%s), which has %zu outputs%s", role,
      tensor, out->port, node->name, node->op, node->output_count,
      node->output_count ? "" : ", so it can only be a control output");
}

static graphferry_status feed_type_of(const cutter *cutting, size_t index, graph_edge fed,
                                      value_type *out) {
  const graphferry_cut *cut = cutting->cut;
  arena *memory = cutting->graph->memory;
  *out = edge_type(fed);
  DataType in_graph = out->dtype = dtype_base(out->dtype);
  if (cut->input_types.count && *cut->input_types.items[index]) {
    out->subtype_count = 0;
    TRY(feed_parse_type(memory, span_of(cut->input_types.items[index]), out, cutting->error));
  }
  if (out->dtype == DT(INVALID))
    return error_set(cutting->error, GRAPHFERRY_INVALID_ARGUMENT,
                     "the graph does not tell its type, so the input types must");
  if (!fed.node->outputs_unknown && in_graph != DT(INVALID) && dtype_base(out->dtype) != in_graph)
    return error_set(cutting->error, GRAPHFERRY_INVALID_ARGUMENT,
                     "its type is given as %s, but is %s in the graph", dtype_enum_name(out->dtype),
                     dtype_enum_name(in_graph));

  if (cut->input_shapes.count)
    return feed_parse_shape(memory, span_of(cut->input_shapes.items[index]), &out->shape,
                            cutting->error);
  const AttrValue__ListValue *shapes = attr_as_list(attr_find(fed.node->attrs, "_output_shapes"));
  if (!out->shape.ranked && fed.port < shapes->n_shape)
    TRY_ALLOC(cutting->error, shape_from_proto(memory, shapes->shape[fed.port], &out->shape));
  return GRAPHFERRY_OK;
}

static graphferry_status add_feed(cutter *cutting, size_t index, graph_edge fed) {
  graphferry_graph *graph = cutting->graph;
  const char *tensor = cutting->cut->inputs.items[index];
  graph_node ***ports = &cutting->feeds[fed.node->id];
  if (!*ports)
    TRY_ALLOC(cutting->error,
              *ports = ARENA_ARRAY(graph->memory, graph_node *, fed.node->output_count));
  if ((*ports)[fed.port])
    return error_set(cutting->error, GRAPHFERRY_INVALID_ARGUMENT,
                     "Multiple feeds for the same output tensor '%s': it is repeated in the arrays "
                     "flag for inputs",
                     tensor);
  value_type type;
  TRY_AT(cutting->error, feed_type_of(cutting, index, fed, &type), "input '%s'", tensor);
  (*ports)[fed.port] =
      graph_add_argument(graph, cutting->main, arena_text(graph->memory, span_of(tensor)), type);
  TRY_ALLOC(cutting->error, (*ports)[fed.port]);
  if (node_has_trait(fed.node, TRAIT_PLACEHOLDER)) (*ports)[fed.port]->device = fed.node->device;
  return GRAPHFERRY_OK;
}

static bool has_feeds(const cutter *cutting, const graph_node *node) {
  return node->kind != NODE_MISSING && cutting->feeds[node->id];
}

static bool is_replaced(const cutter *cutting, const graph_node *node) {
  return has_feeds(cutting, node) && node->output_count == 1;
}

static graph_edge after_feeding(const cutter *cutting, graph_edge edge) {
  /* The port is kept so that a wrong one is still reported. */
  if (is_replaced(cutting, edge.node))
    return (graph_edge){.node = cutting->feeds[edge.node->id][0], .port = edge.port};
  bool may_be_fed = has_feeds(cutting, edge.node) && edge.port < edge.node->output_count;
  graph_node *argument = may_be_fed ? cutting->feeds[edge.node->id][edge.port] : NULL;
  return argument ? (graph_edge){.node = argument} : edge;
}

static void reroute_to_arguments(const cutter *cutting) {
  node_list *nodes = &cutting->main->nodes;
  size_t kept = 0;
  for (size_t i = 0; i < nodes->count; i++) {
    graph_node *node = nodes->items[i];
    if (is_replaced(cutting, node)) continue;
    nodes->items[kept++] = node;
    for (size_t j = 0; j < node->inputs.count; j++)
      node->inputs.items[j] = after_feeding(cutting, node->inputs.items[j]);
    size_t controls = 0;
    for (size_t j = 0; j < node->controls.count; j++)
      if (!is_replaced(cutting, node->controls.items[j]))
        node->controls.items[controls++] = node->controls.items[j];
    node->controls.count = controls;
  }
  nodes->count = kept;
}

static graphferry_status add_control_results(cutter *cutting) {
  arena *memory = cutting->graph->memory;
  pointer_map seen = {0};
  for (size_t i = 0; i < cutting->cut->control_outputs.count; i++) {
    const char *name = cutting->cut->control_outputs.items[i];
    graph_node *node = string_map_get(&cutting->names, span_of(name));
    if (!node) {
      graphferry_status status = fail_to_find(cutting, span_of(name));
      return error_prefix(cutting->error, status, "Control output '%s' is missing", name);
    }
    if (pointer_map_get(&seen, node))
      return error_set(cutting->error, GRAPHFERRY_INVALID_ARGUMENT,
                       "Control outputs must be unique, but '%s' is repeated", name);
    if (is_replaced(cutting, node))
      return error_set(cutting->error, GRAPHFERRY_INVALID_ARGUMENT,
                       "'%s' is an input, so it never runs and cannot be a control output", name);
    graph_control_result result = {.name = node->name, .node = node};
    TRY_ALLOC(cutting->error, pointer_map_put(memory, &seen, node, node) &&
                                  VECTOR_PUSH(memory, &cutting->main->control_results, result));
  }
  return GRAPHFERRY_OK;
}

/* "y:0" is "y". */
static span without_zero_port(span tensor) {
  if (span_ends_with(tensor, ":0")) tensor.size -= strlen(":0");
  return tensor;
}

/* An argument aliases a result again if its Placeholder names one of those that are fetched. */
static bool restore_aliasing(const cutter *cutting, const graph_edge *fed) {
  arena *memory = cutting->graph->memory;
  const graph_function *main = cutting->main;
  string_map results = {0};
  for (size_t i = main->results.count; i-- > 0;)
    if (!string_map_put(memory, &results, without_zero_port(span_of(main->results.items[i].name)),
                        map_value_of_index(i)))
      return false;
  for (size_t i = 0; i < cutting->cut->inputs.count; i++) {
    span aliased = attr_as_string(attr_find(fed[i].node->attrs, ALIASING_KEY));
    const void *found = string_map_get(&results, without_zero_port(aliased));
    if (found && !attr_set(memory, &main->arguments.items[i]->attrs, ALIASING_KEY,
                           attr_int(memory, (int64_t)map_index_of_value(found))))
      return false;
  }
  return true;
}

static graphferry_status check_length(const char *what, graphferry_strings list, size_t inputs,
                                      graphferry_error *error) {
  if (!list.count || list.count == inputs) return GRAPHFERRY_OK;
  return error_set(error, GRAPHFERRY_INVALID_ARGUMENT,
                   "Length of input node array and data %s doesn't match: %zu inputs, but %zu %ss; "
                   "name an input for each with `inputs`",
                   what, inputs, list.count, what);
}

static graphferry_status read_setting(cutter *cutting, const char *setting, graph_edge *tensor,
                                      TensorProto **value) {
  arena *memory = cutting->graph->memory;
  span name = setting_name(setting);
  const char *copy = arena_text(memory, name);
  TRY_ALLOC(cutting->error, copy);
  if (!setting[name.size])
    return error_set(cutting->error, GRAPHFERRY_INVALID_ARGUMENT,
                     "`set` takes NAME=VALUE, but '%s' has no value", setting);
  TRY(find_tensor(cutting, "input", copy, tensor));
  value_type type = edge_type(*tensor);
  type.dtype = dtype_base(type.dtype);
  graphferry_status status =
      setting_parse_value(memory, span_of(setting + name.size + 1), type, value, cutting->error);
  return status == GRAPHFERRY_OK ? status
                                 : error_prefix(cutting->error, status, "setting '%s'", copy);
}

/* A tensor that is set is first fed like an input. Its argument then becomes a constant. */
static graphferry_status feed_settings(cutter *cutting, const graph_edge *tensors) {
  for (size_t i = 0; i < cutting->cut->set.count; i++) {
    const graph_node *node = tensors[i].node;
    graph_node ***ports = &cutting->feeds[node->id];
    TRY_ALLOC(cutting->error, *ports || (*ports = ARENA_ARRAY(cutting->graph->memory, graph_node *,
                                                              node->output_count)));
    if ((*ports)[tensors[i].port])
      return error_set(cutting->error, GRAPHFERRY_INVALID_ARGUMENT,
                       "'%s' is set, so it cannot be set again or be an input", node->name);
    value_type type = {.dtype = dtype_base(edge_type(tensors[i]).dtype)};
    TRY_ALLOC(cutting->error, (*ports)[tensors[i].port] = graph_add_argument(
                                  cutting->graph, cutting->main, node->name, type));
  }
  return GRAPHFERRY_OK;
}

static graphferry_status fix_settings(cutter *cutting, const graph_edge *tensors,
                                      TensorProto *const *values) {
  graphferry_graph *graph = cutting->graph;
  graph_function *main = cutting->main;
  rewriter rewrite = {
      .graph = graph, .function = main, .error = cutting->error, .scratch = graph->memory};
  name_pool names = {.memory = graph->memory};
  TRY_ALLOC(cutting->error, name_pool_reserve_nodes(&names, main));
  main->arguments.count -= cutting->cut->set.count;
  for (size_t i = 0; i < cutting->cut->set.count; i++) {
    graph_node *node = rewrite.node = main->arguments.items[main->arguments.count + i];
    DataType dtype = node->outputs->dtype;
    node->kind = NODE_OP;
    TRY_ALLOC(
        cutting->error,
        (tensors[i].node->output_count == 1 || (node->name = name_pool_take(&names, node->name))) &&
            node_replace_with_const(graph, node, values[i]->dtype, values[i]) &&
            VECTOR_PUSH(graph->memory, &main->nodes, node));
    if (dtype == values[i]->dtype) continue;
    TRY(graph_resolve_node(graph, main, node, cutting->error));
    rewrite_replace(&rewrite, "Cast",
                    EDGES(rewrite_emit_with(&rewrite, "Const", "value", node_attr(node, "value"),
                                            (edge_list){0})));
    rewrite_set(&rewrite, "DstT", attr_type(graph->memory, dtype));
    TRY(rewrite.status);
  }
  return graph_resolve_function(graph, main, cutting->error);
}

static graphferry_status apply_cut(cutter *cutting) {
  const graphferry_cut *cut = cutting->cut;
  arena *memory = cutting->graph->memory;
  size_t inputs = cut->inputs.count, count = inputs + cut->outputs.count;
  graph_edge *tensors = ARENA_ARRAY(memory, graph_edge, count + cut->set.count);
  TensorProto **values = ARENA_ARRAY(memory, TensorProto *, cut->set.count);
  cutting->feeds = ARENA_ARRAY(memory, graph_node **, function_size(cutting->main));
  TRY_ALLOC(cutting->error, tensors && values && cutting->feeds);
  for (size_t i = 0; i < count; i++)
    TRY(i < inputs ? find_tensor(cutting, "input", cut->inputs.items[i], &tensors[i])
                   : find_tensor(cutting, "output", cut->outputs.items[i - inputs], &tensors[i]));
  for (size_t i = 0; i < cut->set.count; i++)
    TRY(read_setting(cutting, cut->set.items[i], &tensors[count + i], &values[i]));
  for (size_t i = 0; i < inputs; i++) TRY(add_feed(cutting, i, tensors[i]));
  TRY(feed_settings(cutting, tensors + count));
  for (size_t i = inputs; i < count; i++) {
    graph_result result = {.name = arena_text(memory, span_of(cut->outputs.items[i - inputs])),
                           .source = after_feeding(cutting, tensors[i])};
    TRY_ALLOC(cutting->error, result.name && VECTOR_PUSH(memory, &cutting->main->results, result));
  }
  TRY_ALLOC(cutting->error, restore_aliasing(cutting, tensors));
  TRY(add_control_results(cutting));
  reroute_to_arguments(cutting);
  if (cut->set.count) TRY(fix_settings(cutting, tensors + count, values));
  function_renumber(cutting->main);
  return resolve_unknown_outputs(cutting->graph, cutting->main, cutting->error);
}

graphferry_status graph_feed_and_fetch(graphferry_graph *graph, const graphferry_cut *cut,
                                       graphferry_error *error) {
  TRY(check_length("type", cut->input_types, cut->inputs.count, error));
  TRY(check_length("shape", cut->input_shapes, cut->inputs.count, error));
  TRY(entry_to_placeholders(graph, NULL, error));
  cutter cutting = {.graph = graph, .main = graph_main(graph), .cut = cut, .error = error};
  TRY_ALLOC(error, function_index_names(graph->memory, cutting.main, &cutting.names));
  return apply_cut(&cutting);
}

/* The nodes that nothing reads. */
static bool find_sinks(arena *memory, const graph_function *function, pointer_map *out) {
  use_index uses;
  if (!graph_index_uses(memory, function, &uses)) return false;
  for (size_t i = 0; i < function->nodes.count; i++) {
    const graph_node *node = function->nodes.items[i];
    bool is_sink = uses.first[node->id] == uses.first[node->id + 1];
    if (is_sink && !pointer_map_put(memory, out, node, node)) return false;
  }
  return true;
}

/* Setting an input of a graph that is cut already leaves its other inputs and its outputs. */
static bool keep_entry(arena *memory, const graph_function *main, graphferry_cut *cut) {
  VECTOR(const char *) inputs = {0}, outputs = {0}, controls = {0};
  string_map is_set = {0};
  for (size_t i = 0; i < cut->set.count; i++)
    if (!string_map_put(memory, &is_set, without_zero_port(setting_name(cut->set.items[i])), cut))
      return false;
  for (size_t i = 0; i < main->arguments.count; i++) {
    const char *name = main->arguments.items[i]->name;
    if (!strchr(name, ':') && !string_map_get(&is_set, span_of(name)) &&
        !VECTOR_PUSH(memory, &inputs, name))
      return false;
  }
  for (size_t i = 0; i < main->results.count; i++)
    if (!VECTOR_PUSH(memory, &outputs, main->results.items[i].name)) return false;
  for (size_t i = 0; i < main->control_results.count; i++) {
    const graph_control_result *result = &main->control_results.items[i];
    if (!VECTOR_PUSH(memory, &controls,
                     result->name && *result->name ? result->name : result->node->name))
      return false;
  }
  if (!cut->inputs.count) cut->inputs = (graphferry_strings){inputs.items, inputs.count};
  if (cut->outputs.count || cut->control_outputs.count) return true;
  cut->outputs = (graphferry_strings){outputs.items, outputs.count};
  cut->control_outputs = (graphferry_strings){controls.items, controls.count};
  return true;
}

graphferry_status graph_cut(graphferry_graph *graph, const graphferry_cut *cut,
                            graphferry_error *error) {
  graph_function *main = graph_main(graph);
  pointer_map sinks = {0};
  graphferry_cut whole = *cut;
  TRY_ALLOC(error, !cut->set.count || keep_entry(graph->memory, main, &whole));
  cut = &whole;
  TRY(entry_to_placeholders(graph, NULL, error));
  if (!cut->outputs.count && !cut->control_outputs.count)
    TRY_ALLOC(error, find_sinks(graph->memory, main, &sinks));
  TRY(graph_feed_and_fetch(graph, cut, error));
  bool *kept = ARENA_ARRAY(graph->memory, bool, function_size(main));
  TRY_ALLOC(error, kept);
  for (size_t id = 0; id < function_size(main); id++)
    kept[id] = pointer_map_get(&sinks, function_node(main, id)) != NULL;
  TRY(graph_prune_keeping(graph, main, kept, error));
  if (cut->input_shapes.count) TRY(output_shapes_drop_all(graph, error));
  TRY(graph_prune_library(graph, error));
  if (!cut->set.count) return GRAPHFERRY_OK;
  TRY(graph_require_sound(graph->memory, graph, error));
  return graph_remove_dead_branches(graph, error);
}
