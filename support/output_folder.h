/* Files that appear in a folder together, once all of them are complete. Until then they have no
 * names, and the folder is as it was, or does not exist. Other files in it are never touched. */
#ifndef SUPPORT_OUTPUT_FOLDER_H
#define SUPPORT_OUTPUT_FOLDER_H

#include "support/writer.h"

typedef struct output_folder output_folder;

/* Destroying `memory` discards whatever was not committed. */
graphferry_status output_folder_open(arena *memory, const char *path, output_folder **out,
                                     graphferry_error *error);

/* Starts the file `name`, a relative path without "..". `*out` takes its contents. */
graphferry_status output_folder_add(output_folder *folder, const char *name, writer **out,
                                    graphferry_error *error);

/* Ends a file early, which frees its buffer. */
graphferry_status output_folder_end(output_folder *folder, writer *file, graphferry_error *error);

/* Has the commit make a folder, which may stay empty. */
graphferry_status output_folder_add_folder(output_folder *folder, const char *name,
                                           graphferry_error *error);

/* Puts the files in place, in the order in which they were added. */
graphferry_status output_folder_commit(output_folder *folder, graphferry_error *error);

#endif
