/* Why nodes are not lowered, and which option would help. */
#ifndef LOWERING_REFUSALS_H
#define LOWERING_REFUSALS_H

#include "graph/graph.h"
#include "graphferry/versions.h"
#include "lowering/builder/builder.h"

typedef struct refusal {
  const graph_function *function;
  const graph_node *node;
  const char *reason;
} refusal;

typedef VECTOR(refusal) refusal_list;

/* For a node whose op has neither a rule nor a decomposition. */
void refuse_unlowered_op(builder *b, const graph_node *node);

/* Gives NULL, as `refuse` does. */
void *refuse_unlowered_type(builder *b, DataType dtype);

/* Lists the nodes by op, each once, in `out` or, if that is NULL, to the listener. Gives
 * GRAPHFERRY_INCOMPATIBLE unless memory runs out. */
graphferry_status report_refusals(arena *memory, refusal_list *refusals,
                                  const graphferry_listener *listener, graphferry_check *out,
                                  graphferry_error *error);

#endif
