#include "lowering/lowering.h"
#include "formats/write.h"
#include "graphferry/mlir.h"

graphferry_status graphferry_lower(MlirContext context, const graphferry_graph *graph,
                                   const graphferry_listener *listener, MlirModule *out,
                                   graphferry_error *error) {
  *out = (MlirModule){NULL};
  graphferry_graph *copy;
  graphferry_status status = copy_for_writing(graph, true, listener, &copy, error);
  if (status == GRAPHFERRY_OK)
    status =
        graph_lower(context, copy,
                    &(lowering_options){.listener = listener, .copies_weights = true}, out, error);
  if (copy) status = arena_unwatch(copy->memory, status, error);
  graph_destroy(copy);
  return status;
}

graphferry_status graphferry_write_lowered_ops(graphferry_sink sink, graphferry_error *error) {
  writer out = {.sink = sink};
  write_lowered_ops(&out);
  return writer_close(&out, GRAPHFERRY_OK, error);
}
