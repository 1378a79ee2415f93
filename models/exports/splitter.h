/* What the steps of model_split share. */
#ifndef MODELS_EXPORTS_SPLITTER_H
#define MODELS_EXPORTS_SPLITTER_H

#include "graph/names.h"
#include "models/exports/exports.h"
#include "models/object_graph.h"

/* A trace of a function of the object graph, and the call of it that was added to the main graph.
 */
typedef struct object_call {
  const named_object *function;
  const SavedConcreteFunction *trace;
  const graph_node *call;
  model_signature signature;
  bool is_private;
} object_call;

typedef struct splitter {
  arena *memory;
  const graphferry_model *model;
  const graphferry_model_write_options *options;
  graphferry_error *error;
  graphferry_graph
      *graph;       /* The whole graph, until the exported functions have been cut from it. */
  string_map nodes; /* Of its main function, by name. */
  model_exports *out;
  name_pool symbols;
  op_registry ops; /* For symbols, which would swell the graph's, and each function copies that. */
  model_global **assets; /* One for each of the model's. */
  object_graph objects;
  bool exports_objects; /* Otherwise it exports signatures. */
  bool keeps_private;   /* It also keeps what it does not export of the object graph. */
  bool left_out_keras;
  VECTOR(object_call) calls;
  pointer_map named_variables; /* By node: a model_global that only has its symbol and names. */
} splitter;

/* split.c: adds a function for a signature of `split->graph`, with its keys as the index paths.
 * It also runs the node `effect`, unless that is NULL. */
graphferry_status split_signature(splitter *split, const model_signature *signature,
                                  const char *effect, exported_function **out);

/* Whether the options leave the name to be exported. */
bool split_is_chosen(const splitter *split, const char *name);

/* Gives a function one more argument. NULL when memory runs out. */
graph_node *split_bind(splitter *split, exported_function *exported, const model_global *global);

/* split_objects.c: the first adds calls of the object graph's functions to the main graph, and
 * names its variables and assets. The second exports those calls. */
graphferry_status split_add_object_calls(splitter *split);
graphferry_status split_object_calls(splitter *split);

/* split_variables.c: makes global tensors of those `variables` that are saved and that the
 * functions use. A variable that cannot be one stays a node, and `restore` gains the assignment of
 * its value. */
graphferry_status split_variables(splitter *split, node_list variables, graph_function *restore);

#endif
