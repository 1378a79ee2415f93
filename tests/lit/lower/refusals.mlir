// Every node in the way is listed, by op, even behind another and inside a function.
// RUN: rm -f %t.mlirbc
// RUN: %exits 1 graphferry lower %s -o %t.mlirbc 2>&1 | FileCheck %s --implicit-check-not=error
// RUN: test ! -e %t.mlirbc
// CHECK: error: node 'plugin' (Acme): the op is unknown; feed its result with --inputs, or stop before it with --outputs
// CHECK: error: node 'text' (AsString): string values are not lowered; feed its result with --inputs
// CHECK: error: node 'table' (HashTableV2): lookup tables are not lowered
// CHECK: error: node 'find' (LookupTableFindV2): lookup tables are not lowered
// CHECK: error: function 'branch': node 'factor' (MatrixSquareRoot): the op is not lowered
// CHECK: error: node 'anything' (Placeholder): its rank is unknown; give its shape with --inputs and --input-shapes
// CHECK: error: node 'noise' (RandomUniform): random numbers are not lowered; turn training off with --set
// CHECK: error: node 'squeezed' (Squeeze): its rank depends on whether size 0 is 1; give that with --input-shapes
// CHECK: error: node 'total' (Sum): an axis is not known until run time; fix the input that decides it with --set
// CHECK: error: the graph cannot be lowered, because of 9 nodes

// RUN: %exits 1 graphferry check --lower %s | FileCheck %s --check-prefix=LIST
// LIST: Acme
// LIST-NEXT: error: the op is unknown; feed its result with --inputs
// LIST-NEXT: node 'plugin' (Acme)
// LIST-COUNT-8: node '
// LIST-NOT: node '
// LIST: The graph cannot be lowered.

// RUN: %exits 1 graphferry check --lower --json %s | FileCheck %s --check-prefix=JSON
// JSON: "loads": false
// JSON: "cause": "MatrixSquareRoot"
// JSON: "function": "branch"

// The remedies work.
// RUN: graphferry check --lower %s --entry summed --inputs x --input-shapes '?,?' --set axis=1 | FileCheck %s --check-prefix=CUT
// CUT: The graph can be lowered.

// RUN: %exits 2 graphferry check --lower --target 1.14 %s 2>&1 | FileCheck %s --check-prefix=BOTH
// BOTH: --lower and --target ask different questions
// RUN: %exits 2 graphferry lower %s -o %t.pb 2>&1 | FileCheck %s --check-prefix=FORMAT
// FORMAT: lower writes mlir or mlirbc

func.func @main(%anything: tensor<*xf32>, %x: tensor<?x?xf32>, %axis: tensor<i32>, %p: tensor<i1>)
    -> (tensor<*xf32>, tensor<*xf32>, tensor<*xf32>, tensor<*xf32>)
    attributes {tf.entry_function = {inputs = "anything,x,axis,p", outputs = "find,total,squeezed,chosen"}} {
  %text = "tf.AsString"(%anything) : (tensor<*xf32>) -> tensor<*x!tf_type.string> loc("text")
  %table = "tf.HashTableV2"() {key_dtype = !tf_type.string, value_dtype = f32} : () -> tensor<!tf_type.resource> loc("table")
  %find = "tf.LookupTableFindV2"(%table, %text, %anything) : (tensor<!tf_type.resource>, tensor<*x!tf_type.string>, tensor<*xf32>) -> tensor<*xf32> loc("find")
  %sizes = "tf.Shape"(%x) : (tensor<?x?xf32>) -> tensor<2xi32> loc("sizes")
  %noise = "tf.RandomUniform"(%sizes) : (tensor<2xi32>) -> tensor<?x?xf32> loc("noise")
  %total = "tf.Sum"(%noise, %axis) : (tensor<?x?xf32>, tensor<i32>) -> tensor<*xf32> loc("total")
  %squeezed = "tf.Squeeze"(%x) : (tensor<?x?xf32>) -> tensor<*xf32> loc("squeezed")
  %plugin = "tf.Acme"(%x) : (tensor<?x?xf32>) -> tensor<*xf32> loc("plugin")
  %chosen = "tf.If"(%p, %plugin) {then_branch = @branch, else_branch = @branch, is_stateless = true} : (tensor<i1>, tensor<*xf32>) -> tensor<*xf32> loc("chosen")
  return %find, %total, %squeezed, %chosen : tensor<*xf32>, tensor<*xf32>, tensor<*xf32>, tensor<*xf32>
}

func.func private @branch(%x: tensor<*xf32>) -> tensor<*xf32> {
  %factor = "tf.MatrixSquareRoot"(%x) : (tensor<*xf32>) -> tensor<*xf32> loc("factor")
  return %factor : tensor<*xf32>
}

func.func @summed(%x: tensor<*xf32>, %axis: tensor<i32>) -> tensor<*xf32>
    attributes {tf.entry_function = {inputs = "x,axis", outputs = "total"}} {
  %total = "tf.Sum"(%x, %axis) : (tensor<*xf32>, tensor<i32>) -> tensor<*xf32> loc("total")
  return %total : tensor<*xf32>
}
