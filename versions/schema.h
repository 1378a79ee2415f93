/* The fields of a GraphDef that older releases lack. They skip these in a binary file, but refuse
 * them in text. */
#ifndef VERSIONS_SCHEMA_H
#define VERSIONS_SCHEMA_H

#include "versions/release.h"

/* Drops what `target` has no field for, keeping its effect where it has one. Call graph_resolve
 * afterwards. */
graphferry_status schema_fit(graphferry_graph *graph, release_id target, graphferry_error *error);

#endif
