/* What is known of one tensor before the graph runs. Facts are immutable, and share freely. */
#ifndef TRANSFORMS_SHAPES_FACT_H
#define TRANSFORMS_SHAPES_FACT_H

#include <math.h>

#include "graph/shape.h"

/* The most elements and axes of a tensor whose contents are followed. */
enum { VALUE_LIMIT = 64, VALUE_RANK_LIMIT = 8 };

/* From here on a double no longer tells neighbouring integers apart. */
#define EXACT_LIMIT 0x1p53

/* The contents of a tensor of numbers or truth values. */
typedef struct small_value {
  shape shape; /* Fully known. */
  size_t count;
  bool folded;    /* TensorFlow's importer knows all of it too. */
  double items[]; /* NAN where unknown. */
} small_value;

/* A tensor list. The variant's subtype describes the elements that it holds now. */
typedef struct list_fact {
  int64_t length;
  shape allowed; /* The list refuses elements of another shape. */
} list_fact;

/* A zeroed fact says nothing. */
typedef struct fact {
  value_type type;
  const small_value *value;
  const list_fact *list;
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

/* A value of unknown items, or NULL unless `of` is fully known and small. */
small_value *store_value(fact_store *store, shape of);

/* What holds of a tensor that is either `a` or `b`. */
shape shape_join(fact_store *store, shape a, shape b);
fact fact_join(fact_store *store, fact a, fact b);

/* Joins each of `more` into `facts`. False if that changed nothing. */
bool facts_widen(fact_store *store, fact *facts, const fact *more, size_t count);

bool fact_equal(fact a, fact b);
bool value_is_complete(const small_value *value);

#endif
