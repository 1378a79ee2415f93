module {
  tfg.graph #tf_type.version<producer = 2129, min_consumer = 0> {
    %Placeholder, %ctl = Placeholder name("x") {dtype = i32} : () -> (tensor<i32>)
    %Placeholder_0, %ctl_1 = Placeholder name("p") {dtype = i1} : () -> (tensor<i1>)
    %Const, %ctl_2 = Const name("zero") {dtype = i32, value = dense<0> : tensor<i32>} : () -> (tensor<i32>)
    %Const_3, %ctl_4 = Const name("one") {dtype = i32, value = dense<1> : tensor<i32>} : () -> (tensor<i32>)
    %Const_5, %ctl_6 = Const name("ten") {dtype = i32, value = dense<10> : tensor<i32>} : () -> (tensor<i32>)
    %IfRegion, %ctl_7 = IfRegion %Placeholder_0 [%ctl_2] then {
      %Neg, %ctl_11 = Neg(%Placeholder) [%ctl_6] name("negated") {T = i32} : (tensor<i32>) -> (tensor<i32>)
      yield(%Neg) [%ctl_11] : tensor<i32>
    } else {
      %StatelessIfRegion, %ctl_11 = StatelessIfRegion %Placeholder_0 then {
        yield(%Const) : tensor<i32>
      } else {
        yield(%Placeholder) : tensor<i32>
      } {_mlir_name = "inner"} : (tensor<i1>) -> tensor<i32>
      yield(%StatelessIfRegion) : tensor<i32>
    } {_mlir_name = "if", then_attrs = {_k = 1 : i64}, then_region_attrs = #tfg.region_attrs<{sym_name = "negate", tf._noinline = true} [] [{tfg.name = "o"}]>} : (tensor<i1>) -> tensor<i32>
    %CaseRegion, %ctl_8 = CaseRegion %Placeholder {
      yield(%Const_5) : tensor<i32>
    }, {
      yield(%IfRegion) : tensor<i32>
    } {_mlir_name = "case"} : (tensor<i32>) -> tensor<i32>
    %WhileRegion, %ctl_9 = WhileRegion(%Placeholder) {
    ^bb0(%arg0: tensor<i32>, %arg1: !tf_type.control):
      %Less, %ctl_11 = Less(%arg0, %Const_5) name("less") {T = i32} : (tensor<i32>, tensor<i32>) -> (tensor<i1>)
      condition %Less : tensor<i1> (%arg0) : tensor<i32>
    } do {
    ^bb0(%arg0: tensor<i32>, %arg1: !tf_type.control):
      %AddV2, %ctl_11 = AddV2(%arg0, %Placeholder) [%arg1] name("sum") {T = i32} : (tensor<i32>, tensor<i32>) -> (tensor<i32>)
      yield(%AddV2) : tensor<i32>
    } {_mlir_name = "while", parallel_iterations = 10 : i64} : (tensor<i32>) -> tensor<i32>
    %ForRegion, %ctl_10 = ForRegion(%Const) from %Const to %Const_5 by %Const_3 {
    ^bb0(%arg0: tensor<i32>, %arg1: tensor<i32>, %arg2: !tf_type.control, %arg3: !tf_type.control):
      %AddN, %ctl_11 = AddN(%arg1, %arg0, %Placeholder) name("sum") {N = 3 : i64, T = i32} : (tensor<i32>, tensor<i32>, tensor<i32>) -> (tensor<i32>)
      yield(%AddN) : tensor<i32>
    } {_mlir_name = "for"} : (tensor<i32>, tensor<i32>, tensor<i32>, tensor<i32>) -> (tensor<i32>)
  }
}
