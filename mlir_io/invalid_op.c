#include "mlir_io/invalid_op.h"

#include "mlir_io/op_kind.h"
#include "support/vector.h"

/* MLIR's diagnostics give a location, which many ops may share. So to find the op at fault, verify
 * each op again by itself: the innermost one that fails is the one. */
static MlirWalkResult stop_at_invalid_op(MlirOperation op, void *invalid) {
  if (!mlirOperationGetTypeID(op).ptr || mlirOperationVerify(op)) return MlirWalkResultAdvance;
  *(MlirOperation *)invalid = op;
  return MlirWalkResultInterrupt;
}

/* Only a whole module has its symbols checked. So to find the call or function at fault, give each
 * a location of its own, and verify again. */
typedef struct relocated_op {
  MlirOperation op;
  MlirLocation original, unique;
} relocated_op;

typedef struct relocation {
  arena *memory;
  VECTOR(relocated_op) ops;
} relocation;

static MlirWalkResult give_unique_location(MlirOperation op, void *user) {
  relocation *job = user;
  if (op_kind_of(op) != OP_CALL && op_kind_of(op) != OP_FUNCTION) return MlirWalkResultAdvance;
  relocated_op entry = {op, mlirOperationGetLocation(op),
                        mlirLocationFileLineColGet(mlirOperationGetContext(op), ref_of_text(""),
                                                   (unsigned)job->ops.count, 0)};
  if (!VECTOR_PUSH(job->memory, &job->ops, entry)) return MlirWalkResultInterrupt;
  mlirOperationSetLocation(op, entry.unique);
  return MlirWalkResultAdvance;
}

static MlirOperation find_invalid_symbol_user(arena *memory, MlirOperation module) {
  relocation job = {.memory = memory};
  mlirOperationWalk(module, give_unique_location, &job, MlirWalkPreOrder);
  diagnostic_capture capture;
  diagnostics_start(&capture, mlirOperationGetContext(module));
  (void)mlirOperationVerify(module);
  diagnostics_stop(&capture);
  MlirOperation invalid = module;
  for (size_t i = 0; i < job.ops.count; i++) {
    mlirOperationSetLocation(job.ops.items[i].op, job.ops.items[i].original);
    if (job.ops.items[i].unique.ptr == capture.location.ptr) invalid = job.ops.items[i].op;
  }
  return invalid;
}

MlirOperation find_invalid_op(arena *memory, MlirOperation module, diagnostic_capture *capture) {
  MlirContext context = mlirOperationGetContext(module);
  diagnostics_start(capture, context);
  bool valid = mlirOperationVerify(module);
  diagnostics_stop(capture);
  if (valid) return (MlirOperation){NULL};
  MlirOperation invalid = module;
  diagnostics_start(capture, context);
  mlirOperationWalk(module, stop_at_invalid_op, &invalid, MlirWalkPostOrder);
  diagnostics_stop(capture);
  return op_kind_of(invalid) == OP_MODULE ? find_invalid_symbol_user(memory, invalid) : invalid;
}
