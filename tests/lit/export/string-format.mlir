// TensorFlow's importer keeps `template` beside a default `strtemplate`; its passes set the latter.
// RUN: graphferry export %s -o %t.pbtxt
// RUN: FileCheck %s --implicit-check-not=strtemplate < %t.pbtxt
// RUN: graphferry import %t.pbtxt | FileCheck %s --check-prefix=AGAIN

// CHECK: s: "imported"
// CHECK: s: "made by a pass"
// AGAIN: strtemplate = "%s", {{.*}}template = "imported"
func.func @main() {
  %0 = "tf.StringFormat"() {strtemplate = "%s", template = "imported"} : () -> tensor<!tf_type.string>
  %1 = "tf.StringFormat"() {strtemplate = "made by a pass"} : () -> tensor<!tf_type.string>
  return
}
