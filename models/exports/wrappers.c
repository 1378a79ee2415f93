/* TensorFlow passes the tensors of a nested value in the order of their paths, and keeps one such
 * structure for each function. So each way to call an exported function needs a function of its
 * own. */
#include <stdlib.h>

#include "graph/resolve.h"
#include "models/exports/assembler.h"
#include "transforms/effects.h"

int index_path_compare(const index_path *a, const index_path *b) {
  for (size_t i = 0; i < a->count && i < b->count; i++) {
    path_step x = a->items[i], y = b->items[i];
    int order = x.key && y.key   ? strcmp(x.key, y.key)
                : x.key || y.key ? (x.key ? 1 : -1)
                                 : (x.index > y.index) - (x.index < y.index);
    if (order) return order;
  }
  return (a->count > b->count) - (a->count < b->count);
}

static int compare_values(const void *a, const void *b) {
  return index_path_compare(&(*(const exported_value *const *)a)->path,
                            &(*(const exported_value *const *)b)->path);
}

/* Copies the values, sorted if `sorts`, and gives the old index of each; or NULL. */
static size_t *sort_values(assembler *build, exported_values *values, bool sorts) {
  const exported_value *old = values->items,
                       **order = ARENA_ARRAY(build->memory, const exported_value *, values->count);
  exported_value *sorted = ARENA_ARRAY(build->memory, exported_value, values->count);
  size_t *indexes = ARENA_ARRAY(build->memory, size_t, values->count);
  if (!assembler_require(build, order && sorted && indexes)) return NULL;
  for (size_t i = 0; i < values->count; i++) order[i] = &old[i];
  if (sorts) qsort((void *)order, values->count, sizeof *order, compare_values);
  for (size_t i = 0; i < values->count; i++) {
    sorted[i] = *order[i];
    indexes[i] = (size_t)(order[i] - old);
  }
  *values = (exported_values){sorted, values->count, values->count};
  return indexes;
}

void assembler_wrap(assembler *build, exported_function *exported, bool sorts) {
  arena *memory = build->memory;
  graph_function *callee = graph_find_function(build->graph, exported->name);
  const size_t *inputs = sort_values(build, &exported->inputs, sorts),
               *outputs = sort_values(build, &exported->outputs, sorts);
  const char *name = NULL;
  for (size_t number = build->graph->functions.count;
       !name || graph_find_function(build->graph, name); number++) {
    name = arena_format(memory, "__inference_exported_%zu", number);
    if (!assembler_require(build, name)) return;
  }
  graph_function *wrapper = graph_add_function(build->graph, name);
  size_t count = callee->arguments.count;
  value_type *types = ARENA_ARRAY(memory, value_type, count + callee->results.count);
  graph_node **arguments = ARENA_ARRAY(memory, graph_node *, count);
  if (!assembler_require(build, wrapper && types && arguments)) return;
  for (size_t i = 0; i < count; i++) {
    size_t old = i < exported->inputs.count ? inputs[i] : i;
    const char *own = arena_format(memory, "arg_%zu", i);
    types[old] = *callee->arguments.items[old]->outputs;
    if (!assembler_require(build, own && (arguments[old] = graph_add_argument(build->graph, wrapper,
                                                                              own, types[old]))))
      return;
    assembler_set(build, arguments[old], "_output_shapes", attr_shape_list(memory, &types[old], 1));
  }
  graph_node *call =
      assembler_add(build, wrapper, "StatefulPartitionedCall", "StatefulPartitionedCall");
  for (size_t i = 0; i < count; i++) assembler_input(build, call, arguments[i], 0);
  for (size_t i = 0; i < callee->results.count; i++) {
    types[count + i].dtype = result_dtype(&callee->results.items[i]);
    graph_result result = {.name = arena_format(memory, "output_%zu", i),
                           .source = {.node = call, .port = (uint32_t)outputs[i]}};
    assembler_require(build, result.name && VECTOR_PUSH(memory, &wrapper->results, result));
  }
  assembler_set(build, call, "Tin", attr_dtype_list(memory, types, count));
  assembler_set(build, call, "Tout", attr_dtype_list(memory, types + count, callee->results.count));
  assembler_set(build, call, "f", attr_func(memory, callee->name, (attr_map){0}));
  for (size_t i = 0; i < callee->nodes.count; i++)
    callee->is_stateful |= node_is_stateful(callee->nodes.items[i]);
  wrapper->is_stateful = true;
  graph_control_result runs = {.name = call->name, .node = call};
  if (!assembler_require(
          build, (callee->results.count || VECTOR_PUSH(memory, &wrapper->control_results, runs)) &&
                     graph_resolve_function(build->graph, wrapper, NULL) == GRAPHFERRY_OK))
    return;
  for (size_t i = 0; i < callee->results.count; i++)
    call->outputs[i].shape = edge_type(callee->results.items[i].source).shape;
  exported->name = name;
}
