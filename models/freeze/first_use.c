/* A lookup in a static table that nobody has filled fails. But its size is 0, and any other table
 * answers with its default. A graph that could go wrong so fills its tables itself, the first time
 * that it uses one:
 *
 *   lock; if size(flag) == 0: fill the tables; insert a key into flag; unlock
 *   use the tables
 *
 * Without the lock, a run in another thread could fill them again over what the first has written.
 * The flag is a table too, so that the graph needs no variable. The conditional is made of Switch
 * and Merge, which every release runs, and which can hold steps that take a Ref. */
#include "graph/order.h"
#include "models/freeze/freezer.h"
#include "models/variables.h"
#include "transforms/replace_op.h"

/* Appends a node with these inputs, and with int64 as its attribute `key`, unless that is NULL. It
 * gives NULL when memory runs out, as it has if an input is NULL. */
static graph_node *add_op(freezer *freeze, const char *name, const char *op,
                          const graph_edge *inputs, size_t input_count, const char *key) {
  arena *memory = freeze->graph->memory;
  graph_node *node =
      freezer_add_node(freeze, arena_format(memory, "%s/%s", freeze->initializer->name, name));
  if (!node) return NULL;
  node->op = op;
  for (size_t i = 0; i < input_count; i++)
    if (!inputs[i].node || !graph_add_input(freeze->graph, node, inputs[i])) return NULL;
  return !key || attr_set(memory, &node->attrs, key, attr_type(memory, DT(INT64))) ? node : NULL;
}

#define INPUTS(...) (graph_edge[]){__VA_ARGS__}, COUNT_OF(((graph_edge[]){__VA_ARGS__}))
#define OUT(from, index) {.node = (from), .port = (index)}

static graph_node *add_zero(freezer *freeze, const char *name, DataType dtype) {
  arena *memory = freeze->graph->memory;
  TensorProto *nothing = message_new(memory, &tensor_proto__descriptor);
  graph_node *zero = add_op(freeze, name, "Const", NULL, 0, NULL);
  if (!zero || !nothing || !(nothing->tensor_shape = shape_to_proto(memory, SCALAR_SHAPE)))
    return NULL;
  nothing->dtype = dtype;
  return node_replace_with_const(freeze->graph, zero, dtype, nothing) ? zero : NULL;
}

/* Adds the conditional, which starts with `*start`. `*first_run` runs only while the flag is empty,
 * and `*ready` in every run, once the initializer's steps are done. */
static bool add_conditional(freezer *freeze, graph_node **start, graph_node **first_run,
                            graph_node **ready) {
  arena *memory = freeze->graph->memory;
  graph_node *zero = add_zero(freeze, "zero", DT(INT64));
  graph_node *value = add_zero(freeze, "value", DT(FLOAT)); /* 1.10 has no table of int64s. */
  graph_node *flag = add_op(freeze, "flag", "MutableHashTableV2", NULL, 0, "key_dtype");
  graph_node *mutex = add_op(freeze, "mutex", "MutexV2", NULL, 0, NULL);
  graph_node *lock = *start = add_op(freeze, "lock", "MutexLock", INPUTS(OUT(mutex, 0)), NULL);
  graph_node *size = add_op(freeze, "size", "LookupTableSizeV2", INPUTS(OUT(flag, 0)), NULL);
  graph_node *is_empty =
      add_op(freeze, "is_empty", "Equal", INPUTS(OUT(size, 0), OUT(zero, 0)), "T");
  graph_node *branch =
      add_op(freeze, "branch", "Switch", INPUTS(OUT(zero, 0), OUT(is_empty, 0)), "T");
  *first_run = add_op(freeze, "first_run", "Identity", INPUTS(OUT(branch, 1)), "T");
  graph_node *insert = add_op(freeze, "set_flag", "LookupTableInsertV2",
                              INPUTS(OUT(flag, 0), OUT(*first_run, 0), OUT(value, 0)), "Tin");
  graph_node *filled = add_op(freeze, "filled", "Identity", INPUTS(OUT(*first_run, 0)), "T");
  graph_node *merge = add_op(freeze, "merge", "Merge", INPUTS(OUT(branch, 0), OUT(filled, 0)), "T");
  *ready = add_op(freeze, "ready", "ConsumeMutexLock", INPUTS(OUT(lock, 0)), NULL);
  if (!insert || !merge || !*ready) return false;
  insert->controls = freeze->initializer->controls;
  freeze->initializer->controls = (node_list){0};
  return attr_set(memory, &flag->attrs, "value_dtype", attr_type(memory, DT(FLOAT))) &&
         attr_set(memory, &insert->attrs, "Tout", attr_type(memory, DT(FLOAT))) &&
         attr_set(memory, &merge->attrs, "N", attr_int(memory, 2)) &&
         graph_add_control(freeze->graph, size, lock) &&
         graph_add_control(freeze->graph, *ready, merge) &&
         graph_add_control(freeze->graph, filled, insert) &&
         graph_add_control(freeze->graph, freeze->initializer, *ready);
}

/* Makes `node` wait for `ready` if it is where a handle passes from what loading runs to what only
 * the results run. A call waits through its handle: with a control input, Grappler would no longer
 * make the inlined body wait for the call's other inputs. */
static bool wait_for_handles(freezer *freeze, const load_trace *trace, const bool *loads,
                             graph_node *node, graph_node *ready) {
  for (size_t k = 0; k < node->inputs.count; k++) {
    graph_edge *input = &node->inputs.items[k];
    if (!loads[input->node->id] || !node_is_resource(load_trace_origin(trace, *input).node))
      continue;
    if (!node_calls_function(node) || edge_type(*input).dtype != DT(RESOURCE))
      return graph_add_control(freeze->graph, node, ready);
    graph_node *handle = add_op(freeze, "handle", "Identity", NULL, 0, NULL);
    if (!handle || !node_replace_with_identity(freeze->graph, handle, *input, DT(RESOURCE)) ||
        !graph_add_control(freeze->graph, handle, ready))
      return false;
    *input = (graph_edge)OUT(handle, 0);
  }
  return true;
}

/* Puts a step into the conditional. What it takes from outside must come before that starts, or
 * tf-standard-pipeline would move it into the branch, where later runs find it dead. */
static bool run_once(freezer *freeze, graph_node *step, const bool *once, graph_node *start,
                     graph_node *first_run) {
  bool is_inside = false;
  for (size_t k = 0; k < node_predecessor_count(step); k++) {
    graph_node *source = node_predecessor(step, k);
    is_inside |= once[source->id];
    if (!once[source->id] && !graph_add_control(freeze->graph, start, source)) return false;
  }
  return is_inside || graph_add_control(freeze->graph, step, first_run);
}

static bool takes_table_size(const graph_node *node) {
  return node_has_trait(node, TRAIT_TABLE_SIZE);
}

/* Maps the keys of the resources that loading takes, and tells whether one needs the conditional.
 */
static bool list_resources(freezer *freeze, const bool *loads, string_map *keys) {
  for (size_t i = 0; i < freeze->main->nodes.count; i++) {
    graph_node *node = freeze->main->nodes.items[i];
    if (!loads[node->id] || !node_is_resource(node)) continue;
    freeze->fills_on_first_use |= !node_has_trait(node, TRAIT_STATIC_TABLE);
    (void)table_make_lasting(node);
    const char *key = resource_key(freeze->scratch, node);
    if (!key || !string_map_put(freeze->scratch, keys, span_of(key), node)) return false;
  }
  return true;
}

/* Sets `*out` if the node stands for one of the resources. False when memory runs out. */
static bool note_if_listed(arena *memory, const string_map *keys, const graph_node *node,
                           bool *out) {
  const char *key = node_is_resource(node) ? resource_key(memory, node) : "";
  if (key) *out |= string_map_get(keys, span_of(key)) != NULL;
  return key != NULL;
}

bool freezer_fill_on_first_use(freezer *freeze, const load_trace *trace, const bool *by_results) {
  graphferry_graph *graph = freeze->graph;
  size_t size = function_size(freeze->main);
  bool *loads = ARENA_ARRAY(freeze->scratch, bool, size);
  bool *once = ARENA_ARRAY(freeze->scratch, bool, size), opened_by_name = false;
  string_map keys = {0};
  if (!loads || !once) return false;
  loads[freeze->initializer->id] = true;
  if (!graph_mark_dependencies(freeze->scratch, freeze->main, loads) ||
      !list_resources(freeze, loads, &keys))
    return false;
  freeze->fills_on_first_use |= graph_any_node(graph, takes_table_size);
  if (!freeze->fills_on_first_use) return true;
  for (size_t id = 1; id < graph->functions.count; id++)
    for (size_t i = 0; i < graph->functions.items[id]->nodes.count; i++)
      if (!note_if_listed(freeze->scratch, &keys, graph->functions.items[id]->nodes.items[i],
                          &opened_by_name))
        return false;
  for (size_t id = freeze->main->arguments.count; id < size; id++)
    once[id] = loads[id] && !by_results[id] && id != freeze->initializer->id;

  graph_node *start, *first_run, *ready;
  if (!add_conditional(freeze, &start, &first_run, &ready)) return false;
  for (size_t id = freeze->main->arguments.count; id < size; id++) {
    graph_node *node = function_node(freeze->main, id);
    if (once[id] && !run_once(freeze, node, once, start, first_run)) return false;
    if (loads[id] || !by_results[id]) continue;
    bool waits = opened_by_name && node_calls_function(node);
    if (!wait_for_handles(freeze, trace, loads, node, ready) ||
        !note_if_listed(freeze->scratch, &keys, node, &waits) ||
        (waits && !graph_add_control(graph, node, ready)))
      return false;
  }
  return true;
}
