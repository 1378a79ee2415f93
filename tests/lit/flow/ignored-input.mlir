// Grappler would take the path through an ignored input for the control edge, and then drop both.
// RUN: graphferry export %s --format pbtxt | FileCheck %s

// CHECK: op: "If"
// CHECK-NEXT: input: "p"
// CHECK-NEXT: input: "v"
// CHECK-NEXT: input: "read"
// CHECK-NEXT: input: "{{.*}}FakeParam"
// CHECK-NEXT: input: "^read"
func.func @main(%p: tensor<i1>, %v: tensor<*x!tf_type.resource>) -> tensor<f32>
    attributes {tf.entry_function = {inputs = "p,v", outputs = "y"}} {
  %0 = "tf.ReadVariableOp"(%v) : (tensor<*x!tf_type.resource>) -> tensor<f32> loc("read")
  %1 = "tf.If"(%p, %v, %0, %0) {then_branch = @outer, else_branch = @outer, is_stateless = false}
      : (tensor<i1>, tensor<*x!tf_type.resource>, tensor<f32>, tensor<f32>) -> tensor<f32>
  return %1 : tensor<f32>
}

func.func private @outer(%v: tensor<*x!tf_type.resource>, %used: tensor<f32>, %ignored: tensor<f32>) -> tensor<f32> {
  %p = "tf.VarIsInitializedOp"(%v) : (tensor<*x!tf_type.resource>) -> tensor<i1>
  %0 = "tf.If"(%p, %v, %used, %ignored) {then_branch = @inner, else_branch = @inner, is_stateless = false}
      : (tensor<i1>, tensor<*x!tf_type.resource>, tensor<f32>, tensor<f32>) -> tensor<f32>
  return %0 : tensor<f32>
}

func.func private @inner(%v: tensor<*x!tf_type.resource>, %used: tensor<f32>, %ignored: tensor<f32>) -> tensor<f32> {
  "tf.AssignVariableOp"(%v, %used) : (tensor<*x!tf_type.resource>, tensor<f32>) -> ()
  return %used : tensor<f32>
}
