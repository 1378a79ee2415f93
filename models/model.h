/* A whole model: one MetaGraph of a SavedModel, or a MetaGraph on its own, with the files beside
 * it. Nothing here changes once the model is made. */
#ifndef MODELS_MODEL_H
#define MODELS_MODEL_H

#include "graph/graph.h"
#include "graphferry/model.h"
#include "models/checkpoint/checkpoint.h"
#include "models/checkpoint/write.h"
#include "proto/model.pb-c.h"

/* These signatures name the ops that prepare and train the model. They cannot be called. */
#define INIT_OP_SIGNATURE "__saved_model_init_op"
#define TRAIN_OP_SIGNATURE "__saved_model_train_op"

/* The prefix of a SavedModel's checkpoint, within its folder. */
#define SAVED_MODEL_CHECKPOINT "variables/variables"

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
  const SignatureDef *def;           /* NULL for a call of the object graph. */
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

/* A file of a SavedModel, on disk or in memory. */
typedef struct model_file {
  const char *name; /* Within the model's folder. */
  const char *path; /* NULL for one in memory. */
  span contents;    /* Its `data` is NULL for one on disk. */
} model_file;

/* The bytes that a model is read from. */
typedef struct model_source {
  graphferry_format format; /* A SavedModel, a MetaGraph or a checkpoint. */
  bool is_text;
  span bytes;       /* Inflated, and alive as long as the graph. Empty once the model is changed. */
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
  uint64_t index_hash;      /* Of its index, as it was when the model was loaded. */
  bool checkpoint_is_given; /* By an option, and not by where the model lies. */

  bool tags_are_given;

  /* A model that came from MLIR has these in place of a checkpoint and a folder. */
  checkpoint_values held_values;
  string_map held_values_by_key;
  string_map held_files; /* Each model_file of an asset, by its name. */

  const char *written_by; /* The release of TensorFlow, or "". */
  graphferry_strings tags;
  VECTOR(graphferry_strings) other_tags; /* Of the SavedModel's other MetaGraphs. */
  VECTOR(model_signature) signatures;    /* Those that can be called, sorted by name. */
  VECTOR(model_variable) variables;
  VECTOR(model_asset) assets;
  const char *restore_op; /* Loads the checkpoint. May be NULL. */
  bool restores_by_name; /* A key that is a variable's name comes before the one of `restore_op`. */
  name_list init_ops;    /* A loader runs these after that. */

  struct model_values *values; /* Only for graphferry_model_read_variable, which sets it. */
};

/* Fills the empty `graph` from the MetaGraph that `options` choose, and makes its model. */
graphferry_status model_read(graphferry_graph *graph, const model_source *source,
                             const graphferry_model_options *options, graphferry_model **out,
                             graphferry_error *error);

/* Makes a model of a GraphDef, from which `graph` was filled, if it has variables. Otherwise `*out`
 * is NULL. As in TensorFlow's freeze_graph, variables go by their names in the checkpoint. */
graphferry_status model_from_graph_def(graphferry_graph *graph, GraphDef *def,
                                       const graphferry_model_options *options,
                                       graphferry_model **out, graphferry_error *error);

/* Makes a model of the checkpoint at `prefix`, with a variable for each key. `graph` is empty. */
graphferry_status model_of_checkpoint(graphferry_graph *graph, const char *prefix,
                                      graphferry_model **out, graphferry_error *error);

/* Sets what the model knows of the checkpoint at its prefix. */
void model_note_checkpoint(graphferry_model *model);

/* Fails if another checkpoint has taken the place of the one that the model was loaded with. */
graphferry_status model_open_checkpoint(arena *memory, const graphferry_model *model,
                                        const graphferry_listener *listener, checkpoint **out,
                                        graphferry_error *error);

/* Fails for the model of a checkpoint alone, which cannot be frozen, changed or saved. */
graphferry_status model_require_graph(const graphferry_model *model, graphferry_error *error);

/* Describes MetaGraph `index` of the model's message, without its files. It lives in `memory`. */
graphferry_status model_of_meta_graph(arena *memory, const graphferry_model *model, size_t index,
                                      graphferry_model *out, graphferry_error *error);

/* Sets all that follows from the model's graph and MetaGraph, from `written_by` on. */
graphferry_status model_describe(graphferry_model *model, graphferry_error *error);

graphferry_status any_pack_asset(arena *memory, AnyPart *any, const AssetFileDef *asset,
                                 graphferry_error *error);

/* A SavedModel of one MetaGraph. NULL when memory runs out. */
SavedModel *saved_model_of(arena *memory, MetaGraphDef *only);

/* An input in the middle of a graph often has its shape only in the signature. */
void signature_refine_shapes(graph_function *cut, const signature_tensors *inputs);

/* Whether a name within a model's folder stays inside assets/. */
bool asset_name_is_inside(const char *name);

/* Where an asset is, without looking whether it exists: neither its path nor its contents are set
 * for a model that came without a folder. A name that leads outside assets/ is refused. */
graphferry_status model_find_asset(arena *memory, const graphferry_model *model, size_t index,
                                   model_file *out, graphferry_error *error);

/* NULL if there is none. */
const CollectionDef *meta_graph_collection(const MetaGraphDef *meta, const char *key);

#endif
