// MLIR parses the short forms of its own ops, also among TensorFlow's.
// RUN: graphferry import %s | FileCheck %s
// RUN: graphferry import %s -o %t.mlirbc && mlir-opt --allow-unregistered-dialect %t.mlirbc \
// RUN:   | FileCheck %s --check-prefix=STOCK

// CHECK: "arith.addf"(%arg0, %arg0) {fastmath = #arith.fastmath<fast>} {{.*}} loc(fused["Add:", "sum"])
// CHECK: "builtin.unrealized_conversion_cast"(%0#1) : (tensor<4xf32>) -> tensor<?xf32>{{$}}
// CHECK: ^bb0(%arg4: f32 loc("in"), %arg5: f32):
// CHECK-NEXT: "func.call"(%arg4) {callee = @g} : (f32) -> f32 loc(fused["Add:", "sum"])
// CHECK: "arith.addf"(%arg2, %arg2)
// CHECK: "func.call_indirect"({{.*}}) : ((f32) -> f32, f32) -> f32
// CHECK: "cf.cond_br"({{.*}})[^bb1, ^bb2]
// CHECK: "cf.br"(%0#0)[^bb1] : (tensor<4xf32>) -> ()

// STOCK: linalg.generic
// STOCK: scf.while
// STOCK: cf.cond_br %{{.*}}, ^bb1(%{{.*}} : tensor<4xf32>), ^bb2
#map = affine_map<(d0) -> (d0)>
func.func private @g(%a: f32) -> f32 { return %a : f32 }
func.func @main(%a: tensor<4xf32>, %c: i1, %s: f32, %r: tensor<*x!tf.resource>) -> tensor<4xf32> {
  %0:2 = tf_executor.graph {
    %o, %ctl = tf_executor.island {
      %x = arith.addf %a, %a fastmath<fast> : tensor<4xf32> loc(#loc1)
      tf_executor.yield %x : tensor<4xf32>
    }
    tf_executor.fetch %o, %a : tensor<4xf32>, tensor<4xf32>
  }
  %u = unrealized_conversion_cast %0#1 : tensor<4xf32> to tensor<?xf32>
  %u2:2 = builtin.unrealized_conversion_cast %r : tensor<*x!tf.resource> to i1, i2 {a}
  %t = tensor.cast %u : tensor<?xf32>
       to tensor<*xf32>
  %e = tensor.empty() : tensor<4xf32>
  %c0 = arith.constant 0 : index
  %l = linalg.generic {indexing_maps = [#map, affine_map<(d0) -> (d0)>], iterator_types = ["parallel"]}
     ins(%a : tensor<4xf32>) outs(%e : tensor<4xf32>) {
  ^bb0(%in: f32 loc("in"), %out: f32):
    %v = func.call @g(%in) : (f32) -> f32 loc(#loc1)
    %w = math.exp %v : f32 // comment
    linalg.yield %w : f32
  } -> tensor<4xf32>
  %f = scf.for %i = %c0 to %c0 step %c0 iter_args(%acc = %s) -> (f32) {
    %n = "tf.Foo"(%acc) {value = dense<[1,2]> : tensor<2xi32>} : (f32) -> f32
    scf.yield %n : f32
  }
  %if = scf.if %c -> f32 { scf.yield %s : f32 }
  else { scf.yield %f : f32 }
  %wh = scf.while (%q = %s) : (f32) -> f32 {
    scf.condition(%c) %q : f32
  } do {
  ^bb0(%z: f32):
    scf.yield %z : f32
  }
  %cmp = arith.cmpf olt, %s, %if : f32
  %old = addf %s, %s : f32
  %fn = func.constant @g : (f32) -> f32
  %called = call_indirect %fn(%old) : (f32) -> f32
  %fill = linalg.fill ins(%s : f32)
    outs(%e : tensor<4xf32>) -> tensor<4xf32>
  cf.assert %c, "bad (thing)"
  cf.cond_br %cmp, ^bb1(%l : tensor<4xf32>),
     ^bb2
^bb1(%p: tensor<4xf32>):
  return %p : tensor<4xf32>
^bb2:
  cf.br ^bb3
^bb3:
  cf.br ^bb1(%0#0 : tensor<4xf32>)
}
#loc1 = loc(fused["Add:", "sum"])
