// A module as a compiler might write it: flat, with nested values and an asset that a function reads.
// RUN: rm -rf %t && graphferry export %s -o %t/ && graphferry info %t | FileCheck %s
// CHECK:      {{^}}  main
// CHECK-NEXT:   input args_0_a: float32[]
// CHECK-NEXT:   input scale: float32[]
// CHECK-NEXT:   output output_0: float32[]
// CHECK-NEXT:   output output_1_path: string[]
// CHECK:      words.txt
// RUN: grep -x ferry %t/assets/words.txt
// RUN: graphferry-translate -savedmodel-objectgraph-to-mlir %t | FileCheck %s --check-prefix=OBJECTS
// OBJECTS: sym_name = "{{.*}}", type = tensor<f32>, value = dense<2.000000e+00>{{.*}}"layers.0.w"
// OBJECTS: index_path = [0, "a"]{{.*}}index_path = ["scale"]{{.*}}index_path = [0]{{.*}}index_path = [1, "path"]

// DEFINE: %{refused} = %s | grep -v '^//' | %exits 2 graphferry export - -o %t/ 2>&1 | FileCheck %s --check-prefix
// RUN: sed 's/bound_input = @w/bound_input = @gone/' %{refused} UNBOUND
// UNBOUND: function 'start': argument 0: it is bound to 'gone', which is no global tensor or asset
// RUN: sed 's/bound_input = @w/bound_input = @file/' %{refused} KIND
// KIND: its type is not that of 'file'
// RUN: sed 's/, type = tensor<f32>/, type = tensor<2xf32>/' %{refused} TYPE
// TYPE: global tensor 'w': its value is DT_FLOAT [], but its type is DT_FLOAT [2]
// RUN: sed 's|"assets/words.txt"|"assets/../../words.txt"|' %{refused} OUTSIDE
// OUTSIDE: asset 'file': its file 'assets/../../words.txt' is not inside assets/
// RUN: sed 's/ {tf_saved_model.index_path = \["scale"\]}//' %{refused} PATHLESS
// PATHLESS: argument 0: it needs a tf_saved_model.index_path
// RUN: sed 's/index_path = \[1, "path"\]/index_path = ["path"]/' %{refused} MIXED
// MIXED: its index paths describe no structure
// RUN: sed 's/"layers.0.w"/"main"/' %{refused} TWICE
// TWICE: the name 'main' is exported twice
// RUN: sed 's/initializers = \[@start\]/initializers = [@stop]/' %{refused} INITIALIZER
// INITIALIZER: initializer 0 of the session is no function

!variable = tensor<!tf_type.resource<tensor<f32>>>
module attributes {tf_saved_model.semantics} {
  "tf_saved_model.global_tensor"() {is_mutable, sym_name = "w", type = tensor<f32>, value = dense<2.0> : tensor<f32>, tf_saved_model.exported_names = ["layers.0.w"]} : () -> ()
  "tf_saved_model.asset"() {filename = "assets/words.txt", sym_name = "file", graphferry.contents = "ferry\n"} : () -> ()
  "tf_saved_model.session_initializer"() {initializers = [@start]} : () -> ()
  func.func @start(%w: !variable {tf_saved_model.bound_input = @w}) attributes {tf_saved_model.exported_names = ["start"]} {
    %one = "tf.Const"() {value = dense<1.0> : tensor<f32>} : () -> tensor<f32>
    "tf.AssignAddVariableOp"(%w, %one) : (!variable, tensor<f32>) -> ()
    return
  }
  "tf_saved_model.global_tensor"() {sym_name = "c", type = tensor<f32>, value = dense<4.0> : tensor<f32>} : () -> ()
  func.func @captures(%c: !variable {tf_saved_model.bound_input = @c}) -> (tensor<f32> {tf_saved_model.index_path = []})
      attributes {tf_saved_model.exported_names = ["captures"]} {
    %0 = "tf.ReadVariableOp"(%c) : (!variable) -> tensor<f32>
    %1 = tf_executor.graph { tf_executor.fetch %0 : tensor<f32> }
    return %1 : tensor<f32>
  }
  func.func @main(%scale: tensor<f32> {tf_saved_model.index_path = ["scale"]},
                  %x: tensor<f32> {tf_saved_model.index_path = [0, "a"]},
                  %w: !variable {tf_saved_model.bound_input = @w},
                  %path: tensor<!tf_type.string> {tf_saved_model.bound_input = @file})
      -> (tensor<!tf_type.string> {tf_saved_model.index_path = [1, "path"]}, tensor<f32> {tf_saved_model.index_path = [0]})
      attributes {tf_saved_model.exported_names = ["main"]} {
    "tf.AssignAddVariableOp"(%w, %x) : (!variable, tensor<f32>) -> ()
    %0 = "tf.ReadVariableOp"(%w) : (!variable) -> tensor<f32>
    %1 = "tf.Mul"(%0, %scale) : (tensor<f32>, tensor<f32>) -> tensor<f32>
    return %path, %1 : tensor<!tf_type.string>, tensor<f32>
  }
}
