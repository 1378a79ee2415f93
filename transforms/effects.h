/* What running a node does besides giving its outputs. */
#ifndef TRANSFORMS_EFFECTS_H
#define TRANSFORMS_EFFECTS_H

#include "graph/graph.h"

/* Whether the node may read or change state. An unknown op may. */
bool node_is_stateful(const graph_node *node);

/* Whether the node is a Switch, an Enter or another op of v1 control flow. */
bool node_is_v1_control_flow(const graph_node *node);

/* Whether its name is in a scope that TensorFlow makes for the gradients of a training step. */
bool node_is_gradient(const graph_node *node);

/* Whether the node is the Merge of a v1 loop. */
bool node_closes_loop(const graph_node *node);

/* Whether TensorFlow may split the node up, as it does by inlining a call or lowering an If. Its
 * outputs then do not wait for its side effects, nor do those wait for all its inputs. */
bool node_may_be_split(const graph_node *node);

/* Whether a control edge from the node says less than an edge from one of its outputs. That from a
 * Switch fires in either branch, and that from a lowered If does not wait for its results. */
bool node_needs_identity_to_wait(const graph_node *node);

/* Whether the value is a ref, or an Identity of one. That shares the variable's buffer, so its
 * readers see later updates too. */
bool edge_shows_variable(graph_edge value);

/* What a node may leave changed once the run is over. */
typedef enum lasting_effect {
  EFFECT_WRITE = 1 << 0,      /* It changes a variable, a table, a queue or a file. */
  EFFECT_TRAINING = 1 << 1,   /* It is an optimizer's step. */
  EFFECT_CHECKPOINT = 1 << 2, /* It saves or restores. */
  EFFECT_OTHER = 1 << 3,      /* It takes the next item of an input pipeline, or we cannot tell. */
} lasting_effect;

/* The flags of the op itself, without any function that it runs. */
unsigned node_own_effects(const graph_node *node);

/* The flags of each library function, by id, with those of all that it leads to; and of a node
 * with its functions. NULL without memory. */
uint8_t *graph_function_effects(arena *memory, const graphferry_graph *graph);
unsigned node_lasting_effects(const graphferry_graph *graph, const uint8_t *of_functions,
                              const graph_node *node);

/* The latter for each node of the main function, by id. NULL without memory. */
uint8_t *graph_lasting_effects(arena *memory, const graphferry_graph *graph);

bool node_writes_a_ref(const graph_node *node);

/* For each of `probes`, how many nodes with EFFECT_WRITE it is or depends on. NULL without memory.
 */
size_t *graph_count_writes(arena *memory, const graph_function *function, const uint8_t *effects,
                           node_list probes);

/* Flags, by id, the nodes that always run and that neither touch state nor wait for a node that
 * does. With `constant`, they may not depend on an argument either. NULL without memory. */
bool *graph_mark_pure(arena *memory, const graph_function *function, bool constant);

#endif
