/* The state of one comparison. Arrays of two are for graph A and graph B, the "sides".
 * Running out of memory sticks in `rules`, so that steps need not check each other. */
#ifndef INSPECT_DIFF_COMPARISON_H
#define INSPECT_DIFF_COMPARISON_H

#include "inspect/describe.h"
#include "inspect/diff/diff.h"
#include "inspect/structure.h"
#include "models/object_graph.h"

typedef struct comparison {
  equality rules;
  graphferry_diff *diff;
  const graphferry_graph *graphs[2];
  bool both_are_modules, compares_types;

  string_map renamed_variables[2]; /* By their number in ALL_VARIABLES. */

  structure libraries[2];
  size_t *function_partners[2]; /* By function id. */
  bool *is_unchanged[2];        /* By function id: both libraries have as many with its body. */
  bool *is_missed[2];    /* By function id: the other graph names it, but has none of that name. */
  const char **callers;  /* By the id of A's function: the first node seen to name it. */
  VECTOR(size_t) paired; /* Ids of A's functions, in the order in which they are compared. */

  /* Only if names are ignored and the graphs are alike as wholes: see whole_structure. */
  size_t *whole_partners[2], *body_starts[2];

  const graph_function *functions[2]; /* The pair being compared. */
  size_t *node_partners[2];           /* By node id. */
  string_map node_names[2];           /* Only if names are ignored. */
  const graph_node *nodes[2];         /* The pair being compared, if any. */

  graphferry_difference place; /* The names of `functions` and `nodes`, copied on first need. */
  const char *attr_subject;    /* What an entry of the attribute maps being compared is. */
  writer texts[2];             /* The values of the next difference; empty for "absent". */
} comparison;

/* report.c */

/* Notes that memory ran out unless `succeeded`, and returns that. */
bool comparison_check(comparison *self, bool succeeded);

void comparison_enter_functions(comparison *self, const graph_function *a, const graph_function *b);
void comparison_enter_nodes(comparison *self, const graph_node *a, const graph_node *b);

/* Records a difference at the current place, and empties `texts`. The result is valid until the
 * next report, and NULL without memory. */
graphferry_difference *report(comparison *self, const char *subject);
graphferry_difference *report_numbered(comparison *self, const char *subject, size_t number);
graphferry_difference *report_attribute(comparison *self, const char *key);

/* The same, but only if `texts` differ. */
void report_if_unlike(comparison *self, const char *subject);
void compare_texts(comparison *self, const char *subject, const char *a, const char *b);
void compare_messages(comparison *self, const char *subject, const void *a, const void *b);

/* One member of a set. Those with equal `id` and `key` are the same. */
typedef struct member {
  size_t id;
  const char *key, *text;
} member;

typedef VECTOR(member) member_list;

void add_member(comparison *self, member_list *list, member added);

/* Reports each member that one side lacks; if spelling counts, also order and repeats. */
void compare_sets(comparison *self, const char *subject, member_list sets[2]);

/* Finds the first place from `start` up to `ends` where paired things come in different orders.
 * `found[side]` gets the id of A's thing there, and of its partner. */
bool find_disorder(size_t *const partners[2], const size_t starts[2], const size_t ends[2],
                   size_t found[2]);

/* pair_functions.c and pair_nodes.c */

/* Room for the partners of `a` things and of `b` things, none paired. False without memory. */
bool new_partners(comparison *self, size_t *partners[2], size_t a, size_t b);

/* Also prepares for pairing the others. */
void pair_main_functions(comparison *self);

/* Pairs the functions that no call site has. */
void pair_remaining_functions(comparison *self);

/* For `rules.same_function`. A call site pairs two functions that are still free. */
bool pair_at_call_site(void *user, function_reference a, function_reference b);

/* Sets `node_partners` for the current functions. False without memory. */
bool pair_nodes(comparison *self);

/* nodes.c */

void compare_attrs(comparison *self, attr_map a, attr_map b);
bool edges_same(const comparison *self, graph_edge a, graph_edge b);
void describe_compared_edge(comparison *self, int side, graph_edge edge);
member node_member(const comparison *self, int side, const graph_node *node);

/* Compares the arguments and nodes of the current functions. */
void compare_nodes(comparison *self);

/* functions.c */

void compare_functions(comparison *self, const graph_function *a, const graph_function *b);

/* model_graph.c */

/* A key of a checkpoint, without the ending that most have. */
static inline span variable_of_key(span key) {
  static const char ending[] = "/.ATTRIBUTES/VARIABLE_VALUE";
  return span_ends_with(key, ending) ? (span){key.data, key.size - strlen(ending)} : key;
}

/* The graph to compare for a model, which lives in `rules.memory`. NULL when that runs out. */
const graphferry_graph *comparable_graph(comparison *self, int side, const graphferry_model *model);

/* models.c */

/* Pairs the functions that have one place in the object graphs. False without memory. */
bool pair_object_functions(comparison *self, const graphferry_model *models[2]);

graphferry_status compare_models(comparison *self, const graphferry_model *models[2],
                                 graphferry_error *error);

#endif
