/* The rules for a node that differ from release to release. */
#ifndef VERSIONS_NODE_RULES_H
#define VERSIONS_NODE_RULES_H

#include "versions/findings.h"
#include "versions/history.h"

typedef struct node_rules {
  int32_t producer; /* The GraphDef version that the graph has, or will have. */
  /* The graph is being retargeted: it must also compute the same, and rewriting is no remedy. */
  bool retargeting;
  const char *cast_remedy; /* For a type that is refused, if casts can replace it; or NULL. */
} node_rules;

/* Checks `found->node` against each revision of its op. */
void node_rules_check(findings *found, node_rules rules, const revision_list *revisions);

/* Whether the target's op list allows the node, with every attribute that has an effect. */
bool node_rules_accept(const graph_node *node, const revision_list *revisions, release_id target);

/* Checks a node whose op is a function. */
void node_rules_check_call(findings *found);

/* Checks a type that `found->node` names. */
void node_rules_check_dtype(findings *found, DataType dtype);

/* How many data inputs `def` takes with these attributes. False if they do not tell. */
bool count_op_inputs(const OpDef *def, attr_map attrs, size_t *out);

#endif
