// The device of a launch moves onto every op inside it, in regions too, and onto no other.
// RUN: graphferry export %s | graphferry import - --flat | FileCheck %s

// CHECK: "tf.Const"() {device = "/device:GPU:1",
// CHECK-NEXT: "tf.If"({{.*}} device = "/device:GPU:1",
// CHECK-NEXT: "tf.Abs"({{.*}}) :
// CHECK: "tf.Mul"({{.*}}) {device = "/device:GPU:1"}
func.func @main(%p: tensor<i1>, %x: tensor<f32>) -> tensor<f32> {
  %placed = "tf_device.launch"() <{device = "/device:GPU:1"}> ({
    %two = arith.constant dense<2.0> : tensor<f32>
    %chosen = "tf.IfRegion"(%p) ({
      %twice = "tf.Mul"(%x, %two) : (tensor<f32>, tensor<f32>) -> tensor<f32>
      "tf.Yield"(%twice) : (tensor<f32>) -> ()
    }, {
      "tf.Yield"(%x) : (tensor<f32>) -> ()
    }) {is_stateless = true} : (tensor<i1>) -> tensor<f32>
    tf_device.return %chosen : tensor<f32>
  }) : () -> tensor<f32>
  %y = "tf.Abs"(%placed) : (tensor<f32>) -> tensor<f32>
  return %y : tensor<f32>
}
