/* Contexts, and the reading of bytecode, which is left to MLIR. */
#include "dialect/module_io.h"

#include <mlir-c/Dialect/Func.h>
#include <stdlib.h>

#include "dialect/bytecode/format.h"
#include "dialect/capture.h"
#include "dialect/text/read_file.h"

void module_prepare_context(MlirContext context) {
  mlirContextSetAllowUnregisteredDialects(context, true);
  mlirDialectHandleLoadDialect(mlirGetDialectHandle__func__(), context);
}

MlirContext module_create_context(void) {
  MlirContext context = mlirContextCreateWithThreading(false);
  /* Only this call stops the locking, and the second copy of each table that goes with it. */
  mlirContextEnableMultithreading(context, false);
  module_prepare_context(context);
  return context;
}

bool module_is_bytecode(span input) {
  return span_starts_with(input, BYTECODE_MAGIC);
}

bool bytecode_may_have_properties(span bytecode) {
  /* The version follows the magic, as a byte with its lowest bit set. */
  enum { VERSION_PLACE = 4 };
  unsigned first = bytecode.size > VERSION_PLACE ? (unsigned char)bytecode.data[VERSION_PLACE] : 0;
  return !(first & 1) || first >> 1 > BYTECODE_VERSION;
}

static graphferry_status read_bytecode(MlirContext context, span input, MlirModule *out,
                                       graphferry_error *error) {
  /* The sections that hold blobs are aligned from the start of the file, and MLIR checks that. */
  enum { ALIGNMENT = 4096 };
  void *copy = NULL;
  if ((uintptr_t)input.data % ALIGNMENT) {
    TRY_ALLOC(error, posix_memalign(&copy, ALIGNMENT, input.size) == 0);
    input.data = memcpy(copy, input.data, input.size);
  }
  diagnostic_capture capture;
  diagnostics_start(&capture, context);
  *out = mlirModuleCreateParse(context, mlirStringRefCreate(input.data, input.size));
  diagnostics_stop(&capture);
  free(copy);
  if (out->ptr) return GRAPHFERRY_OK;
  return error_set(error, GRAPHFERRY_MALFORMED, "cannot read this MLIR bytecode: %s",
                   capture.message);
}

graphferry_status module_read(MlirContext context, span input, const module_read_options *options,
                              MlirModule *out, graphferry_error *error) {
  *out = (MlirModule){NULL};
  return module_is_bytecode(input) ? read_bytecode(context, input, out, error)
                                   : module_read_text(context, input, options, out, error);
}
