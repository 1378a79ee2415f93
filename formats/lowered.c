#include "formats/lowered.h"

#include "graph/validate.h"
#include "mlir_io/capture.h"
#include "mlir_io/module_io.h"

static void destroy_context(void *context) {
  mlirContextDestroy((MlirContext){context});
}

static void destroy_module(void *module) {
  mlirModuleDestroy((MlirModule){module});
}

static graphferry_status lower(graphferry_graph *graph, const lowering_options *options,
                               MlirModule *out, graphferry_error *error) {
  MlirContext context = mlirContextCreateWithThreading(false);
  TRY_ALLOC(error, arena_on_destroy(graph->memory, destroy_context, context.ptr));
  TRY(graph_lower(context, graph, options, out, error));
  TRY_ALLOC(error, arena_on_destroy(graph->memory, destroy_module, (void *)out->ptr));
  return GRAPHFERRY_OK;
}

graphferry_status write_lowered(graphferry_graph *graph, bool as_text,
                                const graphferry_listener *listener, writer *out,
                                graphferry_error *error) {
  MlirModule module;
  TRY(lower(graph, &(lowering_options){.listener = listener}, &module, error));
  if (!as_text) return module_write_bytecode(module, out, error);
  MlirOpPrintingFlags flags = mlirOpPrintingFlagsCreate();
  mlirOpPrintingFlagsEnableDebugInfo(flags, true, false);
  mlirOpPrintingFlagsAssumeVerified(flags);
  mlirOperationPrintWithFlags(mlirModuleGetOperation(module), flags, capture_text, out);
  mlirOpPrintingFlagsDestroy(flags);
  return GRAPHFERRY_OK;
}

graphferry_status check_lowered(graphferry_graph *graph, graphferry_check *out,
                                graphferry_error *error) {
  *out = (graphferry_check){.is_for_lowering = true, .range = ""};
  TRY(graph_validate(graph, NULL, error));
  MlirModule module;
  graphferry_status status = lower(graph, &(lowering_options){.findings = out}, &module, error);
  out->loads = status == GRAPHFERRY_OK;
  return out->finding_count ? GRAPHFERRY_OK : status;
}
