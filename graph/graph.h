/* The graph model: a GraphDef with its edges resolved, alike for the main graph and for function
 * bodies. It holds everything that the GraphDef did, faults included, and lives in one arena.
 *
 * To change a graph, edit the fields that are not marked "resolved", then call graph_resolve. */
#ifndef GRAPH_GRAPH_H
#define GRAPH_GRAPH_H

#include "graph/attr.h"
#include "graphferry/graph.h"
#include "ops/registry.h"
#include "ops/traits.h"
#include "proto/graph.pb-c.h"
#include "support/vector.h"

/* The GraphDef version of TensorFlow 2.19, whose ops we know. */
enum { GRAPH_VERSION = 2129 };

/* The result whose buffer an argument may share: its index or, on a Placeholder, its name.
 * TensorFlow has no key for that, and ignores this one. */
#define ALIASING_KEY "_aliasing_output"

typedef struct graph_node graph_node;
typedef struct graph_function graph_function;

/* Each control-flow kind covers its Ref or Stateless variant too. */
typedef enum node_kind {
  NODE_OP,
  NODE_ARGUMENT, /* In `arguments`, not in `nodes`. A node whose op is _Arg is a NODE_OP. */
  NODE_MISSING,  /* In neither: it stands for an input that names nothing, and is named so. */
  NODE_CALL,     /* Its op is a library function. */
  NODE_IF,
  NODE_CASE,
  NODE_WHILE,
  NODE_SWITCH,
  NODE_SWITCH_N,
  NODE_MERGE,
  NODE_ENTER,
  NODE_EXIT,
  NODE_NEXT_ITERATION,
  NODE_LOOP_COND,
  NODE_CONTROL_TRIGGER,
} node_kind;

/* One output of a node. In a graph with faults, `port` may be past the node's outputs. */
typedef struct graph_edge {
  graph_node *node;
  uint32_t port;
  /* The file said "x:0" for "x" or, in a function, "x:output" for all of "x:output:N". */
  bool other_spelling;
} graph_edge;

typedef VECTOR(graph_node *) node_list;

struct graph_node {
  const char *name, *op, *device; /* Never NULL. */
  attr_map attrs;                 /* As spelt, without defaults. For an argument, its arg_attr. */
  VECTOR(graph_edge) inputs;
  node_list controls; /* In file order, repeats included. */

  /* Supplies the fields that have no place here: debug info, full type, unknown fields. Its name,
   * op, device, inputs and attributes mean nothing. May be NULL. */
  const NodeDef *extra_fields;

  /* In a function, where `outputs_unknown`: how inputs spell each port, such as "output:0". */
  VECTOR(const char *) port_names;

  graphferry_position position;
  bool data_after_control; /* A fault: the file listed a data input after a control input. */

  /* Resolved. An argument's `kind` and `outputs` are set when it is made, and left alone. */
  bool outputs_unknown; /* No signature tells its outputs: the op is unknown, or an attribute is
                           unbound. */
  node_kind kind;
  size_t id;              /* Dense within the function: arguments first, then nodes. */
  const op_info *info;    /* NULL for an unknown op, a call or an argument. */
  graph_function *callee; /* For NODE_CALL. */
  value_type *outputs;
  size_t output_count;
};

typedef struct graph_result {
  const char *name; /* In the main function: the tensor as it was asked for, such as "split:1". */
  graph_edge source;
  DataType dtype; /* As declared. DT_INVALID means that of `source`, without its ref. */
  attr_map attrs; /* These two exist only in the main function, from a _Retval node. */
  const char *device;
} graph_result;

typedef struct graph_control_result {
  const char *name;
  graph_node *node;
  bool unlisted; /* It is in control_ret, but not among the signature's control outputs. */
} graph_control_result;

/* Control outputs that lead to no node, which TensorFlow ignores. */
typedef struct stray_controls {
  VECTOR(char *) listed; /* The signature's list, with "" for each of the control results. */
  VECTOR(StringEntry *) returns;
} stray_controls;

/* The main graph or a library function. The main one has arguments and results only once it is
 * cut or frozen, or when it comes from MLIR; its arguments are named after the fed tensors. */
struct graph_function {
  const char *name; /* NULL for the main function. */
  node_list arguments, nodes;
  VECTOR(graph_result) results;
  VECTOR(graph_control_result) control_results;
  VECTOR(StringEntry *) stray_returns; /* `ret` entries for no output, which TensorFlow ignores. */
  stray_controls stray_controls;
  attr_map attrs;
  bool is_stateful;

  /* Supplies the fields that have no place here, as `extra_fields` does for a node. Details of a
   * signature argument, and resource_arg_unique_id, go by index; the former apply while the type is
   * the same. May be NULL. */
  const FunctionDef *extra_fields;

  /* The signature has attributes, lists, refs or an unnamed argument, and is written as
   * `extra_fields` has it. An argument of list type is one value, and each element that the body
   * picks ("x:1") is a further argument. */
  bool polymorphic;

  graphferry_position position;
  const char *fault; /* Why its results do not match its signature, or NULL. */

  /* If not NULL, the function is a stub, and is written as this: see broken_functions.h. */
  const FunctionDef *broken_def;

  /* Resolved. */
  size_t id;             /* Its index in `functions`. */
  bool has_unique_names; /* Whoever made it saw that, which spares validation an index. */
};

struct graphferry_graph {
  arena *memory;
  op_registry ops;
  string_map plugin_ops; /* Those that the user defined, unlike those that a model describes. */
  VECTOR(graph_function *) functions; /* The main one, then the library in file order. */
  VECTOR(GradientDef *) gradients;
  const VersionDef *versions; /* NULL if the file has none. */

  /* Supplies the other fields, of the GraphDef and of its library. May be NULL. */
  const GraphDef *extra_fields;

  graphferry_format format;
  string_map mlir_details;  /* Only for comparing modules: see inspect/diff/mlir_details.h. */
  bool is_of_model;         /* For MLIR, whose format does not tell. */
  bool validated;           /* It had no fatal problem, and every transform keeps it so. */
  bool has_inferred_shapes; /* Outputs may have shapes that their nodes do not declare. */
  bool problems_reported;   /* A listener has heard its warnings. */

  /* Resolved. */
  string_map functions_by_name;
  size_t wide_outputs; /* How many outputs were made for nodes with very many. */
};

/* An empty graph, or NULL. It owns `memory` from here on, even on failure. */
graphferry_graph *graph_create(arena *memory);
void graph_destroy(graphferry_graph *graph); /* Accepts NULL. */

static inline graph_function *graph_main(const graphferry_graph *graph) {
  return graph->functions.items[0];
}

/* Whether the main function has arguments or results, which a GraphDef has no place for. */
static inline bool graph_has_entry(const graphferry_graph *graph) {
  const graph_function *main = graph_main(graph);
  return main->arguments.count || main->results.count || main->control_results.count;
}

static inline int32_t graph_producer(const graphferry_graph *graph) {
  return graph->versions ? graph->versions->producer : 0;
}

/* As of the last graph_resolve or graph_add_function. NULL if there is none. */
graph_function *graph_find_function(const graphferry_graph *graph, const char *name);

/* Each of these appends, borrows its strings, and gives NULL or false when memory runs out. */
graph_function *graph_add_function(graphferry_graph *graph, const char *name);
graph_node *graph_add_argument(graphferry_graph *graph, graph_function *function, const char *name,
                               value_type type);
graph_node *graph_add_node(graphferry_graph *graph, graph_function *function, const char *name,
                           const char *op);
bool graph_add_input(graphferry_graph *graph, graph_node *node, graph_edge input);
bool graph_add_control(graphferry_graph *graph, graph_node *node, graph_node *control);

/* The number of node ids, and the node that has one. */
static inline size_t function_size(const graph_function *function) {
  return function->arguments.count + function->nodes.count;
}

static inline graph_node *function_node(const graph_function *function, size_t id) {
  size_t arguments = function->arguments.count;
  return id < arguments ? function->arguments.items[id] : function->nodes.items[id - arguments];
}

/* Maps names to arguments and nodes; of two with one name, the first. A node of the main function
 * wins over an argument, which may be named after one of its outputs. False without memory. */
bool function_index_names(arena *memory, const graph_function *function, string_map *out);

/* Whether `test` holds of any node of any function. */
bool graph_any_node(const graphferry_graph *graph, bool (*test)(const graph_node *));

/* Whether any argument or node spells the attribute. */
bool function_has_attr(const graph_function *function, const char *key);

/* The node behind edge `index`, counting data inputs and then controls. */
static inline graph_node *node_predecessor(const graph_node *node, size_t index) {
  size_t data = node->inputs.count;
  return index < data ? node->inputs.items[index].node : node->controls.items[index - data];
}

static inline size_t node_predecessor_count(const graph_node *node) {
  return node->inputs.count + node->controls.count;
}

static inline bool node_has_trait(const graph_node *node, op_trait trait) {
  return op_has_trait(node->op, trait);
}

static inline bool node_is_built_in(const graph_node *node) {
  return node->info && node->info->record;
}

static inline bool node_is_switch(const graph_node *node) {
  return node->kind == NODE_SWITCH || node->kind == NODE_SWITCH_N;
}

static inline bool node_is_functional_control_flow(const graph_node *node) {
  return node->kind == NODE_IF || node->kind == NODE_CASE || node->kind == NODE_WHILE;
}

/* The signature of the node's op or callee, or NULL. A callee's is as it was read, if it was. */
const OpDef *node_signature(const graph_node *node);

/* The default that this signature gives the attribute, or NULL. */
const AttrValue *node_default(const graph_node *node, const char *key);

/* The attribute as spelt, else the op's default, else NULL. */
const AttrValue *node_attr(const graph_node *node, const char *key);

static inline bool node_has_channels_first(const graph_node *node) {
  return span_starts_with(attr_as_string(node_attr(node, "data_format")), "NC");
}

static inline bool edge_equal(graph_edge a, graph_edge b) {
  return a.node == b.node && a.port == b.port;
}

/* The type of an output: unknown in every way if there is no such output. */
value_type edge_type(graph_edge edge);

/* Puts "function 'f': node 'n' (Op): " in front of the error, and sets its position. `node` may
 * be NULL. Returns `status`. */
graphferry_status graph_blame(graphferry_error *error, graphferry_status status,
                              const graph_function *function, const graph_node *node);

/* Returns from the caller with that blame, unless `call` gives GRAPHFERRY_OK. */
#define TRY_IN(error, call, function, node)                                                        \
  do {                                                                                             \
    graphferry_status tried_status = (call);                                                       \
    if (tried_status != GRAPHFERRY_OK) return graph_blame(error, tried_status, function, node);    \
  } while (0)

/* States a fault of a node. */
#define node_error(error, status, function, node, ...)                                             \
  (error_describe(error, __VA_ARGS__), (void)graph_blame(error, status, function, node), (status))

#endif
