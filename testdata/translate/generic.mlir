"builtin.module"() ({
  "func.func"() <{function_type = () -> (), sym_name = "main"}> ({
    "tf_executor.graph"() ({
      %3:2 = "tf_executor.island"() ({
        %15 = "tf.Const"() <{value = dense<1> : tensor<i32>}> {device = ""} : () -> tensor<i32> loc(fused["Const:", "axis"])
        "tf_executor.yield"(%15) : (tensor<i32>) -> () loc(fused["Const:", "axis"])
      }) : () -> (tensor<i32>, !tf_executor.control) loc(fused["Const:", "axis"])
      %4 = "tf_executor.island"() ({
        "tf.NoOp"() {device = ""} : () -> () loc(fused["NoOp:", "log"])
        "tf_executor.yield"() : () -> () loc(fused["NoOp:", "log"])
      }) : () -> !tf_executor.control loc(fused["NoOp:", "log"])
      %5:2 = "tf_executor.island"() ({
        %14 = "tf.Placeholder"() {device = "", shape = #tf_type.shape<?x4>} : () -> tensor<?x4xf32> loc(fused["Placeholder:", "x"])
        "tf_executor.yield"(%14) : (tensor<?x4xf32>) -> () loc(fused["Placeholder:", "x"])
      }) : () -> (tensor<?x4xf32>, !tf_executor.control) loc(fused["Placeholder:", "x"])
      %6:3 = "tf_executor.island"() ({
        %13:2 = "tf.Split"(%3#0, %5#0) {device = ""} : (tensor<i32>, tensor<?x4xf32>) -> (tensor<*xf32>, tensor<*xf32>) loc(fused["Split:", "halves"])
        "tf_executor.yield"(%13#0, %13#1) : (tensor<*xf32>, tensor<*xf32>) -> () loc(fused["Split:", "halves"])
      }) : () -> (tensor<*xf32>, tensor<*xf32>, !tf_executor.control) loc(fused["Split:", "halves"])
      %7:2 = "tf_executor.island"() ({
        %12 = "tf.LeakyRelu"(%5#0) <{alpha = 2.000000e-01 : f32}> {device = ""} : (tensor<?x4xf32>) -> tensor<*xf32> loc(fused["LeakyRelu:", "unused"])
        "tf_executor.yield"(%12) : (tensor<*xf32>) -> () loc(fused["LeakyRelu:", "unused"])
      }) : () -> (tensor<*xf32>, !tf_executor.control) loc(fused["LeakyRelu:", "unused"])
      %8:2 = "tf_executor.island"(%4) ({
        %11 = "tf.AddV2"(%6#0, %6#1) {device = "/job:w/device:CPU:0"} : (tensor<*xf32>, tensor<*xf32>) -> tensor<*xf32> loc(fused["AddV2:", "sum"])
        "tf_executor.yield"(%11) : (tensor<*xf32>) -> () loc(fused["AddV2:", "sum"])
      }) : (!tf_executor.control) -> (tensor<*xf32>, !tf_executor.control) loc(fused["AddV2:", "sum"])
      %9:2 = "tf_executor.island"() ({
        %10 = "tf.LegacyCall"(%8#0) <{_disable_call_shape_inference = false, f = @twice0}> {device = ""} : (tensor<*xf32>) -> tensor<*xf32> loc(fused["twice:", "y"])
        "tf_executor.yield"(%10) : (tensor<*xf32>) -> () loc(fused["twice:", "y"])
      }) : () -> (tensor<*xf32>, !tf_executor.control) loc(fused["twice:", "y"])
      "tf_executor.fetch"() : () -> () loc(unknown)
    }) : () -> () loc(unknown)
    "func.return"() : () -> () loc(unknown)
  }) : () -> () loc(unknown)
  "func.func"() <{function_type = (tensor<*xf32>) -> tensor<*xf32>, sym_name = "twice0", sym_visibility = "private"}> ({
  ^bb0(%arg0: tensor<*xf32> loc(unknown)):
    %0 = "tf_executor.graph"() ({
      %1:2 = "tf_executor.island"() ({
        %2 = "tf.AddV2"(%arg0, %arg0) {device = ""} : (tensor<*xf32>, tensor<*xf32>) -> tensor<*xf32> loc(fused["AddV2:", "add@twice"])
        "tf_executor.yield"(%2) : (tensor<*xf32>) -> () loc(fused["AddV2:", "add@twice"])
      }) : () -> (tensor<*xf32>, !tf_executor.control) loc(fused["AddV2:", "add@twice"])
      "tf_executor.fetch"(%1#0) : (tensor<*xf32>) -> () loc(unknown)
    }) : () -> tensor<*xf32> loc(unknown)
    "func.return"(%0) : (tensor<*xf32>) -> () loc(unknown)
  }) {tf._original_func_name = "twice"} : () -> () loc(unknown)
}) {tf.versions = {bad_consumers = [], min_consumer = 0 : i32, producer = 2129 : i32}} : () -> () loc(unknown)