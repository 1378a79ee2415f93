// A scale that would leave float16 weights with no digits stays an op.
// RUN: graphferry import %s --entry scaled --optimize | FileCheck %s --check-prefix=TINY
// TINY: "tf.MatMul"
// TINY: "tf.Mul"
// RUN: sed 's/dense<2.0e-04>/dense<2.0>/' %s | graphferry import - --entry scaled --optimize \
// RUN:   | FileCheck %s --check-prefix=FOLDED --implicit-check-not tf.Mul
// FOLDED: "tf.MatMul"
func.func @scaled(%x: tensor<1x2xf16>) -> tensor<1x2xf16> {
  %weights = "tf.Const"() {value = dense<1.0e-04> : tensor<2x2xf16>} : () -> tensor<2x2xf16>
  %scale = "tf.Const"() {value = dense<2.0e-04> : tensor<f16>} : () -> tensor<f16>
  %0 = "tf.MatMul"(%x, %weights) : (tensor<1x2xf16>, tensor<2x2xf16>) -> tensor<1x2xf16>
  %1 = "tf.Mul"(%0, %scale) : (tensor<1x2xf16>, tensor<f16>) -> tensor<1x2xf16>
  return %1 : tensor<1x2xf16>
}

// TensorFlow rounds a running sum at every step, so the first 1 is lost.
// RUN: graphferry import %s --entry running --optimize | FileCheck %s --check-prefix=SUM
// SUM: dense<[1.000000e+08, 1.000000e+08, 0.000000e+00, 1.000000e+00]>
func.func @running() -> tensor<4xf32> {
  %terms = "tf.Const"() {value = dense<[1.0e+08, 1.0, -1.0e+08, 1.0]> : tensor<4xf32>} : () -> tensor<4xf32>
  %axis = "tf.Const"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
  %0 = "tf.Cumsum"(%terms, %axis) : (tensor<4xf32>, tensor<i32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}
