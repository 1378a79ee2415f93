/* Seeded GraphDefs that use every spelling that a round trip must keep. */
#ifndef TESTS_SUPPORT_RANDOM_GRAPH_H
#define TESTS_SUPPORT_RANDOM_GRAPH_H

#include "support/arena.h"
#include <stdint.h>

/* A text proto with no fatal problem. */
const char *random_graph_text(arena *memory, uint64_t seed);

#endif
