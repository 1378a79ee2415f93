/* A cluster in a GraphDef is the nodes that have its attributes. For a TPU cluster, one more node,
 * a TPUReplicateMetadata, holds what the cluster says of itself. */
#include "exporter/flat/sequence.h"

/* The second is the older spelling. */
static const char *const name_keys[] = {"_replication_info", "_tpu_replicate"};

/* The name of a TPU cluster, or an empty one. */
static span cluster_name(MlirOperation op) {
  for (size_t i = 0;
       span_starts_with(op_name_of(op), "tf_device.cluster") && i < COUNT_OF(name_keys); i++) {
    span name = op_string_attribute(op, name_keys[i]);
    /* TensorFlow makes this name up for the nodes that have none. */
    if (name.size && !span_is(name, "__no_replication_cluster")) return name;
  }
  return (span){0};
}

MlirOperation only_replicated_cluster(MlirOperation replicate) {
  const MlirOperation none = {NULL};
  MlirAttribute devices = op_attribute(replicate, "devices");
  if (devices.ptr &&
      (!mlirAttributeIsADictionary(devices) || mlirDictionaryAttrGetNumElements(devices)))
    return none;
  MlirOperation cluster = none;
  for (MlirOperation op = mlirBlockGetFirstOperation(op_only_block(replicate));
       op.ptr && op_kind_of(op) != OP_DEVICE_RETURN; op = mlirOperationGetNextInBlock(op)) {
    span name = op_name_of(op);
    if (!cluster.ptr && cluster_name(op).size)
      cluster = op;
    else if (!span_is(name, "tf.ReadVariableOp") && !span_is(name, "tf.AssignVariableOp") &&
             !span_starts_with(name, "tf.TPUPartitionedInput"))
      return none;
  }
  return cluster;
}

static MlirWalkResult find_cross_replica_op(MlirOperation op, void *found) {
  static const char *const names[] = {"tf.AllToAll",         "tf.CollectivePermute",
                                      "tf.CrossReplicaSum",  "tf.XlaAllReduce",
                                      "tf.XlaReduceScatter", "tf.XlaReplicaId"};
  for (size_t i = 0; i < COUNT_OF(names); i++) {
    if (!span_is(op_name_of(op), names[i])) continue;
    *(MlirOperation *)found = op;
    return MlirWalkResultInterrupt;
  }
  return MlirWalkResultAdvance;
}

/* Each copy of a cluster is a program with one replica. The op may be in any function it calls. */
static graphferry_status check_copy_stands_alone(exporter *ex, MlirOperation cluster) {
  if (ex->has_no_cross_replica_ops) return GRAPHFERRY_OK;
  MlirOperation module = cluster, found = {NULL};
  while (op_kind_of(module) != OP_MODULE) module = mlirOperationGetParentOperation(module);
  mlirOperationWalk(module, find_cross_replica_op, &found, MlirWalkPreOrder);
  ex->has_no_cross_replica_ops = !found.ptr;
  if (!found.ptr) return GRAPHFERRY_OK;
  return refuse_op(
      ex, found,
      "it needs all replicas in one cluster, but their tf_device.replicate has devices "
      "or other ops; export the module from before those passes, or from after "
      "tf-tpu-rewrite");
}

/* Clusters of one name in one function would be formed again as one. */
static graphferry_status choose_name(exporter *ex, span wanted, const AttrValue **out) {
  const char *key =
      arena_format(ex->scratch, "%zu %.*s", ex->function->id, (int)wanted.size, wanted.data);
  void **slot = key ? string_map_slot(ex->scratch, &ex->cluster_counts, span_of(key)) : NULL;
  TRY_ALLOC(ex->error, slot);
  size_t earlier = *slot ? map_index_of_value(*slot) : 0;
  *slot = map_value_of_index(earlier + 1);
  const char *name =
      earlier ? arena_format(ex->memory, "%.*s/copy_%zu", (int)wanted.size, wanted.data, earlier)
              : arena_text(ex->memory, wanted);
  TRY_ALLOC(ex->error, name && (*out = attr_string(ex->memory, span_of(name))));
  return GRAPHFERRY_OK;
}

typedef struct cluster_attrs {
  attr_map of_nodes, of_metadata;
  const char *device;
} cluster_attrs;

static graphferry_status sort_attribute(exporter *ex, MlirNamedAttribute attribute,
                                        const AttrValue *name, cluster_attrs *out) {
  const char *key;
  const op_info *metadata;
  TRY(copy_identifier(ex, attribute.name, &key));
  TRY(op_registry_find(&ex->graph->ops, span_of("TPUReplicateMetadata"), &metadata, ex->error));
  span text = string_of_attribute(attribute.attribute);
  if (text_equal(key, "device") && text.data)
    return converter_copy_name(&ex->conv, text, &out->device);
  bool is_name = text_equal(key, name_keys[0]) || text_equal(key, name_keys[1]);
  if (text_equal(key, "func") || (is_name && !name)) return GRAPHFERRY_OK;
  if (*key != '_' && !(name && op_find_attr(metadata->def, key)))
    return keep_unmapped(ex, ex->function, "a cluster", attribute);
  TRY(add_entry(ex, &(notes){0}, attribute, key));
  const AttrValue *value = ex->entries.items[--ex->entries.count]->value;
  if (is_name) value = name;
  TRY_ALLOC(ex->error, attr_set(ex->memory, &out->of_metadata, key, value) &&
                           (*key != '_' || attr_set(ex->memory, &out->of_nodes, key, value)));
  return GRAPHFERRY_OK;
}

/* TensorFlow's bridge takes a TPU cluster only as _tpu_replicate, from which it derives the device
 * type, and refuses a graph that states that type. Its own clusters, which have all attributes of
 * the metadata, get back that form. Others keep the type, which the formation pass alone needs. */
static bool suit_bridge(exporter *ex, MlirOperation cluster, const AttrValue *name,
                        attr_map *attrs) {
  bool is_from_bridge = op_attribute(cluster, "use_tpu").ptr;
  return attr_set(ex->memory, attrs, name_keys[1], name) &&
         (!is_from_bridge || attr_remove(ex->memory, attrs, "_xla_compile_device_type"));
}

static graphferry_status add_metadata(exporter *ex, const sequence *order, MlirOperation cluster,
                                      const cluster_attrs *attrs, graph_node **out) {
  const replication *outer = ex->replication;
  bool is_copy = outer && outer->replica >= 0;
  if (is_copy && outer->count > 1) TRY(check_copy_stands_alone(ex, cluster));
  TRY(add_plain_node(ex, "TPUReplicateMetadata", (value_type){0}, 0, out));
  attr_map *own = &(*out)->attrs;
  *own = attrs->of_metadata;
  /* It lists the cores of all replicas. */
  TRY_ALLOC(ex->error, !is_copy || attr_remove(ex->memory, own, "device_assignment"));
  TRY_ALLOC(ex->error, attr_set(ex->memory, own, "num_replicas",
                                attr_int(ex->memory, outer && !is_copy ? outer->count : 1)) &&
                           (!order->gate || graph_add_control(ex->graph, *out, order->gate)));
  return GRAPHFERRY_OK;
}

graphferry_status mark_cluster(exporter *ex, const sequence *order, MlirOperation cluster,
                               size_t first) {
  size_t end = ex->function->nodes.count;
  const AttrValue *name = NULL;
  cluster_attrs attrs = {.device = ""};
  graph_node *metadata = NULL;
  if (first == end) return GRAPHFERRY_OK;
  if (cluster_name(cluster).size) TRY(choose_name(ex, cluster_name(cluster), &name));
  TRY(op_attributes(ex->scratch, ex->options->properties, cluster, &ex->attributes, ex->error));
  for (size_t i = 0; i < ex->attributes.count; i++) {
    graphferry_status status = sort_attribute(ex, ex->attributes.items[i], name, &attrs);
    if (status == GRAPHFERRY_OK) continue;
    error_locate(ex->error, position_of_op(ex, cluster));
    return status;
  }
  TRY_ALLOC(ex->error, !name || (suit_bridge(ex, cluster, name, &attrs.of_nodes) &&
                                 suit_bridge(ex, cluster, name, &attrs.of_metadata)));
  if (name) TRY(add_metadata(ex, order, cluster, &attrs, &metadata));
  for (size_t i = first; i < end; i++) {
    graph_node *node = ex->function->nodes.items[i];
    if (span_starts_with(span_of(node->op), "TPUPartitionedInput")) continue;
    if (!*node->device) {
      node->device = attrs.device;
      TRY(place_node(ex, cluster, node));
    }
    for (size_t j = 0; j < attrs.of_nodes.count; j++) {
      const AttrEntry *entry = attrs.of_nodes.entries[j];
      TRY_ALLOC(ex->error, attr_set(ex->memory, &node->attrs, entry->key, entry->value));
    }
    /* Nothing else reads the metadata, and TensorFlow would prune it. */
    TRY_ALLOC(ex->error, !metadata || graph_add_control(ex->graph, node, metadata));
  }
  return GRAPHFERRY_OK;
}
