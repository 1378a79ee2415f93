// Each kind of builtin type, attribute, location and structure that bytecode encodes its own way.
module @named attributes {
  a.integers = [true, false, -3 : i4, 200 : ui8, -2 : si16, -7 : i32, -9223372036854775808 : i64,
                5 : index, -2 : i128, 18446744073709551616 : ui72, 0 : i999],
  a.floats = [-0.0 : f16, 1.5 : bf16, 0x7F812345 : f32, 0.1 : f64, 2.5 : f80, -1.0e300 : f128,
              1.5 : f8E4M3FN],
  a.strings = ["", "a\00\FF", "typed" : i8, @flat, @outer::@inner::@leaf],
  a.types = [none, index, complex<f64>, tuple<>, tuple<i1, ui64>, vector<2x3xf16>, () -> (),
             (si8, f32) -> tensor<*x!a.opaque>, tensor<?x0x7xi32>, tensor<2xf32, "encoding">],
  a.tensors = [dense<> : tensor<0xf32>, dense<7> : tensor<1000000x1000000xi64>,
               dense<[1.0, -0.0]> : tensor<2xf64>, dense<true> : tensor<9xi1>,
               dense<[true, false, true]> : tensor<3xi1>, dense<[-8, 7]> : tensor<2xsi4>,
               dense<(1.0, 2.0)> : tensor<complex<f32>>, dense<[1, 2]> : vector<2xi16>,
               dense<"0x"> : tensor<3x!a.string>, dense<["x", ""]> : tensor<2x!a.string>,
               dense<> : tensor<0x!a.string>],
  a.arrays = [array<i1: true, false>, array<i8: -1>, array<i16: 2>, array<i32>, array<i64: 3, 4>,
              array<f32: 0.5>, array<f64: 0.25>],
  a.others = {unit, opaque = #a.b<"c">, nested = {empty = {}, list = [[], [[]]]}}
} {
  func.func private @declared(tensor<f32> {a.note}) -> (tensor<f32> {a.note}) attributes {no_inline}
  func.func @f(%x: tensor<f32> loc("x"), %y: i1 loc(unknown)) -> tensor<f32> {
    %0 = call @declared(%x) : (tensor<f32>) -> tensor<f32> loc("file":1:2)
    %1:2 = "a.regions"(%x, %0, %x) ({
      "a.early"(%later, %0) : (i8, tensor<f32>) -> () loc("file":1:2 to 3:4)
      %later = "a.late"(%y) : (i1) -> i8 loc("file":1:2 to :9)
      "a.use"(%later, %later) : (i8, i8) -> () loc(callsite("callee"("f":5:6) at "caller"))
    }, {}, {
    ^bb0(%inner: i8):
      "a.use"(%inner) : (i8) -> () loc(fused["Op:", "name"])
    }) : (tensor<f32>, tensor<f32>, tensor<f32>) -> (i8, tensor<f32>) loc(fused<{n = 1}>["a", "b"])
    "a.isolated"() ({
      %own = "a.make"() : () -> i8
      "a.use"(%own) : (i8) -> ()
    }) : () -> ()
    return %1#1 : tensor<f32>
  }
}
