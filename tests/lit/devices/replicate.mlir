// RUN: graphferry export %s | graphferry import - --pretty | FileCheck %s

// Each replica gets its input and its device, and all get a packed input.
// CHECK-DAG: "tf.AddV2"({{.*}}) {device = "/device:GPU:0"}
// CHECK-DAG: "tf.AddV2"({{.*}}) {device = "/device:GPU:3"}
// CHECK-DAG: dense<3> : tensor<i64>
// CHECK-DAG: "tf.StatefulPartitionedCall"({{.*}}f = @twice}> {device = "/device:GPU:3"}

// Their side effects are not ordered among themselves, and what follows waits for them all.
// RUN: graphferry export %s | tr -d '\n' | sed 's/node {/\n/g' | FileCheck %s --check-prefix=ORDER
// ORDER: name: "call" op: "StatefulPartitionedCall" input: "sum" device
// ORDER: name: "call_1" op: "StatefulPartitionedCall" input: "sum_1" device
// ORDER: name: "[[JOIN:.*]]" op: "NoOp" input: "^call" input: "^call_1"
// ORDER: name: "after" {{.*}} input: "call_1" input: "^[[JOIN]]"

// RUN: sed 's/"\/device:GPU:0", //' %s | %exits 2 graphferry export - 2>&1 | FileCheck %s --check-prefix=FEW
// FEW: 'tf_device.replicate' cannot be exported: its 'devices' must list one for each replica
// RUN: echo 'func.func @main() { tf_device.replicate {n = 2000000000 : i32} {} return }' \
// RUN:   | %exits 2 graphferry export - 2>&1 | FileCheck %s --check-prefix=MANY
// MANY: copies for replicas may add at most 2097152 ops and operands

func.func @main(%a: tensor<f32>, %b: tensor<f32>, %c: tensor<f32>, %v: tensor<!tf_type.resource<tensor<f32>>>) -> (tensor<f32>, tensor<i64>) {
  %r:4 = tf_device.replicate(%c as %shared: tensor<f32>, [%a, %b] as %x: tensor<f32>)
      {n = 2 : i32, devices = {TPU_REPLICATED_CORE_0 = ["/device:GPU:0", "/device:GPU:3"]}} {
    %sum = "tf_device.launch"() <{device = "TPU_REPLICATED_CORE_0"}> ({
      %0 = "tf.AddV2"(%x, %shared) : (tensor<f32>, tensor<f32>) -> tensor<f32> loc("sum")
      tf_device.return %0 : tensor<f32>
    }) : () -> tensor<f32>
    %y = "tf_device.launch_func"(%sum) <{device = "TPU_REPLICATED_CORE_0", func = @twice}>
        : (tensor<f32>) -> tensor<f32> loc(fused["StatefulPartitionedCall:", "call"])
    %ordinal = "tf._TPUDeviceOrdinalPlaceholder"() {logical_core = 0} : () -> tensor<i64>
    tf_device.return %y, %ordinal : tensor<f32>, tensor<i64>
  }
  "tf.AssignVariableOp"(%v, %r#1) : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> () loc("after")
  return %r#0, %r#3 : tensor<f32>, tensor<i64>
}
func.func private @twice(%x: tensor<f32>) -> tensor<f32> {
  %y = "tf.AddV2"(%x, %x) : (tensor<f32>, tensor<f32>) -> tensor<f32>
  return %y : tensor<f32>
}
