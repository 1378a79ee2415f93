/* Changes that keep an input well-formed, so that it gets past the reader. */
#ifndef TESTS_FUZZ_DRIVER_MUTATE_H
#define TESTS_FUZZ_DRIVER_MUTATE_H

#include "proto/field.h"
#include "tests/fuzz/targets.h"

typedef struct mutator {
  arena *memory;
  uint64_t seed;
  VECTOR(ProtobufCMessage *) messages; /* Every message of the input, and of any second input. */
  size_t own_count;                    /* How many of them are of the first. */
} mutator;

/* What libFuzzer calls. */
int LLVMFuzzerInitialize(const int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);
size_t LLVMFuzzerCustomCrossOver(const uint8_t *data, size_t size, const uint8_t *other,
                                 size_t other_size, uint8_t *out, size_t max_size, unsigned seed);

/* libFuzzer's own change to some bytes. */
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

size_t below(mutator *m, size_t limit);
#define ONE_OF(m, array) ((array)[below(m, COUNT_OF(array))])

span mutate_bytes(mutator *m, span bytes);
int64_t telling_integer(mutator *m);

/* Adds `message`, and all in it, to `m->messages`. */
void collect_messages(mutator *m, ProtobufCMessage *message);

/* One of the first `count` messages that has the type, or NULL. */
void *any_message(mutator *m, const ProtobufCMessageDescriptor *type, size_t count);

/* Changes a field of one of the first input's messages. */
void mutate_field(mutator *m);

/* Adds a node that fits its op's signature, or moves an edge, in the main graph or a function. */
void mutate_nodes(mutator *m);

/* Each writes a changed `input`, which may take parts of `other`. */
void mutate_graph(mutator *m, span input, span other, writer *out);
void mutate_model(mutator *m, span input, span other, writer *out);
void mutate_mlir(mutator *m, span input, span other, writer *out);
void mutate_index(mutator *m, span input, span other, writer *out);
void mutate_records(mutator *m, span input, span other, writer *out);

#endif
