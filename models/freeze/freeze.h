/* Turns a model's variables into constants. */
#ifndef MODELS_FREEZE_FREEZE_H
#define MODELS_FREEZE_FREEZE_H

#include "models/meta_graph.h"

typedef struct freeze_request {
  graphferry_cut cut; /* It has outputs. */
  /* What to call each input and output of the cut instead. Either may be NULL. */
  const char **input_names, **output_names;
  /* A further cut, which can name the nodes that inlining brings to light. May be NULL. */
  const graphferry_cut *inner_cut;
  const graphferry_listener *listener;
} freeze_request;

/* Cuts the graph that meta_graph_read gave, inlines its calls and freezes it. If something must
 * run first, that becomes the last control result, and the listener hears of it. */
graphferry_status model_freeze(graphferry_graph *graph, const model_summary *model,
                               const freeze_request *request, graphferry_error *error);

#endif
