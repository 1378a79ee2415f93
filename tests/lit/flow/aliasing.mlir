// An argument of @main finds the result that it aliases again, wherever that now stands.
// RUN: graphferry export %s -o %t.pb
// RUN: graphferry import %t.pb --inputs x --outputs p,q | FileCheck %s -DINDEX=1
// RUN: graphferry import %t.pb --inputs x --outputs q:0,p | FileCheck %s -DINDEX=0
// RUN: graphferry import %t.pb --inputs x --outputs p | FileCheck %s --check-prefix=GONE --implicit-check-not=aliasing

// CHECK: @main(%arg0: tensor<3xf32> {tf.aliasing_output = [[INDEX]] : i64}
// GONE: @main
func.func @main(%x: tensor<3xf32> {tf.aliasing_output = 1 : i64}) -> (tensor<3xf32>, tensor<3xf32>)
    attributes {tf.entry_function = {inputs = "x", outputs = "p,q"}} {
  %p = "tf.Neg"(%x) : (tensor<3xf32>) -> tensor<3xf32>
  %q = "tf.Abs"(%x) : (tensor<3xf32>) -> tensor<3xf32>
  return %p, %q : tensor<3xf32>, tensor<3xf32>
}
