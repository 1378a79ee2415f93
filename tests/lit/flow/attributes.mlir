// Compilation attributes come back from a GraphDef with the types that TensorFlow's passes test for.
// RUN: graphferry export %s | graphferry import - --flat | FileCheck %s

// CHECK: "tf.TPUReplicateMetadata"() {_replication_info = "cluster", _xla_compile_device_type = "TPU",
// CHECK-SAME: num_cores_per_replica = 2 : i64
// CHECK: "tf.VarHandleOp"() {{.*}}container = "box", {{.*}}shared_name = "weights"
// CHECK: "tf.StatefulPartitionedCall"({{.*}}) {_XlaMustCompile = true, _xla_outside_compilation = "0",
// CHECK-SAME: device = "/device:TPU:0"
// CHECK: "tf.XlaCallModule"({{.*}}) {{.*}}_entry_function = @same, {{.*}}function_list = [@same]
// CHECK: func.func private @same(%arg0: tensor<3xf32> {tf.aliasing_output = 0 : i64}
// CHECK-SAME: attributes {tf._XlaMustCompile = true}
!variable = tensor<!tf_type.resource<tensor<3xf32>>>
func.func @main() -> tensor<3xf32> {
  "tf.TPUReplicateMetadata"() {_replication_info = "cluster", _xla_compile_device_type = "TPU",
      num_cores_per_replica = 2 : i64, num_replicas = 1 : i64} : () -> ()
  %v = "tf.VarHandleOp"() {container = "box", shared_name = "weights"} : () -> !variable
  %x = "tf.ReadVariableOp"(%v) : (!variable) -> tensor<3xf32>
  %called = "tf.StatefulPartitionedCall"(%x) {f = @same, device = "/device:TPU:0",
      _XlaMustCompile = true, _xla_outside_compilation = "0"} : (tensor<3xf32>) -> tensor<3xf32>
  %y = "tf.XlaCallModule"(%called) {version = 9 : i64, module = "", Sout = [#tf_type.shape<3>],
      function_list = [@same], _entry_function = @same} : (tensor<3xf32>) -> tensor<3xf32>
  return %y : tensor<3xf32>
}

func.func private @same(%x: tensor<3xf32> {tf.aliasing_output = 0 : i64}) -> tensor<3xf32>
    attributes {tf._XlaMustCompile = true} {
  return %x : tensor<3xf32>
}
