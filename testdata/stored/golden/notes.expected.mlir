module attributes {tf.versions = {bad_consumers = [], min_consumer = 0 : i32, producer = 0 : i32}} {
  func.func @main() {
    "tf_executor.graph"() ({
      %0:3 = "tf_executor.NextIteration.Source"() {T = f32, device = ""} : () -> (tensor<*x!tf_type.f32ref>, !tf_executor.token, !tf_executor.control) loc(fused<{ref = false}>["NextIteration:", "next"])
      %1:2 = "tf_executor.island"() ({
        %r = "tf.Placeholder"() {device = "", shape = #tf_type.shape<?>} : () -> tensor<?xf32> loc(fused<{moved = 1 : i64, originals = {shape = ":\14\12\12\08\FF\FF\FF\FF\FF\FF\FF\FF\FF\01\12\05batch"}}>["Placeholder:", "x"])
        "tf_executor.yield"(%r) : (tensor<?xf32>) -> ()
      }) : () -> (tensor<?xf32>, !tf_executor.control)
      %2:2 = "tf_executor.island"() ({
        %r = "tf.Const"() {device = "", value = dense<1.000000e+00> : tensor<3xf32>} : () -> tensor<3xf32> loc(fused<{encodings = {value = "list"}, moved = 1 : i64, rest = ":\02\08\03"}>["Const:", "ones"])
        "tf_executor.yield"(%r) : (tensor<3xf32>) -> ()
      }) : () -> (tensor<3xf32>, !tf_executor.control)
      %3:2 = "tf_executor.island"(%2#1) ({
        %r = "tf.Neg"(%1#0) {_class = ["loc:@gone"], device = ""} : (tensor<?xf32>) -> tensor<*xf32> loc(fused<{control_order = [0, 0], hints = [#tf_type.shape<2>], respelt = [0], stale_class}>["Neg:", "early", "late"])
        "tf_executor.yield"(%r) : (tensor<*xf32>) -> ()
      }) : (!tf_executor.control) -> (tensor<*xf32>, !tf_executor.control)
      %4:2 = "tf_executor.island"() ({
        %r = "tf.Const"() {device = "", value = dense<[5, 6, 6, 6]> : tensor<4xi32>} : () -> tensor<4xi32> loc(fused<{encodings = {value = 2 : i64}}>["Const:", "sizes"])
        "tf_executor.yield"(%r) : (tensor<4xi32>) -> ()
      }) : () -> (tensor<4xi32>, !tf_executor.control)
      %5:2 = "tf_executor.island"() ({
        %r = "tf.Const"() {device = "", value = dense<7> : tensor<i32>} : () -> tensor<i32> loc(fused<{encodings = {value = "content"}}>["Const:", "seven"])
        "tf_executor.yield"(%r) : (tensor<i32>) -> ()
      }) : () -> (tensor<i32>, !tf_executor.control)
      %6:2 = "tf_executor.island"() ({
        %r = "tf.LeakyRelu"(%1#0) {alpha = 2.000000e-01 : f32, device = ""} : (tensor<?xf32>) -> tensor<*xf32> loc(fused<{omitted = ["alpha"], verbatim}>["LeakyRelu:", "not legal"])
        "tf_executor.yield"(%r) : (tensor<*xf32>) -> ()
      }) : () -> (tensor<*xf32>, !tf_executor.control)
      %7:2 = "tf_executor.island"() ({
        %r = "tf.VariableV2"() {container = "", device = "", shape = #tf_type.shape<>, shared_name = ""} : () -> tensor<!tf_type.f32ref> loc(fused<{omitted = ["container", "shared_name"]}>["VariableV2:", "v"])
        "tf_executor.yield"(%r) : (tensor<!tf_type.f32ref>) -> ()
      }) : () -> (tensor<!tf_type.f32ref>, !tf_executor.control)
      %8:2 = "tf_executor.Enter"(%7#0) {T = f32, device = "", frame_name = "f", is_constant = false, parallel_iterations = 10 : i64} : (tensor<!tf_type.f32ref>) -> (tensor<*x!tf_type.f32ref>, !tf_executor.control) loc(fused<{omitted = ["is_constant", "parallel_iterations"]}>["RefEnter:", "enter"])
      %9:3 = "tf_executor.Merge"(%8#0, %0#0) {N = 2 : i64, T = f32, device = ""} : (tensor<*x!tf_type.f32ref>, tensor<*x!tf_type.f32ref>) -> (tensor<*xf32>, tensor<*xi32>, !tf_executor.control) loc(fused["Merge:", "merge"])
      "tf_executor.NextIteration.Sink"(%0#1, %8#0) {T = f32, device = ""} : (!tf_executor.token, tensor<*x!tf_type.f32ref>) -> () loc(fused<{ref = false}>["NextIteration:", "next"])
      %10:2 = "tf_executor.island"() ({
        %r = "tf.LegacyCall"(%1#0) {_disable_call_shape_inference = false, device = "", f = @main_1} : (tensor<?xf32>) -> tensor<*xf32> loc(fused<{omitted = ["_disable_call_shape_inference"]}>["main:", "call"])
        "tf_executor.yield"(%r) : (tensor<*xf32>) -> ()
      }) : () -> (tensor<*xf32>, !tf_executor.control)
      "tf_executor.fetch"() : () -> ()
    }) : () -> ()
    return
  }
  func.func private @main_1(%arg0: tensor<*xf32> loc("a")) -> tensor<*xf32> attributes {tf._original_func_name = "main"} {
    %0 = "tf_executor.graph"() ({
      %1:2 = "tf_executor.island"() ({
        %r = "tf.Neg"(%arg0) {device = ""} : (tensor<*xf32>) -> tensor<*xf32> loc(fused["Neg:", "neg@main"])
        "tf_executor.yield"(%r) : (tensor<*xf32>) -> ()
      }) : () -> (tensor<*xf32>, !tf_executor.control)
      %2 = "tf_executor.island"() ({
        "tf.NoOp"() {device = ""} : () -> () loc(fused<{control_order = [-1]}>["NoOp:", "idle@main"])
        "tf_executor.yield"() : () -> ()
      }) : () -> !tf_executor.control
      "tf_executor.fetch"(%1#0, %1#1, %2) : (tensor<*xf32>, !tf_executor.control, !tf_executor.control) -> ()
    }) : () -> tensor<*xf32>
    return %0 : tensor<*xf32>
  } loc(fused<{control_outputs = ["done", "unlisted"], name = "main", omitted = ["_original_func_name"], outputs = ["negated"], rest = "\0A\0A2\08Negates.", unlisted = 1 : i64}>[unknown])
  func.func private @broken() {
    "tf_executor.graph"() ({
      "tf_executor.fetch"() : () -> ()
    }) : () -> ()
    return
  } loc(fused<{shelved = "\0A\0F\0A\06broken\1A\05\0A\01y\18\01\1A\1C\0A\03neg\12\03Neg\1A\07nothing*\07\0A\01T\12\020\01\22\0C\0A\01y\12\07neg:y:0"}>[unknown])
} loc(fused<{fingerprint = 109850458865674 : i64, graphferry = 1 : i64, omitted = ["versions"]}>[unknown])
