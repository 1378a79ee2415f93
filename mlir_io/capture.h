/* Collects what MLIR prints and reports. */
#ifndef MLIR_IO_CAPTURE_H
#define MLIR_IO_CAPTURE_H

#include <mlir-c/Diagnostics.h>

#include "support/writer.h"

/* An MlirStringCallback whose user data is a writer. */
void capture_text(MlirStringRef text, void *out);

/* Keeps the first error, and keeps every diagnostic from the terminal and from a host. */
typedef struct diagnostic_capture {
  MlirContext context;
  MlirDiagnosticHandlerID handler;
  MlirLocation location; /* Null until there is an error. */
  char message[512];
} diagnostic_capture;

/* `capture` must stay in place until it is stopped. */
void diagnostics_start(diagnostic_capture *capture, MlirContext context);
void diagnostics_stop(diagnostic_capture *capture);

/* A type as a message shows it, cut short if need be. */
typedef struct type_label {
  char text[160];
} type_label;

type_label type_label_of(MlirType type);

#endif
