// TensorFlow's import of an object graph casts each handle like this.
module attributes {tf_saved_model.semantics} {
  "tf_saved_model.global_tensor"() {is_mutable, sym_name = "total", type = tensor<2x2xf32>, value = dense<1.0> : tensor<2x2xf32>} : () -> ()
  func.func @add(%x: tensor<2x2xf32> {tf_saved_model.index_path = ["x"]},
                 %total: tensor<!tf_type.resource<tensor<2x2xf32>>> {tf_saved_model.bound_input = @total})
      -> (tensor<2x2xf32> {tf_saved_model.index_path = ["q"]})
      attributes {tf_saved_model.exported_names = ["serving_default"]} {
    %handle = "tf.Cast"(%total) : (tensor<!tf_type.resource<tensor<2x2xf32>>>) -> tensor<!tf_type.resource>
    "tf.AssignAddVariableOp"(%handle, %x) : (tensor<!tf_type.resource>, tensor<2x2xf32>) -> ()
    %sum = "tf.ReadVariableOp"(%handle) : (tensor<!tf_type.resource>) -> tensor<2x2xf32>
    %factors:2 = "tf.Qr"(%sum) : (tensor<2x2xf32>) -> (tensor<2x2xf32>, tensor<2x2xf32>) loc("factors")
    return %factors#0 : tensor<2x2xf32>
  }
}
