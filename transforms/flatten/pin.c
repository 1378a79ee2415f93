/* To TensorFlow's passes a read of a ref is pure, so they may rewrite it into one that comes after
 * an assignment. And they remove an EnsureShape that only a control edge needed. They neither move
 * nor remove a DeepCopy, which is stateful. */
#include "graph/names.h"
#include "graph/order.h"
#include "graph/resolve.h"
#include "graph/signature.h"
#include "transforms/effects.h"
#include "transforms/flatten/steps.h"
#include "transforms/replace_op.h"

typedef struct pinner {
  graphferry_graph *graph;
  graph_function *function;
  graphferry_error *error;
  name_pool names;
  bool has_names;
} pinner;

/* Adds a DeepCopy of `value`, named after `owner`. */
static graphferry_status add_pin(pinner *pins, const graph_node *owner, graph_edge value,
                                 graph_node **out) {
  graphferry_graph *graph = pins->graph;
  TRY_ALLOC(pins->error, pins->has_names || name_pool_reserve_nodes(&pins->names, pins->function));
  pins->has_names = true;
  const char *name =
      name_pool_take(&pins->names, arena_format(graph->memory, "%s/DeepCopy", owner->name));
  graph_node *pin = *out = name ? graph_add_node(graph, pins->function, name, "NoOp") : NULL;
  TRY_ALLOC(pins->error,
            pin && node_replace_with_identity(graph, pin, value, edge_type(value).dtype));
  pin->op = "DeepCopy";
  pin->device = owner->device;
  TRY(graph_resolve_node(graph, pins->function, pin, pins->error));
  pin->outputs->shape = edge_type(value).shape;
  return GRAPHFERRY_OK;
}

static bool can_copy(graph_edge value) {
  DataType dtype = dtype_base(edge_type(value).dtype);
  return dtype != DT(RESOURCE) && dtype != DT(VARIANT) && dtype != DT(INVALID);
}

/* Puts a DeepCopy before an input. The first of a reader waits for all that the reader does. */
static graphferry_status pin_input(pinner *pins, graph_node *reader, size_t input,
                                   graph_node **first) {
  graph_node *pin;
  TRY(add_pin(pins, reader, reader->inputs.items[input], &pin));
  for (size_t k = 0; !*first && k < node_predecessor_count(reader); k++) {
    graph_node *source = node_predecessor(reader, k);
    if (k != input && source->kind != NODE_ARGUMENT)
      TRY_ALLOC(pins->error, graph_add_control(pins->graph, pin, source));
  }
  TRY_ALLOC(pins->error, !*first || graph_add_control(pins->graph, pin, *first));
  if (!*first) *first = pin;
  reader->inputs.items[input] = (graph_edge){.node = pin};
  return GRAPHFERRY_OK;
}

/* An Identity of a ref shares the variable's buffer, so the value is read by the op after it. */
static graphferry_status pin_ref_reads(pinner *pins) {
  arena *memory = pins->graph->memory;
  bool *shares_buffer = ARENA_ARRAY(memory, bool, function_size(pins->function));
  node_list order;
  TRY_ALLOC(pins->error, shares_buffer && graph_sort(memory, pins->function, &order, NULL));
  for (size_t i = 0; i < order.count; i++) {
    graph_node *node = order.items[i], *first = NULL;
    input_cursor cursor = node_expected_inputs(node);
    DataType wanted;
    for (size_t k = 0; k < node->inputs.count && input_cursor_next(&cursor, &wanted); k++) {
      graph_edge input = node->inputs.items[k];
      bool is_ref = dtype_is_ref(edge_type(input).dtype);
      if (dtype_is_ref(wanted) || !(is_ref || shares_buffer[input.node->id])) continue;
      shares_buffer[node->id] = node_has_trait(node, TRAIT_IDENTITY);
      if (!shares_buffer[node->id] && !node_has_trait(node, TRAIT_COPIES) && can_copy(input))
        TRY(pin_input(pins, node, k, &first));
    }
  }
  return GRAPHFERRY_OK;
}

static graphferry_status pin_checks(pinner *pins) {
  graph_function *function = pins->function;
  use_index index = {0};
  for (size_t i = 0, count = function->nodes.count; i < count; i++) {
    graph_node *check = function->nodes.items[i], *pin;
    graph_edge value = {.node = check};
    if (!node_has_trait(check, TRAIT_CHECKS_SHAPE) || !can_copy(value)) continue;
    TRY_ALLOC(pins->error, index.first || graph_index_uses(pins->graph->memory, function, &index));
    size_t use = index.first[check->id], end = index.first[check->id + 1];
    while (use < end && index.uses[use].input == USE_CONTROL) use++;
    if (use < end || end == index.first[check->id]) continue;
    TRY(add_pin(pins, check, value, &pin));
    for (use = index.first[check->id]; use < end; use++)
      TRY_ALLOC(pins->error, graph_add_control(pins->graph, index.uses[use].user, pin));
  }
  return GRAPHFERRY_OK;
}

graphferry_status flatten_pin(graphferry_graph *graph, graphferry_error *error) {
  bool refs_change = graph_any_node(graph, node_writes_a_ref);
  for (size_t id = 0; id < graph->functions.count; id++) {
    pinner pins = {graph, graph->functions.items[id], error, .names.memory = graph->memory};
    if (refs_change) TRY(pin_ref_reads(&pins));
    TRY(pin_checks(&pins));
  }
  return GRAPHFERRY_OK;
}
