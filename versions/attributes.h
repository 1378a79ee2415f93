/* Fitting a node's attributes to another release's definition of its op. */
#ifndef VERSIONS_ATTRIBUTES_H
#define VERSIONS_ATTRIBUTES_H

#include "versions/history.h"

/* Whether the node computes the same without it: it holds the default, or is only a hint. */
bool attribute_has_no_effect(const graph_node *node, const revision_list *revisions,
                             const AttrEntry *entry);

/* Drops the attributes without effect that `target` lacks, and spells out those whose default it
 * does not share. False when memory runs out. */
bool attributes_adapt(arena *memory, graph_node *node, const revision_list *revisions,
                      release_id target);

/* Drops the attributes of a call that its function does not declare, and so cannot read. */
bool attributes_adapt_call(arena *memory, graph_node *node, release_id target);

/* The releases that refuse an attribute that they do not know. The others only log it. */
static inline release_set releases_strict_on_attrs(void) {
  return releases_before("2.6");
}

#endif
