/* Makes models of graphs. Each call takes over its graph, which the model then lives in. On failure
 * the caller still destroys the graph. */
#ifndef MODELS_BUILD_H
#define MODELS_BUILD_H

#include "graph/names.h"
#include "models/model.h"

#define PREDICT_METHOD "tensorflow/serving/predict"

/* A MetaGraph with these tags, or else "serve", and nothing more. NULL when memory runs out. */
MetaGraphDef *meta_graph_create(arena *memory, graphferry_strings tags);

/* These append, and give NULL or false when memory runs out, as it has if a name is NULL. */
SignatureDef *meta_graph_add_signature(arena *memory, MetaGraphDef *meta, const char *name,
                                       const char *method);
CollectionDef *meta_graph_add_collection(arena *memory, MetaGraphDef *meta, const char *key);
bool meta_graph_set_init_op(arena *memory, MetaGraphDef *meta, const char *node);
bool meta_graph_add_asset(arena *memory, MetaGraphDef *meta, model_asset asset);
bool signature_add(arena *memory, SignatureDef *signature, bool is_output, signature_tensor tensor);

#define PLAIN_OBJECT "_generic_user_object"

/* An object that a loader knows by `identifier`, such as PLAIN_OBJECT. NULL when memory runs out.
 */
SavedObject *saved_object_of_kind(arena *memory, const char *identifier);

/* A key that is not yet `taken`: "x" for the tensor "x:0", and "x_1" for "x:1". NULL without
 * memory. */
const char *signature_key_of(name_pool *taken, const char *tensor);

/* The types of the main function's results, with the shapes that inference finds. NULL when memory
 * runs out. */
const value_type *infer_result_types(arena *memory, const graphferry_graph *graph);

/* A loader feeds an asset's path only to the init op. This makes three new nodes into a variable,
 * an op for the init op that assigns it `path`, and a read for signatures. False without memory. */
bool asset_keep_in_variable(graphferry_graph *graph, graph_node *path, graph_node *variable,
                            graph_node *assign, graph_node *read);

/* Makes the functions count as reached, by an attribute of the main one, which the caller then
 * takes off. False when memory runs out. */
bool graph_reach_functions(graphferry_graph *graph, name_list names);

/* Completes `meta` with `graph`, which is valid and has no arguments or results. */
graphferry_status model_create(graphferry_graph *graph, MetaGraphDef *meta, graphferry_model **out,
                               graphferry_error *error);

/* A model like `base` with `graph`, a changed clone of its own. It refuses one that has lost a node
 * or a function that the rest of the MetaGraph names. */
graphferry_status model_with_graph(const graphferry_model *base, graphferry_graph *graph,
                                   bool with_object_graph, graphferry_model **out,
                                   graphferry_error *error);

/* wrap.c: a model whose one signature is the arguments and results of a valid graph. */
graphferry_status model_wrap(graphferry_graph *graph, const graphferry_listener *listener,
                             graphferry_model **out, graphferry_error *error);

#endif
