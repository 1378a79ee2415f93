/* V2 checkpoints: PREFIX.index says where in PREFIX.data-00000-of-0000N each tensor is. */
#ifndef MODELS_CHECKPOINT_CHECKPOINT_H
#define MODELS_CHECKPOINT_CHECKPOINT_H

#include "support/arena.h"
#include "support/error.h"
#include "support/vector.h"

#include "proto/tensor.pb-c.h"

typedef struct checkpoint checkpoint;
typedef VECTOR(const char *) name_list;

/* The prefix of the checkpoint that `path` stands for. That is a prefix, one of a checkpoint's
 * files, or a folder with a `checkpoint` file or variables. */
graphferry_status checkpoint_find(arena *memory, const char *path, const char **out,
                                  graphferry_error *error);

/* Whether there is an index for the prefix, which may be NULL. */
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

/* Verifies every value, and appends what follows the prefix in the name of each file. */
graphferry_status checkpoint_verify_files(checkpoint *from, name_list *endings,
                                          graphferry_error *error);

/* Tells the listener that no more will be read. */
void checkpoint_finish(const checkpoint *from);

/* The cause and the remedy for a V1 checkpoint. */
#define CHECKPOINT_V1_REFUSAL                                                                      \
  "a V1 checkpoint, which is not supported; restore the model in TensorFlow and save it with a "   \
  "new tf.compat.v1.train.Saver, which writes V2"

#endif
