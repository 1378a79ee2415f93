/* What several ops have in common. Code asks for a trait, so that it cannot forget one of the ops
 * that have it. */
#ifndef OPS_TRAITS_H
#define OPS_TRAITS_H

#include <stdbool.h>

typedef enum op_trait {
  TRAIT_PLACEHOLDER,  /* It has no value unless it is fed. */
  TRAIT_ARGUMENT,     /* A node that stands for an argument of a function. */
  TRAIT_RETVAL,       /* A node that stands for a result. */
  TRAIT_INPUT,        /* It is there to be fed, though it may have a default. */
  TRAIT_CONSTANT,     /* Its output is the attribute "value". */
  TRAIT_IDENTITY,     /* Its one output is its one input. */
  TRAIT_IDENTITY_N,   /* Each output is the input of its number. */
  TRAIT_CHECKS_SHAPE, /* It is pure, and hands on its input, but is there to fail. */
  TRAIT_COPIES,       /* Its output is its input, in a buffer of its own. */
  TRAIT_NO_OP,
  TRAIT_REF_VARIABLE,
  TRAIT_RESOURCE_VARIABLE,
  TRAIT_TEMPORARY_VARIABLE,
  TRAIT_DESTROYS_TEMPORARY,
  TRAIT_READS_VARIABLE, /* Its output is the whole value of a resource variable. */
  TRAIT_ASSIGNS,        /* It gives the variable in its first input the value of its second. */
  TRAIT_RESTORES,       /* Its outputs come from a checkpoint. */
  TRAIT_STATIC_TABLE,   /* A table that is filled once, and refuses lookups until then. */
  TRAIT_TABLE_SIZE,
  TRAIT_READS_VOCABULARY, /* It fills a static table from a text file. */
  TRAIT_DENSE_TABLE,      /* A table whose node takes its empty and deleted keys as inputs. */
  TRAIT_TESTS_VARIABLE,   /* It tells whether a variable has a value. */
  TRAIT_PARTITIONED_CALL, /* It calls the function in the attribute "f". */
  TRAIT_UPDATES_VARIABLE, /* Other than as an optimizer does. */
  TRAIT_OPTIMIZER_STEP,
  TRAIT_CHECKPOINT_IO,    /* It saves or restores. */
  TRAIT_ONLY_READS_STATE, /* It is stateful, but running it once more changes nothing. */
  TRAIT_LEAVES_NO_STATE,  /* It draws, checks, logs, or uses storage that ends with the run. */
  TRAIT_DRAWS_RANDOM,     /* Its only state is a generator of its own. */
  TRAIT_UPDATES_IN_PLACE, /* It overwrites its first input, though it is not stateful. */
  TRAIT_DEBUGS,           /* It reports on a tensor, though it is not stateful. */
  TRAIT_ONLY_CHECKS,      /* Its one effect is that it may fail. */
  TRAIT_BATCH_NORM,
  TRAIT_RANDOM,
  TRAIT_TABLE_OP,       /* It makes, fills or reads a lookup table. */
  TRAIT_READS_PIPELINE, /* It takes the next item of an iterator or a queue. */
  TRAIT_NAMES_ITERATOR,
  TRAIT_SHAPE_OF, /* It reads the shapes of its inputs, and not their elements. */
  TRAIT_SUMMARY,  /* It makes a record for TensorBoard. */
  TRAIT_LOSS,     /* It is how a loss may compare predictions with labels. */
  TRAIT_COUNT,
} op_trait;

bool op_has_trait(const char *op, op_trait trait);

#endif
