/* The tf_device ops. Their regions are exported in place, and what they say goes on each node. */
#include "dialect/types.h"
#include "exporter/flat/sequence.h"

enum { REPLICATED_OP_LIMIT = 1 << 21 };

/* A replicate's `devices` map an alias, such as TPU_REPLICATED_CORE_0, to one for each replica. */
static graphferry_status resolve_device(exporter *ex, const char **device) {
  const replication *outer = ex->replication;
  MlirAttribute aliases = outer ? op_attribute(outer->op, "devices") : (MlirAttribute){NULL};
  if (!aliases.ptr || !mlirAttributeIsADictionary(aliases) || outer->replica < 0)
    return GRAPHFERRY_OK;
  MlirAttribute list = dictionary_member(aliases, *device);
  if (!list.ptr) return GRAPHFERRY_OK;
  bool fits = mlirAttributeIsAArray(list) && mlirArrayAttrGetNumElements(list) == outer->count;
  span name = fits ? string_of_attribute(mlirArrayAttrGetElement(list, outer->replica)) : (span){0};
  if (!name.data) return refuse_op(ex, outer->op, "its 'devices' must list one for each replica");
  return converter_copy_name(&ex->conv, name, device);
}

graphferry_status place_node(exporter *ex, MlirOperation op, graph_node *node) {
  TRY(resolve_device(ex, &node->device));
  if (ex->launch_device && *node->device && !text_equal(node->device, ex->launch_device))
    return refuse_op(ex, op, "its device is not that of the tf_device.launch around it");
  if (ex->launch_device) node->device = ex->launch_device;
  /* As TensorFlow's own expansion of replicas does. */
  if (ex->replication && ex->replication->replica >= 0 &&
      span_starts_with(span_of(node->op), "EnqueueTPUEmbedding"))
    TRY_ALLOC(ex->error, attr_set(ex->memory, &node->attrs, "_xla_replica_id",
                                  attr_int(ex->memory, ex->replication->replica)));
  return GRAPHFERRY_OK;
}

graphferry_status replica_device_ordinal(exporter *ex, MlirOperation op, int64_t *out) {
  int64_t core = 0;
  uint32_t ordinal;
  (void)integer_of_attribute(op_attribute(op, "logical_core"), &core);
  const char *device = arena_format(ex->scratch, "TPU_REPLICATED_CORE_%lld", (long long)core);
  TRY_ALLOC(ex->error, device);
  TRY(resolve_device(ex, &device));
  const char *colon = strrchr(device, ':');
  if (!colon || !span_to_index(span_of(colon + 1), &ordinal))
    return refuse_op(ex, op, "the tf_device.replicate around it has no device for its core");
  *out = ordinal;
  return GRAPHFERRY_OK;
}

static graphferry_status bind_same(exporter *ex, MlirValue value, MlirValue source) {
  return bind_value(ex, value, pointer_map_get(&ex->edges, source.ptr));
}

/* Exports a region as part of the sequence, and gives its tf_device.return. */
static graphferry_status append_region(exporter *ex, sequence *order, MlirOperation op,
                                       intptr_t index, MlirOperation *end) {
  *end = op;
  MlirBlock block = mlirRegionGetFirstBlock(mlirOperationGetRegion(op, index));
  bool has_arguments = block.ptr && mlirBlockGetNumArguments(block);
  if (!block.ptr || mlirBlockGetNextInRegion(block).ptr ||
      (has_arguments && (!ex->replication || ex->replication->op.ptr != op.ptr)))
    return refuse_op(ex, op, "each region must be one block without arguments");
  sequence inner = *order;
  inner.takes_graph = false;
  TRY(export_sequence(ex, &inner, block, "tf_device.return", end));
  order->last = inner.last;
  order->last_step = inner.last_step;
  return GRAPHFERRY_OK;
}

static graphferry_status refuse_return(const exporter *ex, MlirOperation end) {
  return refuse_op(ex, end, "its operands are not the results of the op around it");
}

/* Binds the results of `op` at `first`, `first + stride` and so on to the operands of `end`. */
static graphferry_status bind_returned(exporter *ex, MlirOperation op, MlirOperation end,
                                       intptr_t first, intptr_t stride) {
  for (intptr_t i = 0, index = first; i < mlirOperationGetNumOperands(end); i++, index += stride) {
    if (index >= mlirOperationGetNumResults(op)) return refuse_return(ex, end);
    TRY(bind_same(ex, mlirOperationGetResult(op, index), mlirOperationGetOperand(end, i)));
  }
  return GRAPHFERRY_OK;
}

static graphferry_status append_only_region(exporter *ex, sequence *order, MlirOperation op) {
  MlirOperation end;
  if (mlirOperationGetNumRegions(op) != 1) return refuse_op(ex, op, "it must have one region");
  TRY(append_region(ex, order, op, 0, &end));
  if (mlirOperationGetNumOperands(end) != mlirOperationGetNumResults(op))
    return refuse_return(ex, end);
  return bind_returned(ex, op, end, 0, 1);
}

static graphferry_status append_launch(exporter *ex, sequence *order, MlirOperation launch) {
  span device = op_string_attribute(launch, "device");
  if (!device.data) return refuse_op(ex, launch, "it needs a string 'device'");
  const char *outer_device = ex->launch_device;
  if (device.size) {
    TRY(converter_copy_name(&ex->conv, device, &ex->launch_device));
    TRY(resolve_device(ex, &ex->launch_device));
  }
  TRY(append_only_region(ex, order, launch));
  ex->launch_device = outer_device;
  return GRAPHFERRY_OK;
}

static graphferry_status append_cluster(exporter *ex, sequence *order, MlirOperation cluster) {
  size_t first = ex->function->nodes.count;
  TRY(mlirOperationGetNumRegions(cluster) ? append_only_region(ex, order, cluster)
                                          : append_node(ex, order, cluster));
  bool is_marked_later = ex->replication && ex->replication->cluster.ptr == cluster.ptr;
  return is_marked_later ? GRAPHFERRY_OK : mark_cluster(ex, order, cluster, first);
}

/* Regions that run side by side may wait for each other, as a send and its receive do. So none
 * follows another, and what comes next follows the last side effects of them all. */
static graphferry_status append_branch(exporter *ex, const sequence *order, MlirOperation op,
                                       intptr_t index, node_list *ends, MlirOperation *end) {
  sequence branch = *order;
  TRY(append_region(ex, &branch, op, index, end));
  if (branch.last != order->last) TRY_ALLOC(ex->error, VECTOR_PUSH(ex->memory, ends, branch.last));
  return GRAPHFERRY_OK;
}

static graphferry_status join_branches(exporter *ex, sequence *order, node_list ends) {
  if (!ends.count) return GRAPHFERRY_OK;
  order->last = ends.items[0];
  if (ends.count > 1) {
    TRY(add_plain_node(ex, "NoOp", (value_type){0}, 0, &order->last));
    order->last->controls = ends;
  }
  order->last_step = exported(order->last)->step = ++ex->steps;
  return GRAPHFERRY_OK;
}

static graphferry_status append_parallel(exporter *ex, sequence *order, MlirOperation op) {
  node_list ends = {0};
  intptr_t results = 0;
  for (intptr_t i = 0; i < mlirOperationGetNumRegions(op); i++) {
    MlirOperation end;
    TRY(append_branch(ex, order, op, i, &ends, &end));
    TRY(bind_returned(ex, op, end, results, 1));
    results += mlirOperationGetNumOperands(end);
  }
  if (results != mlirOperationGetNumResults(op))
    return refuse_op(ex, op, "its results are not those that its regions return");
  return join_branches(ex, order, ends);
}

/* The arguments of a replicate's block: first those with an operand for each replica, and then the
 * packed ones, whose one operand all replicas share. */
typedef struct replica_inputs {
  MlirBlock block;
  intptr_t replicated, total;
} replica_inputs;

static MlirValue replica_input(const replication *job, replica_inputs inputs, intptr_t argument,
                               int64_t replica) {
  return mlirOperationGetOperand(job->op, argument < inputs.replicated
                                              ? argument * job->count + replica
                                              : argument + inputs.replicated * (job->count - 1));
}

static MlirWalkResult count_op(MlirOperation op, void *count) {
  *(uint64_t *)count += 1 + (uint64_t)mlirOperationGetNumOperands(op);
  return MlirWalkResultAdvance;
}

static graphferry_status append_replicas(exporter *ex, sequence *order, replication *job,
                                         replica_inputs inputs) {
  uint64_t size = (uint64_t)inputs.total;
  FOR_EACH_OP (op, inputs.block) mlirOperationWalk(op, count_op, &size, MlirWalkPreOrder);
  if ((ex->replicated_size += size * (uint64_t)(job->count - 1)) > REPLICATED_OP_LIMIT) {
    error_describe(ex->error, "copies for replicas may add at most %d ops and operands",
                   REPLICATED_OP_LIMIT);
    error_locate(ex->error, position_of_op(ex, job->op));
    return GRAPHFERRY_TOO_LARGE;
  }
  node_list ends = {0};
  for (job->replica = 0; job->replica < job->count; job->replica++) {
    MlirOperation end;
    for (intptr_t i = 0; i < inputs.total; i++)
      TRY(bind_same(ex, mlirBlockGetArgument(inputs.block, i),
                    replica_input(job, inputs, i, job->replica)));
    TRY(append_branch(ex, order, job->op, 0, &ends, &end));
    TRY(bind_returned(ex, job->op, end, job->replica, job->count));
  }
  return join_branches(ex, order, ends);
}

static bool is_mirrored(MlirOperation replicate, intptr_t argument) {
  MlirAttribute list = op_attribute(replicate, "_mirrored_variable_indices");
  intptr_t count = list.ptr && mlirAttributeIsAArray(list) ? mlirArrayAttrGetNumElements(list) : 0;
  int64_t index;
  for (intptr_t i = 0; i < count; i++)
    if (integer_of_attribute(mlirArrayAttrGetElement(list, i), &index) && index == argument)
      return true;
  return false;
}

static graphferry_status add_replicated_input(exporter *ex, const replication *job,
                                              replica_inputs inputs, intptr_t argument) {
  MlirValue value = mlirBlockGetArgument(inputs.block, argument);
  bool is_packed = argument >= inputs.replicated;
  int64_t count = is_packed ? 1 : job->count;
  value_type type;
  graph_edge edge = {0};
  TRY(tensor_type_from_mlir(&ex->conv, mlirValueGetType(value), &type));
  TRY(add_plain_node(ex, "TPUReplicatedInput", type, 1, &edge.node));
  for (int64_t i = 0; i < count; i++)
    TRY_ALLOC(ex->error,
              graph_add_input(ex->graph, edge.node,
                              edge_of_value(ex, replica_input(job, inputs, argument, i))));
  attr_map *attrs = &edge.node->attrs;
  TRY_ALLOC(ex->error,
            attr_set(ex->memory, attrs, "N", attr_int(ex->memory, count)) &&
                attr_set(ex->memory, attrs, "is_packed", attr_bool(ex->memory, is_packed)) &&
                attr_set(ex->memory, attrs, "is_mirrored_variable",
                         attr_bool(ex->memory, is_mirrored(job->op, argument))));
  return bind_value(ex, value, arena_copy(ex->scratch, &edge, sizeof edge));
}

static graphferry_status add_replicated_output(exporter *ex, const replication *job,
                                               MlirOperation end, intptr_t index) {
  graph_edge source = edge_of_value(ex, mlirOperationGetOperand(end, index)), edge = {0};
  TRY(add_plain_node(ex, "TPUReplicatedOutput", edge_type(source), (size_t)job->count, &edge.node));
  TRY_ALLOC(ex->error, graph_add_input(ex->graph, edge.node, source) &&
                           attr_set(ex->memory, &edge.node->attrs, "num_replicas",
                                    attr_int(ex->memory, job->count)));
  for (; edge.port < job->count; edge.port++)
    TRY(bind_value(ex, mlirOperationGetResult(job->op, index * job->count + edge.port),
                   arena_copy(ex->scratch, &edge, sizeof edge)));
  return GRAPHFERRY_OK;
}

/* The replicas of a TPU cluster are one program, and have no devices yet. So this undoes cluster
 * formation, where copies would be programs that cannot reach each other. */
static graphferry_status append_tpu_replicas(exporter *ex, sequence *order, replication *job,
                                             replica_inputs inputs) {
  MlirOperation end;
  for (intptr_t i = 0; i < inputs.total; i++) TRY(add_replicated_input(ex, job, inputs, i));
  size_t first = ex->function->nodes.count;
  TRY(append_region(ex, order, job->op, 0, &end));
  TRY(mark_cluster(ex, order, job->cluster, first));
  for (intptr_t i = 0; i < mlirOperationGetNumOperands(end); i++)
    TRY(add_replicated_output(ex, job, end, i));
  return GRAPHFERRY_OK;
}

static graphferry_status append_replicate(exporter *ex, sequence *order, MlirOperation op) {
  replication job = {.op = op, .replica = -1};
  replica_inputs inputs = {.block = op_only_block(op)};
  MlirOperation end = inputs.block.ptr ? block_last_op(inputs.block) : (MlirOperation){NULL};
  if (!end.ptr || !integer_of_attribute(op_attribute(op, "n"), &job.count) || job.count < 1 ||
      job.count > INT32_MAX)
    return refuse_op(ex, op, "it needs a number of replicas 'n', and one block");
  if (ex->replication) return refuse_op(ex, op, "it cannot be inside another");
  inputs.total = mlirBlockGetNumArguments(inputs.block);
  intptr_t extra = mlirOperationGetNumOperands(op) - inputs.total;
  inputs.replicated = job.count > 1 ? extra / (job.count - 1) : 0;
  if (extra < 0 || inputs.replicated > inputs.total || extra != inputs.replicated * (job.count - 1))
    return refuse_op(ex, op,
                     "each argument of its block needs one operand, or one for each replica");
  if (mlirOperationGetNumOperands(end) * job.count != mlirOperationGetNumResults(op))
    return refuse_return(ex, end);
  job.cluster = only_replicated_cluster(op);
  ex->replication = &job;
  graphferry_status status =
      (job.cluster.ptr ? append_tpu_replicas : append_replicas)(ex, order, &job, inputs);
  ex->replication = NULL;
  return status;
}

graphferry_status append_device_op(exporter *ex, sequence *order, MlirOperation op) {
  span name = op_name_of(op);
  if (span_is(name, "tf_device.launch")) return append_launch(ex, order, op);
  if (span_is(name, "tf_device.parallel_execute")) return append_parallel(ex, order, op);
  if (span_is(name, "tf_device.replicate")) return append_replicate(ex, order, op);
  if (span_is(name, "tf_device.cluster") || span_is(name, "tf_device.cluster_func"))
    return append_cluster(ex, order, op);
  return append_node(ex, order, op);
}
