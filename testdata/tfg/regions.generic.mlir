"builtin.module"() ({
  "tfg.graph"() <{version = #tf_type.version<producer = 2129, min_consumer = 0>}> ({
    %0:2 = "tfg.Placeholder"() {_mlir_name = "x", dtype = i32} : () -> (tensor<i32>, !tf_type.control)
    %1:2 = "tfg.Placeholder"() {_mlir_name = "p", dtype = i1} : () -> (tensor<i1>, !tf_type.control)
    %2:2 = "tfg.Const"() {_mlir_name = "zero", dtype = i32, value = dense<0> : tensor<i32>} : () -> (tensor<i32>, !tf_type.control)
    %3:2 = "tfg.Const"() {_mlir_name = "one", dtype = i32, value = dense<1> : tensor<i32>} : () -> (tensor<i32>, !tf_type.control)
    %4:2 = "tfg.Const"() {_mlir_name = "ten", dtype = i32, value = dense<10> : tensor<i32>} : () -> (tensor<i32>, !tf_type.control)
    %5:2 = "tfg.IfRegion"(%1#0, %2#1) <{then_attrs = {_k = 1 : i64}, then_region_attrs = #tfg.region_attrs<{sym_name = "negate", tf._noinline = true} [] [{tfg.name = "o"}]>}> ({
      %13:2 = "tfg.Neg"(%0#0, %4#1) {T = i32, _mlir_name = "negated"} : (tensor<i32>, !tf_type.control) -> (tensor<i32>, !tf_type.control)
      "tfg.yield"(%13#0, %13#1) <{operandSegmentSizes = array<i32: 1, 1>}> : (tensor<i32>, !tf_type.control) -> ()
    }, {
      %12:2 = "tfg.StatelessIfRegion"(%1#0) ({
        "tfg.yield"(%2#0) <{operandSegmentSizes = array<i32: 1, 0>}> : (tensor<i32>) -> ()
      }, {
        "tfg.yield"(%0#0) <{operandSegmentSizes = array<i32: 1, 0>}> : (tensor<i32>) -> ()
      }) {_mlir_name = "inner"} : (tensor<i1>) -> (tensor<i32>, !tf_type.control)
      "tfg.yield"(%12#0) <{operandSegmentSizes = array<i32: 1, 0>}> : (tensor<i32>) -> ()
    }) {_mlir_name = "if"} : (tensor<i1>, !tf_type.control) -> (tensor<i32>, !tf_type.control)
    %6:2 = "tfg.CaseRegion"(%0#0) ({
      "tfg.yield"(%4#0) <{operandSegmentSizes = array<i32: 1, 0>}> : (tensor<i32>) -> ()
    }, {
      "tfg.yield"(%5#0) <{operandSegmentSizes = array<i32: 1, 0>}> : (tensor<i32>) -> ()
    }) {_mlir_name = "case"} : (tensor<i32>) -> (tensor<i32>, !tf_type.control)
    %7:2 = "tfg.WhileRegion"(%0#0) <{operandSegmentSizes = array<i32: 1, 0>, parallel_iterations = 10 : i64}> ({
    ^bb0(%arg6: tensor<i32>, %arg7: !tf_type.control):
      %11:2 = "tfg.Less"(%arg6, %4#0) {T = i32, _mlir_name = "less"} : (tensor<i32>, tensor<i32>) -> (tensor<i1>, !tf_type.control)
      "tfg.condition"(%11#0, %arg6) <{operandSegmentSizes = array<i32: 1, 1, 0>}> : (tensor<i1>, tensor<i32>) -> ()
    }, {
    ^bb0(%arg4: tensor<i32>, %arg5: !tf_type.control):
      %10:2 = "tfg.AddV2"(%arg4, %0#0, %arg5) {T = i32, _mlir_name = "sum"} : (tensor<i32>, tensor<i32>, !tf_type.control) -> (tensor<i32>, !tf_type.control)
      "tfg.yield"(%10#0) <{operandSegmentSizes = array<i32: 1, 0>}> : (tensor<i32>) -> ()
    }) {_mlir_name = "while"} : (tensor<i32>) -> (tensor<i32>, !tf_type.control)
    %8:2 = "tfg.ForRegion"(%2#0, %4#0, %3#0, %2#0) <{operandSegmentSizes = array<i32: 1, 1, 1, 1, 0>}> ({
    ^bb0(%arg0: tensor<i32>, %arg1: tensor<i32>, %arg2: !tf_type.control, %arg3: !tf_type.control):
      %9:2 = "tfg.AddN"(%arg1, %arg0, %0#0) {N = 3 : i64, T = i32, _mlir_name = "sum"} : (tensor<i32>, tensor<i32>, tensor<i32>) -> (tensor<i32>, !tf_type.control)
      "tfg.yield"(%9#0) <{operandSegmentSizes = array<i32: 1, 0>}> : (tensor<i32>) -> ()
    }) {_mlir_name = "for"} : (tensor<i32>, tensor<i32>, tensor<i32>, tensor<i32>) -> (tensor<i32>, !tf_type.control)
  }) : () -> ()
}) : () -> ()
