// A repeated label reads a diagonal in an operand, and writes one in the result.
// RUN: graphferry lower %s | FileCheck %s
// RUN: graphferry export %s --target 1.14 | FileCheck %s --check-prefix=OLD --implicit-check-not='op: "Einsum"'

// CHECK: @main({{.*}}) -> (tensor<2x3x2xf32>
// OLD-DAG: op: "MatrixDiagPart"
// OLD-DAG: op: "MatrixDiag"
func.func @main(%x: tensor<3x2x3xf32>) -> tensor<*xf32> {
  %y = "tf.Einsum"(%x) {equation = "aba->bab"} : (tensor<3x2x3xf32>) -> tensor<*xf32>
  return %y : tensor<*xf32>
}
