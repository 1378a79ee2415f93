/* What a node is to someone who looks at a model. */
#ifndef INSPECT_ROLES_H
#define INSPECT_ROLES_H

#include "graph/graph.h"

typedef enum node_role {
  ROLE_COMPUTE,
  ROLE_INPUT,
  ROLE_CONSTANT,
  ROLE_VARIABLE,
  ROLE_READ, /* It passes on its one input, or the value of that. */
} node_role;

node_role role_of(const graph_node *node);

#endif
