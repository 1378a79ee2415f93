/* Picks the function and the depth to draw. */
#include "inspect/draw/draw.h"

#include "inspect/draw/picture.h"
#include "inspect/likely_shapes.h"
#include "inspect/references.h"
#include "support/suggest.h"

static graphferry_status find_function(arena *memory, const graphferry_graph *graph,
                                       const char *name, const graph_function **out,
                                       graphferry_error *error) {
  if ((*out = graph_find_function(graph, name))) return GRAPHFERRY_OK;
  suggestion search = {.typed = span_of(name)};
  for (size_t id = 1; id < graph->functions.count; id++) {
    const graph_function *function = graph->functions.items[id];
    const char *stem = function_stem(memory, function->name);
    TRY_ALLOC(error, stem);
    suggestion_offer(&search, function->name);
    suggestion_offer(&search, stem);
    if (!text_equal(stem, name)) continue;
    if (*out)
      return error_set(error, GRAPHFERRY_INVALID_ARGUMENT,
                       "'%s' could be function '%s' or '%s'; give the whole name", name,
                       (*out)->name, function->name);
    *out = function;
  }
  if (!*out && text_equal(name, "main")) *out = graph_main(graph);
  if (*out) return GRAPHFERRY_OK;
  if (search.best)
    return error_set(error, GRAPHFERRY_INVALID_ARGUMENT,
                     "no function is named '%s'; did you mean '%s'?", name, search.best);
  return error_set(error, GRAPHFERRY_INVALID_ARGUMENT,
                   "no function is named '%s'; `info` lists them", name);
}

graphferry_status graph_draw(arena *memory, graphferry_graph *graph,
                             graphferry_draw_options options, graphferry_sink sink,
                             graphferry_error *error) {
  shaped_graph shaped;
  picture drawing;
  TRY(graph_with_shapes(memory, graph, &shaped, error));
  const graph_function *function = graph_main(shaped.graph);
  if (options.function)
    TRY(find_function(memory, shaped.graph, options.function, &function, error));
  TRY_ALLOC(error, picture_start(memory, function, &drawing));
  if (!options.depth) {
    TRY_ALLOC(error, picture_choose_depth(memory, &drawing, &options.depth));
    if (options.depth != GRAPHFERRY_DRAW_UNFOLDED)
      listener_tell(&options.listener, GRAPHFERRY_SEVERITY_NOTE, NO_POSITION,
                    "%zu nodes are drawn folded, as with `depth` %zu; `depth` all draws each",
                    function->nodes.count, options.depth);
  }
  TRY_ALLOC(error, picture_fold(memory, &drawing, options.depth));
  return picture_write_dot(memory, &drawing, sink, error);
}
