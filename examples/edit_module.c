/* A host with its own MLIR: imports a model, gives every Relu a device through MLIR's C API, and
 * exports the result as a text proto.
 *
 *   cc edit_module.c $(pkg-config --cflags --libs graphferry-static) -o edit_module
 *   ./edit_module stripes.pb
 */
#include <stdio.h>

#include <graphferry/mlir.h>
#include <mlir-c/BuiltinAttributes.h>

static MlirWalkResult place_relu(MlirOperation op, void *user) {
  (void)user;
  MlirStringRef name = mlirIdentifierStr(mlirOperationGetName(op));
  if (mlirStringRefEqual(name, mlirStringRefCreateFromCString("tf.Relu")))
    mlirOperationSetAttributeByName(
        op, mlirStringRefCreateFromCString("device"),
        mlirStringAttrGet(mlirOperationGetContext(op),
                          mlirStringRefCreateFromCString("/device:GPU:0")));
  return MlirWalkResultAdvance;
}

static graphferry_status edit(MlirContext context, graphferry_graph *graph,
                              graphferry_graph **edited, graphferry_error *error) {
  MlirModule module;
  graphferry_status status = graphferry_import(context, graph, NULL, &module, error);
  if (status != GRAPHFERRY_OK) return status;
  mlirOperationWalk(mlirModuleGetOperation(module), place_relu, NULL, MlirWalkPreOrder);
  status = graphferry_export(module, NULL, edited, error);
  mlirModuleDestroy(module);
  return status;
}

static graphferry_status print(graphferry_graph *graph, graphferry_error *error) {
  graphferry_output *output;
  graphferry_status status = graphferry_output_open("-", &output, error);
  if (status != GRAPHFERRY_OK) return status;
  status = graphferry_graph_write(graph, GRAPHFERRY_FORMAT_GRAPH_TEXT, NULL,
                                  graphferry_output_sink(output), error);
  if (status == GRAPHFERRY_OK) return graphferry_output_commit(output, error);
  graphferry_output_discard(output);
  return status;
}

int main(int argc, char **argv) {
  if (argc != 2) {
    (void)fputs("usage: edit_module MODEL\n", stderr);
    return 2;
  }
  MlirContext context = mlirContextCreate();
  graphferry_graph *graph, *edited = NULL;
  graphferry_error error;
  graphferry_status status = graphferry_graph_load(argv[1], NULL, &graph, &error);
  if (status == GRAPHFERRY_OK) status = edit(context, graph, &edited, &error);
  mlirContextDestroy(context);
  graphferry_graph_destroy(graph);
  if (status == GRAPHFERRY_OK) status = print(edited, &error);
  graphferry_graph_destroy(edited);
  if (status != GRAPHFERRY_OK) (void)fprintf(stderr, "%s: %s\n", argv[1], error.message);
  return status != GRAPHFERRY_OK;
}
