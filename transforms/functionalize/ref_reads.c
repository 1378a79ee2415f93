#include "transforms/functionalize/ref_reads.h"

#include "graph/names.h"
#include "graph/resolve.h"
#include "graph/signature.h"
#include "transforms/replace_op.h"

static bool reads_ref_in_passing(const graph_node *node) {
  if (node->kind != NODE_OP || node->outputs_unknown || node->inputs.count != 1 ||
      node->output_count != 1)
    return false;
  DataType given = edge_type(node->inputs.items[0]).dtype, wanted;
  input_cursor cursor = node_expected_inputs(node);
  return dtype_is_ref(given) && node->outputs->dtype == dtype_base(given) &&
         input_cursor_next(&cursor, &wanted) && !dtype_is_ref(wanted) &&
         !node_has_trait(node, TRAIT_IDENTITY) && !node_has_trait(node, TRAIT_COPIES);
}

/* The Identity takes over the control inputs, so the variable is read at the same moment. */
static graphferry_status add_read(graphferry_graph *graph, graph_function *function,
                                  name_pool *names, graph_node *reader, graphferry_error *error) {
  graph_edge ref = reader->inputs.items[0];
  const char *name = name_pool_take(names, arena_format(graph->memory, "%s/read", reader->name));
  graph_node *read = name ? graph_add_node(graph, function, name, "Identity") : NULL;
  TRY_ALLOC(error, read && node_replace_with_identity(graph, read, ref, edge_type(ref).dtype));
  read->device = reader->device;
  read->controls = reader->controls;
  reader->controls = (node_list){0};
  reader->inputs.items[0] = (graph_edge){.node = read};
  TRY(graph_resolve_node(graph, function, read, error));
  read->outputs->shape = edge_type(ref).shape;
  return GRAPHFERRY_OK;
}

graphferry_status graph_spell_out_ref_reads(graphferry_graph *graph, graphferry_error *error) {
  for (size_t id = 0; id < graph->functions.count; id++) {
    graph_function *function = graph->functions.items[id];
    name_pool names = {.memory = graph->memory};
    for (size_t i = 0, count = function->nodes.count; i < count; i++) {
      if (!reads_ref_in_passing(function->nodes.items[i])) continue;
      if (function->nodes.count == count)
        TRY_ALLOC(error, name_pool_reserve_nodes(&names, function));
      TRY(add_read(graph, function, &names, function->nodes.items[i], error));
    }
  }
  return GRAPHFERRY_OK;
}
