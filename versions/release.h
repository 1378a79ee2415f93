/* The TensorFlow releases that we know. */
#ifndef VERSIONS_RELEASE_H
#define VERSIONS_RELEASE_H

#include "graph/graph.h"

/* An index into `release_table`, which runs from the oldest to the newest. */
typedef unsigned release_id;

/* A bit for each release. */
typedef uint64_t release_set;

typedef struct release_info {
  char name[6];
  int32_t producer; /* Its GraphDef version. */
  /* The releases whose op lists say what it accepts: itself twice, or its two neighbours. */
  release_id sources[2];
  bool is_tested; /* We have its kernels, and the sweep runs it. */
} release_info;

enum { RELEASE_LIMIT = 63 };
extern const release_info release_table[];
extern const release_id release_count;

static inline release_set release_bit(release_id id) {
  return (release_set)1 << id;
}

static inline release_set release_all(void) {
  return release_bit(release_count) - 1;
}

static inline bool release_has_op_list(release_id id) {
  return release_table[id].sources[0] == id;
}

/* The last of the set; of an empty one, the oldest of all. */
static inline const release_info *release_newest(release_set set) {
  return &release_table[63 - __builtin_clzll(set | 1)];
}

/* Reads "1.14", or "1.14.0" for the same. */
graphferry_status release_parse(const char *name, release_id *out, graphferry_error *error);

release_set releases_with_op_lists(void);

/* The releases with op lists that are older than `name`, which is in the table. */
release_set releases_before(const char *name);

/* `listed`, and each release without an op list that has a source among them. */
release_set releases_with_neighbours(release_set listed);

/* All releases from `first` to `last`, which are in the table. */
release_set releases_between(span first, span last);

/* Of some releases we have no build to run. This gives the tested ones of `set`, and the untested
 * ones beside them, which may be like either of their neighbours. */
release_set releases_with_untested(release_set set);

/* The releases that stamp graphs with `producer`, or else the last before it. None for 0, which
 * tools leave when they drop the stamp. */
release_set release_origin(int32_t producer);

/* The attribute by which a call or a function must be compiled, and the releases that ignore it or
 * whose builds may lack the compiler. */
#define XLA_KEY "_XlaMustCompile"
static inline release_set releases_without_xla(void) {
  return releases_between(span_of("1.10"), span_of("2.7"));
}

/* Such as "1.10 to 1.14, 2.0". NULL when memory runs out. */
const char *release_set_text(arena *memory, release_set set);

/* Says how a release without a list is judged. NULL when memory runs out. */
const char *release_explain_sources(arena *memory, release_id id);

/* Who stamps graphs with `producer`: "2.4", "2.1 to 2.2", "between 2.4 and 2.5", "before 1.10" or
 * "after 2.19". In `memory`; NULL when that runs out. */
const char *release_of_producer(arena *memory, int32_t producer);

typedef struct release_bound {
  const char *release; /* Such as "1.14". NULL if the graph has nothing that the oldest lacks. */
  const char *reason;  /* "op AddV2" or "attribute explicit_paddings of Conv2D". */
} release_bound;

/* The oldest release that can have written the graph, going by its ops and attributes. Those that
 * no release has are passed over. */
graphferry_status release_lower_bound(arena *memory, const graphferry_graph *graph,
                                      release_bound *out, graphferry_error *error);

#endif
