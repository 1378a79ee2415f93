/* Variables become global tensors, and their nodes become bound arguments. The dialect binds only
 * resources, so a ref variable is converted where that keeps its meaning. */
#include "graph/order.h"
#include "graph/references.h"
#include "models/exports/splitter.h"
#include "models/values.h"
#include "models/variables.h"
#include "transforms/replace_op.h"

typedef struct variable_state {
  size_t index; /* Among the model's variables, or past them for one that only is an object. */
  value_type type;
  const graph_node *node;
  bool is_used, stays;
  model_global *global;
} variable_state;

typedef struct lifter {
  splitter *split;
  string_map variables; /* Each variable_state, by resource_key. */
  VECTOR(variable_state *) listed;
  model_values *values; /* These two are NULL until they are needed. */
  checkpoint *checkpoint;
} lifter;

/* `*out` is NULL for a node that is no variable of the model. False when memory runs out. */
static bool find_variable(const lifter *lift, const graph_node *node, variable_state **out) {
  const char *key = node_is_variable(node) ? resource_key(lift->split->memory, node) : "";
  *out = key ? string_map_get(&lift->variables, span_of(key)) : NULL;
  return key != NULL;
}

static bool list_variables(lifter *lift, node_list nodes) {
  arena *memory = lift->split->memory;
  for (size_t i = 0, index = 0; i < nodes.count; i++) {
    const graph_node *node = nodes.items[i];
    if (!node_is_variable(node)) continue;
    const char *key = resource_key(memory, node);
    void **slot = key ? string_map_slot(memory, &lift->variables, span_of(key)) : NULL;
    variable_state state = {.index = index++, .node = node};
    if (!slot) return false;
    if (*slot) continue;
    state.is_used = pointer_map_get(&lift->split->named_variables, node) != NULL;
    if (!variable_type(memory, node, &state.type)) return false;
    if (!(*slot = arena_copy(memory, &state, sizeof state)) ||
        !VECTOR_PUSH(memory, &lift->listed, (variable_state *)*slot))
      return false;
  }
  return true;
}

/* The op that does to a resource what `write` does to the ref in its first input, or NULL. */
static const char *resource_write_op(const graph_node *write) {
  static const char *const pairs[][2] = {{"Assign", "AssignVariableOp"},
                                         {"AssignAdd", "AssignAddVariableOp"},
                                         {"AssignSub", "AssignSubVariableOp"}};
  for (size_t i = 0; i < COUNT_OF(pairs); i++)
    if (text_equal(write->op, pairs[i][0]) &&
        attr_as_bool(node_attr(write, "validate_shape"), true))
      return pairs[i][1];
  return NULL;
}

static bool is_only_read(const use_index *uses, const graph_node *node) {
  for (size_t i = uses->first[node->id]; i < uses->first[node->id + 1]; i++) {
    graph_use use = uses->uses[i];
    if (use.input != USE_CONTROL && variable_use_of(use.user, use.input, true).kind != USE_VALUE)
      return false;
  }
  return true;
}

/* The one user of a ref variable, if that is a write whose result is only read. Otherwise NULL. */
static graph_node *only_write(const use_index *uses, const graph_node *variable) {
  const graph_use *use = &uses->uses[uses->first[variable->id]];
  if (uses->first[variable->id + 1] - uses->first[variable->id] != 1 || use->input != 0)
    return NULL;
  return resource_write_op(use->user) && is_only_read(uses, use->user) ? use->user : NULL;
}

/* A reader of a ref sees every write until it runs, which a read of a resource does not. So one
 * function may read the variable or write it, and not both. */
static bool judge_uses(lifter *lift, const graph_function *function, bool is_exported) {
  arena *memory = lift->split->memory;
  use_index uses = {0};
  pointer_map seen = {0};
  for (size_t i = 0; i < function->results.count; i++)
    if (!pointer_map_put(memory, &seen, function->results.items[i].source.node, function))
      return false;
  for (size_t i = 0; i < function->nodes.count; i++) {
    const graph_node *node = function->nodes.items[i];
    variable_state *state;
    if (!find_variable(lift, node, &state)) return false;
    if (!state) continue;
    state->is_used = true;
    state->stays |= !is_exported || node->controls.count;
    if (!variable_is_ref(node)) continue;
    if (!uses.first && !graph_index_uses(memory, function, &uses)) return false;
    bool is_result = pointer_map_get(&seen, node), has_alias = pointer_map_get(&seen, state);
    state->stays |=
        has_alias || !(is_only_read(&uses, node) || (only_write(&uses, node) && !is_result));
    if (!pointer_map_put(memory, &seen, state, state)) return false;
  }
  return true;
}

static bool replace_with_read(graphferry_graph *graph, graph_node *node, graph_node *handle,
                              DataType dtype) {
  node_replace_op(node, "ReadVariableOp");
  return graph_add_input(graph, node, (graph_edge){.node = handle}) &&
         attr_set(graph->memory, &node->attrs, "dtype", attr_type(graph->memory, dtype));
}

/* Adds a node that does `op` with the value to the variable. NULL when memory runs out. */
static graph_node *add_write(graphferry_graph *graph, graph_function *function, const char *name,
                             const char *op, graph_node *variable, graph_edge value,
                             DataType dtype) {
  graph_node *write = name ? graph_add_node(graph, function, name, op) : NULL;
  bool made = write && graph_add_input(graph, write, (graph_edge){.node = variable}) &&
              graph_add_input(graph, write, value) &&
              attr_set(graph->memory, &write->attrs, text_equal(op, "Assign") ? "T" : "dtype",
                       attr_type(graph->memory, dtype));
  return made ? write : NULL;
}

/* The old nodes become reads, so that their users need no change. */
static bool convert_ref(graphferry_graph *graph, graph_function *function, name_pool *names,
                        graph_node *variable, graph_node *write, graph_node *handle) {
  DataType dtype = handle->outputs->subtypes->dtype;
  if (!write) return replace_with_read(graph, variable, handle, dtype);
  const char *name = name_pool_take(names, arena_format(graph->memory, "%s/write", write->name));
  graph_node *added = add_write(graph, function, name, resource_write_op(write), handle,
                                write->inputs.items[1], dtype);
  if (!added) return false;
  added->controls = write->controls;
  write->controls = (node_list){0};
  return replace_with_read(graph, write, handle, dtype) && graph_add_control(graph, write, added);
}

static bool bind_variables(lifter *lift, exported_function *exported) {
  splitter *split = lift->split;
  graph_function *function = graph_find_function(split->graph, exported->name);
  name_pool names = {.memory = split->memory};
  pointer_map argument_of = {0}, replaced = {0};
  use_index uses;
  if (!graph_index_uses(split->memory, function, &uses) ||
      !name_pool_reserve_nodes(&names, function))
    return false;
  for (size_t i = 0, count = function->nodes.count; i < count; i++) {
    graph_node *node = function->nodes.items[i];
    variable_state *state;
    if (!find_variable(lift, node, &state)) return false;
    if (!state || !state->global) continue;
    graph_node *handle = pointer_map_get(&argument_of, state);
    if (!handle && !((handle = split_bind(split, exported, state->global)) &&
                     (handle->name = name_pool_take(&names, handle->name)) &&
                     pointer_map_put(split->memory, &argument_of, state, handle)))
      return false;
    bool is_ref = variable_is_ref(node);
    graph_node *write = is_ref ? only_write(&uses, node) : NULL;
    if ((is_ref && !convert_ref(split->graph, function, &names, node, write, handle)) ||
        ((!is_ref || write) && !pointer_map_put(split->memory, &replaced, node, handle)))
      return false;
  }
  function_replace_nodes(function, &replaced);
  return true;
}

static bool assign_in(graphferry_graph *graph, graph_function *restore, name_pool *names,
                      const graph_node *original, const TensorProto *value) {
  graph_node *nodes[3];
  static const char *const endings[] = {"", "/saved", "/restore"};
  const char *new_names[COUNT_OF(endings)];
  for (size_t i = 0; i < COUNT_OF(endings); i++)
    if (!(new_names[i] = name_pool_take(
              names, arena_format(graph->memory, "%s%s", original->name, endings[i]))))
      return false;
  if (!(nodes[0] = graph_add_node(graph, restore, new_names[0], original->op)) ||
      !(nodes[1] = graph_add_node(graph, restore, new_names[1], "Const")))
    return false;
  nodes[0]->attrs = original->attrs;
  nodes[0]->device = original->device;
  nodes[2] = add_write(graph, restore, new_names[2],
                       variable_is_ref(original) ? "Assign" : "AssignVariableOp", nodes[0],
                       (graph_edge){.node = nodes[1]}, value->dtype);
  return nodes[2] && node_replace_with_const(graph, nodes[1], value->dtype, value) &&
         VECTOR_PUSH(graph->memory, &restore->control_results,
                     (graph_control_result){.name = nodes[2]->name, .node = nodes[2]});
}

static bool add_global(splitter *split, variable_state *state, const TensorProto *value) {
  const model_global *named = pointer_map_get(&split->named_variables, state->node);
  span shared_name = attr_as_string(node_attr(state->node, "shared_name"));
  model_global *global = state->global = ARENA_NEW(split->memory, model_global);
  if (!global) return false;
  if (named) *global = *named;
  if (!global->symbol)
    global->symbol = shared_name.size ? arena_text(split->memory, shared_name) : state->node->name;
  global->type = state->type;
  global->value = value;
  global->is_mutable = true;
  return (global->symbol = name_pool_take(&split->symbols, global->symbol)) &&
         VECTOR_PUSH(split->memory, &split->out->globals, global);
}

/* `*out` is NULL for a variable that is not saved. */
static graphferry_status read_value(lifter *lift, const variable_state *state, TensorProto **out) {
  splitter *split = lift->split;
  const graphferry_listener *listener = &split->options->listener;
  if (!lift->values)
    TRY(model_values_create(split->memory, split->model, listener, &lift->values, split->error));
  if (state->index < split->model->variables.count && model_values_has(lift->values, state->index))
    return model_values_read(lift->values, state->index, out, split->error);
  saved_location location = {.slice = span_of("")};
  *out = NULL;
  TRY(object_graph_key(&split->objects, state->node, &location.key, split->error));
  if (!location.key.data) return GRAPHFERRY_OK;
  graphferry_status status =
      model_read_saved(split->memory, split->model, listener, &lift->checkpoint, &location,
                       state->type, out, split->error);
  return status == GRAPHFERRY_OK
             ? status
             : error_prefix(split->error, status, "variable '%s'", state->node->name);
}

graphferry_status split_variables(splitter *split, node_list variables, graph_function *restore) {
  graphferry_graph *graph = split->graph;
  graphferry_error *error = split->error;
  lifter lift = {.split = split};
  name_pool restore_names = {.memory = split->memory};
  pointer_map is_exported = {0};
  const bool *reached = graph_reached_functions(split->memory, graph);
  TRY_ALLOC(error, reached && list_variables(&lift, variables) &&
                       name_pool_reserve_nodes(&restore_names, restore));
  for (size_t i = 0; i < split->out->functions.count; i++)
    TRY_ALLOC(error, pointer_map_put(
                         split->memory, &is_exported,
                         graph_find_function(graph, split->out->functions.items[i]->name), split));
  for (size_t id = 1; id < graph->functions.count; id++) {
    const graph_function *function = graph->functions.items[id];
    if (reached[id])
      TRY_ALLOC(error, judge_uses(&lift, function, pointer_map_get(&is_exported, function)));
  }

  for (size_t i = 0; i < lift.listed.count; i++) {
    variable_state *state = lift.listed.items[i];
    TensorProto *value = NULL;
    if (state->is_used) TRY(read_value(&lift, state, &value));
    if (!value) continue;
    TRY_ALLOC(error, state->stays ? assign_in(graph, restore, &restore_names, state->node, value)
                                  : add_global(split, state, value));
  }
  for (size_t i = 0; i < split->out->functions.count; i++)
    TRY_ALLOC(error, bind_variables(&lift, split->out->functions.items[i]));
  return GRAPHFERRY_OK;
}
