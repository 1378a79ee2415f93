/* The dialects of MLIR itself that are linked in, besides builtin and func. */
#ifndef MLIR_IO_UPSTREAM_H
#define MLIR_IO_UPSTREAM_H

#include <mlir-c/IR.h>

/* MLIR's parser then loads each when it first meets it. */
void upstream_register_dialects(MlirContext context);

#endif
