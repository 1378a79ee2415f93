#include "inspect/roles.h"

#include "models/variables.h"

static const struct {
  const char *op;
  node_role role;
} roles[] = {
    {"Const", ROLE_CONSTANT},    {"HostConst", ROLE_CONSTANT},
    {"Identity", ROLE_READ},     {"ReadVariableOp", ROLE_READ},
    {"Placeholder", ROLE_INPUT}, {"PlaceholderV2", ROLE_INPUT},
    {"_Arg", ROLE_INPUT},        {"PlaceholderWithDefault", ROLE_INPUT},
};

node_role role_of(const graph_node *node) {
  for (size_t i = 0; i < COUNT_OF(roles); i++)
    if (text_equal(node->op, roles[i].op)) return roles[i].role;
  return node_is_variable(node) ? ROLE_VARIABLE : ROLE_COMPUTE;
}
