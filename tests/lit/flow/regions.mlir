// The regions of If, Case and While become functions that take what they capture.
// RUN: graphferry export %s -o %t.pb && graphferry import %t.pb --flat --pretty | FileCheck %s

// CHECK-LABEL: func.func @main
// CHECK: %[[STEP:.*]] = "tf.Const"() <{value = dense<2> : tensor<i32>}>
// CHECK: "tf.While"(%arg0, %arg1, %[[STEP]], %arg2) <{body = @[[BODY:[a-z_0-9]*]], cond = @[[COND:[a-z_0-9]*]], is_stateless = true, parallel_iterations = 4
// CHECK: "tf.Case"({{.*}}) <{branches = [@{{.*}}, @{{.*}}], is_stateless = false}>
// CHECK: "tf.If"(%arg2, %[[TWICE:[^,]*]], %[[TWICE]]) <{else_branch = @second, is_stateless = true, then_branch = @first}
// CHECK: func.func private @[[COND]](
// CHECK-NEXT: "tf.Less"(%arg0, %arg1)
// CHECK: func.func private @[[BODY]](
// CHECK: %[[NEXT:.*]] = "tf.If"(%arg3, %arg0, %arg2)
// CHECK-NEXT: return %[[NEXT]], %arg1, %arg2, %arg3
func.func @main(%start: tensor<i32>, %limit: tensor<i32>, %up: tensor<i1>) -> tensor<i32> {
  %step = arith.constant dense<2> : tensor<i32>
  %end = "tf.WhileRegion"(%start) ({
  ^bb0(%i: tensor<i32>):
    %more = "tf.Less"(%i, %limit) : (tensor<i32>, tensor<i32>) -> tensor<i1>
    "tf.Yield"(%more, %i) : (tensor<i1>, tensor<i32>) -> ()
  }, {
  ^bb0(%i: tensor<i32>):
    %unused = "tf.Neg"(%step) : (tensor<i32>) -> tensor<i32>
    %next = "tf.IfRegion"(%up) ({
      %sum = "tf.AddV2"(%i, %step) : (tensor<i32>, tensor<i32>) -> tensor<i32>
      "tf.Yield"(%sum) : (tensor<i32>) -> ()
    }, {
      "tf.Yield"(%step) : (tensor<i32>) -> ()
    }) {is_stateless = true} : (tensor<i1>) -> tensor<i32>
    "tf.Yield"(%next) : (tensor<i32>) -> ()
  }) {is_stateless = true, parallel_iterations = 4 : i64} : (tensor<i32>) -> tensor<i32>
  %y = "tf.CaseRegion"(%end) ({
    "tf.Yield"(%start) : (tensor<i32>) -> ()
  }, {
    %called = func.call @same(%limit) : (tensor<i32>) -> tensor<i32>
    "tf.Yield"(%called) : (tensor<i32>) -> ()
  }) {is_stateless = false} : (tensor<i32>) -> tensor<i32>
  %z = "tf.IfRegion"(%up) ({
    %called = func.call @first(%y, %y) : (tensor<i32>, tensor<i32>) -> tensor<i32>
    "tf.Yield"(%called) : (tensor<i32>) -> ()
  }, {
    %called = func.call @second(%y, %y) : (tensor<i32>, tensor<i32>) -> tensor<i32>
    "tf.Yield"(%called) : (tensor<i32>) -> ()
  }) {is_stateless = true} : (tensor<i1>) -> tensor<i32>
  return %z : tensor<i32>
}

func.func private @first(%a: tensor<i32>, %b: tensor<i32>) -> tensor<i32> {
  return %a : tensor<i32>
}

func.func private @second(%a: tensor<i32>, %b: tensor<i32>) -> tensor<i32> {
  return %b : tensor<i32>
}

func.func private @same(%x: tensor<i32>) -> tensor<i32> {
  return %x : tensor<i32>
}
