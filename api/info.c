#include "api/tensor.h"
#include "graph/clone.h"
#include "inspect/info/summary.h"

/* `memory` holds it, and owns a copy of the graph, which keeps the names alive. */
typedef struct owned_info {
  graphferry_info info;
  arena *memory;
  summary facts;
  graphferry_info_tensor largest[LARGEST_TENSORS];
} owned_info;

static graphferry_info_tensor public_named_tensor(named_tensor tensor) {
  return (graphferry_info_tensor){
      .name = tensor.name, .op = tensor.op, .type = public_type(tensor.type)};
}

static bool publish_tensors(arena *memory, const tensor_list *list, graphferry_info_tensors *out) {
  graphferry_info_tensor *items = ARENA_ARRAY(memory, graphferry_info_tensor, list->count);
  for (size_t i = 0; items && i < list->count; i++) items[i] = public_named_tensor(list->items[i]);
  *out = (graphferry_info_tensors){items, list->count};
  return items != NULL;
}

static graphferry_counts public_counts(const histogram *counts) {
  return (graphferry_counts){counts->rows.items, counts->rows.count};
}

static graphferry_status fill(owned_info *owned, const graphferry_graph *original,
                              const graphferry_model *model, graphferry_error *error) {
  arena *memory = owned->memory;
  graphferry_graph *graph = graph_owned_by(memory, graph_shallow_copy(original));
  TRY_ALLOC(error, graph);
  const summary *facts = &owned->facts;
  TRY(graph_summarize(memory, graph, model, &owned->facts, error));
  for (size_t i = 0; i < facts->largest_count; i++) {
    owned->largest[i] = public_named_tensor(facts->largest[i].tensor);
    owned->largest[i].function = facts->largest[i].function;
    owned->largest[i].elements = facts->largest[i].elements;
    owned->largest[i].bytes = facts->largest[i].bytes;
  }
  owned->info = (graphferry_info){
      .format = graph->format,
      .producer = graph_producer(graph),
      .min_consumer = graph->versions ? graph->versions->min_consumer : 0,
      .written_by = facts->release,
      .at_least = facts->bound.release,
      .why_at_least = facts->bound.reason,
      .fault = facts->fault,
      .node_count = facts->node_count,
      .ops = public_counts(&facts->ops),
      .unknown_ops = public_counts(&facts->unknown_ops),
      .devices = public_counts(&facts->devices),
      .constant_elements = facts->constant_elements,
      .variable_elements = facts->variable_elements,
      .bytes = facts->bytes,
      .elements_by_type = public_counts(&facts->elements_by_type),
      .largest = {owned->largest, facts->largest_count},
  };
  TRY_ALLOC(error, publish_tensors(memory, &facts->inputs, &owned->info.inputs) &&
                       publish_tensors(memory, &facts->outputs, &owned->info.outputs));
  return GRAPHFERRY_OK;
}

static graphferry_status make_info(const graphferry_graph *graph, const graphferry_model *model,
                                   graphferry_info **out, const graphferry_listener *listener,
                                   graphferry_error *error) {
  *out = NULL;
  arena *memory = arena_create();
  TRY_ALLOC(error, memory);
  arena_watch(memory, listener);
  owned_info *owned = ARENA_NEW(memory, owned_info);
  if (owned) owned->memory = memory;
  graphferry_status status = arena_unwatch(
      memory, owned ? fill(owned, graph, model, error) : error_no_memory(error), error);
  if (owned && status == GRAPHFERRY_OK) *out = &owned->info;
  if (!*out) arena_destroy(memory);
  return status;
}

graphferry_status graphferry_graph_info(const graphferry_graph *graph, graphferry_info **out,
                                        const graphferry_listener *listener,
                                        graphferry_error *error) {
  return make_info(graph, NULL, out, listener, error);
}

graphferry_status graphferry_model_info(const graphferry_model *model,
                                        const graphferry_graph *frozen, graphferry_info **out,
                                        const graphferry_listener *listener,
                                        graphferry_error *error) {
  return make_info(frozen ? frozen : model->graph, model, out, listener, error);
}

void graphferry_info_destroy(graphferry_info *info) {
  if (info) arena_destroy(((owned_info *)info)->memory);
}

graphferry_status graphferry_info_write(const graphferry_info *info, graphferry_report_style style,
                                        graphferry_sink sink, graphferry_error *error) {
  writer out = {.sink = sink};
  (style == GRAPHFERRY_REPORT_JSON ? summary_write_json
                                   : summary_write_text)(&((const owned_info *)info)->facts, &out);
  return writer_close(&out, GRAPHFERRY_OK, error);
}

graphferry_status graphferry_graph_write_info(const graphferry_graph *graph,
                                              graphferry_report_style style, graphferry_sink sink,
                                              graphferry_error *error) {
  graphferry_info *info;
  TRY(graphferry_graph_info(graph, &info, NULL, error));
  graphferry_status status = graphferry_info_write(info, style, sink, error);
  graphferry_info_destroy(info);
  return status;
}
