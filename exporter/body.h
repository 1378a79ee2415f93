/* What the files that export the ops of a function share. */
#ifndef EXPORTER_BODY_H
#define EXPORTER_BODY_H

#include "exporter/state.h"

static inline bool value_is_used(MlirValue value) {
  return !mlirOpOperandIsNull(mlirValueGetFirstUse(value));
}

/* executor/body.c */

graphferry_status refuse_op(const exporter *ex, MlirOperation op, const char *reason);

/* A node with the first `data_results` results of `op`. */
graphferry_status start_node(exporter *ex, MlirOperation op, intptr_t data_results,
                             exported_node **out);

/* Adds the operands of `op` from `first` on, each as a data or a control input. */
graphferry_status take_operands(exporter *ex, exported_node *made, MlirOperation op,
                                intptr_t first);

graphferry_status export_graph(exporter *ex, MlirOperation graph);

/* flat/sequence.c */

/* An island that is more than the wrapping of one op. */
graphferry_status export_long_island(exporter *ex, MlirOperation island);

/* Exports `block` as the body of `ex->function`. The first `limit` operands of its terminator, or
 * all if there are fewer, are the results. */
graphferry_status export_block(exporter *ex, MlirBlock block, const char *terminator, size_t limit);

/* flat/ignored_inputs.c: the last step, for a resolved graph. It adds nodes that are no
 * exported_node. */
graphferry_status replace_ignored_inputs(exporter *ex);

/* flat/compiler_ops.c */

typedef VECTOR(MlirValue) value_list;

/* Gives the node of an op with regions a further input for each value that they read from outside.
 * A loop carries those, so it gains an output for each too. */
graphferry_status pass_captured_values(exporter *ex, exported_node *made, MlirOperation op,
                                       value_list captured, bool is_loop);

/* The node for one op that is no tf_executor op and has no tf_device region, with its data inputs.
 */
graphferry_status export_plain_op(exporter *ex, MlirOperation op, exported_node **out);

#endif
