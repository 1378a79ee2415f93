// A chunk that fails is reported with its line in the file, and the others are still translated.
// RUN: %exits 2 graphferry-translate -mlir-to-graphdef -split-input-file %s 2>%t | FileCheck %s
// RUN: FileCheck %s --check-prefix=ERROR < %t

// CHECK: name: "first"
func.func @main() {
  tf_executor.graph {
    %0 = tf_executor.island wraps "tf.NoOp"() : () -> () loc("first")
    tf_executor.fetch
  }
  return
}

// -----

func.func @main() {
  // ERROR: split.mlir:[[# @LINE + 1]]:10: error: %missing is not defined
  return %missing : tensor<f32>
}

// -----

// CHECK: name: "third"
// ERROR: error: 1 of its 3 chunks failed
func.func @main() {
  tf_executor.graph {
    %0 = tf_executor.island wraps "tf.NoOp"() : () -> () loc("third")
    tf_executor.fetch
  }
  return
}
