/* The file behind a graphferry_output. The calls that can fail return 0 or an errno value. */
#ifndef SUPPORT_OUTPUT_FILE_H
#define SUPPORT_OUTPUT_FILE_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct output_file {
  int descriptor;
  bool is_direct;        /* A pipe, a device or an inherited descriptor. */
  size_t serial;         /* Tells apart the hidden names of drafts in one folder. */
  char target[PATH_MAX]; /* With symbolic links followed. */
  char draft[PATH_MAX];  /* Empty while the unfinished file has no name. */
} output_file;

/* output_file_close must follow, even if this fails. */
int output_file_open(output_file *file, const char *path);

/* The same for a draft in `folder`, which the caller ends and then renames. */
int output_file_open_in(output_file *file, const char *folder, size_t serial);

/* Gives the draft its hidden name and closes it, unless that is done. */
int output_file_end(output_file *file);

/* A closed pipe or a limit on file size gives an error, and no signal. */
int output_file_write(output_file *file, const void *bytes, size_t size);

int output_file_commit(output_file *file);

/* Removes the file, unless it was committed. */
void output_file_close(output_file *file);

/* Only removes it, which is safe in a signal handler. */
void output_file_abandon(const output_file *file);

#endif
