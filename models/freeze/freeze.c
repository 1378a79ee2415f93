#include "models/freeze/freeze.h"

#include "graph/graph_def.h"
#include "graph/order.h"
#include "graph/resolve.h"
#include "graph/validate.h"
#include "models/freeze/freezer.h"
#include "models/variables.h"
#include "transforms/cut/cut.h"
#include "transforms/functionalize/functionalize.h"
#include "transforms/inline/inline.h"
#include "transforms/inline/redundant_edges.h"
#include "transforms/optimize/optimize.h"
#include "transforms/prune.h"
#include "transforms/shapes/output_shapes.h"

graph_node *freezer_add_node(freezer *freeze, const char *name) {
  name = name_pool_take(&freeze->names, name);
  return name ? graph_add_node(freeze->graph, freeze->main, name, "NoOp") : NULL;
}

static graphferry_status find_node(const freezer *freeze, const string_map *nodes, const char *role,
                                   const char *tensor, graph_node **out) {
  if ((*out = string_map_get(nodes, tensor_node_name(tensor)))) return GRAPHFERRY_OK;
  return error_set(freeze->error, GRAPHFERRY_INVALID_GRAPH,
                   "the model's %s is '%s', but the graph has no such node", role, tensor);
}

/* A loader feeds each asset's tensor with the file's path, so a constant takes its place. */
static graphferry_status place_assets(freezer *freeze, const string_map *nodes) {
  for (size_t i = 0; i < freeze->model->assets.count; i++) {
    graph_node *node;
    TRY(find_node(freeze, nodes, "asset", freeze->model->assets.items[i].tensor, &node));
    TRY_ALLOC(freeze->error, node->output_count != 1 || freezer_place_asset(freeze, i, node));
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
static graphferry_status add_loading(freezer *freeze) {
  const freeze_request *request = freeze->request;
  const graphferry_model *model = freeze->model;
  string_map nodes;
  TRY_ALLOC(freeze->error, function_index_names(freeze->scratch, freeze->main, &nodes) &&
                               name_pool_reserve_nodes(&freeze->names, freeze->main));
  for (size_t i = 0; request->input_names && i < request->cut.inputs.count; i++)
    TRY_ALLOC(freeze->error, name_pool_reserve(&freeze->names, request->input_names[i]));
  for (size_t i = 0; request->output_names && i < request->cut.outputs.count; i++)
    TRY_ALLOC(freeze->error, name_pool_reserve(&freeze->names, request->output_names[i]));
  TRY_ALLOC(freeze->error, object_graph_index(freeze->objects));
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

/* Removes the branches that the tensors that were set rule out, with their writes. */
static graphferry_status remove_dead_branches(freezer *freeze) {
  graph_function *main = freeze->main;
  for (size_t i = 0; i < STAGE_COUNT; i++)
    TRY_ALLOC(freeze->error, VECTOR_PUSH(freeze->graph->memory, &main->control_results,
                                         (graph_control_result){.name = freeze->stages[i]->name,
                                                                .node = freeze->stages[i]}));
  TRY(graph_remove_dead_branches(freeze->graph, freeze->error));
  main->control_results.count -= STAGE_COUNT;
  return GRAPHFERRY_OK;
}

static graphferry_status cut_and_inline(freezer *freeze) {
  const freeze_request *request = freeze->request;
  graphferry_graph *graph = freeze->graph;
  graph_function *main = freeze->main;
  TRY(graph_feed_and_fetch(graph, &request->cut, freeze->error));
  TRY(prune(freeze, true));
  TRY(graph_require_sound(freeze->scratch, graph, freeze->error));
  for (size_t i = 0; request->input_names && i < main->arguments.count; i++)
    main->arguments.items[i]->name = request->input_names[i];
  for (size_t i = 0; request->output_names && i < main->results.count; i++)
    main->results.items[i].name = request->output_names[i];
  TRY(graph_inline_calls(graph, freeze->scratch, &freeze->bypassable, freeze->error));
  if (request->inner_cut) TRY(graph_feed_and_fetch(graph, request->inner_cut, freeze->error));
  if (request->cut.input_shapes.count ||
      (request->inner_cut && request->inner_cut->input_shapes.count))
    TRY(output_shapes_drop_all(graph, freeze->error));
  if (request->cut.set.count || (request->inner_cut && request->inner_cut->set.count))
    TRY(remove_dead_branches(freeze));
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
    if (needed->fault && !needed->is_state && freezer_has_node(freeze, needed->node))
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

/* One note for all, since a network has hundreds of moving averages. */
static void report_lost_writes(const freezer *freeze) {
  const variable *example = NULL;
  size_t count = 0;
  for (size_t i = 0; i < freeze->variables.count; i++)
    if (freeze->variables.items[i]->lost_writes && !count++) example = freeze->variables.items[i];
  if (count == 1)
    listener_tell(freeze->listener, GRAPHFERRY_SEVERITY_NOTE, NO_POSITION,
                  "dropped the writes to variable '%s', which no output can see", example->name);
  else if (count)
    listener_tell(freeze->listener, GRAPHFERRY_SEVERITY_NOTE, NO_POSITION,
                  "dropped the writes to %zu variables, such as '%s', which no output can see",
                  count, example->name);
}

static graphferry_status report(const freezer *freeze) {
  report_lost_writes(freeze);
  if (freeze->request->explicit_state && !freeze->changed_writes)
    listener_tell(freeze->listener, GRAPHFERRY_SEVERITY_NOTE, NO_POSITION,
                  "the outputs write no variable, so there is no state to feed");
  if (freeze->initializer && !freeze->fills_on_first_use)
    listener_tell(freeze->listener, GRAPHFERRY_SEVERITY_NOTE, NO_POSITION,
                  "run node '%s' once before the outputs: it fills the model's lookup tables",
                  freeze->initializer->name);
  return freezer_report_assets(freeze);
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

/* Removes what freezing has left without a use. */
static graphferry_status tidy(freezer *freeze, bool has_dead_values) {
  graphferry_graph *graph = freeze->graph;
  if (has_dead_values) {
    TRY(graph_prune_library(graph, freeze->error));
    TRY(freezer_drop_dead_values(freeze));
  }
  TRY(graph_drop_redundant_edges(graph, freeze->scratch, &freeze->bypassable, freeze->error));
  return graph_prune_library(graph, freeze->error);
}

static graphferry_status make_state_explicit(freezer *freeze) {
  TRY(graph_resolve(freeze->graph, freeze->error));
  TRY(graph_functionalize(freeze->graph, (functionalize_options){0}, NULL, freeze->error));
  TRY_ALLOC(freeze->error, name_pool_reserve_nodes(&freeze->names, freeze->main));
  TRY(freezer_rewrite_uses(freeze, true));
  TRY(graph_resolve(freeze->graph, freeze->error));
  return tidy(freeze, true);
}

static graphferry_status run_steps(freezer *freeze) {
  TRY(add_loading(freeze));
  TRY(cut_and_inline(freeze));
  TRY(replace_loading(freeze));
  TRY(freezer_sort_out_writes(freeze));
  bool has_state = freeze->request->explicit_state && freeze->changed_writes;
  if (has_state) TRY(freezer_add_state_arguments(freeze));
  TRY(freezer_rewrite_uses(freeze, false));
  TRY(graph_resolve(freeze->graph, freeze->error));
  TRY(freezer_embed_vocabularies(freeze));
  /* The steps that fill tables on first use still wait for the path of an embedded vocabulary. */
  bool waits_for_paths = freeze->fills_on_first_use && freeze->model->assets.count;
  TRY(tidy(freeze, waits_for_paths || (freeze->changed_writes && !has_state)));
  TRY(require_values(freeze));
  TRY(freezer_read_saved(freeze));
  TRY(report(freeze));
  if (has_state) TRY(make_state_explicit(freeze));
  if (freeze->initializer) TRY_ALLOC(freeze->error, move_initializer_first(freeze));
  return graph_resolve_function(freeze->graph, freeze->main, freeze->error);
}

graphferry_status freeze_cut(graphferry_graph *graph, const graphferry_model *model,
                             const freeze_request *request, graphferry_error *error) {
  freezer freeze = {.graph = graph,
                    .main = graph_main(graph),
                    .model = model,
                    .request = request,
                    .error = error,
                    .listener = request->listener};
  freeze.names.memory = graph->memory;
  TRY_ALLOC(error, freeze.scratch = arena_create());
  object_graph objects = {.memory = freeze.scratch, .model = model, .graph = graph};
  freeze.objects = request->objects ? request->objects : &objects;
  graphferry_status status = run_steps(&freeze);
  arena_destroy(freeze.scratch);
  return status;
}

static graphferry_status locate(freezer *freeze, arena *memory, saved_location *out) {
  graphferry_error *error = freeze->error;
  TRY(add_loading(freeze));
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
  TRY(cut_and_inline(freeze));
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
  freeze.request = &(freeze_request){0};
  freeze.objects = &(object_graph){.memory = graph->memory, .model = model, .graph = graph};
  return locate(&freeze, memory, out);
}

graphferry_status model_keep_table_restores(const graphferry_model *model, graphferry_graph *graph,
                                            const graphferry_listener *listener,
                                            graphferry_error *error) {
  graph_function *main = graph_main(graph);
  name_list tables = {0};
  for (size_t i = 0; model->restore_op && i < main->nodes.count; i++) {
    const graph_node *node = main->nodes.items[i];
    if (node_is_resource(node) && !node_is_variable(node) &&
        !node_has_trait(node, TRAIT_STATIC_TABLE))
      TRY_ALLOC(error, VECTOR_PUSH(graph->memory, &tables, node->name));
  }
  if (tables.count) {
    graphferry_model restoring = *model;
    restoring.init_ops.count = restoring.assets.count = 0;
    restoring.checkpoint_is_given = false;
    freeze_request request = {
        .cut.control_outputs = {tables.items, tables.count},
        .only_restores = true,
        .listener = &(graphferry_listener){.progress = listener->progress, .user = listener->user}};
    TRY(freeze_cut(graph, &restoring, &request, error));
    main->control_results.items += tables.count;
    main->control_results.capacity = main->control_results.count -= tables.count;
  }
  return graph_prune(graph, main, error);
}
