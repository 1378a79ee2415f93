#ifndef DIALECT_BYTECODE_COST_H
#define DIALECT_BYTECODE_COST_H

#include "support/span.h"

/* Seconds of processor time that are ample for MLIR to read `bytecode`, if that is sound. */
unsigned bytecode_time_allowance(span bytecode);

#endif
