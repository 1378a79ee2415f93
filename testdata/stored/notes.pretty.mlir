module attributes {tf.versions = {bad_consumers = [], min_consumer = 0 : i32, producer = 0 : i32}} {
  func.func @main() {
    tf_executor.graph {
      %output, %token, %control = tf_executor.NextIteration.Source : tensor<*x!tf_type.f32ref> {T = f32, device = ""} loc(fused<{ref = false}>["NextIteration:", "next"])
      %outputs, %control_0 = tf_executor.island wraps "tf.Placeholder"() {device = "", shape = #tf_type.shape<?>} : () -> tensor<?xf32> loc(fused<{moved = 1 : i64, originals = {shape = ":\14\12\12\08\FF\FF\FF\FF\FF\FF\FF\FF\FF\01\12\05batch"}}>["Placeholder:", "x"])
      %outputs_1, %control_2 = tf_executor.island wraps "tf.Const"() <{value = dense<1.000000e+00> : tensor<3xf32>}> {device = ""} : () -> tensor<3xf32> loc(fused<{encodings = {value = "list"}, moved = 1 : i64, rest = ":\02\08\03"}>["Const:", "ones"])
      %outputs_3, %control_4 = tf_executor.island(%control_2) wraps "tf.Neg"(%outputs) {_class = ["loc:@gone"], device = ""} : (tensor<?xf32>) -> tensor<*xf32> loc(fused<{control_order = [0, 0], hints = [#tf_type.shape<2>], respelt = [0], stale_class}>["Neg:", "early", "late"])
      %outputs_5, %control_6 = tf_executor.island wraps "tf.Const"() <{value = dense<[5, 6, 6, 6]> : tensor<4xi32>}> {device = ""} : () -> tensor<4xi32> loc(fused<{encodings = {value = 2 : i64}}>["Const:", "sizes"])
      %outputs_7, %control_8 = tf_executor.island wraps "tf.Const"() <{value = dense<7> : tensor<i32>}> {device = ""} : () -> tensor<i32> loc(fused<{encodings = {value = "content"}}>["Const:", "seven"])
      %outputs_9, %control_10 = tf_executor.island wraps "tf.LeakyRelu"(%outputs) <{alpha = 2.000000e-01 : f32}> {device = ""} : (tensor<?xf32>) -> tensor<*xf32> loc(fused<{omitted = ["alpha"], verbatim}>["LeakyRelu:", "not legal"])
      %outputs_11, %control_12 = tf_executor.island wraps "tf.VariableV2"() <{container = "", shape = #tf_type.shape<>, shared_name = ""}> {device = ""} : () -> tensor<!tf_type.f32ref> loc(fused<{omitted = ["container", "shared_name"]}>["VariableV2:", "v"])
      %output_13, %control_14 = tf_executor.Enter %outputs_11 frame "f" : (tensor<!tf_type.f32ref>) -> (tensor<*x!tf_type.f32ref>, !tf_executor.control) {T = f32, device = ""} loc(fused<{omitted = ["is_constant", "parallel_iterations"]}>["RefEnter:", "enter"])
      %output_15, %value_index, %control_16 = tf_executor.Merge %output_13, %output : (tensor<*x!tf_type.f32ref>, tensor<*x!tf_type.f32ref>) -> (tensor<*xf32>, tensor<*xi32>, !tf_executor.control) {N = 2 : i64, T = f32, device = ""} loc(fused["Merge:", "merge"])
      tf_executor.NextIteration.Sink[%token] %output_13 : tensor<*x!tf_type.f32ref> {T = f32, device = ""} loc(fused<{ref = false}>["NextIteration:", "next"])
      %outputs_17, %control_18 = tf_executor.island wraps "tf.LegacyCall"(%outputs) <{_disable_call_shape_inference = false, f = @main_1}> {device = ""} : (tensor<?xf32>) -> tensor<*xf32> loc(fused<{omitted = ["_disable_call_shape_inference"]}>["main:", "call"])
      tf_executor.fetch loc(unknown)
    } loc(unknown)
    return loc(unknown)
  } loc(unknown)
  func.func private @main_1(%arg0: tensor<*xf32> loc("a")) -> tensor<*xf32> attributes {tf._original_func_name = "main"} {
    %0 = tf_executor.graph {
      %outputs, %control = tf_executor.island wraps "tf.Neg"(%arg0) {device = ""} : (tensor<*xf32>) -> tensor<*xf32> loc(fused["Neg:", "neg@main"])
      %control_0 = tf_executor.island wraps "tf.NoOp"() {device = ""} : () -> () loc(fused<{control_order = [-1]}>["NoOp:", "idle@main"])
      tf_executor.fetch %outputs, %control, %control_0 : tensor<*xf32>, !tf_executor.control, !tf_executor.control loc(unknown)
    } loc(unknown)
    return %0 : tensor<*xf32> loc(unknown)
  } loc(fused<{control_outputs = ["done", "unlisted"], name = "main", omitted = ["_original_func_name"], outputs = ["negated"], rest = "\0A\0A2\08Negates.", unlisted = 1 : i64}>[unknown])
  func.func private @broken() {
    tf_executor.graph {
      tf_executor.fetch loc(unknown)
    } loc(unknown)
    return loc(unknown)
  } loc(fused<{shelved = "\0A\0F\0A\06broken\1A\05\0A\01y\18\01\1A\1C\0A\03neg\12\03Neg\1A\07nothing*\07\0A\01T\12\020\01\22\0C\0A\01y\12\07neg:y:0"}>[unknown])
} loc(fused<{fingerprint = 109850458865674 : i64, graphferry = 1 : i64, omitted = ["versions"]}>[unknown])
