// Narrow constants that a proto holds as a list of int32 outlive the lowering.
// RUN: graphferry lower %S/Inputs/halves.pbtxt --outputs y | FileCheck %s --check-prefix=HALVES
// HALVES: weights_0: "0x02000000013C023C033C043C053C063C073C083C093C"

// A slice may start at the end, if its size is 0 at run time.
// RUN: graphferry lower %s --entry tail | FileCheck %s --check-prefix=TAIL
// TAIL: cf.assert {{.*}} the slice is out of range
// TAIL-NOT: extract_slice
func.func @tail(%x: tensor<4xf32>, %size: tensor<1xi32>) -> tensor<?xf32> {
  %start = "tf.Const"() {value = dense<4> : tensor<1xi32>} : () -> tensor<1xi32>
  %y = "tf.Slice"(%x, %start, %size) : (tensor<4xf32>, tensor<1xi32>, tensor<1xi32>) -> tensor<?xf32>
  return %y : tensor<?xf32>
}

// TensorFlow Serving's batching changes no value.
// RUN: graphferry lower %s --entry batched | FileCheck %s --check-prefix=BATCHED
// BATCHED: math.tanh
func.func @batched(%x: tensor<?xf32>) -> tensor<?xf32> {
  %y = "tf.BatchFunction"(%x) {f = @squash, num_batch_threads = 1, max_batch_size = 8, batch_timeout_micros = 10, operandSegmentSizes = array<i32: 1, 0>} : (tensor<?xf32>) -> tensor<?xf32>
  return %y : tensor<?xf32>
}

func.func private @squash(%x: tensor<?xf32>) -> tensor<?xf32> {
  %y = "tf.Tanh"(%x) : (tensor<?xf32>) -> tensor<?xf32>
  return %y : tensor<?xf32>
}
