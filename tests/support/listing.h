/* A short notation for graphs, with a node on each line:
 *
 *   x = float32 ?,2            a Placeholder or, in a function, an argument, with its shape
 *   c = [1.5,2.]               a Const
 *   y = Sum x:0 [0] ^c | keep_dims b:true | Tidx type:DT_INT32
 *   return y ^c                the results and control results
 *   function f                 starts a library function, whose callers come later
 *   main                       goes back to the main graph
 *
 * A constant may stand in place of an input: `true`, the int32 `3`, the float `3.`, the vector
 * `[1,2]`, or with sizes, `1x2[1.,2.]`. A short list is a splat. Attributes that give the types of
 * inputs are filled in. */
#ifndef TESTS_SUPPORT_LISTING_H
#define TESTS_SUPPORT_LISTING_H

#include "graph/graph.h"

/* The graph is valid. The caller destroys it. */
graphferry_graph *listing_read(const char *text);

/* Leaves out attributes, and the lines of Placeholders and of constants that can stand in place of
 * an input. The text is in the graph's arena. */
const char *listing_write(const graphferry_graph *graph);

#endif
