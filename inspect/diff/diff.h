/* Comparing two graphs or models. */
#ifndef INSPECT_DIFF_DIFF_H
#define INSPECT_DIFF_DIFF_H

#include "graph/graph.h"
#include "graphferry/inspect.h"
#include "support/writer.h"

struct graphferry_diff {
  arena *memory;
  VECTOR(graphferry_difference) items;
};

graphferry_status graph_diff(const graphferry_graph *a, const graphferry_graph *b,
                             graphferry_diff_options options, graphferry_diff **out,
                             graphferry_error *error);

graphferry_status model_diff(const graphferry_model *a, const graphferry_model *b,
                             graphferry_diff_options options, graphferry_diff **out,
                             graphferry_error *error);

void diff_write(const graphferry_diff *diff, const char *const labels[2],
                graphferry_report_style style, writer *out);

#endif
