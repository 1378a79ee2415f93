module attributes {tf.versions = {producer = 1 : i32}} {
  func.func @main(%arg0: tensor<f32> {tf._a = 1 : i64} loc("arg"), %arg1: tensor<i1> loc("p"("f.py":1:2)), %arg2: tensor<i32> loc("i")) -> (tensor<f32> {tf._r}) attributes {tf._a = #tf_type.func<@"g h", {s = #tf_type.shape<?x2>}>} {
    %0 = tf_executor.graph {
      %outputs, %control = tf_executor.island wraps "tf.Neg"(%arg0) {"a b" = [1, 2.000000e+00, 3.000000e+00 : f32, {z = 1 : i64}], device = ""} : (tensor<f32>) -> tensor<f32> loc(fused["Neg:", callsite("n"("m.py":3:1) at callsite("m.py":20:1 at "m.py":30:1))])
      %control_0 = tf_executor.island(%control) wraps "tf.NoOp"() : () -> () loc(fused<{a = ["x"]}>["NoOp:", "k"("m.py":5:1)])
      %falseOutput, %trueOutput, %control_1 = tf_executor.Switch %outputs, %arg1, %control : tensor<f32> {T = f32} loc("s")
      %falseOutput_2, %trueOutput_3, %control_4 = tf_executor.Switch %outputs, %arg1, %control : (tensor<f32>, tensor<i1>, !tf_executor.control) -> (tensor<*xf32>, tensor<*xf32>, !tf_executor.control) {T = f32} loc("s")
      %outputs_5:2, %control_6 = tf_executor._SwitchN %outputs, %arg2 of 2 (%control) : tensor<f32> {T = f32} loc("sn")
      %outputs_7, %control_8 = tf_executor._SwitchN %outputs, %arg2 of 1 : tensor<f32> loc("sn")
      %output, %token, %control_9 = tf_executor.NextIteration.Source : tensor<f32> {T = f32} loc("src")
      %output_10, %value_index, %control_11 = tf_executor.Merge %falseOutput, %trueOutput, %control : tensor<f32> {N = 2 : i64} loc("m")
      %output_12, %value_index_13, %control_14 = tf_executor.Merge %falseOutput, %trueOutput, %output, %control : (tensor<f32>, tensor<f32>, tensor<f32>, !tf_executor.control) -> (tensor<f32>, tensor<i32>, !tf_executor.control) {N = 2 : i64} loc("m")
      %output_15, %control_16 = tf_executor.Enter %outputs, %control frame "f\22\C3\A9" parallel_iterations 3 constant  : tensor<f32> {T = f32} loc("e")
      %output_17, %control_18 = tf_executor.Enter %outputs, %control frame "f" : (tensor<f32>, !tf_executor.control) -> (tensor<*xf32>, !tf_executor.control) loc("e")
      %output_19, %control_20 = tf_executor.Exit %outputs, %control : tensor<f32> {T = f32} loc("x")
      %output_21, %control_22 = tf_executor.LoopCond %arg1, %control : tensor<i1> {a} loc("l")
      %output_23, %control_24 = tf_executor.LoopCond %arg1, %control : (tensor<i1>, !tf_executor.control) -> (tensor<*xi1>, !tf_executor.control) loc("l")
      tf_executor.NextIteration.Sink[%token] %outputs, %control : tensor<f32> {T = f32} loc("src")
      %1 = tf_executor.ControlTrigger %control, %control_0 {a} loc("t")
      %2 = tf_executor.ControlTrigger  {a} loc("t")
      %3 = tf_executor.ControlTrigger  loc("t")
      %outputs_25:2, %control_26 = tf_executor.island(%control) {
        %cst = "tf.Const"() <{value = dense<1.000000e+00> : tensor<f32>}> : () -> tensor<f32> loc("c1")
        %4:2 = "tf.IdentityN"(%cst, %cst) : (tensor<f32>, tensor<f32>) -> (tensor<f32>, tensor<f32>) loc(fused<{a = ["x"]}>[unknown])
        %5 = "tf.IfRegion"(%arg1) <{is_stateless = true}> ({
          %cst_29 = "tf.Const"() <{value = dense<1.000000e+00> : tensor<f32>}> : () -> tensor<f32> loc("c1")
          "tf.Yield"(%cst_29) : (tensor<f32>) -> () loc("y1")
        }, {
          "tf.Yield"(%cst) : (tensor<f32>) -> () loc("y2")
        }) : (tensor<i1>) -> tensor<f32> loc("if")
        %6 = "tf.WhileRegion"(%cst) <{is_stateless = true}> ({
        ^bb0(%arg3: tensor<f32> loc("q")):
          "tf.Yield"(%arg1) : (tensor<i1>) -> () loc("y1")
        }, {
        ^bb0(%arg3: tensor<f32> loc("q2")):
          "tf.Yield"(%arg3) : (tensor<f32>) -> () loc("y2")
        }) : (tensor<f32>) -> tensor<f32> loc("if")
        tf_executor.yield %cst, %4#1 : tensor<f32>, tensor<f32> {k} loc("y")
      } {a} loc("isl")
      %control_27 = tf_executor.island {
        tf_executor.yield loc("yy")
      } loc("isl2")
      %control_28 = tf_executor.island {
        "tf.NoOp"() : () -> () loc("in")
        tf_executor.yield loc("yy")
      } loc("isl2")
      tf_executor.fetch %outputs, %control : tensor<f32>, !tf_executor.control loc("fetch")
    } loc("graph")
    return %0 : tensor<f32> loc("ret")
  } loc("fn")
  func.func private @"g h"() {
    tf_executor.graph {
      tf_executor.fetch loc(unknown)
    } loc(unknown)
    return loc(unknown)
  } loc(unknown)
  func.func private @decl(tensor<f32> {a.b}, i32) -> (tensor<f32>, i32) loc(unknown)
  func.func @flat(%arg0: tensor<f32> loc(unknown), %arg1: i32 loc(unknown)) {
    %0:2 = call @decl(%arg0, %arg1) {k} : (tensor<f32>, i32) -> (tensor<f32>, i32) loc(unknown)
    %cst = "tf.Const"() <{value = dense<1.000000e+00> : tensor<f32>}> : () -> tensor<f32> loc("c1")
    %cst_0 = "tf.Const"() <{value = dense<2.000000e+00> : tensor<f32>}> : () -> tensor<f32> loc("c1")
    %cst_1 = arith.constant dense<1> : tensor<i32> loc(unknown)
    %1 = "tf_device.launch"() <{device = "x"}> ({
      tf_device.return %cst : tensor<f32> loc(unknown)
    }) : () -> tensor<f32> loc(unknown)
    return loc(unknown)
  } loc(unknown)
} loc("mod")