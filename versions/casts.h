/* Runs an op in other types, where a release lacks those that a node has. */
#ifndef VERSIONS_CASTS_H
#define VERSIONS_CASTS_H

#include "versions/node_context.h"

/* Finds attributes with which `target` runs the node and gives the same values. */
bool casts_find(const node_context *context, release_id target, attr_map *out);

/* Gives the node those attributes, with casts around it. */
void casts_apply(rewriter *rewrite, attr_map attrs);

#endif
