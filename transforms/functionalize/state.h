/* What the parts of functionalizing share.
 *
 * One pass visits the nodes in order, and gives each a scope: the loop and the branches in which it
 * has a value. At a Merge, the nodes of each branch that it needs move into the functions of an If;
 * once a loop has been seen whole, its nodes move into those of a While. The new node then belongs
 * to the scope outside, like any other, so nesting needs no recursion. A node that stays behind
 * may still read one that moved, as gradients do: the If then returns that value too. */
#ifndef TRANSFORMS_FUNCTIONALIZE_STATE_H
#define TRANSFORMS_FUNCTIONALIZE_STATE_H

#include "graph/names.h"
#include "transforms/functionalize/functionalize.h"

typedef struct conditional conditional;
typedef struct construct construct;
typedef struct frame frame;

/* An edge with this port asks only that its node has run. */
#define CONTROL_PORT UINT32_MAX

/* The scopes of a frame form a tree, in which a child has a value only if its parent has. */
typedef struct scope {
  struct scope *parent;
  struct scope *jump; /* A skew-binary shortcut, which finds any ancestor in logarithmic time. */
  size_t depth;
  conditional *cond; /* NULL for a frame's header and body. */
  uint32_t branch;
  bool in_body;
} scope;

/* All the Switches of one scope on one predicate. */
struct conditional {
  scope *parent, *branches;
  uint32_t count;
  graph_edge predicate;
  bool indexed; /* Made of _SwitchN. */
  bool merged;
  construct *latest;
  graph_edge *offered; /* The value of each branch, for the Merge that is being visited. */
  uint32_t offered_count;
};

/* A loop, or the function outside any loop. */
struct frame {
  const char *name;
  frame *parent;
  string_map children;
  scope header;         /* Runs whenever the condition is tested. */
  scope body;           /* Runs when it holds. */
  const scope *outside; /* The deepest that one of its Enters has come from so far. */
  node_list members;
  graph_node *loop; /* The While that replaces it. */
  graph_node *condition;
  bool has_exit;
};

/* A function of a construct. */
typedef struct region {
  construct *owner;
  graph_function *function;
  scope *scope;
  pointer_map copies; /* From nodes outside to their copies or arguments here. */
} region;

/* An If, Case or While that is being built. A While's regions are its body, then its condition. */
struct construct {
  graph_node *node;
  conditional *cond; /* NULL for a While. */
  region *regions;
  size_t count;
  VECTOR(value_type) results;
};

/* A set of side effects, as the union of two others. NULL is the empty set. Sets are compared by
 * address, so equal sets may seem to differ, which only costs an extra If. */
typedef struct effect_set {
  size_t serial; /* Greater than that of its parts. */
  const struct effect_set *parts[2];
} effect_set;

typedef struct flow_node {
  graph_node *node;
  frame *frame; /* That of its outputs. */
  scope *scope;
  size_t position; /* Later than that of all its inputs. */
  region *moved_to;
  construct *construct;
  conditional *cond; /* For a Switch, other than a loop's. */

  graph_edge origin; /* Where its value comes from, looking through Identities and Switches. */
  bool waits;        /* A control edge lies between the origin and it. */

  graph_node *variable; /* The variable that its ref output stands for, if that can be told. */
  graph_node *control_source; /* For a Switch, the NoOp that control edges leave from. */
  graph_node *next;           /* For a loop's Merge, its NextIteration. */
  graph_edge forward;         /* For a removed node, what its readers read instead. */
  size_t seen;                /* The latest `search` that visited it. */

  const effect_set *effects;  /* Those that fetching it runs. */
  const graph_node *leads_to; /* The next Merge, Enter, sink or shared node after it. */
  bool is_shared;             /* It may lead to several of those. */

  bool needed, is_read, was_copied, has_effects, takes_refs;
  uint8_t ports_read; /* 1 << port, for the first two. */
  bool is_cheap;      /* Each function that needs it gets a copy. */
} flow_node;

typedef struct flow {
  graphferry_graph *graph;
  graph_function *function;
  functionalize_options options;
  const graphferry_listener *listener;
  graphferry_error *error;
  arena *scratch;
  name_pool *function_names, node_names;
  size_t *growth_left; /* See flow_count_growth. */

  VECTOR(flow_node *) nodes; /* By node id. */
  VECTOR(construct *) constructs;
  frame root;
  string_map memo; /* See flow_memo. */
  string_map effect_unions;
  size_t clock, search, effect_sets, splits;
  node_list moving, pending;
} flow;

static inline flow_node *flow_of(const flow *f, const graph_node *node) {
  return f->nodes.items[node->id];
}

static inline graph_edge output_of(graph_node *node, uint32_t port) {
  return (graph_edge){.node = node, .port = port};
}

static inline bool index_is_read(const flow *f, const graph_node *merge) {
  return flow_of(f, merge)->ports_read >> 1;
}

/* Refuses the function on account of `node`. */
#define flow_refuse(f, node, ...)                                                                  \
  node_error((f)->error, GRAPHFERRY_UNSUPPORTED, (f)->function, node,                              \
             "cannot be functionalized: " __VA_ARGS__)

/* nodes.c */

typedef enum memo_topic {
  MEMO_CONDITIONAL,
  MEMO_INVARIANT,
  MEMO_LITERAL,
  MEMO_ARGUMENT,
  MEMO_RESULT,
  MEMO_WAIT,
} memo_topic;

/* The cache entry for a topic, an owner and an edge, valid until the next call. NULL without
 * memory. */
void **flow_memo(flow *f, memo_topic topic, const void *owner, graph_edge edge);

bool flow_track(flow *f, graph_node *node);

/* A new node, named `name` or much like it. These three give NULL when memory runs out. */
graph_node *flow_add_node(flow *f, const char *name, const char *op, scope *where);
graph_node *flow_add_flag(flow *f, const char *name, DataType dtype, int32_t value, scope *where);
graph_node *flow_copy_node(flow *f, const graph_node *original, region *target);

/* Makes `node` an Identity of `value`, or a NoOp that waits for a control edge. */
graphferry_status flow_make_pass_through(flow *f, graph_node *node, graph_edge value);
graphferry_status flow_add_pass_through(flow *f, const char *name, graph_edge value,
                                        graph_node **out);

DataType flow_dtype(const flow *f, graph_edge edge);
graph_node *flow_variable(const flow *f, graph_edge edge);

/* scopes.c */

void frame_init(frame *self);
scope *scope_of(const flow *f, graph_edge edge);
bool scope_contains(const scope *outer, const scope *inner);
graphferry_status scope_branch(flow *f, scope *parent, graph_edge predicate, uint32_t count,
                               bool indexed, conditional **out);

/* Narrows `*into` to where `other` has a value too. */
graphferry_status scope_join(flow *f, scope **into, scope *other);

/* Such as "when 'p' is true". */
const char *scope_text(const flow *f, const scope *where);

/* frames.c: sets `frame` and `needed`, and lists the nodes so that each loop's While comes after
 * its members and before its Exits. */
graphferry_status flow_find_frames(flow *f, node_list *order);

/* loop_writes.c: sees to it that no fetch runs more writes once its loops are Whiles. If that takes
 * new nodes, it sets `*has_split`, and the frames must be found and checked again. */
graphferry_status flow_separate_loop_writes(flow *f, bool *has_split);

/* side_effects.c */

/* Whether a Session could fetch one value of `where` without the others. */
bool flow_is_fetched_alone(const flow *f, const scope *where);
void flow_find_shared_nodes(flow *f, const node_list *order);
graphferry_status flow_note_effects(flow *f, const graph_node *node);

/* Adds the effects of `source`. False when memory runs out. */
bool effects_add(flow *f, const effect_set **into, const graph_node *source);

/* regions.c */

/* Counts a function, or an edge across its border, and refuses if there are too many. */
graphferry_status flow_count_growth(flow *f, const construct *self);
graphferry_status construct_create(flow *f, graph_node *node, conditional *cond, const char *stem,
                                   construct **out);
graphferry_status construct_wait_for(flow *f, construct *self, graph_node *control);
graphferry_status region_add_argument(flow *f, region *self, DataType dtype, graph_node **out);
graphferry_status region_add_result(flow *f, region *self, graph_edge value);
graphferry_status region_add_dummy_result(flow *f, region *self, DataType dtype);

/* A node in the function of `self` that opens the ref variable. */
graphferry_status region_variable(flow *f, region *self, graph_node *variable, graph_edge *out);

/* `node` or, if it has moved, the outermost If or While around it within `limit`. */
graph_node *flow_enclosing_node(const flow *f, graph_node *node, const region *limit);

/* The same for an edge, making each If on the way return the value. */
graphferry_status flow_reach(flow *f, graph_edge *edge, const region *limit);

/* Replaces each input of `node` by what `map` makes of it. It drops a control edge by setting
 * no node. `reader` is NULL for a result. */
typedef graphferry_status edge_mapper(flow *f, region *self, graph_node *reader, graph_edge *edge);
graphferry_status region_rewire(flow *f, region *self, graph_node *node, edge_mapper *map);

/* branches.c */

/* Builds or extends an If whose branch k computes `values[k]`: all data or all control edges, or
 * no node where any value will do. */
graphferry_status branches_enclose(flow *f, conditional *cond, const graph_edge *values,
                                   const char *name, graph_edge *out);

/* Builds Ifs around the source of `*edge` until `target` can read it. */
graphferry_status branches_lift(flow *f, graph_edge *edge, const scope *target);

/* place.c */

/* Gives a node the scope in which all its inputs have values. */
graphferry_status flow_place(flow *f, graph_node *node);
graphferry_status flow_lift_controls(flow *f, graph_node *node, const scope *target);
graphferry_status flow_visit(flow *f, graph_node *node);

/* merges.c */
graphferry_status flow_visit_merge(flow *f, graph_node *merge);

/* loops.c */
graphferry_status flow_close_loop(flow *f, frame *loop);

/* unmerged.c: deals with results and side effects that no Merge takes out of their branch. */
graphferry_status flow_keep_unmerged(flow *f, const node_list *order);

/* finish.c: hands each node to its function, and resolves them all. */
graphferry_status flow_finish(flow *f);

/* Puts a new If or While in the compilation cluster of `model`. */
graphferry_status flow_inherit_cluster(flow *f, graph_node *node, const graph_node *model);

/* Whether the op takes some input as a ref, and each such input is one. */
bool node_gets_its_refs(const graph_node *node);

#endif
