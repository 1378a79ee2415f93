/* A model in the form of the tf_saved_model dialect: exported functions, whose last arguments are
 * bound to global tensors and assets. split.c makes that of a model, and assemble.c a model of it.
 */
#ifndef MODELS_EXPORTS_EXPORTS_H
#define MODELS_EXPORTS_EXPORTS_H

#include "models/object_graph.h"

/* A global tensor or an asset. */
typedef struct model_global {
  const char *symbol;
  name_list exported_names;
  bool is_private;          /* Only the object graph has its names. */
  value_type type;          /* Of a tensor. */
  const TensorProto *value; /* NULL for an asset. */
  bool is_mutable;
  model_file asset; /* It has neither a path nor contents if the file is missing. */
} model_global;

/* The type of an argument that is bound to it. */
static inline value_type global_argument_type(const model_global *global) {
  if (!global->value) return (value_type){.dtype = DT(STRING), .shape = SCALAR_SHAPE};
  return (value_type){DT(RESOURCE), 1, &global->type, SCALAR_SHAPE};
}

/* A restore op is bound to the checkpoint as if that were an asset. */
static inline bool global_is_checkpoint(const model_global *global) {
  return !global->value && text_equal(global->asset.name, SAVED_MODEL_CHECKPOINT);
}

/* An input or output of an exported function. */
typedef struct exported_value {
  index_path path;
  const char *tensor; /* Its name in the model's main graph, or NULL. */
} exported_value;

typedef VECTOR(exported_value) exported_values;

typedef struct exported_function {
  const char *name; /* Of a function in the graph's library. */
  name_list exported_names;
  const char *initializer_type; /* "restore_op" or "init_op" if a loader runs it; otherwise NULL. */
  bool is_signature;            /* Otherwise it is a function of the object graph. */
  bool is_private;              /* Only the object graph has it. Its traces share their names. */
  exported_values inputs, outputs;
  VECTOR(const model_global *) bound; /* For the arguments after the inputs. */

  /* What its arguments and results do not tell of a signature: the method, the defaults, and the
   * sparse and ragged values, whose parts are named by their keys. May be NULL. */
  const SignatureDef *details;

  /* How Python calls a function of the object graph: one object and one trace, without their names
   * and captures. May be NULL unless the function is private. */
  const SavedObjectGraph *python;
} exported_function;

typedef VECTOR(exported_function *) exported_functions;

typedef struct model_exports {
  graphferry_graph *graph; /* Its main function is empty. */
  graphferry_strings tags; /* Without `items`, the tag "serve". */
  VECTOR(model_global *) globals;
  exported_functions functions; /* Initializers are in the order in which they run. */
} model_exports;

/* `*out` lives as long as `memory`, which is not the model's. The graph is valid. */
graphferry_status model_split(arena *memory, const graphferry_model *model,
                              const graphferry_model_write_options *options, model_exports *out,
                              graphferry_error *error);

/* The model lives in the graph of `exports`, which it changes. `prefix` is of the checkpoint that a
 * restore op reads. */
graphferry_status model_assemble(model_exports *exports, const char *prefix, graphferry_model **out,
                                 graphferry_error *error);

#endif
