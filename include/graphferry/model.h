/* Whole models: a graph with its signatures, variables and assets. */
#ifndef GRAPHFERRY_MODEL_H
#define GRAPHFERRY_MODEL_H

#include "graphferry/graph.h"
#include "graphferry/tensor.h"

/* One MetaGraph of a SavedModel, or a .meta file. Threads may share it as they may a graph. All
 * that the calls below give lives as long as the model, unless they say otherwise. */
typedef struct graphferry_model graphferry_model;

/* Reads a model as it is saved, or a module of the tf_saved_model dialect, and refuses any other
 * input. Of `options`, the op files, the tags and the checkpoint apply. The files are mapped, and
 * the checkpoint is not opened until a value is needed. */
GRAPHFERRY_API graphferry_status graphferry_model_load(const char *path,
                                                       const graphferry_read_options *options,
                                                       graphferry_model **out,
                                                       graphferry_error *error);

/* Reads any input once. It sets `*model` for a model, and otherwise `*graph`, as
 * graphferry_graph_load does. The other is NULL. */
GRAPHFERRY_API graphferry_status graphferry_load(const char *path,
                                                 const graphferry_read_options *options,
                                                 graphferry_model **model, graphferry_graph **graph,
                                                 graphferry_error *error);

GRAPHFERRY_API void graphferry_model_destroy(graphferry_model *model);

/* The whole graph, with its variables, its saver and every signature. */
GRAPHFERRY_API const graphferry_graph *graphferry_model_graph(const graphferry_model *model);

GRAPHFERRY_API graphferry_strings graphferry_model_tags(const graphferry_model *model);

/* Makes a graph of one signature or cut, in which variables are constants. Of `options`, the
 * signature, `whole_graph`, the cut and the listener apply. The caller destroys `*out`, before or
 * after the model. */
GRAPHFERRY_API graphferry_status graphferry_model_freeze(const graphferry_model *model,
                                                         const graphferry_read_options *options,
                                                         graphferry_graph **out,
                                                         graphferry_error *error);

/* Each of the next three makes a new model, which shares the weights. The caller destroys `*out`,
 * before or after what it was made of. */

/* Rewrites every MetaGraph, or the one that tags chose, so that `release` loads the saved folder
 * and computes the same. When that cannot be done, it fails as graphferry_graph_retarget does. */
GRAPHFERRY_API graphferry_status graphferry_model_retarget(const graphferry_model *model,
                                                           const char *release,
                                                           const graphferry_listener *listener,
                                                           graphferry_model **out,
                                                           graphferry_error *error);

/* Gives the model another graph, which must keep the nodes and functions that the model names. */
GRAPHFERRY_API graphferry_status graphferry_model_with_graph(const graphferry_model *model,
                                                             const graphferry_graph *graph,
                                                             graphferry_model **out,
                                                             graphferry_error *error);

/* Gives a cut or frozen graph the signature "serving_default", of its inputs and outputs. A control
 * output that is a NoOp and needs no input runs at loading; the others run in every call. */
GRAPHFERRY_API graphferry_status graphferry_model_wrap(const graphferry_graph *graph,
                                                       const graphferry_listener *listener,
                                                       graphferry_model **out,
                                                       graphferry_error *error);

typedef struct graphferry_save_options {
  bool as_text; /* Write saved_model.pbtxt. */
  graphferry_listener listener;
  /* For a wrapped graph: the folder whose assets/ has the files that it opens. */
  const char *model_folder;
  GRAPHFERRY_RESERVED;
} graphferry_save_options;

/* Writes a SavedModel, with the model's checkpoint, assets and other files. `folder` must be new,
 * empty or a SavedModel, and may be the model's own. It changes only once the result is complete,
 * and keeps every file that is no part of the old model. */
GRAPHFERRY_API graphferry_status graphferry_model_save(const graphferry_model *model,
                                                       const char *folder,
                                                       const graphferry_save_options *options,
                                                       graphferry_error *error);

typedef enum graphferry_model_exports {
  GRAPHFERRY_EXPORT_DEFAULT, /* The signatures or, if that gives none, the object graph. */
  GRAPHFERRY_EXPORT_SIGNATURES,
  GRAPHFERRY_EXPORT_OBJECTS,    /* The functions and variables of the object graph. */
  GRAPHFERRY_EXPORT_UNRESTORED, /* The signatures, and the restore op in place of global tensors. */
} graphferry_model_exports;

typedef struct graphferry_model_write_options {
  graphferry_model_exports exports;
  graphferry_strings exported_names; /* Default: all. */
  /* With `outputs`, the one export is a signature "serving_default" of these tensors. */
  graphferry_strings inputs, outputs;
  bool only_name_assets; /* Leave their contents out of the module. */
  bool pretty, flat;     /* As in graphferry_write_options. */
  bool infer_shapes;
  graphferry_listener listener;
  GRAPHFERRY_RESERVED;
} graphferry_model_write_options;

/* Writes the model as MLIR text or bytecode of the tf_saved_model dialect, which
 * graphferry_model_load reads back. */
GRAPHFERRY_API graphferry_status graphferry_model_write(
    const graphferry_model *model, graphferry_format format,
    const graphferry_model_write_options *options, graphferry_sink sink, graphferry_error *error);

typedef struct graphferry_signature {
  const char *name, *method;
  size_t input_count, output_count;
} graphferry_signature;

/* An input or output of a signature. A sparse or ragged one gives several, as "key/values". */
typedef struct graphferry_signature_tensor {
  const char *key;
  const char *tensor; /* Its name in the graph. */
  graphferry_tensor_type type;
} graphferry_signature_tensor;

typedef struct graphferry_variable {
  const char *name; /* Of its node. */
  graphferry_tensor_type type;
  bool is_ref; /* As in TensorFlow 1, and not a resource. */
} graphferry_variable;

typedef struct graphferry_asset {
  const char *file;   /* Within the folder assets/, as the model spells it. */
  const char *tensor; /* A loader feeds it the file's path. */
} graphferry_asset;

/* Each of these fills `*out`, or gives false if an index is past the last item. Signatures are
 * sorted by name, and their inputs and outputs by key. */
GRAPHFERRY_API bool graphferry_model_signature(const graphferry_model *model, size_t index,
                                               graphferry_signature *out);
GRAPHFERRY_API bool graphferry_model_input(const graphferry_model *model, size_t signature,
                                           size_t index, graphferry_signature_tensor *out);
GRAPHFERRY_API bool graphferry_model_output(const graphferry_model *model, size_t signature,
                                            size_t index, graphferry_signature_tensor *out);
GRAPHFERRY_API bool graphferry_model_variable(const graphferry_model *model, size_t index,
                                              graphferry_variable *out);
GRAPHFERRY_API bool graphferry_model_asset(const graphferry_model *model, size_t index,
                                           graphferry_asset *out);

/* Whether restoring gives the variable a value. It gives none to a local variable, nor to the spare
 * nodes that Keras 3 saves. */
GRAPHFERRY_API graphferry_status graphferry_model_variable_is_saved(graphferry_model *model,
                                                                    size_t index, bool *out,
                                                                    graphferry_error *error);

/* Views the saved value of a variable in the mapped checkpoint, after verifying its checksum. */
GRAPHFERRY_API graphferry_status graphferry_model_read_variable(graphferry_model *model,
                                                                size_t index,
                                                                graphferry_tensor *out,
                                                                graphferry_error *error);

#endif
