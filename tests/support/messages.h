/* For tests of the protobuf readers and writers. Each test gets an arena as its state. */
#ifndef TESTS_SUPPORT_MESSAGES_H
#define TESTS_SUPPORT_MESSAGES_H

#include "tests/support/test.h"

#include "proto/graph.pb-c.h"
#include "proto/text.h"
#include "proto/wire.h"

/* A literal that may hold NULs. */
#define BYTES(literal) ((span){literal, sizeof(literal) - 1})

#define arena_test(function) cmocka_unit_test_setup_teardown(function, arena_setup, arena_teardown)
int arena_setup(void **state);
int arena_teardown(void **state);

/* A copy with nothing after it, so that a sanitizer sees any read past the end. */
span exact_copy(arena *memory, span bytes);

void assert_span_equal(span actual, span expected);

GraphDef *graph_def_of_text(arena *memory, span text);
GraphDef *graph_def_of_wire(arena *memory, span bytes);

/* These two put a NUL after the result. */
span message_text(arena *memory, const void *message, text_layout layout);
span message_wire(arena *memory, const void *message);

/* A GraphDef with random values in random fields, all of which text can hold. */
GraphDef *random_graph_def(arena *memory, uint64_t *seed);

/* A copy of `bytes` with one changed, and perhaps cut short. */
span random_damage(arena *memory, span bytes, uint64_t *seed);

#endif
