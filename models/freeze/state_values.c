#include "models/freeze/state_values.h"

#include "models/freeze/updates.h"

static graph_edge *value_of(const state_values *values, const variable *state) {
  return pointer_map_get(&values->edges, state);
}

state_values state_values_make(const freezer *freeze, graph_function *function, name_pool *names) {
  rewriter builder = {.graph = freeze->graph,
                      .function = function,
                      .error = freeze->error,
                      .scratch = freeze->scratch};
  return (state_values){.builder = builder, .names = names};
}

bool state_start(state_values *values, const variable *state, graph_node *argument) {
  arena *scratch = values->builder.scratch;
  graph_edge *value = arena_copy(scratch, &(graph_edge){.node = argument}, sizeof *value);
  return value && pointer_map_put(scratch, &values->edges, state, value);
}

/* The node still waits for whatever gave the handle, which may follow a check. */
bool state_give(state_values *values, graph_node *node, carried inputs) {
  for (size_t i = 0; i < node->inputs.count; i++) {
    if (!inputs[i] || !inputs[i]->is_state) continue;
    graph_node *source = node->inputs.items[i].node;
    if (source->kind != NODE_ARGUMENT && !graph_add_control(values->builder.graph, node, source))
      return false;
    node->inputs.items[i] = *value_of(values, inputs[i]);
  }
  return true;
}

bool state_write(state_values *values, graph_node *write, carried inputs) {
  graph_edge after[UPDATED_VARIABLE_LIMIT];
  values->builder.node = write;
  values->is_written = true;
  size_t count = inputs[0] ? update_as_values(&values->builder, inputs[0]->type, after) : 0;
  for (size_t i = 0; i < count; i++) {
    if (!inputs[i]) return false;
    *value_of(values, inputs[i]) = after[i];
  }
  return count > 0;
}

bool state_return(state_values *values, const variable *state, const char *name) {
  graph_result result = {.name = name_pool_take(values->names, name),
                         .source = *value_of(values, state),
                         .dtype = state->type.dtype};
  return result.name &&
         VECTOR_PUSH(values->builder.graph->memory, &values->builder.function->results, result);
}

/* A loop's body has a result for each argument already. */
bool state_return_arguments(state_values *values, carried arguments, function_role role) {
  graph_function *function = values->builder.function;
  for (size_t i = 0; i < function->results.count; i++)
    if (!name_pool_reserve(values->names, function->results.items[i].name)) return false;
  for (size_t i = 0; i < function->arguments.count; i++) {
    if (!arguments[i] || !arguments[i]->is_state) continue;
    if (role == ROLE_CALLEE && !state_return(values, arguments[i], "new_state")) return false;
    if (role == ROLE_LOOP_BODY && i < function->results.count)
      function->results.items[i].source = *value_of(values, arguments[i]);
  }
  return true;
}

bool state_take_back(state_values *values, graph_node *call, carried arguments,
                     size_t argument_count, carried outputs) {
  arena *memory = values->builder.graph->memory;
  size_t count = call->output_count;
  value_type *types = ARENA_ARRAY(memory, value_type, count + argument_count);
  if (!types) return false;
  for (size_t i = 0; i < count; i++) types[i] = outputs[i] ? outputs[i]->type : call->outputs[i];
  for (size_t i = 0; i < argument_count; i++) {
    if (!arguments[i]) continue;
    size_t port = call->kind == NODE_WHILE ? i : count++;
    types[port] = arguments[i]->type;
    *value_of(values, arguments[i]) = (graph_edge){.node = call, .port = (uint32_t)port};
  }
  call->outputs = types;
  call->output_count = count;
  if (call->kind == NODE_WHILE) return true;
  return attr_remove(memory, &call->attrs, "_output_shapes") &&
         attr_remove(memory, &call->attrs, "output_shapes") &&
         (call->kind == NODE_CALL ||
          attr_set(memory, &call->attrs, "Tout", attr_dtype_list(memory, types, count)));
}
