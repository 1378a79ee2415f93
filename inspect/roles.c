#include "inspect/roles.h"

#include "models/variables.h"

node_role role_of(const graph_node *node) {
  if (node_has_trait(node, TRAIT_CONSTANT)) return ROLE_CONSTANT;
  if (node_has_trait(node, TRAIT_INPUT)) return ROLE_INPUT;
  if (node_has_trait(node, TRAIT_IDENTITY) || node_has_trait(node, TRAIT_READS_VARIABLE))
    return ROLE_READ;
  return node_is_variable(node) ? ROLE_VARIABLE : ROLE_COMPUTE;
}
