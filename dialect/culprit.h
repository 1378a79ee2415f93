/* Runs MLIR's own verifier, and finds the op that it objects to. */
#ifndef DIALECT_CULPRIT_H
#define DIALECT_CULPRIT_H

#include "dialect/capture.h"
#include "support/arena.h"

/* Null if the module is valid. Otherwise `capture` has the message. */
MlirOperation verify_for_culprit(arena *memory, MlirOperation module, diagnostic_capture *capture);

#endif
