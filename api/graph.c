#include "graphferry/graph.h"

#include "formats/load.h"
#include "formats/write.h"
#include "graph/clone.h"

static const graphferry_read_options default_reading;
static const graphferry_write_options default_writing;

graphferry_status graphferry_graph_load(const char *path, const graphferry_read_options *options,
                                        graphferry_graph **out, graphferry_error *error) {
  return load_finish(load_file(path, options ? options : &default_reading, out, error), out, error);
}

graphferry_status graphferry_graph_decode(const void *bytes, size_t size,
                                          const graphferry_read_options *options,
                                          graphferry_graph **out, graphferry_error *error) {
  return load_finish(
      load_memory((span){bytes, size}, options ? options : &default_reading, out, error), out,
      error);
}

graphferry_status graphferry_graph_clone(const graphferry_graph *graph, graphferry_graph **out,
                                         graphferry_error *error) {
  TRY_ALLOC(error, *out = graph_clone(graph));
  return GRAPHFERRY_OK;
}

void graphferry_graph_destroy(graphferry_graph *graph) {
  graph_destroy(graph);
}

graphferry_format graphferry_graph_format(const graphferry_graph *graph) {
  return graph->format;
}

bool graphferry_graph_is_of_model(const graphferry_graph *graph) {
  return graph->is_of_model || graph->format == GRAPHFERRY_FORMAT_SAVED_MODEL ||
         graph->format == GRAPHFERRY_FORMAT_META_GRAPH;
}

graphferry_status graphferry_graph_validate(const graphferry_graph *graph,
                                            const graphferry_listener *listener,
                                            graphferry_error *error) {
  graphferry_graph *copy;
  graphferry_status status = copy_for_writing(graph, false, listener, &copy, error);
  if (copy) status = arena_unwatch(copy->memory, status, error);
  graph_destroy(copy);
  return status;
}

graphferry_status graphferry_graph_write(const graphferry_graph *graph, graphferry_format format,
                                         const graphferry_write_options *options,
                                         graphferry_sink sink, graphferry_error *error) {
  if (!options) options = &default_writing;
  writer out = {.sink = sink, .listener = &options->listener};
  graphferry_graph *copy = NULL;
  graphferry_status status = write_graph(graph, format, options, &copy, &out, error);
  if (copy) status = arena_unwatch(copy->memory, status, error);
  status = writer_close(&out, status, error);
  if (options->uncleaned)
    *options->uncleaned = copy;
  else
    graph_destroy(copy);
  return status;
}

graphferry_status graphferry_reprint(const char *path, const graphferry_read_options *reading,
                                     graphferry_format format,
                                     const graphferry_write_options *writing, graphferry_sink sink,
                                     graphferry_graph **other, graphferry_error *error) {
  if (!writing) writing = &default_writing;
  writer out = {.sink = sink, .listener = &writing->listener};
  graphferry_graph *graph = NULL;
  bool is_loaded = false;
  graphferry_status status =
      reprint_or_load(path, reading ? reading : &default_reading, format, writing, &out, &graph,
                      other ? &is_loaded : NULL, error);
  status = load_finish(writer_close(&out, status, error), &graph, error);
  if (other) *other = is_loaded ? graph : NULL;
  if (!is_loaded) graph_destroy(graph);
  return status;
}

bool graphferry_format_of_path(const char *path, graphferry_format *out) {
  return format_of_path(path, out);
}
