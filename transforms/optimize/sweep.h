/* The optimizer works in rounds. Each infers shapes and small values for the whole graph, and then
 * sweeps every function: it visits each node after its inputs, and rewrites it in place.
 *
 * A node that keeps its name keeps its value. Where an edge is dropped, a control edge takes its
 * place unless nothing upstream touches state or belongs to v1 control flow. */
#ifndef TRANSFORMS_OPTIMIZE_SWEEP_H
#define TRANSFORMS_OPTIMIZE_SWEEP_H

#include "graph/names.h"
#include "transforms/shapes/inference.h"

typedef enum purity {
  HAS_EFFECTS, /* It writes, checks or logs, or is sure to fail. It must run. */
  READS_STATE, /* It may go if nothing reads it, but may not move or be merged with another. */
  PURE,
} purity;

/* What lasts from round to round. */
typedef struct optimizer {
  graphferry_graph *graph;
  graphferry_error *error;
  graphferry_status status; /* The first failure. After it, steps do nothing of use. */
  arena *memory;
  bool only_branches;      /* For graph_remove_dead_branches. */
  bool keeps_names;        /* Even of nodes whose values change, or that become outputs. */
  pointer_map originals;   /* For that too: the nodes that the graph came with. */
  node_list roots;         /* Nodes of the main function that stay though nothing reads them. */
  bool results_are_sinks;  /* The main function had no results of its own. */
  bool keeps_library;      /* A SymbolicGradient may differentiate a function. */
  bool overwrites_tensors; /* A v1 variable or an in-place op may overwrite a tensor. */
  string_map simplifiers;
  /* Nodes that have constant inputs, and that the evaluator declined: for their size, or not. */
  pointer_map too_large, failing;
  pointer_map renamed;
  uint64_t fold_budget;  /* How many more bytes of constants may be folded. */
  size_t copy_allowance; /* How many more nodes and edges may be inlined. */
  bool changed;

  /* Of this round, and in its memory. */
  inference facts;
  /* Some op changes state. TensorFlow starts the nodes of a branch or an iteration as their own
   * inputs arrive, so an argument may be all that orders them after it. */
  bool arguments_give_order;
  size_t *references; /* By function id: how often nodes and attributes name it. */
  purity *purities;   /* By function id. Callees are swept before their callers. */
} optimizer;

typedef struct node_state {
  fact *facts; /* For each output. A value may be larger than inference follows. */
  purity purity;
  bool needs_no_wait; /* Waiting for it orders nothing and says nothing of a branch or a frame. */
  bool after_effects; /* It is, or depends on, a node that has effects. */
  /* It is an input, is in a TPU cluster, is overwritten in place, or reads an unknown op. */
  bool is_untouchable;
  bool is_overwritten;
  bool fails;      /* Its shapes contradict each other, or its constant inputs may be wrong. */
  bool is_refined; /* Its facts say more than this round's inference did. */
  /* The node itself or, if it only computes, the one node upstream that a wait for it is about. */
  const graph_node *waits_like;
  int switch_depth;  /* Switches upstream, less the Merges and Exits that end them. */
  size_t wait_count; /* Its inputs and controls that need a wait. */
  size_t stamp;      /* For finding repeated controls. */

  /* What its readers get in its place. */
  graph_node *same_as;
  graph_node **constants; /* For each output, or NULL. */

  /* Branches that are never taken. */
  bool is_dead;
  bool has_live_port; /* It is a Switch whose predicate is known. */
  uint32_t live_port;
  graph_node *live_value; /* An Identity in place of that port, once needed. */
  graph_node *effects;    /* If dead, a NoOp that waits for the effects upstream, or NULL. */
  bool effects_in_other_frame;

  /* Known once the unused nodes are found. */
  bool is_live;
  size_t reader_count, *port_readers;
} node_state;

typedef struct sweep {
  optimizer *shared;
  graphferry_graph *graph;
  graph_function *function;
  arena *scratch;
  VECTOR(node_state *) states; /* By id. */
  size_t first_new_id;
  node_list order; /* The nodes that have been visited. */
  size_t stamp;
  name_pool names;
  string_map by_hash; /* For finding repeated subexpressions. */
} sweep;

static inline node_state *state_of(const sweep *s, const graph_node *node) {
  return s->states.items[node->id];
}

static inline fact fact_of(const sweep *s, graph_edge edge) {
  return edge.port < edge.node->output_count ? state_of(s, edge.node)->facts[edge.port] : (fact){0};
}

static inline shape input_shape(const sweep *s, const graph_node *node, size_t index) {
  return fact_of(s, node->inputs.items[index]).type.shape;
}

/* Notes that memory ran out, unless `succeeded`. True if nothing has failed so far. */
static inline bool sweep_require(sweep *s, bool succeeded) {
  optimizer *shared = s->shared;
  if ((!succeeded || shared->facts.store.exhausted) && shared->status == GRAPHFERRY_OK)
    shared->status = error_no_memory(shared->error);
  return succeeded && shared->status == GRAPHFERRY_OK;
}

/* sweep.c */

graphferry_status sweep_function(optimizer *shared, graph_function *function);

/* That of the op itself, whatever its inputs are and the functions that it runs do. */
purity op_purity(const graph_node *node);

/* Asks for another round, unless the node is a new one that may never be used. */
void sweep_note_change(sweep *s, const graph_node *node);

/* A NoOp named after `origin`, to be made into another op and then finished. NULL on failure. */
graph_node *sweep_start_node(sweep *s, const graph_node *origin, const char *role);

/* Resolves and visits it. Gives the node to use for it, which after a failure is `fallback`. */
graph_node *sweep_finish_node(sweep *s, graph_node *node, fact output, graph_node *fallback);

/* Resolves a node that was rewritten in place. */
void sweep_update_node(sweep *s, graph_node *node);

/* For a node whose value has changed. */
void sweep_rename_node(sweep *s, graph_node *node);

void sweep_set_attr(sweep *s, graph_node *node, const char *key, const AttrValue *value);

/* edges.c */

/* Whether only the edge, and not its node, says when the value is there. Waiting for it takes an
 * Identity. */
bool needs_identity(const sweep *s, graph_edge edge);

void wait_for(sweep *s, graph_node *user, graph_edge edge);

/* Has `user` wait for the controls of `node`, and for all its inputs but one. They may be one node.
 */
#define NO_INPUT SIZE_MAX
void inherit_waits(sweep *s, graph_node *user, const graph_node *node, size_t except);

/* Makes the node an Identity of one of its inputs, or of a value that lies further upstream. */
void replace_with_input(sweep *s, graph_node *node, size_t index);

/* What to read in place of `edge`. `user` is NULL for a result of the function. */
graph_edge shorten_edge(sweep *s, graph_node *user, graph_edge edge);

/* Drops controls that wait for nothing or twice, and looks through nodes that only pass them on. */
void shorten_controls(sweep *s, graph_node *node);

/* branches.c */

bool edge_is_dead(const sweep *s, graph_edge edge);

/* Whether the node is in a branch that is never taken. If so, it fills in its state. */
bool mark_if_dead(sweep *s, graph_node *node);

/* The Identity that stands for the live port of a Switch. */
graph_node *live_value(sweep *s, graph_node *node);

/* These, and the other steps that give a bool, tell whether they rewrote the node. */
bool take_live_branch(sweep *s, graph_node *node);

/* constants.c */

/* The contents of a Const or of a tensor that is all known, or NULL. */
const tensor_view *known_value(sweep *s, graph_edge edge);

/* A new Const that waits for `after`, unless its node is NULL. The elements of a value that has
 * more than a few must last as long as the graph. */
graph_edge sweep_add_constant(sweep *s, graph_node *origin, const tensor_view *value,
                              graph_edge after);

/* Takes the room for a new constant from the budget. False if it would be much larger than the
 * `source_size` bytes that it comes from. */
bool reserve_constant(sweep *s, uint64_t size, uint64_t source_size);

bool fold_constants(sweep *s, graph_node *node);

/* simplify.c */

bool simplifiers_index(arena *memory, string_map *out);
bool simplify_node(sweep *s, graph_node *node);

/* duplicates.c: sets `same_as` if an earlier node gives the same. */
void find_duplicate(sweep *s, graph_node *node);

/* unused.c */

/* Flags, by id, the nodes that stay even if nothing reads them. NULL on failure. */
bool *sweep_mark_roots(sweep *s);

/* Counts readers, and makes a NoOp of each node that is only waited for. */
void drop_unused_values(sweep *s);

/* The steps that need the counts of readers: weights.c, dilation.c and signatures.c. */
void fold_into_weights(sweep *s);
void restore_dilations(sweep *s);
void trim_signatures(sweep *s);

#endif
