module attributes {tf.versions = {bad_consumers = [], min_consumer = 0 : i32, producer = 2129 : i32}} {
  func.func @main(%arg0: tensor<3xi32>) -> tensor<*xi32> attributes {_xla_compile_device_type = "CPU", allow_soft_placement = true, tf.entry_function = {control_outputs = "", inputs = "a", outputs = "b"}} {
    %0 = tf_executor.graph {
      %outputs, %control = tf_executor.island wraps "tf.Neg"(%arg0) {device = ""} : (tensor<3xi32>) -> tensor<*xi32>
      tf_executor.fetch %outputs : tensor<*xi32>
    }
    return %0 : tensor<*xi32>
  }
}
