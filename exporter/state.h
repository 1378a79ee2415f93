/* What the parts of the exporter share. */
#ifndef EXPORTER_STATE_H
#define EXPORTER_STATE_H

#include "dialect/derived.h"
#include "dialect/notes.h"
#include "dialect/spelling.h"
#include "exporter/exporter.h"
#include "inspect/diff/mlir_details.h"

/* Every node that the exporter makes is one of these, so that a graph_node pointer leads here. */
typedef struct exported_node {
  graph_node node;
  const notes *notes;
  span mlir_name;
  value_type *module_types; /* Its outputs as the module has them. */
  size_t module_type_count;
  bool anonymous;   /* Its location gives no name, so `name` is only a suggestion so far. */
  bool replaces_op; /* Its location names another op, so a pass made it in place of that. */
  bool renamed;     /* `name` is not the one that its location gives. */
  bool as_written;
  size_t step; /* The latest step of a sequence that it is known to follow: see flat/sequence.c. */
  size_t last_write; /* The latest step that writes the ref which it gives. */
} exported_node;

static inline exported_node *exported(const graph_node *node) {
  return (exported_node *)node;
}

/* The port of the edge that a control value stands for. */
#define CONTROL_PORT UINT32_MAX

typedef VECTOR(AttrEntry *) entry_list;
typedef VECTOR(MlirLocation) location_list;

typedef struct exporter {
  graphferry_graph *graph;
  const export_options *options;
  graphferry_error *error;
  arena *memory, *scratch;
  converter conv;
  deriver derive;
  bool has_notes;     /* The module says which format of notes it has. */
  bool was_graph_def; /* Its tf.versions is whole, as importers write it, so it once had names. */
  bool read_output_shapes;
  pointer_map names; /* From identifiers to copies of their text. */

  size_t steps, regions;   /* How many have been numbered. */
  size_t branch_arguments; /* So far, for the limit in pass_captured_values. */

  /* For the tf_device ops: see flat/device_ops.c and flat/clusters.c. */
  const char *launch_device;       /* That of the enclosing tf_device.launch, or NULL. */
  struct replication *replication; /* The enclosing tf_device.replicate, or NULL. */
  uint64_t replicated_size;
  string_map cluster_counts;
  bool has_no_cross_replica_ops;

  pointer_map
      from_def; /* The functions that were read from a FunctionDef, and have no exported_node. */

  graph_function *function;
  pointer_map edges; /* From the function's values to graph_edge pointers. */

  struct exported_op **node_cache; /* Of NODE_CACHE_SLOTS. */
  MlirOperation op;                /* The one that is becoming a node. */

  /* Reused from op to op. */
  named_attribute_list attributes;
  entry_list entries;
  location_list members;
} exporter;

/* values.c */
graphferry_status copy_identifier(exporter *ex, MlirIdentifier identifier, const char **out);
graphferry_status location_notes(exporter *ex, MlirLocation location, const notes **out);
graphferry_position position_of_op(const exporter *ex, MlirOperation op);

/* Appends an attribute to `ex->entries` under `key`, spelt as the notes say if they still can. */
graphferry_status add_entry(exporter *ex, const notes *noted, MlirNamedAttribute attribute,
                            const char *key);

/* The value that the `originals` note has for the name, or NULL. */
graphferry_status noted_original(exporter *ex, const notes *noted, span name,
                                 const AttrValue **out);

/* A sorted copy of `ex->entries`, which is left empty. */
graphferry_status take_entries(exporter *ex, attr_map *out);

/* The edge behind a value of the current function, and binding one. `edge` must last. */
graph_edge edge_of_value(const exporter *ex, MlirValue value);
graphferry_status bind_value(exporter *ex, MlirValue value, const graph_edge *edge);

/* unmapped.c: the function's details, which are made on first use. NULL without memory. */
mlir_details *function_details(exporter *ex, graph_function *function);

/* `owner` is such as "the module", and `kind` is "argument" or "result". */
graphferry_status keep_unmapped(exporter *ex, graph_function *function, const char *owner,
                                MlirNamedAttribute attribute);
graphferry_status keep_unmapped_of_value(exporter *ex, const char *kind, size_t index,
                                         MlirNamedAttribute attribute);

/* locations.c */

/* Sets the node's name, and the debug info in `extra`. */
graphferry_status read_node_location(exporter *ex, MlirLocation location, exported_node *made,
                                     NodeDef *extra);

/* Suggests a name for a node that has none. */
graphferry_status name_after_op(exporter *ex, exported_node *made);

/* The members of a fused location, or else the location itself. They last until the next call. */
graphferry_status location_members(exporter *ex, MlirLocation location, location_list *out);

/* The text of a name location, or of the callee of a call site; `data` is NULL for others. */
span location_text(const exporter *ex, MlirLocation location);

/* Every name in the location, depth first, with ";" between. It lasts until the next conversion. */
graphferry_status join_location_names(exporter *ex, MlirLocation location, span *out);

/* Lists the names of `members` as the node's experimental_debug_info. */
graphferry_status read_origins(exporter *ex, const MlirLocation *members, size_t count,
                               NodeDef *extra);

/* The text of a name location, with or without notes around it. Its `data` may be NULL. */
span argument_name(MlirLocation location);

/* node.c: a node with no name, inputs or outputs yet, in no function. NULL without memory. */
exported_node *node_create(exporter *ex, const char *op);

/* Fills `ex->attributes`. */
graphferry_status load_op_attributes(exporter *ex, MlirOperation op);

/* Marks the inputs that the `respelt` note lists. */
void respell_inputs(const exported_node *made);

/* Takes the names of the node's outputs from `ex->attributes`, if they are there. */
graphferry_status read_port_names(exporter *ex, graph_node *node);

/* One of `ex->attributes`, or a null attribute. */
MlirAttribute find_attribute(const exporter *ex, const char *name);

/* Gives the node outputs for the first `count` results of `op`, and binds those values. */
graphferry_status node_take_results(exporter *ex, exported_node *made, MlirOperation op,
                                    size_t count);

/* Fills in the op, name and attributes of a node that has its inputs and outputs, and appends it to
 * the function. */
graphferry_status node_finish(exporter *ex, exported_node *made, MlirOperation op);

/* The same, with the op name and attributes of `stand_in`, which has the location of `op`. */
graphferry_status node_finish_as(exporter *ex, exported_node *made, MlirOperation op,
                                 MlirOperation stand_in);

/* node_cache.c: `*place` is the cache slot for the op whose attributes are in `ex->attributes`.
 * `*earlier` is the node of an op that differed only in its name and operands, or NULL. */
typedef struct exported_op exported_op;
graphferry_status find_cached_node(exporter *ex, const exported_node *made, exported_op **place,
                                   const graph_node **earlier);
graphferry_status cache_node(exporter *ex, const exported_node *made, exported_op *place);

/* node_attributes.c: the attributes and device, from `ex->attributes`. */
graphferry_status export_node_attributes(exporter *ex, exported_node *made);

/* Drops the defaults that the `omitted` note lists, from a map that is not shared yet. */
void drop_omitted(exported_node *made);

/* flat/sequence.c: the nodes of `ex->function`, and the sources of its results and control results.
 */
graphferry_status export_body(exporter *ex, MlirBlock block);

/* function.c: fills `ex->function`. `*gradient` is the function that tf.gradient names, or NULL. */
graphferry_status export_function(exporter *ex, MlirOperation op, const char **gradient);

/* temporary_variables.c: ties each renamed TemporaryVariable to its destroyer again. */
graphferry_status link_temporary_variables(exporter *ex);

/* naming.c: makes the names in `ex->function` complete and unique, and puts its nodes in order. */
graphferry_status name_function(exporter *ex, const notes *noted);

/* checks.c: resolves the graph, and holds it against the module's types. */
graphferry_status check_exported_graph(exporter *ex, const notes *module_notes);

/* The same for one resolved function, with no look at its edges. */
graphferry_status check_exported_function(const exporter *ex, const graph_function *function);

/* Unless the resolved graph is the one that was imported, drops the declared shapes that may be
 * stale, and warns of shapes that TensorFlow will refuse. */
graphferry_status check_exported_shapes(exporter *ex, const notes *module_notes);

/* Gives the outputs of a resolved function the shapes that the module has. */
void restore_module_shapes(exporter *ex, const graph_function *function);

#endif
