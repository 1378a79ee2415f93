/* The table of exact rewrites from one op to others. tests/interop/rewrite_cases.py runs each
 * in TensorFlow. */
#ifndef VERSIONS_REWRITES_H
#define VERSIONS_REWRITES_H

#include "transforms/decompose/decompose.h"

typedef struct rewrite_rule {
  const char *from;
  const char *to;        /* The op that does the work afterwards. */
  decomposition *apply;  /* NULL if a change of name is all it takes. */
  const char *condition; /* What `apply` asks of the node, as a remedy for users; or NULL. */
} rewrite_rule;

/* NULL if the op has none. */
const rewrite_rule *rewrite_find(const char *op);

#endif
