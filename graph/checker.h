/* What the parts of validation share. Each check reports against `function` and `node`. */
#ifndef GRAPH_CHECKER_H
#define GRAPH_CHECKER_H

#include "graph/validate.h"

typedef struct checker {
  arena *memory;
  graphferry_graph *graph;
  problem_list *problems;
  bool out_of_memory;
  size_t suggestions;
  const bool *reached;
  pointer_map first_definitions; /* The FunctionDef of each function whose name comes again. */
  /* By node_cache_slot: nodes whose ops, attributes and types have no problem. */
  const graph_node **sound_nodes;

  const graph_function *function;
  string_map names; /* Filled on first use. */
  const graph_node *node;
  const char *attr;
} checker;

void checker_report(checker *check, problem_kind kind, bool fatal, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

const string_map *names_of_function(checker *check);

/* In a function, one input can stand for a list whose length nothing tells. */
bool may_read_whole_list(const checker *check, const graph_node *node);

/* `what` and `index` say where the edge ends, as in "input 2". */
void check_edge(checker *check, const char *what, size_t index, graph_edge edge, DataType expected);

/* Without a fatal problem here, the node has an input for each argument that is not a list.
 * `is_cached` says that a node like it is in `sound_nodes`. */
void check_inputs(checker *check, bool is_cached);

void check_values(checker *check, attr_map attrs);
void check_attrs_against_op(checker *check, const OpDef *def);

#endif
