/* What TensorFlow's TFG translator does otherwise than the importer and the exporter. */
#include "graph/validate.h"
#include "translate/steps.h"

graphferry_status prepare_tfg_import(graphferry_graph *graph, const graphferry_listener *listener,
                                     import_options *out, graphferry_error *error) {
  *out = (import_options){.tfg = true, .lossy = true};
  graph->extra_fields = NULL; /* It takes no stack traces from the graph's own debug info. */
  return graph_validate(graph, listener, error);
}

void finish_tfg_export(graphferry_graph *graph) {
  graph->gradients.count = 0;
  for (size_t id = 0; id < graph->functions.count; id++) {
    const graph_function *function = graph->functions.items[id];
    for (size_t i = 0; i < function->nodes.count; i++) strip_refs(function->nodes.items[i]->attrs);
  }
}
