// A dropout that keeps everything needs no random numbers, so it can be lowered.
// RUN: graphferry import %s --optimize | FileCheck %s --implicit-check-not tf.RandomUniform
// CHECK-COUNT-2: "tf.Fill"
// RUN: graphferry lower %s -o %t.mlir
// RUN: sed 's/dense<1.0>/dense<0.9>/' %s | graphferry import - --optimize | FileCheck %s --check-prefix=DROPS
// DROPS: "tf.RandomUniform"
// DROPS: "tf.Floor"
func.func @main(%x: tensor<?x2xf32>) -> (tensor<?x2xf32>, tensor<?x2xi1>) {
  %keep = "tf.Const"() {value = dense<1.0> : tensor<f32>} : () -> tensor<f32>
  %rate = "tf.Const"() {value = dense<0.0> : tensor<f32>} : () -> tensor<f32>
  %sizes = "tf.Shape"(%x) : (tensor<?x2xf32>) -> tensor<2xi32>
  %noise = "tf.RandomUniform"(%sizes) : (tensor<2xi32>) -> tensor<?x2xf32>
  %sum = "tf.AddV2"(%keep, %noise) : (tensor<f32>, tensor<?x2xf32>) -> tensor<?x2xf32>
  %floored = "tf.Floor"(%sum) : (tensor<?x2xf32>) -> tensor<?x2xf32>
  %compared = "tf.GreaterEqual"(%noise, %rate) : (tensor<?x2xf32>, tensor<f32>) -> tensor<?x2xi1>
  return %floored, %compared : tensor<?x2xf32>, tensor<?x2xi1>
}
