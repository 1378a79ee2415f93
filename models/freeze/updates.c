#include "models/freeze/updates.h"

#include "graph/resolve.h"
#include "transforms/decompose/builders.h"
#include "transforms/replace_op.h"

typedef enum update_form {
  UPDATE_SAME_INPUTS,
  UPDATE_ROWS, /* Its indices have one dimension fewer, and its update may be a scalar. */
} update_form;

static const struct {
  const char *write, *pure;
  update_form form;
} updates[] = {
    {"AssignAddVariableOp", "AddV2", UPDATE_SAME_INPUTS},
    {"AssignSubVariableOp", "Sub", UPDATE_SAME_INPUTS},
    {"ResourceScatterAdd", "TensorScatterAdd", UPDATE_ROWS},
    {"ResourceScatterMax", "TensorScatterMax", UPDATE_ROWS},
    {"ResourceScatterMin", "TensorScatterMin", UPDATE_ROWS},
    {"ResourceScatterSub", "TensorScatterSub", UPDATE_ROWS},
    {"ResourceScatterUpdate", "TensorScatterUpdate", UPDATE_ROWS},
    {"ResourceScatterNdAdd", "TensorScatterAdd", UPDATE_SAME_INPUTS},
    {"ResourceScatterNdMax", "TensorScatterMax", UPDATE_SAME_INPUTS},
    {"ResourceScatterNdMin", "TensorScatterMin", UPDATE_SAME_INPUTS},
    {"ResourceScatterNdSub", "TensorScatterSub", UPDATE_SAME_INPUTS},
    {"ResourceScatterNdUpdate", "TensorScatterUpdate", UPDATE_SAME_INPUTS},
    {"ResourceStridedSliceAssign", "TensorStridedSliceUpdate", UPDATE_SAME_INPUTS},
};

/* Philox keeps a counter of 128 bits and a key. Each skipped sample moves the counter by 256. */
static graph_edge skip_samples(rewriter *rewrite, graph_edge state) {
  graph_edge first = rewrite_int(rewrite, 0), zero = rewrite_cast(rewrite, first, DT(INT64));
  graph_edge samples = rewrite_cast(rewrite, rewrite_input(rewrite, 2), DT(INT64));
  graph_edge step = EMIT(rewrite, "Mul", samples, rewrite_number(rewrite, 256, DT(INT64)));
  graph_edge low = EMIT(rewrite, "GatherV2", state, first, first);
  graph_edge was_high = EMIT(rewrite, "Less", low, zero);
  graph_edge is_low = EMIT(rewrite, "GreaterEqual", EMIT(rewrite, "AddV2", low, step), zero);
  graph_edge carry =
      rewrite_cast(rewrite, EMIT(rewrite, "LogicalAnd", was_high, is_low), DT(INT64));
  return EMIT(rewrite, "AddV2", state, EMIT(rewrite, "Pack", step, carry, zero));
}

static void index_rows(rewriter *rewrite) {
  graph_edge *inputs = rewrite->node->inputs.items;
  inputs[1] = EMIT(rewrite, "ExpandDims", inputs[1], rewrite_int(rewrite, -1));
  graph_edge rows = EMIT(rewrite, "GatherNd", inputs[0], inputs[1]);
  inputs[2] = EMIT(rewrite, "BroadcastTo", inputs[2], EMIT(rewrite, "Shape", rows));
}

static bool rename_write(rewriter *rewrite, DataType dtype) {
  graph_node *node = rewrite->node;
  for (size_t i = 0; i < COUNT_OF(updates); i++) {
    if (!text_equal(node->op, updates[i].write)) continue;
    if (updates[i].form == UPDATE_ROWS) index_rows(rewrite);
    rewrite_rename(rewrite, updates[i].pure);
    rewrite_set(rewrite, "T", attr_type(rewrite->graph->memory, dtype));
    /* A write that was one of a ref has the attributes of both forms. */
    for (size_t k = node->attrs.count; rewrite->status == GRAPHFERRY_OK && k-- > 0;)
      if (!op_find_attr(node->info->def, node->attrs.entries[k]->key))
        rewrite_unset(rewrite, node->attrs.entries[k]->key);
    node->extra_fields = NULL;
    return true;
  }
  return false;
}

size_t update_as_values(rewriter *rewrite, value_type type, graph_edge *after) {
  graph_node *node = rewrite->node;
  if (!node->info || node->inputs.count != node->info->def->n_input_arg) return 0;
  graph_edge handed_on = {0}; /* What the node becomes an Identity of. */
  size_t count = 1;
  after[0] = (graph_edge){.node = node};
  if (node_has_trait(node, TRAIT_ASSIGNS)) {
    handed_on = rewrite_input(rewrite, 1);
  } else if (node_has_trait(node, TRAIT_OPTIMIZER_STEP)) {
    if (!(count = optimizer_step_as_values(rewrite, after))) return 0;
    handed_on = after[0];
  } else if (text_equal(node->op, "RngReadAndSkip") && type.shape.rank == 1 &&
             type.shape.dims[0] == 3) {
    handed_on = rewrite_input(rewrite, 0);
    after[0] = skip_samples(rewrite, handed_on);
  } else if (!rename_write(rewrite, type.dtype)) {
    return 0;
  }
  if (rewrite_require(rewrite, !handed_on.node || node_replace_with_identity(
                                                      rewrite->graph, node, handed_on, type.dtype)))
    rewrite->status = graph_resolve_node(rewrite->graph, rewrite->function, node, rewrite->error);
  return count;
}
