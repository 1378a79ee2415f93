#include "graphferry/inspect.h"

#include "graph/clone.h"
#include "inspect/diff/diff.h"
#include "inspect/draw/draw.h"

graphferry_status graphferry_graph_diff(const graphferry_graph *a, const graphferry_graph *b,
                                        const graphferry_diff_options *options,
                                        graphferry_diff **out, graphferry_error *error) {
  return graph_diff(a, b, options ? *options : (graphferry_diff_options){0}, out, error);
}

graphferry_status graphferry_model_diff(const graphferry_model *a, const graphferry_model *b,
                                        const graphferry_diff_options *options,
                                        graphferry_diff **out, graphferry_error *error) {
  return model_diff(a, b, options ? *options : (graphferry_diff_options){0}, out, error);
}

size_t graphferry_diff_count(const graphferry_diff *diff) {
  return diff->items.count;
}

const graphferry_difference *graphferry_diff_item(const graphferry_diff *diff, size_t index) {
  return index < diff->items.count ? &diff->items.items[index] : NULL;
}

graphferry_status graphferry_diff_write(const graphferry_diff *diff, const char *label_a,
                                        const char *label_b, graphferry_report_style style,
                                        graphferry_sink sink, graphferry_error *error) {
  writer out = {.sink = sink};
  diff_write(diff, (const char *[]){label_a ? label_a : "A", label_b ? label_b : "B"}, style, &out);
  return writer_close(&out, GRAPHFERRY_OK, error);
}

void graphferry_diff_destroy(graphferry_diff *diff) {
  if (diff) arena_destroy(diff->memory);
}

graphferry_status graphferry_graph_draw(const graphferry_graph *graph,
                                        const graphferry_draw_options *options,
                                        graphferry_sink sink, graphferry_error *error) {
  SCOPED_ARENA memory = arena_create();
  TRY_ALLOC(error, memory);
  graphferry_draw_options drawing = options ? *options : (graphferry_draw_options){0};
  graphferry_graph *copy = graph_owned_by(memory, graph_shallow_copy(graph));
  TRY_ALLOC(error, copy);
  arena_watch(memory, &drawing.listener);
  return arena_unwatch(memory, graph_draw(memory, copy, drawing, sink, error), error);
}
