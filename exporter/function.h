/* The steps that export a function, and the hooks with which translate/ replaces some of them. */
#ifndef EXPORTER_FUNCTION_H
#define EXPORTER_FUNCTION_H

#include "exporter/state.h"

typedef struct function_export {
  exporter *ex;
  graph_function *function;
  MlirOperation op;
  const notes *notes;
  FunctionDef *extra;
  const char *gradient; /* The function that tf.gradient names, or NULL. */
} function_export;

/* Reads what a FunctionDef has beside its body: its attributes, from `ex->attributes`, and those
 * that the types of its arguments imply. */
graphferry_status read_library_attributes(function_export *job);

/* entry.c: names the arguments, results and control results as tf.entry_function does. */
graphferry_status read_entry_function(const function_export *job);

typedef struct export_hooks {
  /* In place of read_node_location. */
  graphferry_status (*name_node)(exporter *ex, MlirLocation location, exported_node *made,
                                 NodeDef *extra);
  /* In place of all that follows the body: attributes, entry names and name_function. */
  graphferry_status (*finish_function)(function_export *job);
  tensor_encoding (*choose_encoding)(converter *conv, const tensor_view *tensor);
} export_hooks;

#endif
