#include "transforms/devices.h"

void graph_clear_devices(graphferry_graph *graph) {
  for (size_t f = 0; f < graph->functions.count; f++) {
    graph_function *function = graph->functions.items[f];
    for (size_t id = 0; id < function_size(function); id++)
      function_node(function, id)->device = "";
    for (size_t i = 0; i < function->results.count; i++) function->results.items[i].device = NULL;
  }
}
