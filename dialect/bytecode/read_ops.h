#ifndef DIALECT_BYTECODE_READ_OPS_H
#define DIALECT_BYTECODE_READ_OPS_H

#include "dialect/module_io.h"

/* module_read, for bytecode. */
graphferry_status module_read_bytecode(MlirContext context, span input,
                                       const module_read_options *options, MlirModule *out,
                                       graphferry_error *error);

#endif
