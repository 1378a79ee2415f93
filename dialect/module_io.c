/* Contexts and bytecode. Text is in text/. */
#include "dialect/module_io.h"

#include <mlir-c/Dialect/Func.h>

#include "dialect/capture.h"

/* The last version that keeps the attributes of func.func by name. Later ones pack them in a way
 * that changes with MLIR's release, so TensorFlow's older MLIR could misread them. */
enum { BYTECODE_VERSION = 4 };

void module_prepare_context(MlirContext context) {
  mlirContextSetAllowUnregisteredDialects(context, true);
  mlirDialectHandleLoadDialect(mlirGetDialectHandle__func__(), context);
}

bool module_is_bytecode(span input) {
  return span_starts_with(input, "ML\xEFR");
}

graphferry_status module_write_bytecode(MlirModule module, writer *out, graphferry_error *error) {
  MlirBytecodeWriterConfig config = mlirBytecodeWriterConfigCreate();
  mlirBytecodeWriterConfigDesiredEmitVersion(config, BYTECODE_VERSION);
  diagnostic_capture capture;
  diagnostics_start(&capture, mlirModuleGetContext(module));
  MlirLogicalResult result =
      mlirOperationWriteBytecodeWithConfig(mlirModuleGetOperation(module), config, capture_text, out);
  diagnostics_stop(&capture);
  mlirBytecodeWriterConfigDestroy(config);
  if (mlirLogicalResultIsSuccess(result)) return GRAPHFERRY_OK;
  return error_set(error, GRAPHFERRY_UNSUPPORTED, "cannot write bytecode: %s", capture.message);
}
