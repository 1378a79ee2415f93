/* What the steps of freezing share. freeze.c runs them, in the order in which they stand here. */
#ifndef MODELS_FREEZE_FREEZER_H
#define MODELS_FREEZE_FREEZER_H

#include "graph/names.h"
#include "models/object_graph.h"

typedef struct freeze_request {
  graphferry_cut cut; /* It has outputs. */
  /* What to call each input and output of the cut instead. Either may be NULL. */
  const char **input_names, **output_names;
  /* A further cut, which can name nodes of the inlined calls. May be NULL. */
  const graphferry_cut *inner_cut;
  const graphferry_listener *listener;
  bool explicit_state;
  bool only_restores;    /* The result is run once, as a part of loading. */
  object_graph *objects; /* NULL unless a call was added through it. */
} freeze_request;

/* Runs every step on `graph`, a clone of the model's. */
graphferry_status freeze_cut(graphferry_graph *graph, const graphferry_model *model,
                             const freeze_request *request, graphferry_error *error);

/* For a caller that reads nothing from the checkpoint: fails if the user gave one for a model that
 * has no variables. */
graphferry_status refuse_unused_checkpoint(const graphferry_model *model, graphferry_error *error);

/* A loader runs the restore op and then the init ops, before any signature. */
typedef enum load_stage { STAGE_RESTORE, STAGE_INIT, STAGE_COUNT } load_stage;

typedef struct variable {
  const char *name;
  graph_node *node; /* The first of the nodes that stand for it. */
  value_type type;
  bool is_ref;
  graph_node *assignment; /* The last that loading makes, or NULL. */
  load_stage stage;       /* Of `assignment`. */
  const char *fault;      /* Why it has no value. This matters only if the value is used. */
  bool is_state;          /* It is written, and becomes an input and an output. */
  bool lost_writes;       /* It was written, but no output could see that. */
  graph_node *argument;   /* For state. */
} variable;

/* A Const whose value is in the checkpoint. It is read only if the Const survives pruning. */
typedef struct saved_value {
  graph_node *node;
  DataType dtype;
  span key, slice;
  const variable *owner; /* NULL for other state, such as a table's. */
  const char *fault;     /* Why it cannot be read, or NULL. */
} saved_value;

typedef struct freezer {
  graphferry_graph *graph;
  graph_function *main;
  const graphferry_model *model;
  const freeze_request *request;
  object_graph *objects;
  arena *scratch;
  graphferry_error *error;
  const graphferry_listener *listener;
  name_pool names;                 /* Of the main function's nodes. */
  graph_node *stages[STAGE_COUNT]; /* NoOps that wait for all that each stage runs. */
  VECTOR(variable *) variables;
  pointer_map variable_of; /* By each node that stood for one. */
  VECTOR(saved_value *) saved;
  pointer_map saved_of;    /* By node. */
  pointer_map bypassable;  /* Identity nodes that may be bypassed. */
  pointer_map passed_as;   /* The variable, by each argument that was its handle. */
  pointer_map asset_of;    /* From the constant that holds an asset's path to its index. */
  bool changed_writes;     /* Some variable is state, or lost its writes. */
  graph_node *initializer; /* Fills the tables, or NULL. */
  bool fills_on_first_use; /* Otherwise the user must run `initializer` first. */
} freezer;

/* What loading does, for the main function as it was when this was made. Indexed by node id. */
typedef struct load_trace {
  bool *runs[STAGE_COUNT];
  graph_edge *origins;   /* For a node that only hands on its first input, where that comes from. */
  bool *crosses_v1_flow; /* On the way from there it passes v1 control flow. */
} load_trace;

/* Appends a NoOp to the main function, named like `name`. NULL when memory runs out. */
graph_node *freezer_add_node(freezer *freeze, const char *name);

/* Whether pruning has left `node` in the main function. */
static inline bool freezer_has_node(const freezer *freeze, const graph_node *node) {
  return node->id < function_size(freeze->main) && function_node(freeze->main, node->id) == node;
}

static inline bool node_calls_function(const graph_node *node) {
  return (node->kind >= NODE_CALL && node->kind <= NODE_WHILE) || attr_find(node->attrs, "f");
}

/* loading.c */
bool load_trace_make(const freezer *freeze, load_trace *out);
graph_edge load_trace_origin(const load_trace *trace, graph_edge edge);

/* saved_values.c: replaces what the restore op reads by constants that have no value yet. */
bool freezer_replace_restores(freezer *freeze, const load_trace *trace);
bool freezer_add_saved(freezer *freeze, saved_value value);

/* loading.c: replaces each variable by the value that loading leaves in it. */
graphferry_status freezer_settle_variables(freezer *freeze, const load_trace *trace);

/* initializers.c: keeps what else loading does, as far as the results need it. */
bool freezer_keep_initializers(freezer *freeze, const load_trace *trace);

/* first_use.c: makes the first run of the results do what `initializer` does, and no later run.
 * `by_results` flags, by id, what the results themselves depend on. */
bool freezer_fill_on_first_use(freezer *freeze, const load_trace *trace, const bool *by_results);

/* writes.c: drops the writes that no output can see, or marks the written variables as state. */
graphferry_status freezer_sort_out_writes(freezer *freeze);

/* state_arguments.c: gives each variable that is state an argument, which for now is a resource. */
graphferry_status freezer_add_state_arguments(freezer *freeze);

/* uses.c: makes the users of the constant variables take values, in functions too, and refuses
 * writes. With `of_state` it does so for the others, in a graph without v1 control flow, and
 * returns their last values. */
graphferry_status freezer_rewrite_uses(freezer *freeze, bool of_state);

/* dead_values.c */
graphferry_status freezer_drop_dead_values(freezer *freeze);

/* assets.c. The first makes `node` the constant path of an asset, and is false without memory. */
bool freezer_place_asset(freezer *freeze, size_t index, graph_node *node);
graphferry_status freezer_embed_vocabularies(freezer *freeze);
graphferry_status freezer_report_assets(const freezer *freeze);

/* saved_values.c: reads the values that are still needed. */
graphferry_status freezer_read_saved(freezer *freeze);

#endif
