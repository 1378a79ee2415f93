// Export reads an island that only wraps an op by a shorter way. Bytecode never takes that way.
// RUN: graphferry export %s > %t.pbtxt
// RUN: graphferry import %s --format mlirbc | graphferry export - | diff - %t.pbtxt
// RUN: graphferry import %s --pretty | graphferry export - | diff - %t.pbtxt
// RUN: tr -d '\n' < %t.pbtxt | FileCheck %s
// CHECK: name: "after" op: "Sub" input: "pair:1" input: "pair" input: "^first"

// RUN: sed 's/"tf_executor.yield"() : () -> ()/&}) : () -> !tf_executor.control %%x, %%y = "tf.Neg"(%%a) : (tensor<2xf32>) -> (tensor<2xf32>, !tf_executor.control) %%z = "tf_executor.island"() ({ &/' %s \
// RUN:   | %exits 2 graphferry export - 2>&1 | FileCheck %s --check-prefix=BARE
// BARE: op 'tf.Neg': it cannot be directly inside a tf_executor.graph

func.func @main(%a: tensor<2xf32>) -> tensor<f32> {
  %0 = "tf_executor.graph"() ({
    %first = "tf_executor.island"() ({
      "tf.NoOp"() : () -> () loc("first")
      "tf_executor.yield"() : () -> ()
    }) : () -> !tf_executor.control
    %swapped:3 = "tf_executor.island"() ({
      %r:2 = "tf.Unpack"(%a) : (tensor<2xf32>) -> (tensor<f32>, tensor<f32>) loc("pair")
      "tf_executor.yield"(%r#1, %r#0) : (tensor<f32>, tensor<f32>) -> ()
    }) : () -> (tensor<f32>, tensor<f32>, !tf_executor.control)
    %after:2 = "tf_executor.island"(%first) ({
      %r = "tf.Sub"(%swapped#0, %swapped#1) : (tensor<f32>, tensor<f32>) -> tensor<f32> loc("after")
      "tf_executor.yield"(%r) : (tensor<f32>) -> ()
    }) : (!tf_executor.control) -> (tensor<f32>, !tf_executor.control)
    "tf_executor.fetch"(%after#0) : (tensor<f32>) -> ()
  }) : () -> tensor<f32>
  return %0 : tensor<f32>
}
