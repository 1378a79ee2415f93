/* The names in the tf_saved_model dialect. */
#ifndef DIALECT_SAVED_MODEL_H
#define DIALECT_SAVED_MODEL_H

#define SAVED_MODEL_PREFIX "tf_saved_model."

#define GLOBAL_TENSOR_OP SAVED_MODEL_PREFIX "global_tensor"
#define ASSET_OP SAVED_MODEL_PREFIX "asset"
#define SESSION_INITIALIZER_OP SAVED_MODEL_PREFIX "session_initializer"

#define SEMANTICS_ATTR SAVED_MODEL_PREFIX "semantics"
#define EXPORTED_NAMES_ATTR SAVED_MODEL_PREFIX "exported_names"
#define INITIALIZER_TYPE_ATTR SAVED_MODEL_PREFIX "initializer_type"
#define INDEX_PATH_ATTR SAVED_MODEL_PREFIX "index_path"
#define BOUND_INPUT_ATTR SAVED_MODEL_PREFIX "bound_input"

/* Ours, for what TensorFlow's importers lose. */
#define TAGS_ATTR "graphferry.tags"                   /* On the module. */
#define SIGNATURE_DEF_ATTR "graphferry.signature_def" /* On a function. */
#define CONTENTS_ATTR "graphferry.contents"           /* On an asset. */
#define MISSING_ATTR "graphferry.missing"             /* Likewise. */
#define SAVED_OBJECT_ATTR "graphferry.saved_object"   /* On a function of the object graph. */

/* The dialect allows its own only on what is exported. */
#define PRIVATE_NAMES_ATTR "graphferry.object_names"
#define PRIVATE_BOUND_INPUT_ATTR "graphferry.bound_input"

#endif
