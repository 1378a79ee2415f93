module attributes {tf.versions = {bad_consumers = [], min_consumer = 0 : i32, producer = 2129 : i32}} {
  func.func @main(%arg0: tensor<2xf32> loc(unknown), %arg1: tensor<i32> loc(unknown), %arg2: tensor<i1> loc(unknown)) -> tensor<2xf32> attributes {tf.entry_function = {control_outputs = "", inputs = "x,n,p", outputs = "y"}} {
    %cst = "tf.Const"() <{value = dense<0> : tensor<i32>}> : () -> tensor<i32> loc(fused["Const:", "zero"])
    %0:4 = "tf.While"(%cst, %arg0, %arg1, %arg2) <{body = @loop_body, cond = @loop_cond, is_stateless = false, parallel_iterations = 10 : i64, shape_invariant}> : (tensor<i32>, tensor<2xf32>, tensor<i32>, tensor<i1>) -> (tensor<i32>, tensor<2xf32>, tensor<i32>, tensor<i1>) loc(fused<{omitted = ["parallel_iterations"], originals = {output_shapes = "\0A\10:\02\18\01:\02\18\01:\02\18\01:\02\18\01"}}>["While:", "loop/While"])
    %1 = "tf.Identity"(%0#1) : (tensor<2xf32>) -> tensor<2xf32> loc(fused["Identity:", "loop/exit"])
    %2 = "tf.Identity"(%1) : (tensor<2xf32>) -> tensor<2xf32> loc(fused["Identity:", "y"])
    return %2 : tensor<2xf32> loc(unknown)
  } loc(unknown)
  func.func private @loop_cond_false(%arg0: tensor<2xf32> loc(fused<{omitted = ["_output_shapes"]}>["input"])) -> tensor<2xf32> {
    return %arg0 : tensor<2xf32> loc(unknown)
  } loc(fused<{outputs = ["output"]}>[unknown])
  func.func private @loop_cond_true(%arg0: tensor<2xf32> loc(fused<{omitted = ["_output_shapes"]}>["input"])) -> tensor<2xf32> {
    %0 = "tf.Neg"(%arg0) : (tensor<2xf32>) -> tensor<2xf32> loc(fused["Neg:", "loop/cond/neg@loop_cond_true"])
    return %0 : tensor<2xf32> loc(unknown)
  } loc(fused<{outputs = ["output"]}>[unknown])
  func.func private @loop_body(%arg0: tensor<i32> loc(fused<{omitted = ["_output_shapes"]}>["input"]), %arg1: tensor<2xf32> loc(fused<{omitted = ["_output_shapes"]}>["input_1"]), %arg2: tensor<i32> loc(fused<{omitted = ["_output_shapes"]}>["input_2"]), %arg3: tensor<i1> loc(fused<{omitted = ["_output_shapes"]}>["input_3"])) -> (tensor<i32>, tensor<2xf32>, tensor<i32>, tensor<i1>) attributes {tf.signature.is_stateful} {
    %0 = "tf.Identity"(%arg0) : (tensor<i32>) -> tensor<i32> loc(fused["Identity:", "loop/pivot@loop_body"])
    %cst = "tf.Const"() <{value = dense<1> : tensor<i32>}> : () -> tensor<i32> loc(fused["Const:", "loop/one@loop_body"])
    %1 = "tf.AddV2"(%0, %cst) : (tensor<i32>, tensor<i32>) -> tensor<i32> loc(fused["AddV2:", "loop/sum@loop_body"])
    %2 = "tf.If"(%arg3, %arg1) <{else_branch = @loop_cond_false, is_stateless = false, then_branch = @loop_cond_true}> : (tensor<i1>, tensor<2xf32>) -> tensor<2xf32> loc(fused<{omitted = ["output_shapes"], originals = {output_shapes = "\0A\00"}}>["If:", "loop/cond/merge_if@loop_body"])
    %3 = "tf.Identity"(%2) : (tensor<2xf32>) -> tensor<2xf32> loc(fused["Identity:", "loop/cond/merge@loop_body"])
    return %1, %3, %arg2, %arg3 : tensor<i32>, tensor<2xf32>, tensor<i32>, tensor<i1> loc(unknown)
  } loc(fused<{outputs = ["output", "output_1", "output_2", "output_3"]}>[unknown])
  func.func private @loop_cond(%arg0: tensor<i32> loc(fused<{omitted = ["_output_shapes"]}>["input"]), %arg1: tensor<2xf32> loc(fused<{omitted = ["_output_shapes"]}>["input_1"]), %arg2: tensor<i32> loc(fused<{omitted = ["_output_shapes"]}>["input_2"]), %arg3: tensor<i1> loc(fused<{omitted = ["_output_shapes"]}>["input_3"])) -> tensor<i1> {
    %0 = "tf.Less"(%arg0, %arg2) : (tensor<i32>, tensor<i32>) -> tensor<i1> loc(fused["Less:", "loop/less@loop_cond"])
    return %0 : tensor<i1> loc(unknown)
  } loc(fused<{outputs = ["output"]}>[unknown])
} loc(fused<{graphferry = 1 : i64}>[unknown])