/* Node names and stack traces as locations. */
#include "importer/state.h"

/* Each frame nests the location one deeper, and MLIR recurses over that. */
enum { FRAME_LIMIT = 200 };

static span id_key(const uint64_t *id) {
  return (span){(const char *)id, sizeof *id};
}

bool index_traces(arena *memory, const GraphDebugInfo *info, trace_index *out) {
  *out = (trace_index){.info = info};
  if (!info) return true;
  string_map by_id = {0};
  bool indexed = true;
  for (size_t i = 0; i < info->n_frames_by_id; i++)
    indexed &= string_map_put(memory, &out->frames_by_id, id_key(&info->frames_by_id[i]->key),
                              info->frames_by_id[i]->value);
  for (size_t i = 0; i < info->n_traces_by_id; i++)
    indexed &= string_map_put(memory, &by_id, id_key(&info->traces_by_id[i]->key),
                              info->traces_by_id[i]->value);
  for (size_t i = 0; i < info->n_traces; i++)
    if (info->traces[i]->key)
      indexed &= string_map_put(memory, &out->by_name, span_of(info->traces[i]->key),
                                info->traces[i]->value);
  for (size_t i = 0; i < info->n_name_to_trace_id; i++) {
    const GraphDebugInfo__TraceIdEntry *entry = info->name_to_trace_id[i];
    if (entry->key)
      indexed &= string_map_put(memory, &out->by_name, span_of(entry->key),
                                string_map_get(&by_id, id_key(&entry->value)));
  }
  return indexed;
}

static MlirLocation frame_location(const importer *im, const trace_index *traces,
                                   const GraphDebugInfo__StackTrace *trace, size_t index) {
  const GraphDebugInfo__FileLineCol *frame =
      trace->n_frame_id ? string_map_get(&traces->frames_by_id, id_key(&trace->frame_id[index]))
                        : trace->file_line_cols[index];
  if (!frame) return im->unknown;
  bool has_file = frame->file_index >= 0 && (size_t)frame->file_index < traces->info->n_files;
  const char *file = has_file ? traces->info->files[frame->file_index] : "<UNKNOWN_FILE_NAME>";
  return mlirLocationFileLineColGet(im->conv.context, ref_of_text(file), (unsigned)frame->line, 1);
}

/* As in TensorFlow, the first frame goes under the name, and the others are its callers. */
static MlirLocation traced_location(const importer *im, span name, const trace_index *traces,
                                    const GraphDebugInfo__StackTrace *trace) {
  size_t count = 0;
  if (trace) count = trace->n_frame_id ? trace->n_frame_id : trace->n_file_line_cols;
  MlirLocation named =
      mlirLocationNameGet(im->conv.context, ref_of_span(name),
                          count ? frame_location(im, traces, trace, 0) : im->unknown);
  if (count < 2) return named;
  size_t last = (count < FRAME_LIMIT ? count : FRAME_LIMIT) - 1;
  MlirLocation callers = frame_location(im, traces, trace, last);
  for (size_t i = last - 1; i > 0; i--)
    callers = mlirLocationCallSiteGet(frame_location(im, traces, trace, i), callers);
  return mlirLocationCallSiteGet(named, callers);
}

/* "name@function", and `*bare` is the same without the "@" if there is no function. */
static graphferry_status qualify(importer *im, const char *name, const char *function_name,
                                 span *out, span *bare) {
  writer *text = &im->conv.text;
  text->size = 0;
  writer_text(text, name);
  writer_char(text, '@');
  writer_text(text, function_name ? function_name : "");
  *out = *bare = writer_contents(text);
  TRY(writer_finish(text, im->error));
  if (!function_name || !*function_name) bare->size--;
  return GRAPHFERRY_OK;
}

/* A name in a node's location, and its trace or NULL. The next call of qualify overwrites `name`.
 */
typedef struct named_trace {
  span name;
  const trace_index *traces;
  const GraphDebugInfo__StackTrace *trace;
} named_trace;

static graphferry_status find_trace(importer *im, const graph_node *node, const char *name,
                                    const char *function_name, named_trace *out) {
  span key;
  *out = (named_trace){.traces = &im->own_traces};
  if (out->traces->by_name.count) {
    TRY(qualify(im, node->name, im->function->name, &key, &out->name));
    out->trace = string_map_get(&out->traces->by_name, out->name);
  }
  TRY(qualify(im, name, function_name, &key, &out->name));
  if (out->trace) return GRAPHFERRY_OK;
  out->traces = &im->other_traces;
  out->trace = string_map_get(&out->traces->by_name, out->name);
  if (!out->trace) out->trace = string_map_get(&out->traces->by_name, key);
  return GRAPHFERRY_OK;
}

/* The location of a node's own name or of one that it came from, with its stack trace. */
static graphferry_status name_location(importer *im, const graph_node *node, const char *name,
                                       const char *function_name, MlirLocation *out) {
  named_trace found;
  TRY(find_trace(im, node, name, function_name, &found));
  *out = traced_location(im, found.name, found.traces, found.trace);
  return GRAPHFERRY_OK;
}

graphferry_status origin_locations(importer *im, const graph_node *node,
                                   const NodeDef__ExperimentalDebugInfo *origins,
                                   MlirLocation *out) {
  for (size_t i = 0; origins && i < origins->n_original_node_names; i++)
    TRY(name_location(im, node, origins->original_node_names[i],
                      i < origins->n_original_func_names ? origins->original_func_names[i] : NULL,
                      &out[i]));
  return GRAPHFERRY_OK;
}

bool reserve_node_names(importer *im) {
  enum { MOST_OPS_PER_NODE = 4 };
  size_t nodes = 0;
  for (size_t id = 0; id < im->graph->functions.count; id++)
    nodes += im->graph->functions.items[id]->nodes.count;
  side_tables *tables = im->options->tables;
  return !tables || op_sources_reserve(&tables->sources, MOST_OPS_PER_NODE * nodes);
}

graphferry_status choose_table_name(importer *im, const graph_node *node, const char *function_name,
                                    op_parts *out) {
  side_tables *tables = im->options->tables;
  if (!tables) return GRAPHFERRY_OK;
  named_trace found;
  TRY(find_trace(im, node, node->name, function_name, &found));
  if (found.trace || span_ends_with(found.name, ":")) return GRAPHFERRY_OK;
  out->table_name = found.name;
  out->table_name.data =
      function_name ? arena_text(tables->sources.memory, found.name) : node->name;
  TRY_ALLOC(im->error, out->table_name.data);
  return GRAPHFERRY_OK;
}

graphferry_status own_name_location(importer *im, const graph_node *node, const char *function_name,
                                    const op_parts *parts, MlirLocation *out) {
  if (!parts->table_name.data) return name_location(im, node, node->name, function_name, out);
  *out = im->options->tables->sources.name_marker;
  return GRAPHFERRY_OK;
}

void record_node_name(const importer *im, MlirOperation op, const op_parts *parts) {
  if (!parts->table_name.data) return;
  /* It cannot fail after reserve_node_names. */
  (void)op_sources_add(&im->options->tables->sources,
                       (op_source){.op = op, .name = parts->table_name});
}
