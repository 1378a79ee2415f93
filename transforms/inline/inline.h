/* Inlining. */
#ifndef TRANSFORMS_INLINE_INLINE_H
#define TRANSFORMS_INLINE_INLINE_H

#include "graph/graph.h"

/* Replaces the calls in the main function of a sound, resolved graph by their callees' nodes, at
 * any depth, and resolves it. Side effects and control dependencies are kept. A call stays if it
 * is marked to, is recursive, meets v1 control flow, or would pass the allowance.
 *
 * `identities` gains, as keys, the Identity nodes that only join callers to callees. */
graphferry_status graph_inline_calls(graphferry_graph *graph, arena *scratch,
                                     pointer_map *identities, graphferry_error *error);

/* The same in every function that stays in use, and behind v1 control flow too, for a caller that
 * removes those Identity nodes itself. It deducts what it copies from `*allowance`: see copy.h. */
graphferry_status graph_inline_everywhere(graphferry_graph *graph, arena *scratch, bool only_main,
                                          size_t *allowance, graphferry_error *error);

#endif
