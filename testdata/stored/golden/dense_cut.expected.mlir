module attributes {tf.versions = {bad_consumers = [], min_consumer = 0 : i32, producer = 561 : i32}} {
  func.func @main(%arg0: tensor<?x2xf32> loc(unknown)) -> tensor<?x4xf32> attributes {tf.entry_function = {control_outputs = "", inputs = "x", outputs = "y"}} {
    %0 = tf_executor.graph {
      %outputs, %control = tf_executor.island wraps "tf.Const"() <{value = dense<[[0.000000e+00, 1.000000e+00, 2.000000e+00, 3.000000e+00], [4.000000e+00, 5.000000e+00, 6.000000e+00, 7.000000e+00]]> : tensor<2x4xf32>}> {device = ""} : () -> tensor<2x4xf32> loc(fused<{encodings = {value = "list"}}>["Const:", "dense/kernel"])
      %control_0 = tf_executor.island wraps "tf.NoOp"() {device = ""} : () -> () loc(fused["NoOp:", "ready"])
      %outputs_1, %control_2 = tf_executor.island(%control_0) wraps "tf.MatMul"(%arg0, %outputs) <{grad_a = false, grad_b = false, transpose_a = false, transpose_b = false}> {device = "/device:CPU:0"} : (tensor<?x2xf32>, tensor<2x4xf32>) -> tensor<?x4xf32> loc(fused<{omitted = ["transpose_a", "transpose_b", "grad_a", "grad_b"]}>["MatMul:", "dense/MatMul"])
      %outputs_3, %control_4 = tf_executor.island wraps "tf.LegacyCall"(%outputs_1) <{_disable_call_shape_inference = false, f = @activation_17}> {device = ""} : (tensor<?x4xf32>) -> tensor<?x4xf32> loc(fused<{omitted = ["_disable_call_shape_inference"]}>["activation_17:", "dense/activate"])
      %outputs_5, %control_6 = tf_executor.island wraps "tf.Identity"(%outputs_3) {device = ""} : (tensor<?x4xf32>) -> tensor<?x4xf32> loc(fused["Identity:", "y"])
      tf_executor.fetch %outputs_5 : tensor<?x4xf32> loc(unknown)
    } loc(unknown)
    return %0 : tensor<?x4xf32> loc(unknown)
  } loc(unknown)
  func.func private @activation_17(%arg0: tensor<?x4xf32> loc(fused<{omitted = ["_output_shapes"]}>["features"])) -> tensor<?x4xf32> {
    %0 = tf_executor.graph {
      %outputs, %control = tf_executor.island wraps "tf.LeakyRelu"(%arg0) <{alpha = 1.250000e-01 : f32}> {device = ""} : (tensor<?x4xf32>) -> tensor<?x4xf32> loc(fused<{omitted = ["T"]}>["LeakyRelu:", "leak@activation_17"])
      tf_executor.fetch %outputs : tensor<?x4xf32> loc(unknown)
    } loc(unknown)
    return %0 : tensor<?x4xf32> loc(unknown)
  } loc(fused<{outputs = ["activated"]}>[unknown])
} loc(fused<{graphferry = 1 : i64}>[unknown])
