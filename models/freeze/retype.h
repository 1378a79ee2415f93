/* Makes nodes and functions that took a variable's handle take its value. */
#ifndef MODELS_FREEZE_RETYPE_H
#define MODELS_FREEZE_RETYPE_H

#include "models/freeze/freezer.h"

/* The variable in each input, or each output, of a node or a function; NULL for other tensors. */
typedef const variable **carried;

/* Each of these returns false, or NULL, when memory runs out. */

/* Updates the attributes that give the types and shapes of the node's inputs and outputs. */
bool retype_node(arena *memory, graph_node *node, carried inputs, carried outputs);

/* Turns a read into `plain_op`. `names` has the names in `function`, to which it may add nodes. */
bool retype_read(graphferry_graph *graph, graph_function *function, name_pool *names,
                 graph_node *read, const char *plain_op, carried inputs);

/* Adds a copy of `original` whose arguments take the values. */
graph_function *retype_copy_function(freezer *freeze, const graph_function *original,
                                     const char *name, carried arguments);

#endif
