#include "graph/unknown_outputs.h"

#include "graph/signature.h"

/* A few bytes can ask for a million outputs, so long lists of them count against a limit. */
enum { WIDE_NODE = 64, WIDE_OUTPUT_LIMIT = 4 << 20 };

graphferry_status count_against_output_limit(graphferry_graph *graph, size_t count,
                                             graphferry_error *error) {
  if (count > WIDE_NODE) graph->wide_outputs += count;
  if (graph->wide_outputs <= WIDE_OUTPUT_LIMIT) return GRAPHFERRY_OK;
  return error_set(error, GRAPHFERRY_TOO_LARGE,
                   "lists of over %d outputs hold more than %d in all, which is the limit",
                   WIDE_NODE, WIDE_OUTPUT_LIMIT);
}

graphferry_status allocate_outputs(graphferry_graph *graph, graph_node *node, size_t count,
                                   graphferry_error *error) {
  TRY(count_against_output_limit(graph, count, error));
  TRY_ALLOC(error, node->outputs = ARENA_ARRAY(graph->memory, value_type, count));
  node->output_count = count;
  return GRAPHFERRY_OK;
}

/* By the conventions of TensorFlow's own ops, the attributes that give output types. */
static const char *const type_attrs[] = {"output_types", "Tout",  "out_type", "output_type",
                                         "dtypes",       "dtype", "T"};

static const AttrValue *output_type_attr(const graph_node *node) {
  for (size_t i = 0; i < COUNT_OF(type_attrs); i++) {
    const AttrValue *value = attr_find(node->attrs, type_attrs[i]);
    if (attr_as_type(value) != DT(INVALID) || attr_as_list(value)->n_type) return value;
  }
  return NULL;
}

static size_t count_from_attrs(const graph_node *node) {
  const AttrValue *shapes = attr_find(node->attrs, "_output_shapes");
  if (shapes) return attr_as_list(shapes)->n_shape;
  const AttrValue *types = output_type_attr(node);
  return attr_as_type(types) != DT(INVALID) ? 1 : attr_as_list(types)->n_type;
}

static DataType dtype_from_attrs(const graph_node *node, size_t port) {
  /* A known op gets here if an attribute that gives its outputs has no value. */
  if (node->info) return DT(INVALID);
  const AttrValue *types = output_type_attr(node);
  const AttrValue__ListValue *list = attr_as_list(types);
  bool ports_are_in_order = !node->port_names.count;
  DataType dtype =
      ports_are_in_order && port < list->n_type ? list->type[port] : attr_as_type(types);
  return dtype_describe(dtype) ? dtype : DT(INVALID);
}

/* Called twice for each use: first to count the outputs, then to give them types. */
static void learn_from_use(graph_edge edge, DataType expected) {
  graph_node *source = edge.node;
  if (!source->outputs_unknown || edge.port >= ARGUMENT_LENGTH_LIMIT) return;
  if (!source->outputs) {
    if (source->output_count <= edge.port) source->output_count = edge.port + 1;
  } else if (source->outputs[edge.port].dtype == DT(INVALID) || dtype_is_ref(expected)) {
    source->outputs[edge.port].dtype = expected;
  }
}

static void learn_from_uses(const graph_function *function) {
  for (size_t i = 0; i < function->nodes.count; i++) {
    const graph_node *node = function->nodes.items[i];
    input_cursor expected = node_expected_inputs(node);
    for (size_t j = 0; j < node->inputs.count; j++) {
      DataType dtype;
      learn_from_use(node->inputs.items[j],
                     input_cursor_next(&expected, &dtype) ? dtype : DT(INVALID));
    }
  }
  for (size_t i = 0; i < function->results.count; i++)
    learn_from_use(function->results.items[i].source, function->results.items[i].dtype);
}

graphferry_status resolve_unknown_outputs(graphferry_graph *graph, graph_function *function,
                                          graphferry_error *error) {
  bool any = false;
  for (size_t i = 0; i < function->nodes.count; i++) {
    graph_node *node = function->nodes.items[i];
    if (!node->outputs_unknown) continue;
    any = true;
    node->outputs = NULL;
    node->output_count = function->name ? node->port_names.count : count_from_attrs(node);
  }
  if (!any) return GRAPHFERRY_OK;

  learn_from_uses(function);
  for (size_t i = 0; i < function->nodes.count; i++) {
    graph_node *node = function->nodes.items[i];
    if (!node->outputs_unknown) continue;
    TRY_IN(error, allocate_outputs(graph, node, node->output_count, error), function, node);
  }
  learn_from_uses(function);
  for (size_t i = 0; i < function->nodes.count; i++) {
    graph_node *node = function->nodes.items[i];
    for (size_t port = 0; node->outputs_unknown && port < node->output_count; port++)
      if (node->outputs[port].dtype == DT(INVALID))
        node->outputs[port].dtype = dtype_from_attrs(node, port);
  }
  return GRAPHFERRY_OK;
}
