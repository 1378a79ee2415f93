// RUN: graphferry lower %s --entry residual | FileCheck %s --check-prefix=SAME --implicit-check-not=cf.assert --implicit-check-not=tensor.extract
// RUN: graphferry lower %s --entry broadcast | FileCheck %s --check-prefix=BROADCAST
// RUN: graphferry lower %s --entry guarded | FileCheck %s --check-prefix=GUARDED
// RUN: graphferry lower %s --entry unsigned | FileCheck %s --check-prefix=UNSIGNED
// RUN: graphferry lower %s --entry sliced | FileCheck %s --check-prefix=SLICED

// Sizes are followed through Shape and Reshape, so nothing is left to test at run time.
// SAME: linalg.pooling_nhwc_max
// SAME: tensor.collapse_shape {{.*}} tensor<?x?x?x4xf32> into tensor<?x?xf32>
func.func @residual(%x: tensor<?x?x?x4xf32>) -> tensor<*xf32> {
  %pooled = "tf.MaxPool"(%x) {ksize = [1, 3, 3, 1], strides = [1, 1, 1, 1], padding = "SAME"} : (tensor<?x?x?x4xf32>) -> tensor<*xf32>
  %sum = "tf.AddV2"(%x, %pooled) : (tensor<?x?x?x4xf32>, tensor<*xf32>) -> tensor<*xf32>
  %sizes = "tf.Shape"(%sum) : (tensor<*xf32>) -> tensor<?xi32>
  %each:4 = "tf.Unpack"(%sizes) : (tensor<?xi32>) -> (tensor<i32>, tensor<i32>, tensor<i32>, tensor<i32>)
  %rest = "tf.Const"() {value = dense<-1> : tensor<i32>} : () -> tensor<i32>
  %flat = "tf.Pack"(%each#0, %rest) : (tensor<i32>, tensor<i32>) -> tensor<2xi32>
  %rows = "tf.Reshape"(%sum, %flat) : (tensor<*xf32>, tensor<2xi32>) -> tensor<*xf32>
  return %rows : tensor<*xf32>
}

// Either size may be 1.
// BROADCAST: cf.assert {{.*}} "sum: the shapes do not broadcast"
// BROADCAST-COUNT-2: tensor.extract
func.func @broadcast(%x: tensor<?xf32>, %y: tensor<?xf32>) -> tensor<?xf32> {
  %sum = "tf.AddV2"(%x, %y) : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32> loc("sum")
  return %sum : tensor<?xf32>
}

// An Assert's message may be made of strings, and nothing need read what it guards.
// GUARDED: cf.assert {{.*}} "check: the assertion failed"
// GUARDED: cf.assert {{.*}} "pick: an index is out of range"
// GUARDED-NEXT: tensor.extract
func.func @guarded(%holds: tensor<i1>, %x: tensor<?xf32>, %places: tensor<?xi32>) -> tensor<?xf32> {
  %text = "tf.AsString"(%x) : (tensor<?xf32>) -> tensor<?x!tf_type.string>
  "tf.Assert"(%holds, %text) : (tensor<i1>, tensor<?x!tf_type.string>) -> () loc("check")
  %picked = "tf.Gather"(%x, %places) : (tensor<?xf32>, tensor<?xi32>) -> tensor<?xf32> loc("pick")
  return %picked : tensor<?xf32>
}

// UNSIGNED: @main(%arg0: tensor<3xi8>
// UNSIGNED: arith.maxui
func.func @unsigned(%x: tensor<3xui8>, %y: tensor<3xui8>) -> tensor<3xui8> {
  %greater = "tf.Maximum"(%x, %y) : (tensor<3xui8>, tensor<3xui8>) -> tensor<3xui8>
  return %greater : tensor<3xui8>
}

// Bufferized, the slice itself would be returned with the strides of the whole.
// SLICED: tensor.extract_slice
// SLICED: %[[COPY:.*]] = linalg.copy
// SLICED: return %[[COPY]]
func.func @sliced(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %axis = "tf.Const"() {value = dense<1> : tensor<i32>} : () -> tensor<i32>
  %halves:2 = "tf.Split"(%axis, %x) : (tensor<i32>, tensor<?x?xf32>) -> (tensor<?x?xf32>, tensor<?x?xf32>)
  return %halves#0 : tensor<?x?xf32>
}
