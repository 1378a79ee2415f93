#include "models/freeze/freeze.h"

#include <stdlib.h>
#include <unistd.h>

#include "graph/graph_def.h"
#include "graph/order.h"
#include "graph/resolve.h"
#include "graph/validate.h"
#include "models/freeze/freezer.h"
#include "models/variables.h"
#include "transforms/cut/cut.h"
#include "transforms/inline/inline.h"
#include "transforms/inline/redundant_edges.h"
#include "transforms/prune.h"
#include "transforms/replace_op.h"
#include "transforms/shapes/output_shapes.h"

graph_node *freezer_add_node(freezer *freeze, const char *name) {
  name = name_pool_take(&freeze->names, name);
  return name ? graph_add_node(freeze->graph, freeze->main, name, "NoOp") : NULL;
}

static graphferry_status find_node(const freezer *freeze, const string_map *nodes, const char *role,
                                   const char *tensor, graph_node **out) {
  span name;
  uint32_t port;
  tensor_name_split(span_of(tensor), &name, &port);
  if ((*out = string_map_get(nodes, name))) return GRAPHFERRY_OK;
  return error_set(freeze->error, GRAPHFERRY_INVALID_GRAPH,
                   "the model's %s is '%s', but the graph has no such node", role, tensor);
}

/* A loader feeds each asset's tensor with the file's path, so a constant takes its place. */
static graphferry_status place_assets(freezer *freeze, const string_map *nodes) {
  const graphferry_model *model = freeze->model;
  arena *memory = freeze->graph->memory;
  char *absolute = model->folder && model->assets.count ? realpath(model->folder, NULL) : NULL;
  if (absolute) TRY_ALLOC(freeze->error, arena_on_destroy(freeze->scratch, free, absolute));
  for (size_t i = 0; i < model->assets.count; i++) {
    graph_node *node;
    TRY(find_node(freeze, nodes, "asset", model->assets.items[i].tensor, &node));
    if (node->output_count != 1) continue;
    const char *path = arena_format(memory, "%s/assets/%s", absolute ? absolute : ".",
                                    model->assets.items[i].file);
    TensorProto *value = message_new(memory, &tensor_proto__descriptor);
    TRY_ALLOC(freeze->error, path && value &&
                                 (value->string_val = ARENA_NEW(memory, ProtobufCBinaryData)) &&
                                 (value->tensor_shape = shape_to_proto(memory, SCALAR_SHAPE)));
    value->dtype = DT(STRING);
    value->string_val[value->n_string_val++] = bytes_of_span(span_of(path));
    TRY_ALLOC(freeze->error, node_replace_with_const(freeze->graph, node, DT(STRING), value) &&
                                 VECTOR_PUSH(freeze->scratch, &freeze->assets, node));
  }
  return GRAPHFERRY_OK;
}

static graphferry_status add_stage(freezer *freeze, const string_map *nodes, load_stage stage,
                                   graphferry_strings ops) {
  const char *name = stage == STAGE_INIT ? "init_tables" : "restore_tables";
  TRY_ALLOC(freeze->error, freeze->stages[stage] = freezer_add_node(freeze, name));
  for (size_t i = 0; i < ops.count; i++) {
    graph_node *op;
    TRY(find_node(freeze, nodes, stage == STAGE_INIT ? "init op" : "restore op", ops.items[i],
                  &op));
    TRY_ALLOC(freeze->error, graph_add_control(freeze->graph, freeze->stages[stage], op));
  }
  return GRAPHFERRY_OK;
}

/* Makes what loading the model does a part of its graph. */
static graphferry_status add_loading(freezer *freeze, const freeze_request *request) {
  const graphferry_model *model = freeze->model;
  string_map nodes;
  TRY_ALLOC(freeze->error, function_index_names(freeze->scratch, freeze->main, &nodes) &&
                               name_pool_reserve_nodes(&freeze->names, freeze->main));
  for (size_t i = 0; request->input_names && i < request->cut.inputs.count; i++)
    TRY_ALLOC(freeze->error, name_pool_reserve(&freeze->names, request->input_names[i]));
  for (size_t i = 0; request->output_names && i < request->cut.outputs.count; i++)
    TRY_ALLOC(freeze->error, name_pool_reserve(&freeze->names, request->output_names[i]));
  TRY(place_assets(freeze, &nodes));
  TRY(add_stage(freeze, &nodes, STAGE_RESTORE,
                (graphferry_strings){&model->restore_op, model->restore_op != NULL}));
  TRY(add_stage(freeze, &nodes, STAGE_INIT,
                (graphferry_strings){model->init_ops.items, model->init_ops.count}));
  return graph_resolve_function(freeze->graph, freeze->main, freeze->error);
}

/* Prunes all but the results, and loading if `with_loading`. */
static graphferry_status prune(freezer *freeze, bool with_loading) {
  bool *kept = ARENA_ARRAY(freeze->scratch, bool, function_size(freeze->main));
  TRY_ALLOC(freeze->error, kept);
  for (size_t i = 0; with_loading && i < STAGE_COUNT; i++) kept[freeze->stages[i]->id] = true;
  TRY(graph_prune_keeping(freeze->graph, freeze->main, kept, freeze->error));
  return graph_prune_library(freeze->graph, freeze->error);
}

/* The steps that follow rely on every edge and input count. Warnings can wait for the result. */
static graphferry_status require_sound(freezer *freeze) {
  problem_list problems = {0};
  TRY(graph_find_problems(freeze->scratch, freeze->graph, &problems, freeze->error));
  for (size_t i = 0; i < problems.count; i++)
    if (problems.items[i].fatal) return problem_to_error(&problems.items[i], freeze->error);
  return GRAPHFERRY_OK;
}

static graphferry_status cut_and_inline(freezer *freeze, const freeze_request *request) {
  graphferry_graph *graph = freeze->graph;
  graph_function *main = freeze->main;
  TRY(graph_feed_and_fetch(graph, &request->cut, freeze->error));
  TRY(prune(freeze, true));
  TRY(require_sound(freeze));
  for (size_t i = 0; request->input_names && i < main->arguments.count; i++)
    main->arguments.items[i]->name = request->input_names[i];
  for (size_t i = 0; request->output_names && i < main->results.count; i++)
    main->results.items[i].name = request->output_names[i];
  TRY(graph_inline_calls(graph, freeze->scratch, &freeze->bypassable, freeze->error));
  if (request->inner_cut) TRY(graph_feed_and_fetch(graph, request->inner_cut, freeze->error));
  if (request->cut.input_shapes.count ||
      (request->inner_cut && request->inner_cut->input_shapes.count))
    TRY(output_shapes_drop_all(graph, freeze->error));
  TRY_ALLOC(freeze->error, name_pool_reserve_nodes(&freeze->names, main));
  return prune(freeze, true);
}

static graphferry_status replace_variables(freezer *freeze, load_trace *trace) {
  graphferry_error *error = freeze->error;
  TRY_ALLOC(error, load_trace_make(freeze, trace) && freezer_replace_restores(freeze, trace));
  TRY(graph_resolve_function(freeze->graph, freeze->main, error));
  TRY_ALLOC(error, load_trace_make(freeze, trace));
  TRY(freezer_settle_variables(freeze, trace));
  return graph_resolve_function(freeze->graph, freeze->main, error);
}

static graphferry_status replace_loading(freezer *freeze) {
  load_trace trace;
  TRY(replace_variables(freeze, &trace));
  TRY_ALLOC(freeze->error, freezer_keep_initializers(freeze, &trace));
  TRY(graph_resolve_function(freeze->graph, freeze->main, freeze->error));
  return prune(freeze, false);
}

/* Refuses a variable that is still needed and has no value, or that freezing could not reach. */
static graphferry_status require_values(const freezer *freeze) {
  for (size_t i = 0; i < freeze->variables.count; i++) {
    const variable *needed = freeze->variables.items[i];
    if (needed->fault && freezer_has_node(freeze, needed->node))
      return error_set(
          freeze->error, GRAPHFERRY_UNSUPPORTED,
          "variable '%s' cannot be frozen: %s; cut after it with `inputs`, or keep the "
          "variables with `whole_graph`",
          needed->name, needed->fault);
  }
  for (size_t id = 1; id < freeze->graph->functions.count; id++) {
    const graph_function *function = freeze->graph->functions.items[id];
    for (size_t i = 0; i < function->nodes.count; i++)
      if (node_is_variable(function->nodes.items[i]))
        return node_error(
            freeze->error, GRAPHFERRY_UNSUPPORTED, function, function->nodes.items[i],
            "variable '%.*s' cannot be frozen: a function that is not inlined opens "
            "it by name; keep the variables with `whole_graph`",
            SPAN_FORMAT(attr_as_string(node_attr(function->nodes.items[i], "shared_name"))));
  }
  return GRAPHFERRY_OK;
}

static void announce(const freezer *freeze) {
  const graphferry_listener *listener = freeze->listener;
  if (freeze->initializer && !freeze->fills_on_first_use)
    listener_tell(listener, GRAPHFERRY_SEVERITY_NOTE, NO_POSITION,
                  "run node '%s' once before the outputs: it fills the model's lookup tables",
                  freeze->initializer->name);
  for (size_t i = 0; i < freeze->assets.count; i++) {
    const graph_node *node = freeze->assets.items[i];
    if (!freezer_has_node(freeze, node)) continue;
    const char *path = (const char *)attr_as_tensor(node_attr(node, "value"))->string_val->data;
    bool exists = access(path, F_OK) == 0;
    listener_tell(listener, exists ? GRAPHFERRY_SEVERITY_NOTE : GRAPHFERRY_SEVERITY_WARNING,
                  NO_POSITION, "the graph needs the asset '%s'%s; feed '%s:0' to give another path",
                  path, exists ? "" : ", which is missing", node->name);
  }
}

/* No edge says that tables are filled before they are read, and flat IR runs in file order. */
static bool move_initializer_first(const freezer *freeze) {
  graph_function *main = freeze->main;
  bool *fills = ARENA_ARRAY(freeze->scratch, bool, function_size(main));
  node_list ordered = {0};
  if (!fills || !VECTOR_RESERVE(freeze->graph->memory, &ordered, main->nodes.count)) return false;
  fills[freeze->initializer->id] = true;
  if (!graph_mark_dependencies(freeze->scratch, main, fills)) return false;
  for (size_t i = 0; i < main->nodes.count; i++)
    if (fills[main->nodes.items[i]->id]) ordered.items[ordered.count++] = main->nodes.items[i];
  for (size_t i = 0; i < main->nodes.count; i++)
    if (!fills[main->nodes.items[i]->id]) ordered.items[ordered.count++] = main->nodes.items[i];
  main->nodes = ordered;
  return true;
}

static graphferry_status run_steps(freezer *freeze, const freeze_request *request) {
  graphferry_graph *graph = freeze->graph;
  graphferry_error *error = freeze->error;
  TRY(add_loading(freeze, request));
  TRY(cut_and_inline(freeze, request));
  TRY(replace_loading(freeze));
  TRY(freezer_rewrite_uses(freeze));
  TRY(graph_resolve(graph, error));
  TRY(graph_drop_redundant_edges(graph, freeze->scratch, &freeze->bypassable, error));
  TRY(graph_prune_library(graph, error));
  TRY(require_values(freeze));
  TRY(freezer_read_saved(freeze));
  announce(freeze);
  if (freeze->initializer) TRY_ALLOC(error, move_initializer_first(freeze));
  return graph_resolve_function(graph, freeze->main, error);
}

graphferry_status freeze_cut(graphferry_graph *graph, const graphferry_model *model,
                             const freeze_request *request, graphferry_error *error) {
  freezer freeze = {.graph = graph,
                    .main = graph_main(graph),
                    .model = model,
                    .error = error,
                    .listener = request->listener};
  freeze.names.memory = graph->memory;
  TRY_ALLOC(error, freeze.scratch = arena_create());
  graphferry_status status = run_steps(&freeze, request);
  arena_destroy(freeze.scratch);
  return status;
}

static graphferry_status locate(freezer *freeze, arena *memory, saved_location *out) {
  graphferry_error *error = freeze->error;
  TRY(add_loading(freeze, &(freeze_request){0}));
  /* In place of the init ops, this stage keeps every variable from being pruned. */
  graph_node *keeper = freeze->stages[STAGE_INIT];
  node_list nodes = {0};
  keeper->controls.count = 0;
  for (size_t i = 0; i < freeze->main->nodes.count; i++) {
    graph_node *node = freeze->main->nodes.items[i];
    if (node_is_variable(node))
      TRY_ALLOC(error, VECTOR_PUSH(freeze->scratch, &nodes, node) &&
                           graph_add_control(freeze->graph, keeper, node));
  }
  load_trace trace;
  TRY(cut_and_inline(freeze, &(freeze_request){0}));
  TRY(replace_variables(freeze, &trace));
  for (size_t i = 0; i < nodes.count; i++) {
    const variable *found = pointer_map_get(&freeze->variable_of, nodes.items[i]);
    const saved_value *saved = pointer_map_get(&freeze->saved_of, found->node);
    const char *fault = saved ? saved->fault : found->fault ? found->fault : "it is not saved";
    if (fault) {
      TRY_ALLOC(error, out[i].fault = arena_text(memory, span_of(fault)));
      continue;
    }
    out[i].key = (span){arena_text(memory, saved->key), saved->key.size};
    out[i].slice = (span){arena_text(memory, saved->slice), saved->slice.size};
    TRY_ALLOC(error, out[i].key.data && out[i].slice.data);
  }
  return GRAPHFERRY_OK;
}

graphferry_status model_locate_variables(arena *memory, const graphferry_model *model,
                                         graphferry_graph *graph, saved_location *out,
                                         graphferry_error *error) {
  freezer freeze = {.graph = graph, .main = graph_main(graph), .model = model, .error = error};
  freeze.scratch = freeze.names.memory = graph->memory;
  return locate(&freeze, memory, out);
}
