module attributes {tf_saved_model.semantics} {
  "tf_saved_model.global_tensor"() <{is_mutable, sym_name = "v", type = tensor<f32>, value = dense<1.000000e+00> : tensor<f32>}> {tf_saved_model.exported_names = ["v"]} : () -> ()
  "tf_saved_model.asset"() <{filename = "a", sym_name = "as"}> : () -> ()
  "tf_saved_model.session_initializer"() <{initializers = []}> : () -> ()
  func.func private @g(%arg0: tensor<f32>) -> tensor<f32> {
    return %arg0 : tensor<f32>
  }
  func.func private @main(%arg0: tensor<f32>, %arg1: tensor<f32>, %arg2: tensor<i32>) -> tensor<f32> {
    %0:4 = tf_device.replicate([%arg0, %arg1] as %arg3: tensor<f32>, %arg2 as %arg4: tensor<i32>) {devices = {A = ["/CPU:0", "/CPU:1"]}, foo, n = 2 : i32} {
      tf_device.return %arg3, %arg4 : tensor<f32>, tensor<i32>
    }
    tf_device.replicate {n = 2 : i32} {
      tf_device.return
    }
    tf_device.replicate {n = 2 : i32} {
      tf_device.return
    }
    %1 = "tf_device.cluster"() <{policy = "x"}> ({
      tf_device.return %arg0 : tensor<f32>
    }) {z} : () -> tensor<f32>
    %2 = "tf_device.cluster_func"(%arg0) <{func = @g}> {device = "d"} : (tensor<f32>) -> tensor<f32>
    %3 = "tf_device.launch_func"(%arg0) <{device = "d", func = @g}> : (tensor<f32>) -> tensor<f32>
    tf_device.send %arg0 "k" "h" {z} : tensor<f32>
    %4 = tf_device.receive "k" "h" {z} : tensor<f32>
    %5 = tf_device.remote_run "h" @g(%arg0) {z} : (tensor<f32>) -> tensor<f32>
    "tf_device.parallel_execute"() ({
      tf_device.return
    }, {
      tf_device.return {z}
    }) : () -> ()
    return %0#0 : tensor<f32>
  }
}
