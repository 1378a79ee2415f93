#include "mlir_io/module_io.h"

#include <mlir-c/Dialect/Func.h>

#include "mlir_io/bytecode/format.h"
#include "mlir_io/bytecode/read_ops.h"
#include "mlir_io/capture.h"
#include "mlir_io/text/read_file.h"

void module_prepare_context(MlirContext context) {
  mlirContextSetAllowUnregisteredDialects(context, true);
  mlirDialectHandleLoadDialect(mlirGetDialectHandle__func__(), context);
}

MlirContext module_create_context(void) {
  MlirContext context = mlirContextCreateWithThreading(false);
  /* Without this call, MLIR still locks its uniquing tables and keeps per-thread copies. */
  mlirContextEnableMultithreading(context, false);
  module_prepare_context(context);
  return context;
}

bool module_is_bytecode(span input) {
  return span_starts_with(input, BYTECODE_MAGIC);
}

graphferry_status module_read(MlirContext context, span input, const module_read_options *options,
                              MlirModule *out, graphferry_error *error) {
  *out = (MlirModule){NULL};
  return module_is_bytecode(input) ? module_read_bytecode(context, input, options, out, error)
                                   : module_read_text(context, input, options, out, error);
}

graphferry_status module_write_bytecode(MlirModule module, writer *out, graphferry_error *error) {
  MlirBytecodeWriterConfig config = mlirBytecodeWriterConfigCreate();
  mlirBytecodeWriterConfigDesiredEmitVersion(config, WRITTEN_VERSION);
  diagnostic_capture capture;
  diagnostics_start(&capture, mlirModuleGetContext(module));
  MlirLogicalResult result = mlirOperationWriteBytecodeWithConfig(mlirModuleGetOperation(module),
                                                                  config, capture_text, out);
  diagnostics_stop(&capture);
  mlirBytecodeWriterConfigDestroy(config);
  if (mlirLogicalResultIsFailure(result))
    return error_set(error, GRAPHFERRY_UNSUPPORTED, "MLIR cannot write this module as bytecode: %s",
                     capture.message);
  return out->failure ? writer_finish(out, error) : GRAPHFERRY_OK;
}
