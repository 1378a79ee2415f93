"builtin.module"() ({
  "tfg.graph"() <{version = #tf_type.version<producer = 27, min_consumer = 3, bad_consumers = [1, 2]>}> ({
    %9:2 = "tfg.Neg"(%10#0, %11#1, %11#1, %15#3) {T = f32, _mlir_device = "/gpu:1", _mlir_name = "late", _output_shapes = [#tf_type.shape<2>]} : (tensor<*xf32>, !tf_type.control, !tf_type.control, !tf_type.control) -> (tensor<*xf32>, !tf_type.control)
    %10:2 = "tfg.Placeholder"() {_mlir_name = "x", dtype = f32, shape = #tf_type.shape<-1>} : () -> (tensor<*xf32>, !tf_type.control)
    %11:2 = "tfg.Const"() {_mlir_fulltype = #tf_type.full_type<product<tensor<float>, var "a", literal 4 : i64>>, _mlir_name = "ones", dtype = f32, value = dense<1.000000e+00> : tensor<3xf32>} : () -> (tensor<*xf32>, !tf_type.control)
    %12:2 = "tfg.Const"() {_mlir_name = "sizes", dtype = i32, value = dense<[5, 6, 6, 6]> : tensor<4xi32>} : () -> (tensor<*xi32>, !tf_type.control)
    %13:2 = "tfg.Const"() {_mlir_name = "str", dtype = !tf_type.string, value = dense<["a", "b"]> : tensor<2x!tf_type.string>} : () -> (tensor<*x!tf_type.string>, !tf_type.control)
    %14:2 = "tfg.Const"() {_mlir_name = "q", dtype = !tf_type.quint8, value = #tf_type<tensor_proto : "0x746674656E736F722464747970653A2044545F5155494E54382074656E736F725F7368617065207B2064696D207B2073697A653A2032207D207D2074656E736F725F636F6E74656E743A20225C3030315C30303222"> : tensor<2x!tf_type.quint8>} : () -> (tensor<*x!tf_type.quint8>, !tf_type.control)
    %15:4 = "tfg.Unpack"(%10#0) {T = f32, _mlir_name = "split", axis = 0 : i64, num = 3 : i64} : (tensor<*xf32>) -> (tensor<*xf32>, tensor<*xf32>, tensor<*xf32>, !tf_type.control)
    %16:2 = "tfg.LeakyRelu"(%15#2) {T = f32, _ef = #tf_type.func<"", {}>, _f = 5.000000e-01 : f32, _l = [], _lf = [#tf_type.func<@f, {}>, #tf_type.func<@g, {T = f32}>, #tf_type.func<"", {}>], _li = [1, 2], _lt = [!tf_type.f32ref, !tf_type.resource], _mlir_name = "odd", _none, _sh = #tf_type.shape<*>, alpha = 2.000000e-01 : f32} : (tensor<*xf32>) -> (tensor<*xf32>, !tf_type.control)
    %17:2 = "tfg.VariableV2"() {_mlir_name = "v", container = "", dtype = f32, shape = #tf_type.shape<>, shared_name = ""} : () -> (tensor<*xf32>, !tf_type.control)
    %18:2 = "tfg.RefEnter"(%17#0) {T = f32, _mlir_name = "enter", frame_name = "f", is_constant = false, parallel_iterations = 10 : i64} : (tensor<*xf32>) -> (tensor<*xf32>, !tf_type.control)
    %19:3 = "tfg.Merge"(%18#0, %20#0) {N = 2 : i64, T = f32, _mlir_name = "merge"} : (tensor<*xf32>, tensor<*xf32>) -> (tensor<*xf32>, tensor<*xi32>, !tf_type.control)
    %20:2 = "tfg.NextIteration"(%18#0) {T = f32, _mlir_name = "next"} : (tensor<*xf32>) -> (tensor<*xf32>, !tf_type.control)
    %21:3 = "tfg.main"(%10#0, %24#0) {_mlir_name = "call"} : (tensor<*xf32>, tensor<*x!tf_type.resource>) -> (tensor<*xf32>, tensor<*x!tf_type.resource>, !tf_type.control)
    %22 = "tfg.NoOp"() {_mlir_name = "n"} : () -> !tf_type.control
    %23 = "tfg.NoOp"(%22) {_mlir_name = "n2"} : (!tf_type.control) -> !tf_type.control
    %24:2 = "tfg.VarHandleOp"() {_mlir_name = "h", allowed_devices = [], container = "", debug_name = "", dtype = f32, shape = #tf_type.shape<>, shared_name = ""} : () -> (tensor<*x!tf_type.resource>, !tf_type.control)
    %25:2 = "tfg.PartitionedCall"(%10#0) {Tin = [f32], Tout = [f32], _mlir_name = "pc", config = "", config_proto = "", executor_type = "", f = #tf_type.func<@main, {_k = 1 : i64}>} : (tensor<*xf32>) -> (tensor<*xf32>, !tf_type.control)
    %26:3 = "tfg.g"(%10#0, %10#0, %10#0, %17#0) {N = 2 : i64, T = f32, _mlir_name = "gc"} : (tensor<*xf32>, tensor<*xf32>, tensor<*xf32>, tensor<*xf32>) -> (tensor<*xf32>, tensor<*xf32>, !tf_type.control)
  }) : () -> ()
  "tfg.func"() <{arg_attrs = [{tf._output_shapes = [#tf_type.shape<2>], tf.foo = 1 : i64, tfg.description = "arg", tfg.name = "a"}, {}, {tfg.experimental_full_type = #tf_type.full_type<tensor>, tfg.handle_data = [tensor<2xf32>], tfg.name = "r"}, {}], description = "Negates.", function_type = (tensor<*xf32>, !tf_type.control, tensor<*x!tf_type.resource>, !tf_type.control) -> (tensor<*xf32>, tensor<*x!tf_type.resource>), gradient = @f, is_stateful, res_attrs = [{tfg.description = "res", tfg.name = "negated"}, {tfg.name = "same"}], resource_arg_unique_ids_keys = dense<1> : tensor<1xi32>, resource_arg_unique_ids_values = dense<7> : tensor<1xi32>, sym_name = "main"}> ({
  ^bb0(%arg6: tensor<*xf32>, %arg7: !tf_type.control, %arg8: tensor<*x!tf_type.resource>, %arg9: !tf_type.control):
    %6:2 = "tfg.Neg"(%7#1) {T = f32, _mlir_name = "neg"} : (tensor<*xf32>) -> (tensor<*xf32>, !tf_type.control)
    %7:4 = "tfg.Unpack"(%arg6) {T = f32, _mlir_name = "u", axis = 0 : i64, num = 3 : i64} : (tensor<*xf32>) -> (tensor<*xf32>, tensor<*xf32>, tensor<*xf32>, !tf_type.control)
    %8 = "tfg.NoOp"(%arg7) {_mlir_name = "idle"} : (!tf_type.control) -> !tf_type.control
    "tfg.return"(%6#0, %arg8, %6#1, %8) <{control_ret_attrs = [{tfg.name = "done"}, {tfg.name = "abc"}]}> : (tensor<*xf32>, tensor<*x!tf_type.resource>, !tf_type.control, !tf_type.control) -> ()
  }) {tf._noinline = true, tf.plain = "x"} : () -> ()
  "tfg.func"() <{arg_attrs = [{tfg.name = "a", tfg.type_attr = "T"}, {}, {tfg.name = "xs", tfg.number_attr = "N", tfg.type_attr = "T"}, {}, {tfg.is_ref, tfg.name = "rf", tfg.type = f32}, {}], control_output = ["c"], function_type = (!tf_type.tensor, !tf_type.control, !tf_type.tensor, !tf_type.control, !tf_type.tensor, !tf_type.control) -> (!tf_type.tensor, !tf_type.tensor, !tf_type.control), generic, res_attrs = [{tfg.name = "y", tfg.type_attr = "T"}, {tfg.name = "z", tfg.type = f32}, {tfg.name = "c"}], sym_name = "g"}> ({
  ^bb0(%arg0: !tf_type.tensor, %arg1: !tf_type.control, %arg2: !tf_type.tensor, %arg3: !tf_type.control, %arg4: !tf_type.tensor, %arg5: !tf_type.control):
    %0:2 = "tfg.AddN"(%arg2, %arg1) {N = #tf_type.placeholder<"N">, T = #tf_type.placeholder<"T">, _mlir_device = "/cpu:0", _mlir_name = "sum"} : (!tf_type.tensor, !tf_type.control) -> (!tf_type.tensor, !tf_type.control)
    %1 = "tfg.get_result"(%0#0) <{name = "sum", number = 0 : i32}> : (!tf_type.tensor) -> !tf_type.tensor
    %2:2 = "tfg.AddV2"(%1, %1) {T = #tf_type.placeholder<"T">, _mlir_name = "neg2"} : (!tf_type.tensor, !tf_type.tensor) -> (!tf_type.tensor, !tf_type.control)
    %3 = "tfg.get_result"(%2#0) <{name = "z", number = 0 : i32}> : (!tf_type.tensor) -> !tf_type.tensor
    %4:2 = "tfg.AddV2"(%1, %3, %arg1) {T = #tf_type.placeholder<"T">, _mlir_name = "neg"} : (!tf_type.tensor, !tf_type.tensor, !tf_type.control) -> (!tf_type.tensor, !tf_type.control)
    %5 = "tfg.get_result"(%4#0) <{name = "z", number = 0 : i32}> : (!tf_type.tensor) -> !tf_type.tensor
    "tfg.return"(%5, %arg0, %2#1) <{control_ret_attrs = [{}]}> : (!tf_type.tensor, !tf_type.tensor, !tf_type.control) -> ()
  }) {tfg.func_attrs = {N = {function_type = "int", minimum = 1 : i32}, T = {allowed_values = [f32], default_value = f32, description = "d", function_type = "type"}}} : () -> ()
  "tfg.func"() <{arg_attrs = [], function_type = () -> (), res_attrs = [], sym_name = "f"}> ({
    "tfg.return"() <{control_ret_attrs = []}> : () -> ()
  }) : () -> ()
}) : () -> ()
