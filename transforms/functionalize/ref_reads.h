/* The tf dialect wants the operand and the result of an op such as Sqrt to be of one type, which a
 * ref and its value are not. */
#ifndef TRANSFORMS_FUNCTIONALIZE_REF_READS_H
#define TRANSFORMS_FUNCTIONALIZE_REF_READS_H

#include "graph/graph.h"

/* Puts an Identity between a ref and each op of one input that gives a value of the same type. */
graphferry_status graph_spell_out_ref_reads(graphferry_graph *graph, graphferry_error *error);

#endif
