/* One MetaGraph: a GraphDef, with how to call it, restore it and prepare it. */
#ifndef MODELS_META_GRAPH_H
#define MODELS_META_GRAPH_H

#include "models/model.h"
#include "proto/model.pb-c.h"

typedef VECTOR(const char *) name_list;

/* An input or output of a signature. A sparse or ragged one gives several. */
typedef struct model_port {
  const char *key;
  const char *tensor;
  value_type type;
} model_port;

typedef VECTOR(model_port) port_list;

typedef struct model_signature {
  const char *name, *method;
  port_list inputs, outputs; /* Sorted by key. */
} model_signature;

typedef struct model_variable {
  const char *name;
  value_type type;
  bool is_ref;
} model_variable;

typedef struct model_asset {
  const char *file;   /* Within assets/. */
  const char *tensor; /* Is fed its path. */
} model_asset;

typedef struct model_summary {
  const MetaGraphPart *meta;
  const char *folder;     /* Of a SavedModel; otherwise NULL. */
  const char *checkpoint; /* The prefix; NULL if the model came without a path. */
  bool has_checkpoint;
  const char *written_by; /* The release of TensorFlow, or "". */
  graphferry_strings tags;
  VECTOR(graphferry_strings) other_tags; /* Of the SavedModel's other MetaGraphs. */
  VECTOR(model_signature) signatures;
  VECTOR(model_variable) variables;
  VECTOR(model_asset) assets;
  const char *restore_op; /* Loads the checkpoint. May be NULL. */
  name_list init_ops;     /* A loader runs these after that. */
} model_summary;

/* Fills an empty graph from the MetaGraph that `options` choose, as it is. */
graphferry_status meta_graph_read(graphferry_graph *graph, const model_source *source,
                                  const graphferry_model_options *options, model_summary *out,
                                  graphferry_error *error);

/* NULL if there is none. */
const CollectionPart *meta_graph_collection(const MetaGraphPart *meta, const char *key);

#endif
