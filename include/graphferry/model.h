/* Whole models: a graph with its signatures, variables and assets. */
#ifndef GRAPHFERRY_MODEL_H
#define GRAPHFERRY_MODEL_H

#include "graphferry/graph.h"
#include "graphferry/tensor.h"

/* One MetaGraph of a SavedModel, or a .meta file. One thread may use it at a time. All that the
 * calls below give lives as long as the model, unless they say otherwise. */
typedef struct graphferry_model graphferry_model;

/* Reads a model as it is saved, and refuses any other input. Of `options`, the op files, the tags
 * and the checkpoint apply. The files are mapped, and the checkpoint is not opened until a value is
 * needed. */
GRAPHFERRY_API graphferry_status graphferry_model_load(const char *path,
                                                       const graphferry_read_options *options,
                                                       graphferry_model **out,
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

/* Views the saved value of a variable in the mapped checkpoint, after verifying its checksum. */
GRAPHFERRY_API graphferry_status graphferry_model_read_variable(graphferry_model *model,
                                                                size_t index,
                                                                graphferry_tensor *out,
                                                                graphferry_error *error);

#endif
