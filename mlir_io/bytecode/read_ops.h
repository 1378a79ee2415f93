#ifndef MLIR_IO_BYTECODE_READ_OPS_H
#define MLIR_IO_BYTECODE_READ_OPS_H

#include "mlir_io/module_io.h"

/* module_read, for bytecode. */
graphferry_status module_read_bytecode(MlirContext context, span input,
                                       const module_read_options *options, MlirModule *out,
                                       graphferry_error *error);

#endif
