#include "mlir_io/upstream.h"

#include <mlir-c/Dialect/Arith.h>
#include <mlir-c/Dialect/Complex.h>
#include <mlir-c/Dialect/ControlFlow.h>
#include <mlir-c/Dialect/Linalg.h>
#include <mlir-c/Dialect/Math.h>
#include <mlir-c/Dialect/SCF.h>
#include <mlir-c/Dialect/Tensor.h>

#include "support/span.h"

void upstream_register_dialects(MlirContext context) {
  MlirDialectHandle handles[] = {
      mlirGetDialectHandle__arith__(),   mlirGetDialectHandle__cf__(),
      mlirGetDialectHandle__complex__(), mlirGetDialectHandle__linalg__(),
      mlirGetDialectHandle__math__(),    mlirGetDialectHandle__scf__(),
      mlirGetDialectHandle__tensor__()};
  for (size_t i = 0; i < COUNT_OF(handles); i++)
    mlirDialectHandleRegisterDialect(handles[i], context);
}
