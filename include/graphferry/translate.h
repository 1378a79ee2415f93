/* What TensorFlow's tf-mlir-translate does, output for output. docs/translate.md lists the
 * differences. New code is better served by graphferry/graph.h, which loses nothing. */
#ifndef GRAPHFERRY_TRANSLATE_H
#define GRAPHFERRY_TRANSLATE_H

#include "graphferry/model.h"

/* Each field stands for the flag in its comment. */
typedef struct graphferry_translate_options {
  bool to_graph_def; /* -mlir-to-graphdef; otherwise -graphdef-to-mlir. */
  bool split_input;  /* -split-input-file */

  graphferry_cut cut; /* -tf-input-arrays and so on. With no shapes, inputs are scalars. */
  bool prune;         /* -tf-prune-unused-nodes */
  bool convert_legacy_fed_inputs; /* -tf-convert-legacy-fed-inputs */
  bool graph_as_function;         /* -tf-graph-as-function */
  bool upgrade_legacy;            /* -tf-upgrade-legacy */
  bool infer_shapes;              /* -tf-enable-shape-inference-on-import */
  bool use_output_shapes;         /* -tf-enable-unconditionally-use-set-output-shapes-on-import */
  bool soft_placement;            /* -tf-enable-soft-placement-on-import */
  bool set_original_names;        /* -tf-set-original-tf-func-name-on-import */
  const char *debug_info;         /* -tf-debug-info */
  const char *xla_device_type;    /* -tf-xla-compile-device-type */
  bool print_locations;           /* -mlir-print-debuginfo */
  bool print_generic;             /* -mlir-print-op-generic */
  bool print_local_scope;         /* -mlir-print-local-scope */
  bool pretty_locations;          /* -mlir-pretty-debuginfo */
  const int64_t *elide_above;     /* -mlir-elide-elementsattrs-if-larger, or NULL. */
  const int64_t *hex_above;       /* -mlir-print-elementsattrs-with-hex-if-larger, or NULL. */

  const char *entry;            /* As in graphferry_read_options, but the default is only @main. */
  bool export_original_names;   /* -tf-export-original-func-name */
  bool export_entry_to_library; /* -tf-export-entry-func-to-flib */

  graphferry_strings op_files; /* These three are as in graphferry_read_options. */
  bool copy_files;
  graphferry_listener listener;

  /* If not NULL, the working memory of an input that is not split is left here, as a graph that may
   * only be destroyed. A program that exits right after then need not spend the time at all. */
  graphferry_graph **uncleaned;

  /* TFG for -graphdef-to-tfg and -tfg-to-graphdef, which take no -tf- flag. */
  graphferry_dialect dialect;

  /* One of the -savedmodel-*-to-mlir flags; GRAPHFERRY_EXPORT_DEFAULT for none of them. */
  graphferry_model_exports exports;
  graphferry_strings tags;           /* -tf-savedmodel-tags */
  graphferry_strings exported_names; /* -tf-savedmodel-exported-names */
  GRAPHFERRY_RESERVED;
} graphferry_translate_options;

/* `path` "-" is standard input. With `split_input` every chunk is tried, and the listener hears the
 * error of each that fails. */
GRAPHFERRY_API graphferry_status graphferry_translate(const char *path,
                                                      const graphferry_translate_options *options,
                                                      graphferry_sink sink,
                                                      graphferry_error *error);

#endif
