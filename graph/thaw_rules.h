/* What stands in for an op whose variable freezing has made a plain value. */
#ifndef GRAPH_THAW_RULES_H
#define GRAPH_THAW_RULES_H

#include <stdbool.h>

typedef struct thaw_rule {
  const char *from;
  const char *to; /* It gives the same output. For Assign, it is an Identity of the new value. */
  bool stored;    /* The op changed its variable. */
} thaw_rule;

/* NULL if no op can stand in. */
const thaw_rule *thaw_rule_of(const char *op);

#endif
