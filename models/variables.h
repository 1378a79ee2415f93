/* The ops that make variables, and what other ops do with one. */
#ifndef MODELS_VARIABLES_H
#define MODELS_VARIABLES_H

#include "graph/graph.h"

/* Whether the node stands for a variable that outlives a run of the graph. */
bool node_is_variable(const graph_node *node);

/* Whether it gives a reference, as in TensorFlow 1, and not a resource handle. */
bool variable_is_ref(const graph_node *node);

/* What the variable holds. False when memory runs out. */
bool variable_type(arena *memory, const graph_node *node, value_type *out);

/* Whether the node may stand for a table, a queue or other state. */
bool node_makes_resource(const graph_node *node);

/* Whether it gives a handle of that, or a ref to it. */
bool node_is_resource(const graph_node *node);

/* Nodes of one op and one key are the same variable, table or queue. NULL without memory. */
const char *resource_key(arena *memory, const graph_node *node);

/* Gives the node its own name as its shared_name, if it takes one and has none. False without
 * memory. */
bool resource_spell_name(arena *memory, graph_node *node);

/* An anonymous table is made anew in every run. This gives its node the op of one that lasts as
 * long as the node does. False for any other node. */
bool table_make_lasting(graph_node *node);

typedef enum use_kind {
  USE_VALUE,   /* Takes the value of a Ref variable, as any op may. */
  USE_READ,    /* Is an op for reading variables. */
  USE_FORWARD, /* Hands the variable on, as Identity and Switch do. */
  USE_CALL,    /* Hands it to functions. */
  USE_WRITE,
  USE_UNKNOWN, /* Takes the handle for a purpose that we cannot follow. */
} use_kind;

typedef struct variable_use {
  use_kind kind;
  const char *plain_op; /* For a read or a forward: the op that does the same to a value. */
  size_t first_passed;  /* For a call: the input that is the functions' first argument. */
} variable_use;

/* What `user` does with a variable that it takes as input number `input`. */
variable_use variable_use_of(const graph_node *user, size_t input, bool is_ref);

#endif
