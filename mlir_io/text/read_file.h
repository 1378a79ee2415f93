#ifndef MLIR_IO_TEXT_READ_FILE_H
#define MLIR_IO_TEXT_READ_FILE_H

#include "mlir_io/module_io.h"

/* module_read, for text. */
graphferry_status module_read_text(MlirContext context, span input,
                                   const module_read_options *options, MlirModule *out,
                                   graphferry_error *error);

#endif
