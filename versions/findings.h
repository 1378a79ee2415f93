/* Collects the findings of a check, and merges those with the same message. */
#ifndef VERSIONS_FINDINGS_H
#define VERSIONS_FINDINGS_H

#include "graphferry/versions.h"
#include "versions/release.h"

/* In the order in which they are reported. */
typedef enum finding_cause {
  CAUSE_VERSION,
  CAUSE_STRUCTURE,
  CAUSE_MISSING_FUNCTION,
  CAUSE_MISSING_OP,
  CAUSE_RETIRED_OP,
  CAUSE_UNKNOWN_ATTR,
  CAUSE_MISSING_ATTR,
  CAUSE_ATTR_VALUE,
  CAUSE_TYPE,
  CAUSE_REF,
  CAUSE_NAME,
  CAUSE_SHAPE,
  CAUSE_STALE_ATTR,
  CAUSE_KERNEL,
  CAUSE_QUIRK,
  CAUSE_MODEL,
  CAUSE_COUNT,
} finding_cause;

typedef struct finding_kind {
  finding_cause cause;
  release_set releases;
  const char *remedy; /* Borrowed. May be NULL. */
  bool is_warning;    /* They load the graph all the same. */
  bool is_exact;      /* `releases` is complete. Otherwise releases_with_neighbours extends it. */
} finding_kind;

typedef struct merged_finding {
  finding_kind kind;
  const char *message;
  VECTOR(graphferry_place) places;
  const void *last_subject; /* The node or function of the last place. */
} merged_finding;

/* Start with `memory` and `considered` set. Without `memory` it keeps `refusing` alone. */
typedef struct findings {
  arena *memory;
  release_set considered, refusing;
  size_t added; /* How often a considered release had a finding. */
  bool out_of_memory;

  /* The place of what is added next. Both are NULL for the whole graph. */
  const graph_function *function;
  const graph_node *node;
  bool is_unreached; /* Nothing calls the function, so TensorFlow never looks inside. */

  string_map by_message[2];
  VECTOR(merged_finding *) by_cause[CAUSE_COUNT];
} findings;

void findings_add(findings *found, finding_kind what, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Fills in the findings of `out`, in `found->memory`. False if memory ran out, now or before. */
bool findings_publish(const findings *found, graphferry_check *out);

/* Tells the listener of a change to a node. */
void tell_change(const graphferry_listener *listener, const graph_function *function,
                 const graph_node *node, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

#endif
