/* What the files that export ops in their written order share. */
#ifndef EXPORTER_FLAT_SEQUENCE_H
#define EXPORTER_FLAT_SEQUENCE_H

#include "exporter/body.h"

/* Ops that run in the order written: those of a flat function, a region or an island. Nodes that
 * others must follow are numbered as they come, from 1, across the whole module. */
typedef struct sequence {
  graph_node *gate; /* What every op waits for, or NULL. */
  graph_node *last; /* The latest op with effects, or else the gate. */
  size_t gate_step, last_step;
  bool takes_graph; /* A tf_executor.graph may stand here. */
  bool has_graph;
} sequence;

/* sequence.c */

/* Exports the ops of `block`, and gives its last one, which must be named `terminator`. */
graphferry_status export_sequence(exporter *ex, sequence *order, MlirBlock block,
                                  const char *terminator, MlirOperation *out);

/* For an op that becomes one node. */
graphferry_status append_node(exporter *ex, sequence *order, MlirOperation op);

/* Appends a node that no op stands for, with `count` outputs of `type`. */
graphferry_status add_plain_node(exporter *ex, const char *op, value_type type, size_t count,
                                 graph_node **out);

/* device_ops.c */

graphferry_status append_device_op(exporter *ex, sequence *order, MlirOperation op);

/* Puts the node on the device that the ops around it give it. */
graphferry_status place_node(exporter *ex, MlirOperation op, graph_node *node);

/* The number of its device, for a tf._TPUDeviceOrdinalPlaceholder in a replica. */
graphferry_status replica_device_ordinal(exporter *ex, MlirOperation op, int64_t *out);

/* clusters.c */

/* Marks the nodes from `first` on as those of the tf_device.cluster or cluster_func. */
graphferry_status mark_cluster(exporter *ex, const sequence *order, MlirOperation cluster,
                               size_t first);

/* The TPU cluster of a tf_device.replicate that has no devices yet, and holds nothing else but the
 * reads and writes of variables that TensorFlow's bridge lifts out of a cluster. Or null. */
MlirOperation only_replicated_cluster(MlirOperation replicate);

/* The tf_device.replicate being exported. */
typedef struct replication {
  MlirOperation op, cluster; /* The second as only_replicated_cluster gives it. */
  int64_t count;
  int64_t replica; /* The copy being made, or -1 if TensorFlow is left to make them. */
} replication;

#endif
