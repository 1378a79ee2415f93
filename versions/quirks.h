/* How releases run an op differently, in ways that their op lists and kernels' types do not show.
 * tests/interop/sweep.py finds these. */
#ifndef VERSIONS_QUIRKS_H
#define VERSIONS_QUIRKS_H

#include "transforms/decompose/decompose.h"
#include "versions/findings.h"
#include "versions/node_context.h"

typedef enum exposure {
  UNAFFECTED,
  MAYBE_AFFECTED, /* Only for rare values, or for sizes that the graph does not give. */
  AFFECTED,
} exposure;

typedef enum quirk_kind {
  QUIRK_DOES_NOT_LOAD,
  QUIRK_FAILS,
  QUIRK_FAILS_ON_CPU,
  QUIRK_OTHER_MEANING, /* A graph that was made in these releases must keep it. */
  QUIRK_MISCOMPUTES,   /* No graph relies on it: it comes from an overflow, or from the build. */
} quirk_kind;

typedef exposure quirk_condition(const node_context *context);

typedef struct quirk {
  const char *ops;          /* Separated by spaces. */
  const char *first, *last; /* Of the tested releases that have it. */
  quirk_kind kind;
  const char *effect; /* Follows the op's name in a message. NULL if it is not worth one. */
  quirk_condition *condition;
  /* Each may be NULL. The first makes those releases compute what TensorFlow documents, and the
   * second spells out what they compute. */
  decomposition *avoid, *keep;
  const char *fixed_in; /* An untested release whose op list shows that it is free; or NULL. */
} quirk;

extern const quirk quirk_table[];
extern const size_t quirk_count;

typedef enum quirk_outcome {
  QUIRKS_UNCHANGED,
  QUIRKS_REWRITTEN,
  QUIRKS_MEANING_IS_LOST, /* So no other rewrite would be right. */
} quirk_outcome;

/* Rewrites the node for the first quirk that needs it. Unless it `can_stay`, another rewrite is to
 * follow, and that takes the documented meaning. */
quirk_outcome quirks_rewrite(node_context *context, release_id target, bool can_stay);

/* Reports the quirks that concern the node, but for those on its trail. */
void quirks_check(findings *found, const node_context *context, bool with_remedy);

/* The releases that give the node's outputs other shapes than the newest does. */
release_set quirks_of_shapes(const graph_node *node);

#endif
