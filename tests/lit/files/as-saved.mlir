// However its lines end, it is the same module.
// RUN: graphferry export %s -o %t.pb
// RUN: (printf '\357\273\277'; sed 's/$/\r/' %s) | graphferry export - --format pb | cmp - %t.pb
// RUN: tr '\n' '\r' < %s | graphferry export - --format pb | cmp - %t.pb

// What an editor does not show is named.
// RUN: sed 's/^func.func /func.func\xC2\xA0/' %s | %exits 2 graphferry export - 2>&1 | FileCheck %s
// CHECK: error: {{.*}}; there is a no-break space here
func.func @main() {
  "tf.NoOp"() : () -> () // A comment must not take the next line with it.
  return
}
