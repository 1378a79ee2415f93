// Nothing in a branch may run on a FakeParam.
// RUN: graphferry export %s --format pbtxt | FileCheck %s --implicit-check-not=MatMul

// A branch with no results needs an input for its last side effect, or for a guard.
// CHECK: op: "If"
// CHECK-NEXT: input: "p"
// CHECK-NEXT: input: "v"
// CHECK-NEXT: input: "read"
// CHECK: op: "If"
// CHECK-NEXT: input: "p"
// CHECK-NEXT: input: "v"
// CHECK-NEXT: input: "read"

// One branch is also a branch within the other, whose MatMul is dead.
// CHECK: op: "If"
// CHECK-NEXT: input: "p"
// CHECK-NEXT: input: "v"
// CHECK-NEXT: input: "{{.*}}FakeParam"
!variable = tensor<*x!tf_type.resource>
!value = tensor<*xf32>

func.func @main(%p: tensor<i1>, %v: !variable) -> !value
    attributes {tf.entry_function = {inputs = "p,v", outputs = "y"}} {
  %0 = "tf.ReadVariableOp"(%v) : (!variable) -> !value loc("read")
  "tf.If"(%p, %v, %0) {then_branch = @calls, else_branch = @calls, is_stateless = false}
      : (tensor<i1>, !variable, !value) -> ()
  "tf.If"(%p, %v, %0) {then_branch = @guards, else_branch = @guards, is_stateless = false}
      : (tensor<i1>, !variable, !value) -> ()
  %1 = "tf.If"(%p, %v, %0) {then_branch = @nests, else_branch = @reads, is_stateless = false}
      : (tensor<i1>, !variable, !value) -> !value
  return %1 : !value
}

func.func private @calls(%v: !variable, %x: !value) {
  "tf.PartitionedCall"(%v, %x) {f = @writes} : (!variable, !value) -> ()
  return
}

func.func private @writes(%v: !variable, %x: !value) {
  "tf.AssignVariableOp"(%v, %x) : (!variable, !value) -> ()
  return
}

func.func private @guards(%v: !variable, %x: !value) {
  %0 = "tf.EnsureShape"(%x) {shape = #tf_type.shape<2x2>} : (!value) -> tensor<2x2xf32>
  return
}

func.func private @reads(%v: !variable, %ignored: !value) -> !value {
  %0 = "tf.ReadVariableOp"(%v) : (!variable) -> !value
  return %0 : !value
}

func.func private @nests(%v: !variable, %x: !value) -> !value {
  %p = "tf.VarIsInitializedOp"(%v) : (!variable) -> tensor<i1>
  %0 = "tf.MatMul"(%x, %x) : (!value, !value) -> !value
  %1 = "tf.If"(%p, %v, %0) {then_branch = @reads, else_branch = @reads, is_stateless = false}
      : (tensor<i1>, !variable, !value) -> !value
  return %1 : !value
}
