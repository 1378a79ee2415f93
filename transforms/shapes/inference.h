/* The state of one inference over a graph, and the steps that share it. */
#ifndef TRANSFORMS_SHAPES_INFERENCE_H
#define TRANSFORMS_SHAPES_INFERENCE_H

#include "transforms/callees.h"
#include "transforms/shapes/infer_op.h"
#include "transforms/shapes/shapes.h"

/* A loop whose variables still change after this many rounds has them all made unknown. */
enum { LOOP_ROUND_LIMIT = 12 };

enum { REMEMBERED_CALLS = 4 };

typedef struct known_call {
  const fact *arguments, *results;
} known_call;

typedef struct contradiction {
  graph_node *node;
  const char *cause;
} contradiction;

/* What is kept for each function. */
typedef struct function_plan {
  graph_function *function;
  node_list order;
  size_t *first_output;  /* By node id, an index into a run's facts. One more gives their number. */
  bool *assumes_nothing; /* By node id: nothing is assumed of its outputs. */
  node_list loop_merges;
  size_t cost; /* Its nodes, edges and outputs. */

  /* For working out the results of calls. */
  fact *call_facts;
  bool is_running;
  known_call known_calls[REMEMBERED_CALLS];
  size_t call_count;

  /* For the facts that hold in all calls. */
  fact *passed;          /* The join of the arguments of the calls seen so far, or NULL. */
  size_t unseen_callers; /* References to the function that are not in `passed`. */
  bool is_called;        /* A call, an If, a Case or a While names it. */
  bool always_runs;      /* No condition stands between it and the main function. */
  fact *inferred;        /* Of every output, once inferred. */
  VECTOR(contradiction) contradictions; /* Among those. */
} function_plan;

typedef struct function_run function_run;

typedef struct inference {
  graphferry_graph *graph;
  bool trusts_output_shapes;
  void (*infer_node)(function_run *run, graph_node *node, size_t round);
  /* An If or Case whose predicate is known gives the results of that branch. These may not fit the
   * other branches, so this is for a pass that then removes those. */
  bool takes_live_branches;
  fact_store store;
  op_tables tables;
  function_plan *plans; /* By function id. */
  size_t call_depth;
  size_t call_budget; /* How many more nodes and edges may be visited for the results of calls. */
  VECTOR(fact) operands;
} inference;

/* One pass over a function, for given arguments. */
struct function_run {
  inference *shared;
  function_plan *plan;
  fact *facts;
  pointer_map branches; /* For each If: the results of its two branches, or NULL for either. */
  bool is_outermost;    /* It gives the plan's `inferred`, and not the results of one call. */
};

static inline fact *node_facts(const function_run *run, const graph_node *node) {
  return run->facts + run->plan->first_output[node->id];
}

/* infer_graph.c and tensorflow_graph.c */

/* These fill in the plans of a resolved graph, given `graph` and the store's memory. They change
 * nothing in the graph. False when memory runs out. */
bool infer_facts(inference *shared);
bool infer_facts_like_tensorflow(inference *shared);

/* infer_function.c */

/* Indexes the rules, and starts a plan for each function. False when memory runs out. */
bool plan_inference(inference *shared);
size_t plan_fact_count(const function_plan *plan);

/* Works out the facts of every output. NULL `arguments` are the declared ones. */
void run_function(function_run *run, const fact *arguments);

/* Prepares the run that gives the plan's `inferred`. False if it needs none, or cannot have one. */
bool start_outermost_run(inference *shared, function_plan *plan, function_run *out);

void infer_node(function_run *run, graph_node *node, size_t round);
/* For one that is no Merge and has no callee. */
void infer_plain_node(function_run *run, graph_node *node);

fact edge_fact(const function_run *run, graph_edge edge);

/* The fact of what `user` reads as input `index`. */
fact operand_fact(const function_run *run, const graph_node *user, size_t index);

/* reshaped_variables.c */

/* Sets `assumes_nothing` for the variables whose shape may change. False when memory runs out. */
bool mark_reshaped_variables(inference *shared);

/* calls.c */

/* Which of `count` ports or branches a known scalar picks. An index that is out of range picks the
 * last. False for NULL. */
bool find_choice(const tensor_view *predicate, size_t count, size_t *out);

/* The same for the callees of an If or a Case. */
bool find_live_branch(const graph_node *node, const tensor_view *predicate, size_t *out);

/* Sets the outputs of a call, an If, a Case or a While. */
void infer_call(function_run *run, const graph_node *node);

/* The inputs of the node that its callee `index` receives, and its results for them; or NULL. */
fact *passed_inputs(const function_run *run, const graph_node *node, size_t index);
const fact *callee_results(const function_run *run, const graph_node *node, size_t index,
                           const fact *inputs);

/* `inferred`, with the parts of `declared` of which it says nothing at all. */
fact fall_back_on(fact inferred, value_type declared);

/* Receives a function that a node calls, and what holds of the arguments of each of its calls. */
typedef void callee_visitor(void *user, function_plan *callee, const fact *arguments,
                            bool is_conditional);

/* Visits the callees of a node whose facts `run` has. */
void visit_callees(function_run *run, const graph_node *node, callee_visitor *visit, void *user);

#endif
