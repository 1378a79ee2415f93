// A flat function as a pass pipeline leaves it: no names, a call, and effects in order.
!variable = tensor<!tf_type.resource<tensor<f32>>>
func.func @main(%x: tensor<f32>) -> tensor<f32>
    attributes {tf.entry_function = {inputs = "x", outputs = "y"}} {
  %v = "tf.VarHandleOp"() {container = "", shared_name = "total"} : () -> !variable
  "tf.AssignVariableOp"(%v, %x) : (!variable, tensor<f32>) -> ()
  call @count(%v) : (!variable) -> ()
  %y = "tf.ReadVariableOp"(%v) : (!variable) -> tensor<f32>
  return %y : tensor<f32>
}

func.func private @count(%v: !variable) {
  %one = arith.constant dense<1.0> : tensor<f32>
  "tf.AssignAddVariableOp"(%v, %one) : (!variable, tensor<f32>) -> ()
  return
}
