/* How old releases differ in ways that their op lists do not show. */
#ifndef VERSIONS_QUIRKS_H
#define VERSIONS_QUIRKS_H

#include "versions/findings.h"
#include "versions/rewriter.h"

/* Whether the op is to be rewritten for `target` although its op list has it. */
bool quirks_want_rewrite(const char *op, release_id target);

/* Changes `rewrite->node`, which is sound, where `target` would load it and then fail. */
void quirks_apply(rewriter *rewrite, release_id target);

/* Warns of what `found->node` would meet when it runs. */
void quirks_check(findings *found);

/* The listed releases that give the node's outputs other shapes than the newest does. */
release_set quirks_of_shapes(const graph_node *node);

#endif
