/* V2 checkpoints: PREFIX.index says where in PREFIX.data-00000-of-0000N each tensor is.
 * V1 checkpoints, which are PREFIX or PREFIX-00000-of-0000N, are read too. */
#ifndef MODELS_CHECKPOINT_CHECKPOINT_H
#define MODELS_CHECKPOINT_CHECKPOINT_H

#include "support/arena.h"
#include "support/error.h"
#include "support/vector.h"

#include "graph/shape.h"

typedef struct checkpoint checkpoint;
typedef VECTOR(const char *) name_list;

/* The prefix of the checkpoint that `path` stands for. That is a prefix, one of a checkpoint's
 * files, or a folder with a `checkpoint` file or variables. */
graphferry_status checkpoint_find(arena *memory, const char *path, const char **out,
                                  graphferry_error *error);

/* Whether there is an index or a V1 checkpoint at the prefix, which may be NULL. */
bool checkpoint_exists(arena *memory, const char *prefix);

/* Maps the index. Data files are mapped, for as long as `memory` lives, when first read from. */
graphferry_status checkpoint_open(arena *memory, const char *prefix,
                                  const graphferry_listener *listener, checkpoint **out,
                                  graphferry_error *error);

/* The same for an index in memory, which it borrows. It opens no file. */
graphferry_status checkpoint_decode(arena *memory, span index, const char *prefix,
                                    const graphferry_listener *listener, checkpoint **out,
                                    graphferry_error *error);

/* Reads a tensor, or the part that `slice_text` names (see slice_parse), and verifies its
 * checksum. It borrows the mapped bytes, unless it has to be put together from several slices. */
graphferry_status checkpoint_read(checkpoint *from, span key, span slice_text, TensorProto **out,
                                  graphferry_error *error);

bool checkpoint_is_v1(const checkpoint *from);

/* Verifies every value, and appends what follows the prefix in the name of each file of V2. */
graphferry_status checkpoint_verify_files(checkpoint *from, name_list *endings,
                                          graphferry_error *error);

/* Tells the listener that no more will be read. */
void checkpoint_finish(const checkpoint *from);

#define CHECKPOINT_HAS_NO_GRAPH                                                                    \
  "this is a TensorFlow checkpoint, which has weights but no graph; name the .meta file or the "   \
  "SavedModel that it belongs to, or give it as `checkpoint` with a GraphDef"

typedef struct checkpoint_entry {
  span key;
  value_type type;
  uint32_t checksum;
} checkpoint_entry;

typedef VECTOR(checkpoint_entry) checkpoint_entries;

/* Lists the whole tensors, without reading them. */
graphferry_status checkpoint_list(const checkpoint *from, checkpoint_entries *out,
                                  graphferry_error *error);

#endif
