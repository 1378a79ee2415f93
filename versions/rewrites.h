/* The table of exact rewrites from one op to others. The sweep runs each in
 * TensorFlow. */
#ifndef VERSIONS_REWRITES_H
#define VERSIONS_REWRITES_H

#include "transforms/decompose/decompose.h"
#include "versions/node_context.h"

typedef struct rewrite_rule {
  const char *from;
  const char *to;        /* The op that does the work afterwards, or words for it. */
  decomposition *apply;  /* NULL if a change of name is all it takes. */
  const char *condition; /* What `apply` asks of the node, as a remedy for users; or NULL. */
  bool (*allows)(const node_context *context); /* What it asks of the readers; or NULL. */
} rewrite_rule;

/* The op's first rule that allows the node, or with a NULL `context` its first; or NULL. */
const rewrite_rule *rewrite_find(const char *op, const node_context *context);

#endif
