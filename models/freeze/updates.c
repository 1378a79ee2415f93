#include "models/freeze/updates.h"

#include "graph/resolve.h"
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

static graph_edge cast_to_int64(rewriter *rewrite, graph_edge value) {
  return rewrite_emit_with(rewrite, "Cast", "DstT", attr_type(rewrite->graph->memory, DT(INT64)),
                           EDGES(value));
}

/* Philox keeps a counter of 128 bits and a key. Each skipped sample moves the counter by 256. */
static graph_edge skip_samples(rewriter *rewrite, graph_edge state) {
  graph_edge zero = cast_to_int64(rewrite, rewrite_int(rewrite, 0));
  graph_edge step = rewrite_emit(rewrite, "Mul",
                                 EDGES(cast_to_int64(rewrite, rewrite_input(rewrite, 2)),
                                       cast_to_int64(rewrite, rewrite_int(rewrite, 256))));
  graph_edge low = rewrite_emit(rewrite, "GatherV2",
                                EDGES(state, rewrite_int(rewrite, 0), rewrite_int(rewrite, 0)));
  graph_edge sum = rewrite_emit(rewrite, "AddV2", EDGES(low, step));
  graph_edge was_high = rewrite_emit(rewrite, "Less", EDGES(low, zero));
  graph_edge is_low = rewrite_emit(rewrite, "GreaterEqual", EDGES(sum, zero));
  graph_edge carry =
      cast_to_int64(rewrite, rewrite_emit(rewrite, "LogicalAnd", EDGES(was_high, is_low)));
  return rewrite_emit(rewrite, "AddV2",
                      EDGES(state, rewrite_emit(rewrite, "Pack", EDGES(step, carry, zero))));
}

static void index_rows(rewriter *rewrite, graph_edge value) {
  graph_edge *inputs = rewrite->node->inputs.items;
  inputs[1] = rewrite_emit(rewrite, "ExpandDims", EDGES(inputs[1], rewrite_int(rewrite, -1)));
  graph_edge rows = rewrite_emit(rewrite, "GatherNd", EDGES(value, inputs[1]));
  inputs[2] = rewrite_emit(rewrite, "BroadcastTo",
                           EDGES(inputs[2], rewrite_emit(rewrite, "Shape", EDGES(rows))));
}

static bool replace_write(rewriter *rewrite, value_type type, graph_edge *value) {
  graph_node *node = rewrite->node;
  graph_edge before = *value;
  *value = (graph_edge){.node = node};
  if (node_has_trait(node, TRAIT_ASSIGNS)) {
    rewrite_require(rewrite, node_replace_with_identity(rewrite->graph, node,
                                                        rewrite_input(rewrite, 1), type.dtype));
    return true;
  }
  if (text_equal(node->op, "RngReadAndSkip") && type.shape.rank == 1 && type.shape.dims[0] == 3) {
    *value = skip_samples(rewrite, before);
    rewrite_require(rewrite, node_replace_with_identity(rewrite->graph, node, before, type.dtype));
    return true;
  }
  for (size_t i = 0; i < COUNT_OF(updates); i++) {
    if (!text_equal(node->op, updates[i].write)) continue;
    if (updates[i].form == UPDATE_ROWS) index_rows(rewrite, before);
    node->inputs.items[0] = before;
    rewrite_rename(rewrite, updates[i].pure);
    rewrite_set(rewrite, "T", attr_type(rewrite->graph->memory, type.dtype));
    /* A write that was one of a ref has the attributes of both forms. */
    for (size_t k = node->attrs.count; rewrite->status == GRAPHFERRY_OK && k-- > 0;)
      if (!op_find_attr(node->info->def, node->attrs.entries[k]->key))
        rewrite_unset(rewrite, node->attrs.entries[k]->key);
    node->extra_fields = NULL;
    return true;
  }
  return false;
}

bool update_as_value(rewriter *rewrite, value_type type, graph_edge *value) {
  if (!rewrite->node->info || !replace_write(rewrite, type, value)) return false;
  if (rewrite->status == GRAPHFERRY_OK)
    rewrite->status =
        graph_resolve_node(rewrite->graph, rewrite->function, rewrite->node, rewrite->error);
  return true;
}
