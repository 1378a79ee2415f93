/* The Python objects of a TensorFlow 2 SavedModel: its functions, and the variables, constants,
 * assets and tables that those captured. */
#ifndef MODELS_OBJECT_GRAPH_H
#define MODELS_OBJECT_GRAPH_H

#include "graph/names.h"
#include "models/model.h"

/* Keras 3 saves a second copy of each variable in this list, in another order each time. */
#define ALL_VARIABLES "_all_variables"

/* Start with the first three fields. `graph` is a clone of the model's, not yet cut or inlined. */
typedef struct object_graph {
  arena *memory;
  const graphferry_model *model;
  graphferry_graph *graph;

  string_map traces, nodes_by_name, resources_by_key;
  name_pool names;
  graph_node **nodes;    /* By object id: the node that stands for it, if that is known yet. */
  pointer_map object_of; /* The other way. */
  const TrackableObjectGraph *saved;
} object_graph;

/* One trace of a tf.function. */
typedef struct object_function {
  const char *path; /* From the root object, as in "encoder.call". */
  const char *name; /* The path, with ":0", ":1" and so on where the function has several traces. */
  const char *trace;        /* Its function in the library. */
  const FunctionSpec *spec; /* Its Python parameters, or NULL. */
} object_function;

typedef VECTOR(object_function) object_function_list;

/* An object that attributes lead to from the root, other than through `signatures`. */
typedef struct named_object {
  size_t id;
  const SavedObject *object, *holder; /* `holder` has the first name. */
  name_list
      names; /* One for each attribute that holds it, after the shortest path to its holder. */
} named_object;

typedef VECTOR(named_object) named_objects;

/* Lists them nearest to the root first. False when memory runs out. */
bool object_graph_name_objects(arena *memory, const graphferry_model *model, named_objects *out);

/* A key of a dictionary or, if that is NULL, an index of a list. */
typedef struct path_step {
  const char *key;
  int64_t index;
} path_step;

typedef VECTOR(path_step) index_path;

/* A tensor of a nested Python value. */
typedef struct nested_tensor {
  const TensorSpecProto *spec;
  index_path path;
} nested_tensor;

typedef VECTOR(nested_tensor) nested_tensors;

/* Lists the dense tensors of a trace, in the order of tf.nest.flatten. The path of an input starts
 * with its position or its keyword. False when memory runs out. */
bool trace_list_tensors(arena *memory, const SavedConcreteFunction *trace, nested_tensors *inputs,
                        nested_tensors *outputs);

/* Appends the traces of `object`, if that is a function. False when memory runs out. */
bool object_graph_list_traces(arena *memory, const SavedObject *object, const char *path,
                              object_function_list *out);

/* The functions that users can call, nearest to the root first. False when memory runs out. */
bool object_graph_list_functions(arena *memory, const graphferry_model *model,
                                 object_function_list *out);

/* Writes the arguments that it was traced for, as in " (x [?,2], false)". */
void object_graph_describe(const graphferry_model *model, const object_function *function,
                           writer *out);

/* Finds the nodes that the main graph's own calls pass for objects. The calls below need that. It
 * does nothing for a model that has no object graph. False when memory runs out. */
bool object_graph_index(object_graph *objects);

/* The node of the main graph that stands for a variable, constant, asset or resource. For a
 * variable that no call passes, it adds one. */
graphferry_status object_graph_node(object_graph *objects, int32_t id, graph_node **out,
                                    graphferry_error *error);

/* Adds a call of the function, with a Placeholder for each input, and describes it in `*out`. */
graphferry_status object_graph_add_call(object_graph *objects, const object_function *function,
                                        model_signature *out, graphferry_error *error);

/* The checkpoint's key for a variable's node. `*out` has no data if the node stands for no object.
 */
graphferry_status object_graph_key(object_graph *objects, const graph_node *variable, span *out,
                                   graphferry_error *error);

#endif
