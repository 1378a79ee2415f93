/* The names that import and export must agree on: of ops, and of the attributes with a role. */
#ifndef DIALECT_SPELLING_H
#define DIALECT_SPELLING_H

#include "graph/graph.h"

#define TF_PREFIX "tf."
#define CALL_OP "tf.LegacyCall"

#define VERSIONS_ATTR "tf.versions"
#define ENTRY_ATTR "tf.entry_function"
#define GRADIENT_ATTR "tf.gradient"
#define STATEFUL_ATTR "tf.signature.is_stateful"
#define DEVICE_ATTR "tf.device"
#define ALIASING_ATTR "tf.aliasing_output"

/* The dialect's own name for the `template` of a StringFormat. Import leaves it at its default. */
#define TEMPLATE_ATTR "strtemplate"
#define DEFAULT_TEMPLATE "%s"

/* Keys of a GraphDef's own attributes. */
#define CALL_SHAPES_KEY "_disable_call_shape_inference"
#define OUTPUT_SHAPES_KEY "_output_shapes"
#define ORIGINAL_NAME_KEY "_original_func_name"
#define RESOURCE_ID_KEY "_resource_arg_unique_id"

/* Ours, for what TensorFlow's own importer refuses. Unlike notes, they affect meaning. */
#define AS_WRITTEN_ATTR "graphferry.as_written"
#define OUTPUTS_ATTR "graphferry.outputs"
#define SIGNATURE_ATTR "graphferry.signature"
#define ARGUMENT_NAME_ATTR "graphferry.name"

/* Goes before an attribute key that export would otherwise misread, such as "device". */
#define ESCAPE_PREFIX "graphferry.attr."

/* A kind of node that is not simply "tf." and its op. */
typedef struct special_op {
  node_kind kind;
  bool in_executor; /* It stands in the graph itself, not in an island. */
  const char *mlir;
  const char *op, *variant; /* The variant is the Ref or Stateless op, or NULL. */
} special_op;

/* NULL if there is none. */
const special_op *special_op_of_kind(node_kind kind);
const special_op *special_op_of_name(span mlir_name);

/* Whether the dialect gives the name a role on this node's op, so that it is no node attribute. */
bool is_transient_attr(const graph_node *node, span name);

bool is_operand_segments_attr(span name);
bool is_result_segments_attr(span name);

#endif
