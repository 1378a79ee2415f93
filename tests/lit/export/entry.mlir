// RUN: %exits 2 graphferry export %s 2>&1 | FileCheck %s --check-prefix=CHOOSE
// CHOOSE: entry function `main` must be present; with --entry, choose one of: first, second, scalars{{$}}
// RUN: %exits 2 graphferry export %s --entry third 2>&1 | FileCheck %s --check-prefix=ABSENT
// ABSENT: entry function `third` must be present

// Only the functions that the entry needs are exported, so the others may be anything.
// RUN: graphferry export %s --entry first | graphferry import - | grep func.func | FileCheck %s --check-prefix=FIRST
// FIRST: @main
// FIRST-NEXT: @helper
// FIRST-NOT: func.func

// An entry that calls itself is in the library too.
// RUN: graphferry export %s --entry @second | graphferry import - | grep func.func | FileCheck %s --check-prefix=SECOND
// SECOND: @main
// SECOND-NEXT: @second
// SECOND-NEXT: @"in text"
// SECOND-NOT: func.func

// One public function needs no option. A declaration that nothing uses is left out.
// RUN: sed '/@scalars/d; s/^func.func @second/func.func private @second/' %s | graphferry export - \
// RUN:   | graphferry import - | grep func.func | count 4

// RUN: %exits 2 graphferry convert %testdata/cases/int2.pbtxt --entry f 2>&1 | FileCheck %s --check-prefix=IDLE
// IDLE: --entry picks a function of an MLIR module, and this is not MLIR

func.func @first(%x: tensor<2xf32>) -> tensor<*xf32> {
  %any = tensor.cast %x : tensor<2xf32> to tensor<*xf32>
  %y = call @helper(%any) : (tensor<*xf32>) -> tensor<*xf32>
  return %y : tensor<*xf32>
}
func.func @second() {
  call @second() : () -> ()
  "tf.NoOp"() {_uses = #tf_type.func<@"in text", {}>} : () -> ()
  return
}
func.func @scalars(%x: i32) { return }
func.func private @helper(%x: tensor<*xf32>) -> tensor<*xf32> { return %x : tensor<*xf32> }
func.func private @"in text"() { return }
func.func private @declared()
