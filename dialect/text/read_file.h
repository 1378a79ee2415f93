#ifndef DIALECT_TEXT_READ_FILE_H
#define DIALECT_TEXT_READ_FILE_H

#include "dialect/module_io.h"

/* module_read, for text. */
graphferry_status module_read_text(MlirContext context, span input,
                                   const module_read_options *options, MlirModule *out,
                                   graphferry_error *error);

#endif
