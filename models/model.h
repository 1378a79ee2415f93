/* A whole model: one MetaGraph of a SavedModel, or a MetaGraph on its own, with the files beside
 * it. Nothing here changes once the model is made. */
#ifndef MODELS_MODEL_H
#define MODELS_MODEL_H

#include "graph/graph.h"
#include "graphferry/model.h"
#include "proto/model.pb-c.h"
#include "support/json.h"

typedef VECTOR(const char *) name_list;

/* An input or output of a signature. A sparse or ragged one gives several. */
typedef struct signature_tensor {
  const char *key;
  const char *tensor;
  value_type type;
} signature_tensor;

typedef VECTOR(signature_tensor) signature_tensors;

typedef struct model_signature {
  const char *name, *method;
  signature_tensors inputs, outputs; /* Sorted by key. */
} model_signature;

/* A variable node of the main graph. values.h reads what it holds. */
typedef struct model_variable {
  const char *name;
  value_type type;
  bool is_ref;
} model_variable;

typedef struct model_asset {
  const char *file;   /* As the model spells it, so it may try to lead outside assets/. */
  const char *tensor; /* A loader feeds it the file's path. */
} model_asset;

/* The bytes that a model is read from. */
typedef struct model_source {
  graphferry_format format; /* GRAPHFERRY_FORMAT_SAVED_MODEL or GRAPHFERRY_FORMAT_META_GRAPH. */
  bool is_text;
  span bytes;       /* Inflated, and alive as long as the graph. */
  const char *path; /* Of the file that held `bytes`; NULL for standard input or memory. */
} model_source;

struct graphferry_model {
  graphferry_graph *graph;   /* The graph of `meta`, whole. The model lives in its arena. */
  const SavedModel *message; /* A MetaGraph on its own is wrapped in one. */
  const MetaGraphDef *meta;  /* The one that the tags chose. */
  model_source source;

  const char *folder;       /* Of a SavedModel that came from a file; otherwise NULL. */
  const char *checkpoint;   /* The prefix; NULL if the model came without a path. */
  bool has_checkpoint;      /* Its files exist. */
  bool checkpoint_is_given; /* By an option, and not by where the model lies. */

  const char *written_by; /* The release of TensorFlow, or "". */
  graphferry_strings tags;
  VECTOR(graphferry_strings) other_tags; /* Of the SavedModel's other MetaGraphs. */
  VECTOR(model_signature) signatures;    /* Those that can be called, sorted by name. */
  VECTOR(model_variable) variables;
  VECTOR(model_asset) assets;
  const char *restore_op; /* Loads the checkpoint. May be NULL. */
  name_list init_ops;     /* A loader runs these after that. */

  struct model_values *values; /* Only for graphferry_model_read_variable, which sets it. */
};

/* Fills the empty `graph` from the MetaGraph that `options` choose, and makes its model. */
graphferry_status model_read(graphferry_graph *graph, const model_source *source,
                             const graphferry_model_options *options, graphferry_model **out,
                             graphferry_error *error);

/* NULL if there is none. */
const CollectionDef *meta_graph_collection(const MetaGraphDef *meta, const char *key);

/* What `graphferry info` shows of a model beyond its graph: as lines of text, or as members of
 * the JSON object that is open. */
void model_summary_write_text(const graphferry_model *model, writer *out);
void model_summary_write_json(const graphferry_model *model, json_writer *json);

#endif
