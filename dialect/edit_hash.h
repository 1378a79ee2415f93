/* Tells whether a module was edited, and so whether export must doubt its _output_shapes. The
 * `fingerprint` note stores the hash, so each version is a stored format and never changes. */
#ifndef DIALECT_EDIT_HASH_H
#define DIALECT_EDIT_HASH_H

#include "graph/graph.h"

typedef enum edit_hash_version {
  EDIT_HASH_WITHOUT_KEYS, /* As release 0.1.0 wrote it. */
  EDIT_HASH_WHOLE, /* Also the producer, attribute keys, nested attributes, and every kind of list.
                    */
} edit_hash_version;

/* A hash of all that shapes can follow from. */
int64_t graph_edit_hash(const graphferry_graph *graph, edit_hash_version version);

#endif
