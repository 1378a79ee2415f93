/* How old releases differ in ways that their op lists do not show. */
#ifndef VERSIONS_QUIRKS_H
#define VERSIONS_QUIRKS_H

#include "transforms/rewriter.h"
#include "versions/findings.h"

/* Whether `rewrite->node` is to be rewritten for `target` although its op list allows the node. */
bool quirks_want_rewrite(const rewriter *rewrite, release_id target);

/* Changes `rewrite->node`, which is well formed, where `target` would fail on it. */
void quirks_apply(rewriter *rewrite, release_id target);

/* Reports, as a blocker, the quirk of a node whose wanted rewrite could not be made. */
void quirks_refuse(findings *found, const rewriter *rewrite, release_id target);

/* Reports what `found->node` would meet. */
void quirks_check(findings *found);

/* The releases that give the node's outputs other shapes than the newest does. */
release_set quirks_of_shapes(const graph_node *node);

#endif
