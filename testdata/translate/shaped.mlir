module attributes {tf.versions = {bad_consumers = [], min_consumer = 0 : i32, producer = 2129 : i32}} {
  func.func @main(%arg0: tensor<3x4xf32>) -> tensor<3x2xf32> attributes {tf.entry_function = {control_outputs = "", inputs = "x", outputs = "y"}} {
    %0 = tf_executor.graph {
      %outputs, %control = tf_executor.island wraps "tf.Const"() <{value = dense<1> : tensor<i32>}> {device = ""} : () -> tensor<i32>
      %control_0 = tf_executor.island wraps "tf.NoOp"() {device = ""} : () -> ()
      %outputs_1:2, %control_2 = tf_executor.island wraps "tf.Split"(%outputs, %arg0) {device = ""} : (tensor<i32>, tensor<3x4xf32>) -> (tensor<3x2xf32>, tensor<3x2xf32>)
      %outputs_3, %control_4 = tf_executor.island wraps "tf.LeakyRelu"(%arg0) <{alpha = 2.000000e-01 : f32}> {device = ""} : (tensor<3x4xf32>) -> tensor<3x4xf32>
      %outputs_5, %control_6 = tf_executor.island(%control_0) wraps "tf.AddV2"(%outputs_1#0, %outputs_1#1) {device = "/job:w/device:CPU:0"} : (tensor<3x2xf32>, tensor<3x2xf32>) -> tensor<3x2xf32>
      %outputs_7, %control_8 = tf_executor.island wraps "tf.LegacyCall"(%outputs_5) <{_disable_call_shape_inference = false, f = @twice0}> {device = ""} : (tensor<3x2xf32>) -> tensor<3x2xf32>
      tf_executor.fetch %outputs_7 : tensor<3x2xf32>
    }
    return %0 : tensor<3x2xf32>
  }
  func.func private @twice0(%arg0: tensor<*xf32>) -> tensor<*xf32> {
    %0 = tf_executor.graph {
      %outputs, %control = tf_executor.island wraps "tf.AddV2"(%arg0, %arg0) {device = ""} : (tensor<*xf32>, tensor<*xf32>) -> tensor<*xf32>
      tf_executor.fetch %outputs : tensor<*xf32>
    }
    return %0 : tensor<*xf32>
  }
}
