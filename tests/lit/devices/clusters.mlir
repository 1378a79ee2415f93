// DEFINE: %{nodes} = graphferry import - --pretty | FileCheck %s --check-prefix

// A cluster's nodes get its attributes, and a TPU cluster's metadata get a node.
// RUN: graphferry export %s --entry clusters | %{nodes} CLUSTERS
// CLUSTERS-DAG: "tf.Neg"({{.*}}) {_replication_info = "c", _tpu_replicate = "c", _xla_compile_device_type = "TPU", device = ""}
// CLUSTERS-DAG: "tf.Abs"({{.*}}) {_replication_info = "c", _tpu_replicate = "c", _xla_compile_device_type = "TPU", device = ""}
// CLUSTERS-DAG: "tf.TPUReplicateMetadata"() <{{.*}}num_cores_per_replica = 2 : i64, num_replicas = 1 : i64{{.*}} {_replication_info = "c",
// CLUSTERS-DAG: "tf.StatefulPartitionedCall"({{.*}}f = @body}> {_xla_compile_device_type = "CPU", device = "/device:CPU:0"}

// The replicas of a TPU cluster are left for TensorFlow to make.
// RUN: graphferry export %s --entry replicas | %{nodes} REPLICAS
// REPLICAS-DAG: "tf.TPUReplicatedInput"(%{{[^,]*}}, %{{[^,]*}}) <{index = -1 : i64, is_mirrored_variable = true, is_packed = false}>
// REPLICAS-DAG: "tf.TPUReplicatedInput"(%{{[^,]*}}) <{index = -1 : i64, is_mirrored_variable = false, is_packed = true}>
// REPLICAS-DAG: "tf.TPUReplicateMetadata"() <{{.*}}num_replicas = 2 : i64
// REPLICAS-DAG: :2, {{.*}} "tf.TPUReplicatedOutput"

// With devices they are copied, each as a cluster of its own, unless they must reach each other.
// DEFINE: %{placed} = sed 's/{n = 2 : i32/&, devices = {CORE = ["A", "B"]}/' %s
// RUN: %{placed} | graphferry export - --entry replicas | %{nodes} COPIES
// COPIES-DAG: "tf.AddV2"({{.*}}) {_replication_info = "r",
// COPIES-DAG: "tf.AddV2"({{.*}}) {_replication_info = "r/copy_1",
// RUN: %{placed} | sed 's/"tf.AddV2"/"tf.CrossReplicaSum"/' | %exits 2 graphferry export - --entry replicas 2>&1 \
// RUN:   | FileCheck %s --check-prefix=CROSS
// CROSS: 'tf.CrossReplicaSum' cannot be exported: it needs all replicas in one cluster

func.func @clusters(%x: tensor<f32>) -> tensor<f32> {
  %0:2 = "tf_device.cluster"() ({
    %p:2 = "tf_device.parallel_execute"() ({
      %n = "tf.Neg"(%x) : (tensor<f32>) -> tensor<f32>
      tf_device.return %n : tensor<f32>
    }, {
      %a = "tf.Abs"(%x) : (tensor<f32>) -> tensor<f32>
      tf_device.return %a : tensor<f32>
    }) : () -> (tensor<f32>, tensor<f32>)
    tf_device.return %p#0, %p#1 : tensor<f32>, tensor<f32>
  }) {_replication_info = "c", _xla_compile_device_type = "TPU", num_cores_per_replica = 2, policy = "p"}
      : () -> (tensor<f32>, tensor<f32>)
  %1 = "tf_device.cluster_func"(%0#1) {func = @body, device = "/device:CPU:0", topology = "",
      _replication_info = "__no_replication_cluster", _xla_compile_device_type = "CPU"} : (tensor<f32>) -> tensor<f32>
  return %1 : tensor<f32>
}
func.func private @body(%x: tensor<f32>) -> tensor<f32> { return %x : tensor<f32> }

func.func @replicas(%a: tensor<f32>, %b: tensor<f32>, %c: tensor<f32>) -> tensor<f32> {
  %r:2 = tf_device.replicate([%a, %b] as %x: tensor<f32>, %c as %y: tensor<f32>)
      {n = 2 : i32, _mirrored_variable_indices = [0]} {
    %0 = "tf_device.cluster"() ({
      %sum = "tf.AddV2"(%x, %y) : (tensor<f32>, tensor<f32>) -> tensor<f32>
      tf_device.return %sum : tensor<f32>
    }) {_replication_info = "r", _xla_compile_device_type = "TPU"} : () -> tensor<f32>
    tf_device.return %0 : tensor<f32>
  }
  return %r#1 : tensor<f32>
}

// The bridge refuses a graph that states the device type of a TPU cluster.
// RUN: sed 's/policy = "p"/use_tpu = true/' %s | graphferry export - --entry clusters | %{nodes} BRIDGE
// BRIDGE: "tf.Neg"({{.*}}) {_replication_info = "c", _tpu_replicate = "c", device = ""}
