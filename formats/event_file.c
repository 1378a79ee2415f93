#include "formats/event_file.h"

#include "models/checkpoint/crc32c.h"
#include "models/checkpoint/take.h"
#include "proto/wire_scan.h"

enum { LENGTH_SIZE = 8, CHECKSUM_SIZE = 4 };

/* A record is its length and then its data, each followed by a checksum. */
typedef struct checked_bytes {
  span bytes;
  uint64_t checksum;
} checked_bytes;

static bool take_checked(span *input, uint64_t size, checked_bytes *out) {
  return take_bytes(input, size, &out->bytes) && take_number(input, CHECKSUM_SIZE, &out->checksum);
}

static bool is_intact(const crc32c_engine *crc, checked_bytes part) {
  return crc32c_mask(crc32c_extend(crc, 0, part.bytes)) == part.checksum;
}

bool event_file_recognize(span input) {
  checked_bytes length;
  if (!take_checked(&input, LENGTH_SIZE, &length) ||
      memcmp(length.bytes.data + 4, "\0\0\0", 4) != 0)
    return false;
  crc32c_engine crc;
  crc32c_prepare(&crc);
  return is_intact(&crc, length);
}

/* Takes the next field of that number off `*message`. Its data is NULL if there is none. */
static span take_field(span *message, uint32_t number) {
  for (wire_field field; message->size && wire_next(message, &field) == WIRE_FOUND;)
    if (field.number == number && field.type == WIRE_BYTES) return field.bytes;
  return (span){0};
}

/* What lies at a path of field numbers that ends in 0. */
static span follow(span message, const uint32_t *path) {
  for (; *path; path++) message = take_field(&message, *path);
  return message;
}

#define FOLLOW(message, ...) follow(message, (const uint32_t[]){__VA_ARGS__, 0})

typedef enum graph_source {
  FROM_GRAPH_DEF,
  FROM_META_GRAPH,
  FROM_TRACE,
  SOURCE_COUNT
} graph_source;

/* Of a RunMetadata's function_graphs, the pre_optimization_graph with the most ops. Each eager op
 * has one too, of that op and its _Arg and _Retval nodes. */
static span largest_traced_graph(span run) {
  span largest = {0};
  size_t most = 0;
  for (span graphs; (graphs = take_field(&run, 4)).data;) {
    span graph = FOLLOW(graphs, 2), rest = graph;
    size_t count = 0;
    for (span node; (node = take_field(&rest, 1)).data;)
      count += !span_starts_with(FOLLOW(node, 2), "_");
    if (count <= most) continue;
    most = count;
    largest = graph;
  }
  return largest;
}

static span graph_in(span event, graph_source source) {
  if (source == FROM_GRAPH_DEF) return FOLLOW(event, 4);     /* graph_def */
  if (source == FROM_META_GRAPH) return FOLLOW(event, 9, 2); /* meta_graph_def.graph_def */
  span value = FOLLOW(event, 5, 1);                          /* summary.value */
  span plugin = FOLLOW(value, 9, 1, 1);                      /* metadata.plugin_data.plugin_name */
  /* tf.summary.trace_export puts a RunMetadata in tensor.string_val. */
  return span_starts_with(plugin, "graph_run_metadata") ? largest_traced_graph(FOLLOW(value, 8, 8))
                                                        : (span){0};
}

graphferry_status event_file_find_graph(span input, const graphferry_listener *listener, span *out,
                                        graphferry_error *error) {
  crc32c_engine crc;
  crc32c_prepare(&crc);
  span graphs[SOURCE_COUNT] = {0}, rest = input;
  size_t counts[SOURCE_COUNT] = {0}, offset = 0;
  for (checked_bytes length, event; take_checked(&rest, LENGTH_SIZE, &length);
       offset = input.size - rest.size) {
    uint64_t size = 0;
    bool is_sound = is_intact(&crc, length) && take_number(&length.bytes, LENGTH_SIZE, &size);
    if (is_sound && !take_checked(&rest, size, &event)) break; /* It is still being written. */
    for (graph_source source = 0; is_sound && source < SOURCE_COUNT; source++) {
      span graph = graph_in(event.bytes, source);
      if (!graph.size) continue;
      is_sound = is_intact(&crc, event);
      counts[source] += !span_equal(graph, graphs[source]);
      graphs[source] = graph;
    }
    if (!is_sound)
      return error_set(
          error, GRAPHFERRY_MALFORMED,
          "the record at byte %zu of this event file fails its checksum; copy the file again",
          offset);
  }
  for (graph_source source = 0; source < SOURCE_COUNT; source++) {
    if (!counts[source]) continue;
    if (counts[source] > 1)
      listener_tell(listener, GRAPHFERRY_SEVERITY_NOTE, NO_POSITION,
                    "of the %zu graphs in this event file, the last is read", counts[source]);
    if (offset < input.size)
      listener_tell(listener, GRAPHFERRY_SEVERITY_NOTE, NO_POSITION,
                    "the last record of this event file is cut short, and is left out");
    *out = graphs[source];
    return GRAPHFERRY_OK;
  }
  return error_set(error, GRAPHFERRY_MALFORMED,
                   "this is a TFRecord file, such as a dataset or a TensorBoard log, %s",
                   offset < input.size ? "that is cut short before it has a whole graph"
                                       : "with no graph in it");
}
