/* Checks a whole graph against releases. */
#ifndef VERSIONS_CHECK_H
#define VERSIONS_CHECK_H

#include "graphferry/versions.h"
#include "versions/release.h"

/* Fills in a zeroed `check`, in the graph's arena, for `release` or, if that is NULL, for all. */
graphferry_status graph_check(graphferry_graph *graph, const char *release, graphferry_check *check,
                              graphferry_error *error);

/* Fills in the findings of `out`, in the graph's arena, and gives those of the `considered`
 * releases that load the graph. See node_rules for `retargeting`. */
graphferry_status check_releases(graphferry_graph *graph, release_set considered, bool retargeting,
                                 graphferry_check *out, release_set *loading,
                                 graphferry_error *error);

#endif
