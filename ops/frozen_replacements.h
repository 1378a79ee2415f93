/* What stands in for an op whose variable freezing has made a plain value. */
#ifndef OPS_FROZEN_REPLACEMENTS_H
#define OPS_FROZEN_REPLACEMENTS_H

#include <stdbool.h>

typedef struct frozen_replacement {
  const char *from;
  const char *to; /* It gives the same output. For Assign, it is an Identity of the new value. */
  bool stored;    /* The op changed its variable. */
} frozen_replacement;

/* NULL if no op can stand in. */
const frozen_replacement *frozen_replacement_of(const char *op);

#endif
