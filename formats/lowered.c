#include "formats/lowered.h"

#include "graph/validate.h"
#include "mlir_io/capture.h"
#include "mlir_io/module_io.h"
#include "mlir_io/text/hex.h"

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

/* As MLIR would, whose hex encoder takes several times as long and copies each blob twice. */
static void write_weights(const weight_list *weights, writer *out) {
  if (!weights->count) return;
  writer_text(out, "\n{-#\n  dialect_resources: {\n    builtin: {");
  for (size_t i = 0; i < weights->count; i++) {
    writer_format(out, "%s\n      " WEIGHTS_NAME ": \"0x%02X000000", i ? "," : "", i,
                  weights->items[i].alignment);
    hex_write(out, weights->items[i].bytes);
    writer_char(out, '"');
  }
  writer_text(out, "\n    }\n  }\n#-}\n");
}

graphferry_status write_lowered(graphferry_graph *graph, bool as_text,
                                const graphferry_listener *listener, writer *out,
                                graphferry_error *error) {
  MlirModule module;
  weight_list weights;
  TRY(lower(graph, &(lowering_options){.listener = listener, .weights = &weights}, &module, error));
  if (!as_text) return module_write_bytecode(module, out, error);
  /* In a local scope, each line has its own location and maps, and there are no resources. */
  MlirOpPrintingFlags flags = mlirOpPrintingFlagsCreate();
  mlirOpPrintingFlagsEnableDebugInfo(flags, true, false);
  mlirOpPrintingFlagsAssumeVerified(flags);
  mlirOpPrintingFlagsUseLocalScope(flags);
  mlirOperationPrintWithFlags(mlirModuleGetOperation(module), flags, capture_text, out);
  mlirOpPrintingFlagsDestroy(flags);
  writer_char(out, '\n');
  write_weights(&weights, out);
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
