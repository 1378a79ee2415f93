// A module that someone wrote: no locations, no versions, no derived attributes.
// RUN: graphferry export %s | tr -s ' \n' ' ' | FileCheck %s

// CHECK: node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } attr { key: "shape" value { shape { dim { size: -1 } } } } }
// CHECK-SAME: node { name: "sum" op: "AddN" input: "x" input: "x" input: "x" attr { key: "N" value { i: 3 } } attr { key: "T" value { type: DT_FLOAT } } }
// CHECK-SAME: node { name: "parts" op: "Unpack" input: "sum" {{.*}} attr { key: "num" value { i: 2 } } }
// CHECK-SAME: node { name: "twice" op: "twice" input: "parts:1" input: "^sum" }
// CHECK-SAME: node { name: "copy" op: "Identity" input: "x"
// CHECK-SAME: signature { name: "twice" input_arg { name: "input_0" type: DT_FLOAT } output_arg { name: "output_0" type: DT_FLOAT } }
// CHECK-SAME: ret { key: "output_0" value: "AddV2:z:0" }
// CHECK-SAME: versions { producer: 2129 }
func.func @main(%x: tensor<?xf32>) -> (tensor<*xf32>, tensor<*xf32>, tensor<?xf32>)
    attributes {tf.entry_function = {inputs = "x", outputs = "sum,parts:1,copy"}} {
  %results:3 = tf_executor.graph {
    %sum, %summed = tf_executor.island wraps "tf.AddN"(%x, %x, %x) : (tensor<?xf32>, tensor<?xf32>, tensor<?xf32>) -> tensor<*xf32>
    %parts:3 = tf_executor.island wraps "tf.Unpack"(%sum) : (tensor<*xf32>) -> (tensor<*xf32>, tensor<*xf32>)
    %call:2 = tf_executor.island(%summed) wraps "tf.LegacyCall"(%parts#1) {f = @twice} : (tensor<*xf32>) -> tensor<*xf32>
    tf_executor.fetch %sum, %parts#1, %x : tensor<*xf32>, tensor<*xf32>, tensor<?xf32>
  }
  return %results#0, %results#1, %results#2 : tensor<*xf32>, tensor<*xf32>, tensor<?xf32>
}
func.func private @twice(%x: tensor<*xf32>) -> tensor<*xf32> {
  %result = tf_executor.graph {
    %sum:2 = tf_executor.island wraps "tf.AddV2"(%x, %x) : (tensor<*xf32>, tensor<*xf32>) -> tensor<*xf32>
    tf_executor.fetch %sum#0 : tensor<*xf32>
  }
  return %result : tensor<*xf32>
}
