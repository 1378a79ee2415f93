/* What each op is in each release that has an op list. */
#ifndef VERSIONS_HISTORY_H
#define VERSIONS_HISTORY_H

#include "versions/release.h"

typedef struct op_era {
  release_set releases; /* Listed ones only. */
  const OpDef *def;     /* NULL where they lack the op. */
} op_era;

/* Newest first. Together the eras cover every listed release. */
typedef VECTOR(op_era) era_list;

/* Start with `{.memory = arena, .registry = &graph->ops}`. */
typedef struct op_history {
  arena *memory;
  op_registry *registry;
  string_map lines, eras;
} op_history;

/* An op that was added to the registry counts as present wherever no release defines it. */
graphferry_status history_find(op_history *history, const char *op, const era_list **out,
                               graphferry_error *error);

/* The newest definition of the attribute, or NULL if the op never had it. */
const AttrDef *history_find_attr(const era_list *eras, const char *name);

#endif
