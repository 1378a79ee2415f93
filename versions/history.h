/* What each op is in each release that has an op list. */
#ifndef VERSIONS_HISTORY_H
#define VERSIONS_HISTORY_H

#include "versions/release.h"

typedef struct op_revision {
  release_set releases; /* Only those with an op list. */
  const OpDef *def;     /* NULL where they lack the op. */
} op_revision;

/* Newest first. Together they cover every release that has an op list. */
typedef VECTOR(op_revision) revision_list;

/* Start with the first three fields set. */
typedef struct op_history {
  arena *memory;
  op_registry *registry;
  const string_map *plugins; /* Ops of the registry that any release is taken to have; or NULL. */
  string_map lines, revisions;
} op_history;

graphferry_status history_find(op_history *history, const char *op, const revision_list **out,
                               graphferry_error *error);

/* The newest definition of the attribute, or NULL if the op never had it. */
const AttrDef *history_find_attr(const revision_list *revisions, const char *name);

#endif
