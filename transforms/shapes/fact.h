/* What is known of one tensor before the graph runs. Facts are immutable, and share freely. */
#ifndef TRANSFORMS_SHAPES_FACT_H
#define TRANSFORMS_SHAPES_FACT_H

#include "transforms/fold/evaluate.h"

/* The most elements of a tensor whose contents are followed. */
enum { VALUE_LIMIT = 64 };

/* A tensor list. The variant's subtype describes the elements that it holds now. */
typedef struct list_fact {
  int64_t length;
  shape allowed; /* The list refuses elements of another shape. */
} list_fact;

/* A zeroed fact says nothing. */
typedef struct fact {
  value_type type;
  const partial_tensor *value;
  const list_fact *list;
  bool only_as_shape; /* `value` may be read as a vector of sizes, but not as a constant. */
} fact;

/* Working memory. When it runs out, what was to be made is unknown and `exhausted` is set, so only
 * the end of the inference needs checking. */
typedef struct fact_store {
  arena *memory;
  bool exhausted;
} fact_store;

void *store_alloc(fact_store *store, size_t count, size_t item_size);
#define STORE_ARRAY(store, type, count) ((type *)store_alloc(store, count, sizeof(type)))

/* Sets `*out` to a shape of unknown sizes, and gives them to be filled in. For a rank that no
 * tensor has, `*out` is unranked and the result NULL. */
int64_t *store_shape(fact_store *store, int64_t rank, shape *out);

/* What holds of a tensor that is either `a` or `b`. */
shape shape_join(fact_store *store, shape a, shape b);
fact fact_join(fact_store *store, fact a, fact b);

/* Joins each of `more` into `facts`. False if that changed nothing. */
bool facts_widen(fact_store *store, fact *facts, const fact *more, size_t count);

bool fact_equal(fact a, fact b);

#endif
