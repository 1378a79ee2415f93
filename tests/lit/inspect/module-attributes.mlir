// Between modules, attributes count even where a GraphDef has no place for them.
// RUN: sed 's/ = 1/ = 2/g; s/private //' %s > %t.mlir
// RUN: %exits 1 graphferry diff %s %t.mlir | FileCheck %s
// CHECK-DAG: + MLIR attribute: acme.stage of the module = 2
// CHECK-DAG: + MLIR attribute: acme.slot of argument 0 = 2
// CHECK-DAG: + MLIR attribute: acme.cost of the function = 2
// CHECK:     @@ function f @@
// CHECK-DAG: + MLIR attribute: acme.slot of result 0 = 2
// CHECK-DAG: - MLIR attribute: sym_visibility of the function = "private"
// CHECK:     9 differences

// RUN: graphferry diff %s %t.mlir --ignore 'attr:acme.*,attr:sym_visibility'
// RUN: graphferry export %t.mlir | graphferry diff %s -

// A large tensor counts by its elements, although MLIR never sees those.
// RUN: sed "s/acme.stage = 1/acme.table = dense<\"0x$(seq -s '' 100 199)\"> : tensor<150xi8>/" %s > %t.a.mlir
// RUN: sed 's/199"/198"/' %t.a.mlir > %t.b.mlir
// RUN: %exits 1 graphferry diff %t.a.mlir %t.b.mlir | FileCheck %s --check-prefix=LARGE
// LARGE: + MLIR attribute: acme.table of the module = dense<"0x100101

module attributes {acme.stage = 1} {
  func.func @main(%x: tensor<f32> {acme.slot = 1}) -> tensor<f32> attributes {acme.cost = 1} {
    %y = "tf.PartitionedCall"(%x) {f = @f} : (tensor<f32>) -> tensor<f32>
    return %y : tensor<f32>
  }
  func.func private @f(%x: tensor<f32>) -> (tensor<f32> {acme.slot = 1}) {
    return %x : tensor<f32>
  }
}
