/* Finds what is wrong with a graph, by the rules of TensorFlow 2.19. */
#ifndef GRAPH_VALIDATE_H
#define GRAPH_VALIDATE_H

#include "graph/graph.h"

typedef enum problem_kind {
  PROBLEM_VERSION,          /* min_consumer, bad_consumers or a negative producer. */
  PROBLEM_DUPLICATE_NAME,   /* Of nodes or functions, or a function named like an op. */
  PROBLEM_BAD_INPUT,        /* It names no node or no output, or follows a control input. */
  PROBLEM_INPUT_COUNT,      /* More or fewer inputs than the op takes. */
  PROBLEM_CYCLE,            /* Other than through NextIteration. */
  PROBLEM_BAD_RESULTS,      /* A function's results do not match its signature. */
  PROBLEM_MISSING_FUNCTION, /* An attribute or gradient names one that the library lacks. */
  PROBLEM_MISSING_ATTR,     /* A required attribute is absent. */
  PROBLEM_BAD_ATTR,         /* Its kind is wrong, or its type or tensor is malformed. */
  PROBLEM_UNKNOWN_OP,
  PROBLEM_RETIRED_OP, /* The graph's producer version may no longer use the op. */
  PROBLEM_UNKNOWN_ATTR,
  PROBLEM_TYPE_MISMATCH, /* On an edge. */
  PROBLEM_REF_MISMATCH,  /* A plain value feeds a Ref input. */
  PROBLEM_ILLEGAL_NAME,
  PROBLEM_STALE_COLOCATION, /* _class names a node that is gone. */
  PROBLEM_STALE_SHAPES,     /* _output_shapes has too few shapes. */
  PROBLEM_KIND_COUNT,
} problem_kind;

typedef struct graph_problem {
  problem_kind kind;
  bool fatal; /* The graph has no meaning. Otherwise we carry it, though TensorFlow may refuse. */
  const graph_function *function; /* NULL for a problem of the whole graph. */
  const graph_node *node;         /* May be NULL. */
  const char *message;            /* The cause and the remedy, without the place. */
} graph_problem;

typedef VECTOR(graph_problem) problem_list;

/* Appends every problem of a resolved graph, in file order. */
graphferry_status graph_find_problems(arena *memory, graphferry_graph *graph, problem_list *out,
                                      graphferry_error *error);

/* Fails on the first fatal problem, and leaves the others for whoever validates the result. */
graphferry_status graph_require_sound(arena *memory, graphferry_graph *graph,
                                      graphferry_error *error);

/* Fails on the first fatal problem, and warns of the others. It makes stubs of broken functions
 * that nothing calls: see broken_functions.h. */
graphferry_status graph_validate(graphferry_graph *graph, const graphferry_listener *listener,
                                 graphferry_error *error);

/* States the problem, with its place. Returns GRAPHFERRY_INVALID_GRAPH. */
graphferry_status problem_to_error(const graph_problem *problem, graphferry_error *error);

#endif
