/* Comparing graphs, and seeing what is in one. These calls accept graphs with faults. */
#ifndef GRAPHFERRY_INSPECT_H
#define GRAPHFERRY_INSPECT_H

#include "graphferry/model.h"

typedef enum graphferry_report_style {
  GRAPHFERRY_REPORT_TEXT,
  GRAPHFERRY_REPORT_COLORED_TEXT, /* With ANSI colours. */
  GRAPHFERRY_REPORT_JSON,
} graphferry_report_style;

/* By default a comparison ignores spelling and nothing else: docs/comparing.md has the list. */
typedef struct graphferry_diff_options {
  bool exact; /* Spelling counts too. */

  /* Floats agree if |a - b| <= absolute + relative * |b|. With both 0, their bits must agree. */
  double absolute_tolerance, relative_tolerance;

  bool ignore_versions, ignore_devices;
  bool ignore_names; /* Of nodes, arguments and functions, which are matched by structure. */
  bool ignore_types; /* What only two modules can differ in: result types, and being flat. */
  graphferry_strings ignore_attributes; /* Shell patterns, such as "_output_*". */
  graphferry_listener listener;
  GRAPHFERRY_RESERVED;
} graphferry_diff_options;

/* How two tensors of one type and shape differ. */
typedef struct graphferry_tensor_difference {
  uint64_t element_count;
  uint64_t differing;   /* 0 if the difference is not between elements. */
  uint64_t first;       /* The row-major index of the first that differs. */
  double largest_error; /* Infinite between NaN and a number. Negative for strings. */
} graphferry_tensor_difference;

/* One difference between graphs A and B. Where a field has two items, they are for A and for B,
 * and NULL on a side that lacks the thing. Names are as in the graphs, and not escaped. */
typedef struct graphferry_difference {
  const char *function[2]; /* Both NULL in the main graph. */
  const char *caller;      /* The node of A through which the functions were paired, or NULL. */
  const char *node[2];     /* Both NULL for a difference of a whole function or graph. */
  const char *op;          /* Of the node; A's if both have it. */
  const char *subject;     /* "node", "function", "attribute", "device", "input 0", ... */
  const char *attribute;   /* Its name, if the subject is an attribute. */
  const char *value[2];    /* Short descriptions, for people. */
  graphferry_tensor_difference tensor;
  /* It is beside the graphs. The subject is then "variable", "asset", "signature", "model" or
   * "MetaGraph", and `attribute` says which. */
  bool in_model;
} graphferry_difference;

/* All differences between two graphs. It borrows nothing from them. */
typedef struct graphferry_diff graphferry_diff;

GRAPHFERRY_API graphferry_status graphferry_graph_diff(const graphferry_graph *a,
                                                       const graphferry_graph *b,
                                                       const graphferry_diff_options *options,
                                                       graphferry_diff **out,
                                                       graphferry_error *error);

/* Compares whole models, wherever they lie: graphs, signatures, and the contents of checkpoints and
 * assets. If either is a checkpoint alone, only the variables count. */
GRAPHFERRY_API graphferry_status graphferry_model_diff(const graphferry_model *a,
                                                       const graphferry_model *b,
                                                       const graphferry_diff_options *options,
                                                       graphferry_diff **out,
                                                       graphferry_error *error);

/* 0 if the graphs are equal. */
GRAPHFERRY_API size_t graphferry_diff_count(const graphferry_diff *diff);

/* NULL if `index` is not below the count. */
GRAPHFERRY_API const graphferry_difference *graphferry_diff_item(const graphferry_diff *diff,
                                                                 size_t index);

/* Writes the differences, calling the graphs `label_a` and `label_b`. No differences give no text,
 * but do give JSON. */
GRAPHFERRY_API graphferry_status graphferry_diff_write(const graphferry_diff *diff,
                                                       const char *label_a, const char *label_b,
                                                       graphferry_report_style style,
                                                       graphferry_sink sink,
                                                       graphferry_error *error);

GRAPHFERRY_API void graphferry_diff_destroy(graphferry_diff *diff);

typedef struct graphferry_info_tensor {
  const char *name, *op;
  graphferry_tensor_type type;
  const char *function; /* These three are set for a weight alone. NULL in the main graph. */
  uint64_t elements, bytes;
} graphferry_info_tensor;

typedef struct graphferry_info_tensors {
  const graphferry_info_tensor *items;
  size_t count;
} graphferry_info_tensors;

typedef struct graphferry_count {
  const char *name;
  uint64_t count;
} graphferry_count;

/* The commonest first. */
typedef struct graphferry_counts {
  const graphferry_count *items;
  size_t count;
} graphferry_counts;

/* What `graphferry info` shows: see docs/commands.md. Functions are in graphferry/nodes.h. */
typedef struct graphferry_info {
  graphferry_format format;
  int32_t producer, min_consumer;
  const char *written_by;              /* The release, by the producer; NULL if there is none. */
  const char *at_least, *why_at_least; /* Then the oldest release that has its ops, or NULL. */
  const char *fault;                   /* Why the graph has no meaning, or NULL. */
  graphferry_info_tensors inputs, outputs; /* The likely ones, unless it is cut or frozen. */
  uint64_t node_count;
  graphferry_counts ops, unknown_ops, devices;
  uint64_t constant_elements, variable_elements, bytes;
  graphferry_counts elements_by_type;
  graphferry_info_tensors largest;
} graphferry_info;

/* The caller destroys `*out`, before or after what it describes. */
GRAPHFERRY_API graphferry_status graphferry_graph_info(const graphferry_graph *graph,
                                                       graphferry_info **out,
                                                       const graphferry_listener *listener,
                                                       graphferry_error *error);

/* The same for a model, which is written with its signatures, variables and assets, and must last
 * until then. The graph that it describes is `frozen` or, if that is NULL, the model's own. */
GRAPHFERRY_API graphferry_status graphferry_model_info(const graphferry_model *model,
                                                       const graphferry_graph *frozen,
                                                       graphferry_info **out,
                                                       const graphferry_listener *listener,
                                                       graphferry_error *error);
GRAPHFERRY_API void graphferry_info_destroy(graphferry_info *info);

/* Writes versions, inputs and outputs, ops, functions, devices and weights. */
GRAPHFERRY_API graphferry_status graphferry_info_write(const graphferry_info *info,
                                                       graphferry_report_style style,
                                                       graphferry_sink sink,
                                                       graphferry_error *error);

/* Makes a graph's info and writes it. */
GRAPHFERRY_API graphferry_status graphferry_graph_write_info(const graphferry_graph *graph,
                                                             graphferry_report_style style,
                                                             graphferry_sink sink,
                                                             graphferry_error *error);

#define GRAPHFERRY_DRAW_UNFOLDED SIZE_MAX

typedef struct graphferry_draw_options {
  const char *function; /* Default: the main graph. A numeric suffix may be left out. */

  /* Names of more parts than this are folded into one box for their scope. By default only large
   * graphs are folded, and the listener hears to what depth. */
  size_t depth;
  graphferry_listener listener;
  GRAPHFERRY_RESERVED;
} graphferry_draw_options;

/* Writes one function as Graphviz DOT. */
GRAPHFERRY_API graphferry_status graphferry_graph_draw(const graphferry_graph *graph,
                                                       const graphferry_draw_options *options,
                                                       graphferry_sink sink,
                                                       graphferry_error *error);

#endif
