module {
  tfg.graph #tf_type.version<producer = 27, min_consumer = 3, bad_consumers = [1, 2]> {
    %Neg, %ctl = Neg(%Placeholder) [%ctl_1, %ctl_1, %ctl_8] device("/gpu:1") name("late") {T = f32, _output_shapes = [#tf_type.shape<2>]} : (tensor<*xf32>) -> (tensor<*xf32>) loc(fused["early@F", "e2"])
    %Placeholder, %ctl_0 = Placeholder name("x") {dtype = f32, shape = #tf_type.shape<-1>} : () -> (tensor<*xf32>) loc(unknown)
    %Const, %ctl_1 = Const name("ones") {_mlir_fulltype = #tf_type.full_type<product<tensor<float>, var "a", literal 4 : i64>>, dtype = f32, value = dense<1.000000e+00> : tensor<3xf32>} : () -> (tensor<*xf32>) loc(unknown)
    %Const_2, %ctl_3 = Const name("sizes") {dtype = i32, value = dense<[5, 6, 6, 6]> : tensor<4xi32>} : () -> (tensor<*xi32>) loc(unknown)
    %Const_4, %ctl_5 = Const name("str") {dtype = !tf_type.string, value = dense<["a", "b"]> : tensor<2x!tf_type.string>} : () -> (tensor<*x!tf_type.string>) loc(unknown)
    %Const_6, %ctl_7 = Const name("q") {dtype = !tf_type.quint8, value = #tf_type<tensor_proto : "0x746674656E736F722464747970653A2044545F5155494E54382074656E736F725F7368617065207B2064696D207B2073697A653A2032207D207D2074656E736F725F636F6E74656E743A20225C3030315C30303222"> : tensor<2x!tf_type.quint8>} : () -> (tensor<*x!tf_type.quint8>) loc(unknown)
    %Unpack:3, %ctl_8 = Unpack(%Placeholder) name("split") {T = f32, axis = 0 : i64, num = 3 : i64} : (tensor<*xf32>) -> (tensor<*xf32>, tensor<*xf32>, tensor<*xf32>) loc(unknown)
    %LeakyRelu, %ctl_9 = LeakyRelu(%Unpack#2) name("odd") {T = f32, _ef = #tf_type.func<"", {}>, _f = 5.000000e-01 : f32, _l = [], _lf = [#tf_type.func<@f, {}>, #tf_type.func<@g, {T = f32}>, #tf_type.func<"", {}>], _li = [1, 2], _lt = [!tf_type.f32ref, !tf_type.resource], _none, _sh = #tf_type.shape<*>, alpha = 2.000000e-01 : f32} : (tensor<*xf32>) -> (tensor<*xf32>) loc(unknown)
    %VariableV2, %ctl_10 = VariableV2 name("v") {container = "", dtype = f32, shape = #tf_type.shape<>, shared_name = ""} : () -> (tensor<*xf32>) loc(unknown)
    %RefEnter, %ctl_11 = RefEnter(%VariableV2) name("enter") {T = f32, frame_name = "f", is_constant = false, parallel_iterations = 10 : i64} : (tensor<*xf32>) -> (tensor<*xf32>) loc(unknown)
    %Merge:2, %ctl_12 = Merge(%RefEnter, %NextIteration) name("merge") {N = 2 : i64, T = f32} : (tensor<*xf32>, tensor<*xf32>) -> (tensor<*xf32>, tensor<*xi32>) loc(unknown)
    %NextIteration, %ctl_13 = NextIteration(%RefEnter) name("next") {T = f32} : (tensor<*xf32>) -> (tensor<*xf32>) loc(unknown)
    %main:2, %ctl_14 = main(%Placeholder, %VarHandleOp) name("call") : (tensor<*xf32>, tensor<*x!tf_type.resource>) -> (tensor<*xf32>, tensor<*x!tf_type.resource>) loc(unknown)
    %ctl_15 = NoOp name("n") loc(unknown)
    %ctl_16 = NoOp [%ctl_15] name("n2") loc(unknown)
    %VarHandleOp, %ctl_17 = VarHandleOp name("h") {allowed_devices = [], container = "", debug_name = "", dtype = f32, shape = #tf_type.shape<>, shared_name = ""} : () -> (tensor<*x!tf_type.resource>) loc(unknown)
    %PartitionedCall, %ctl_18 = PartitionedCall(%Placeholder) name("pc") {Tin = [f32], Tout = [f32], config = "", config_proto = "", executor_type = "", f = #tf_type.func<@main, {_k = 1 : i64}>} : (tensor<*xf32>) -> (tensor<*xf32>) loc(unknown)
    %g:2, %ctl_19 = g(%Placeholder, %Placeholder, %Placeholder, %VariableV2) name("gc") {N = 2 : i64, T = f32} : (tensor<*xf32>, tensor<*xf32>, tensor<*xf32>, tensor<*xf32>) -> (tensor<*xf32>, tensor<*xf32>) loc(unknown)
  } loc(unknown)
  tfg.func @main(%a: tensor<*xf32> {tf._output_shapes = [#tf_type.shape<2>], tf.foo = 1 : i64, tfg.description = "arg", tfg.name = "a"}, 
                 %r: tensor<*x!tf_type.resource> {tfg.experimental_full_type = #tf_type.full_type<tensor>, tfg.handle_data = [tensor<2xf32>], tfg.name = "r"})
       -> (tensor<*xf32> {tfg.description = "res", tfg.name = "negated"}, 
           tensor<*x!tf_type.resource> {tfg.name = "same"})
   attributes {description = "Negates.", gradient = @f, is_stateful, resource_arg_unique_ids_keys = dense<1> : tensor<1xi32>, resource_arg_unique_ids_values = dense<7> : tensor<1xi32>, tf._noinline = true, tf.plain = "x"} {
    %Neg, %ctl = Neg(%Unpack#1) name("neg") {T = f32} : (tensor<*xf32>) -> (tensor<*xf32>) loc("neg")
    %Unpack:3, %ctl_0 = Unpack(%a) name("u") {T = f32, axis = 0 : i64, num = 3 : i64} : (tensor<*xf32>) -> (tensor<*xf32>, tensor<*xf32>, tensor<*xf32>) loc(unknown)
    %ctl_1 = NoOp [%a.ctl] name("idle") loc(unknown)
    return(%Neg, %r) [%ctl {tfg.name = "done"}, %ctl_1 {tfg.name = "abc"}] : tensor<*xf32>, tensor<*x!tf_type.resource> loc(unknown)
  } loc(unknown)
  tfg.func generic @g(%a: !tf_type.tensor {tfg.name = "a", tfg.type_attr = "T"}, 
              %xs: !tf_type.tensor {tfg.name = "xs", tfg.number_attr = "N", tfg.type_attr = "T"}, 
              %rf: !tf_type.tensor {tfg.is_ref, tfg.name = "rf", tfg.type = f32})
       -> (!tf_type.tensor {tfg.name = "y", tfg.type_attr = "T"}, 
           !tf_type.tensor {tfg.name = "z", tfg.type = f32}, 
           !tf_type.control {tfg.name = "c"})
   attributes {control_output = ["c"], tfg.func_attrs = {N = {function_type = "int", minimum = 1 : i32}, T = {allowed_values = [f32], default_value = f32, description = "d", function_type = "type"}}} {
    %AddN, %ctl = AddN(%xs) [%a.ctl] device("/cpu:0") name("sum") {N = #tf_type.placeholder<"N">, T = #tf_type.placeholder<"T">} : (!tf_type.tensor) -> (!tf_type.tensor) loc(unknown)
    %0 = get_result(%AddN) "sum" : 0 loc(unknown)
    %AddV2, %ctl_0 = AddV2(%0, %0) name("neg2") {T = #tf_type.placeholder<"T">} : (!tf_type.tensor, !tf_type.tensor) -> (!tf_type.tensor) loc(unknown)
    %1 = get_result(%AddV2) "z" : 0 loc(unknown)
    %AddV2_1, %ctl_2 = AddV2(%0, %1) [%a.ctl] name("neg") {T = #tf_type.placeholder<"T">} : (!tf_type.tensor, !tf_type.tensor) -> (!tf_type.tensor) loc(unknown)
    %2 = get_result(%AddV2_1) "z" : 0 loc(unknown)
    return(%2, %a) [%ctl_0] : !tf_type.tensor, !tf_type.tensor loc(unknown)
  } loc(unknown)
  tfg.func @f()
   {
    return loc(unknown)
  } loc(unknown)
} loc(unknown)