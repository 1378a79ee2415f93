/* Runs MLIR's own verifier, and finds the op that it objects to. */
#ifndef MLIR_IO_INVALID_OP_H
#define MLIR_IO_INVALID_OP_H

#include "mlir_io/capture.h"
#include "support/arena.h"

/* Null if the module is valid. Otherwise `capture` has the message. */
MlirOperation find_invalid_op(arena *memory, MlirOperation module, diagnostic_capture *capture);

#endif
