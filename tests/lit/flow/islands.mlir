// An island's ops wait for its operands and keep their order, and its users wait for them all.
// RUN: graphferry export %s | graphferry import - --pretty | FileCheck %s
// RUN: graphferry-translate -mlir-to-graphdef %s | FileCheck %s --check-prefix=TRANSLATE
// TRANSLATE: op: "Identity"

// CHECK: %[[FIRST:.*]] = tf_executor.island wraps "tf.AssignVariableOp"{{.*}}"first"
// CHECK-NEXT: %[[NEG:.*]], %{{.*}} = tf_executor.island(%[[FIRST]]) wraps "tf.Neg"
// CHECK-NEXT: %[[SECOND:.*]] = tf_executor.island wraps "tf.AssignVariableOp"(%{{.*}}, %[[NEG]])
// CHECK-NEXT: %[[THIRD:.*]] = tf_executor.island(%[[SECOND]]) wraps "tf.AssignAddVariableOp"
// CHECK-NEXT: %[[LATE:.*]], %{{.*}} = tf_executor.island(%[[THIRD]]) wraps "tf.Identity"(%[[NEG]])
// CHECK-NEXT: "tf.Abs"(%[[LATE]])
!variable = tensor<!tf_type.resource<tensor<f32>>>
func.func @main(%v: !variable, %x: tensor<f32>) -> tensor<f32> {
  %result = tf_executor.graph {
    %first = tf_executor.island wraps "tf.AssignVariableOp"(%v, %x) : (!variable, tensor<f32>) -> () loc("first")
    %several:2 = tf_executor.island(%first) {
      %neg = "tf.Neg"(%x) : (tensor<f32>) -> tensor<f32>
      "tf.AssignVariableOp"(%v, %neg) : (!variable, tensor<f32>) -> ()
      "tf.AssignAddVariableOp"(%v, %x) : (!variable, tensor<f32>) -> ()
      tf_executor.yield %neg : tensor<f32>
    }
    %y:2 = tf_executor.island wraps "tf.Abs"(%several#0) : (tensor<f32>) -> tensor<f32>
    tf_executor.fetch %y#0 : tensor<f32>
  }
  return %result : tensor<f32>
}
