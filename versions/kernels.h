/* The types for which each release can run an op on a CPU. */
#ifndef VERSIONS_KERNELS_H
#define VERSIONS_KERNELS_H

#include "versions/findings.h"
#include "versions/node_context.h"

/* The releases that have the node's op, but no kernel for it if it had these attributes. */
release_set kernels_missing(const node_context *context, attr_map attrs);

/* Those of them in which that is news: they lack what the node's origin or the newest release has.
 * A kernel that those lack too is for another device, or for XLA. */
release_set kernels_needed(const node_context *context);

/* Reports them. */
void kernels_check(findings *found, const node_context *context, const char *remedy);

#endif
