/* Hashes that agree for all that a comparison takes as equal, and the structures made of them. */
#ifndef INSPECT_STRUCTURE_HASHES_H
#define INSPECT_STRUCTURE_HASHES_H

#include "inspect/equality.h"
#include "inspect/structure.h"

uint64_t hash_message(uint64_t hash, const ProtobufCMessage *message);

/* Each of these gives a sorted structure in `rules->memory`, and false when that runs out. */

/* A vertex for each function, by id, linked to the functions that it names. */
bool library_structure(equality *rules, const graphferry_graph *graph, structure *out);

/* A vertex for each node, by id, and a last one for the results. With `library`, calls differ by
 * the bodies of their callees; with NULL, only by the stems of their names. */
bool body_structure(equality *rules, const graphferry_graph *graph, const graph_function *function,
                    const structure *library, structure *out);

/* The vertices of `library`, then those of each body from `starts[function id]`, which this sets.
 * Calls are linked to their very callees, and so are told apart even where those are alike. */
bool whole_structure(equality *rules, const graphferry_graph *graph, const structure *library,
                     size_t *starts, structure *out);

#endif
