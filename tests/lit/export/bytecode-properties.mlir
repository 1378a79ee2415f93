// The newest bytecode keeps properties apart, where MLIR's C API does not list them.
// RUN: mlir-opt --allow-unregistered-dialect --emit-bytecode %s -o %t.mlirbc
// RUN: graphferry export %t.mlirbc | FileCheck %s

// CHECK: key: "alpha"
// CHECK-NEXT: value {
// CHECK-NEXT: f: 0.75
func.func @main(%x: tensor<f32>) -> tensor<f32> {
  %y = "tf.LeakyRelu"(%x) <{alpha = 0.75 : f32}> : (tensor<f32>) -> tensor<f32>
  return %y : tensor<f32>
}
