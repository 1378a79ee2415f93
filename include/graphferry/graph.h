/* Reading and writing graphs. */
#ifndef GRAPHFERRY_GRAPH_H
#define GRAPHFERRY_GRAPH_H

#include "graphferry/base.h"

/* A TensorFlow graph with its function library. Any number of threads may use it in calls that take
 * it as const; a call that changes it must have it alone. */
typedef struct graphferry_graph graphferry_graph;

typedef enum graphferry_format {
  GRAPHFERRY_FORMAT_GRAPH_BINARY,
  GRAPHFERRY_FORMAT_GRAPH_TEXT,
  GRAPHFERRY_FORMAT_MLIR_TEXT,
  GRAPHFERRY_FORMAT_MLIR_BYTECODE,
  GRAPHFERRY_FORMAT_SAVED_MODEL, /* Written by graphferry_model_save. */
  GRAPHFERRY_FORMAT_META_GRAPH,  /* Read only. */
  GRAPHFERRY_FORMAT_CHECKPOINT,  /* Read only: see `allow_checkpoint`. */
} graphferry_format;

typedef struct graphferry_strings {
  const char *const *items;
  size_t count;
} graphferry_strings;

/* What to take from a SavedModel or MetaGraph. With `checkpoint` or `explicit_state`, a GraphDef
 * that has variables counts as a MetaGraph. Other inputs ignore it. */
typedef struct graphferry_model_options {
  const char *signature;   /* Or a function of the object graph. Default: "serving_default", or the
                              only one. */
  graphferry_strings tags; /* Which MetaGraph of a SavedModel. */
  const char *checkpoint;  /* Prefix of the checkpoint. Default: the one beside the model. */
  bool whole_graph; /* Take the GraphDef as it is: nothing is frozen, and `signature` is ignored. */
  bool any_tags;    /* Without `tags`, take the first MetaGraph if none is the obvious one. */
  bool explicit_state; /* Each variable that is written becomes a further input and output. */
  /* graphferry_load takes a checkpoint alone, as a model of variables and no nodes. */
  bool allow_checkpoint;
  /* For a module of the tf_saved_model dialect: where the assets and the checkpoint are that it
   * only names. Default: beside the module. */
  const char *model_folder;
  GRAPHFERRY_RESERVED;
} graphferry_model_options;

/* Where to cut a graph. The inputs become arguments of its main function, the outputs become
 * results, and whatever the outputs do not need is pruned. */
typedef struct graphferry_cut {
  graphferry_strings inputs; /* Tensors: "node" or "node:1". */
  graphferry_strings
      input_types; /* None, or one per input: "float32" or "DT_FLOAT"; "" for the graph's. */
  graphferry_strings input_shapes;    /* None, or one per input: "?,3", "*", or "" for a scalar. */
  graphferry_strings outputs;         /* Tensors. */
  graphferry_strings control_outputs; /* Nodes. */
  /* "NAME=VALUE": these tensors become constants, and the branches that they rule out go. */
  graphferry_strings set;
  GRAPHFERRY_RESERVED;
} graphferry_cut;

/* NULL or zeroed options select the defaults, here and everywhere. */
typedef struct graphferry_read_options {
  graphferry_strings op_files;      /* Paths of OpList files that define more ops. */
  const graphferry_bytes *op_lists; /* Likewise, what such files would hold. */
  size_t op_list_count;
  /* The function of an MLIR module that is the main graph, with only the functions that it needs.
   * Default: @main, or else the only public function, with all the others. */
  const char *entry;
  graphferry_model_options model;
  graphferry_cut cut;
  graphferry_listener listener;
  /* Free the working memory of reading with the graph, and not as the call ends. A
   * program that exits right after then need not spend the time at all. */
  bool defer_cleanup;
  bool copy_files; /* Read them into memory. They are otherwise mapped, and then must not shrink. */
  GRAPHFERRY_RESERVED;
} graphferry_read_options;

/* Reads a GraphDef, MLIR module, SavedModel or MetaGraph, recognised by content, gzipped or not.
 * `path` "-" is standard input.
 * A graph with faults still loads, so that it can be inspected: see graphferry_graph_validate. */
GRAPHFERRY_API graphferry_status graphferry_graph_load(const char *path,
                                                       const graphferry_read_options *options,
                                                       graphferry_graph **out,
                                                       graphferry_error *error);

/* The same from memory. The graph borrows nothing from `bytes`. */
GRAPHFERRY_API graphferry_status graphferry_graph_decode(const void *bytes, size_t size,
                                                         const graphferry_read_options *options,
                                                         graphferry_graph **out,
                                                         graphferry_error *error);

/* A copy that shares the weights, and so costs little. Either graph may be destroyed first. */
GRAPHFERRY_API graphferry_status graphferry_graph_clone(const graphferry_graph *graph,
                                                        graphferry_graph **out,
                                                        graphferry_error *error);

GRAPHFERRY_API void graphferry_graph_destroy(graphferry_graph *graph);

/* The format that the graph was read from. */
GRAPHFERRY_API graphferry_format graphferry_graph_format(const graphferry_graph *graph);

/* Whether the graph is that of a model, whole or frozen. */
GRAPHFERRY_API bool graphferry_graph_is_of_model(const graphferry_graph *graph);

/* Fails on the first fault that leaves the graph without a meaning, such as a missing input.
 * Faults that a translation can carry along go to the listener as warnings: unknown ops, for
 * instance, or a broken function that nothing calls. */
GRAPHFERRY_API graphferry_status graphferry_graph_validate(const graphferry_graph *graph,
                                                           const graphferry_listener *listener,
                                                           graphferry_error *error);

/* Which of TensorFlow's dialects MLIR is written in. Reading recognises either. */
typedef enum graphferry_dialect {
  GRAPHFERRY_DIALECT_TF,  /* tf and tf_executor. */
  GRAPHFERRY_DIALECT_TFG, /* As in a GraphDef, the arguments of the main function are Placeholders.
                           */
} graphferry_dialect;

typedef struct graphferry_write_options {
  bool pretty; /* MLIR text in TensorFlow's custom syntax, which stock MLIR cannot read. */
  bool flat;   /* MLIR of plain tf ops, with no tf_executor. */
  /* MLIR of upstream dialects alone, which stock MLIR compiles. If that cannot be done, the
   * listener hears each node in the way, and the status is GRAPHFERRY_INCOMPATIBLE. */
  bool lower;
  graphferry_listener listener;
  /* If not NULL, the working memory is left here, as a graph that may only be destroyed. A program
   * that exits right after then need not spend the time at all. */
  graphferry_graph **uncleaned;
  graphferry_dialect dialect;
  GRAPHFERRY_RESERVED;
} graphferry_write_options;

/* Writes the graph as a GraphDef or as MLIR. In a GraphDef, the arguments of the main function
 * are Placeholders. */
GRAPHFERRY_API graphferry_status graphferry_graph_write(const graphferry_graph *graph,
                                                        graphferry_format format,
                                                        const graphferry_write_options *options,
                                                        graphferry_sink sink,
                                                        graphferry_error *error);

/* Writes the MLIR module at `path` again, as text or bytecode, without making a graph of it. So it
 * may hold ops of any dialect, and stays as it is. Of `writing`, `pretty` and the listener apply.
 * Any other
 * input is an error if `other` is NULL. Otherwise it is loaded there with `reading`, and nothing is
 * written; for MLIR, `*other` is NULL. */
GRAPHFERRY_API graphferry_status graphferry_reprint(const char *path,
                                                    const graphferry_read_options *reading,
                                                    graphferry_format format,
                                                    const graphferry_write_options *writing,
                                                    graphferry_sink sink, graphferry_graph **other,
                                                    graphferry_error *error);

/* Writes the names of the ops that are lowered, sorted, one on each line. */
GRAPHFERRY_API graphferry_status graphferry_write_lowered_ops(graphferry_sink sink,
                                                              graphferry_error *error);

/* The format that the extension of `path` stands for, before any ".gz". False if there is none. */
GRAPHFERRY_API bool graphferry_format_of_path(const char *path, graphferry_format *out);

#endif
