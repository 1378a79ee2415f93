// No notes and no derived attributes: the argument becomes a Placeholder, and T follows from types.
module attributes {tf.versions = {bad_consumers = [], min_consumer = 0 : i32, producer = 561 : i32}} {
  func.func @main(%x: tensor<2xi32>) -> tensor<2xi32> attributes {tf.entry_function = {inputs = "x", outputs = "y"}} {
    %y = tf_executor.graph {
      %negated, %done = tf_executor.island wraps "tf.Neg"(%x) : (tensor<2xi32>) -> tensor<2xi32> loc("y")
      tf_executor.fetch %negated : tensor<2xi32>
    }
    return %y : tensor<2xi32>
  }
}
