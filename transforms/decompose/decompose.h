/* Composite ops in terms of simpler ones. Retargeting, constant folding and lowering all take an
 * op's meaning from here. */
#ifndef TRANSFORMS_DECOMPOSE_DECOMPOSE_H
#define TRANSFORMS_DECOMPOSE_DECOMPOSE_H

#include "transforms/rewriter.h"

/* Rewrites `rewrite->node`, which has the inputs that its op asks for, by one step. The new nodes
 * are appended to the function, each after its inputs, and may be composite themselves. Returns
 * false, having changed nothing, where the result would not be exact. */
typedef bool decomposition(rewriter *rewrite);

/* NULL for a core op, and for one that has no decomposition. */
decomposition *decomposition_find(const char *op);

/* Applies the decomposition of the node's op, if it has one. */
bool decompose_node(rewriter *rewrite);

/* arithmetic.c */
decomposition decompose_leaky_relu, decompose_div_no_nan, decompose_mul_no_nan, decompose_xdivy,
    decompose_xlogy, decompose_xlog1py, decompose_truncate_div;

/* einsum.c */
decomposition decompose_einsum;

/* implicit.c: these turn what a core op does implicitly into ops of its own, for older releases.
 * decomposition_find does not give them. */
decomposition expand_select_broadcast, expand_matmul_broadcast, expand_explicit_padding;

#endif
