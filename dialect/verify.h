/* The structural rules of a module, most of which MLIR cannot check for unregistered dialects. */
#ifndef DIALECT_VERIFY_H
#define DIALECT_VERIFY_H

#include "mlir_io/module_io.h"

/* After it passes:
 * - MLIR's own verifier is content, and regions nest at most MAX_REGION_DEPTH deep;
 * - every value is defined before its uses, and every block of a function ends in a terminator;
 * - each tf_executor op is where it belongs, with the operands, results and regions of its kind,
 *   control operands last, and fetch, yield and return match what encloses them;
 * - tokens lead from one NextIteration.Source to one NextIteration.Sink;
 * - no TFG op has a tfg_op_fault. Inside those, a use may come before its definition.
 * It looks at no attribute but num_outs and callee, nor at whether the data types of an op agree.
 * Flat functions, islands of several ops and ops with regions are legal.
 * No other thread may read the module meanwhile. */
graphferry_status module_verify(MlirModule module, side_tables *tables, graphferry_error *error);

#endif
