/* What the parts of the importer share. */
#ifndef IMPORTER_STATE_H
#define IMPORTER_STATE_H

#include "dialect/derived.h"
#include "dialect/notes.h"
#include "dialect/spelling.h"
#include "importer/importer.h"
#include "mlir_io/properties.h"

typedef VECTOR(MlirAttribute) attribute_list;
typedef VECTOR(MlirType) type_list;
typedef VECTOR(MlirValue) value_list;

/* The attributes and notes of the op or argument that is being built. */
typedef struct draft {
  named_attribute_list attributes, encodings, originals;
  attribute_list omitted;
  notes notes;
} draft;

/* Stack traces by "node" or "node@function". */
typedef struct trace_index {
  const GraphDebugInfo *info;
  string_map by_name, frames_by_id;
} trace_index;

typedef struct importer {
  const graphferry_graph *graph;
  const import_options *options;
  graphferry_error *error;
  arena *scratch;
  converter conv;
  deriver derive;
  MlirLocation unknown;
  const char **symbols; /* By function id. */
  trace_index own_traces, other_traces;
  string_map op_forms;
  struct drafted_node **node_cache; /* By node_cache_slot. */
  bool refs_change;
  string_map ref_uses; /* The first node of each op that takes each variable. */

  const graph_function *function;
  string_map main_names; /* Filled on first use. */

  /* Reused from op to op. */
  draft draft;
  type_list types;
  value_list operands;
} importer;

/* draft.c. draft_add converts a value, noting whatever the attribute does not show of it. */
void draft_reset(importer *im);
graphferry_status draft_set(importer *im, const char *name, MlirAttribute attribute);
graphferry_status draft_add(importer *im, const char *name, const AttrValue *value);
graphferry_status draft_omit(importer *im, const char *key);
graphferry_status draft_keep_original(importer *im, const char *name, const AttrValue *value);
graphferry_status draft_note_extra_fields(importer *im, const ProtobufCMessage *extra);
graphferry_status draft_note_integers(importer *im, note_key key, const int64_t *values,
                                      size_t count);

/* The draft's notes on `members`. */
MlirLocation draft_location(importer *im, const MlirLocation *members, size_t count);

static inline MlirAttribute array_of(const importer *im, const attribute_list *list) {
  return mlirArrayAttrGet(im->conv.context, (intptr_t)list->count, list->items);
}

/* An op that the caller must attach or destroy. `region` may be null. */
typedef struct op_parts {
  const char *name;
  MlirLocation location;
  span table_name; /* The node's name, if its location leaves that to the side tables. */
  const MlirValue *operands;
  size_t operand_count;
  const MlirType *types;
  size_t type_count;
  const named_attribute_list *attributes; /* May be NULL. */
  MlirRegion region;
} op_parts;

MlirOperation build_op(const importer *im, const op_parts *parts);

/* node_attributes.c: fills the draft with the node's attributes. `extra` gains those that the op
 * cannot hold. */
graphferry_status draft_node_attributes(importer *im, const graph_node *node, NodeDef *extra);

/* Adds the names of the node's outputs, if it is in a function and export could not know them. */
graphferry_status draft_output_names(importer *im, const graph_node *node);

/* node.c: the debug info that can go into the location, which is then taken out of `extra`; or
 * NULL. */
const NodeDef__ExperimentalDebugInfo *take_origins(const importer *im, const graph_node *node,
                                                   NodeDef *extra);

graphferry_status note_respelt_inputs(importer *im, const graph_node *node);

/* Drafts all of a node but its control inputs and its place in the file, after draft_reset
 * and any notes on those, and sets the name, location, types and attributes of `out`. The types are
 * in `im->types`. */
graphferry_status draft_node(importer *im, const graph_node *node, op_parts *out);

/* Whether the node is an op of the executor's own, which is not wrapped in an island. */
bool is_executor_node(const graph_node *node);

/* The type that a value has in the module: a NextIteration gives that of its input. */
value_type imported_type(graph_edge edge);

/* Whether a value is of `dtype`, or a ref to it, both in the graph and in the module. */
bool edge_gives(graph_edge edge, DataType dtype);

/* node_cache.c: whether the draft of a node follows from its op, attributes, device and types. If
 * so, recall_draft fills `out` from an earlier node that had the same, if there is one. */
bool may_cache_draft(const importer *im, const graph_node *node);
bool recall_draft(importer *im, const graph_node *node, op_parts *out);
graphferry_status keep_draft(importer *im, const graph_node *node, const op_parts *parts);

/* locations.c */
bool index_traces(arena *memory, const GraphDebugInfo *info, trace_index *out);

/* A location for each node that this one came from. `origins` may be NULL. */
graphferry_status origin_locations(importer *im, const graph_node *node,
                                   const NodeDef__ExperimentalDebugInfo *origins,
                                   MlirLocation *out);

/* Where there are side tables, a node's own name goes there unless it has a stack trace, so that
 * similar nodes can share one location. `choose_table_name` sets `out->table_name` if it does. */
bool reserve_node_names(importer *im);
graphferry_status choose_table_name(importer *im, const graph_node *node, const char *function_name,
                                    op_parts *out);
graphferry_status own_name_location(importer *im, const graph_node *node, const char *function_name,
                                    const op_parts *parts, MlirLocation *out);
void record_node_name(const importer *im, MlirOperation op, const op_parts *parts);

/* executor/body.c: fills the block of `im->function`, up to but not including its return, and gives
 * the values to return. */
graphferry_status import_executor_body(importer *im, MlirBlock block, value_list *results);

/* flat/body.c: the same with no tf_executor, for a function that has been functionalized. */
graphferry_status import_flat_body(importer *im, MlirBlock block, value_list *results);

/* function.c: notes which control results the signature leaves out, and a broken definition. */
graphferry_status note_function_faults(importer *im);

/* function.c: notes how the results of `im->function` were spelt, and maybe their names. */
graphferry_status note_results(importer *im, bool with_names);

/* function.c and tfg/function.c: fill the block of `im->function`, and leave the attributes and
 * notes of its op in the draft. `gradient` may be NULL. */
graphferry_status import_function(importer *im, const char *gradient, MlirBlock block);
graphferry_status import_tfg_function(importer *im, const char *gradient, MlirBlock block);

/* module.c: all zero if the graph has none. */
const VersionDef *imported_versions(const importer *im);

#endif
