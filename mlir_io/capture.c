#include "mlir_io/capture.h"

void capture_text(MlirStringRef text, void *out) {
  writer_bytes(out, text.data, text.length);
}

typedef struct short_text {
  char *next;
  size_t room;
} short_text;

static void append_what_fits(MlirStringRef text, void *user) {
  short_text *out = user;
  size_t size = text.length < out->room ? text.length : out->room;
  if (size) memcpy(out->next, text.data, size);
  out->next += size;
  out->room -= size;
}

static MlirLogicalResult keep_first_error(MlirDiagnostic diagnostic, void *user) {
  diagnostic_capture *capture = user;
  if (!capture->location.ptr && mlirDiagnosticGetSeverity(diagnostic) == MlirDiagnosticError) {
    capture->location = mlirDiagnosticGetLocation(diagnostic);
    short_text message = {capture->message, sizeof capture->message - 1};
    mlirDiagnosticPrint(diagnostic, append_what_fits, &message);
  }
  return mlirLogicalResultSuccess();
}

void diagnostics_start(diagnostic_capture *capture, MlirContext context) {
  *capture = (diagnostic_capture){.context = context};
  capture->handler = mlirContextAttachDiagnosticHandler(context, keep_first_error, capture, NULL);
}

void diagnostics_stop(diagnostic_capture *capture) {
  mlirContextDetachDiagnosticHandler(capture->context, capture->handler);
}

type_label type_label_of(MlirType type) {
  type_label label = {""};
  short_text text = {label.text, sizeof label.text - 1};
  mlirTypePrint(type, append_what_fits, &text);
  return label;
}
