/* How the reader fills an op_positions. */
#ifndef DIALECT_POSITIONS_H
#define DIALECT_POSITIONS_H

#include "dialect/module_io.h"

/* These return false when memory runs out. */
bool op_positions_reserve(op_positions *positions, size_t ops);
bool op_positions_add(op_positions *positions, MlirOperation op, graphferry_position position);

#endif
