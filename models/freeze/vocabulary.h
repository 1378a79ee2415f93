/* Reads a text file as TensorFlow's InitializeTableFromTextFile does. */
#ifndef MODELS_FREEZE_VOCABULARY_H
#define MODELS_FREEZE_VOCABULARY_H

#include "graph/graph.h"

/* The keys or the values that `initializer` would take from `text`, as its attribute `index_key`
 * chooses them. They borrow nothing from `text`. */
graphferry_status vocabulary_read(arena *memory, span text, const graph_node *initializer,
                                  const char *index_key, DataType dtype, TensorProto **out,
                                  graphferry_error *error);

#endif
