/* TensorFlow's importer rewrites every tensor with tensor_content. The dialect does that for the
 * others, but keeps variants and resources as they are, since only that is lossless. */
#include "graph/tensor.h"
#include "proto/wire.h"
#include "translate/steps.h"

/* Their content is that of a string tensor, with each element's message as its string. */
static graphferry_status encode_as_content(arena *memory, const TensorProto *proto,
                                           const TensorProto **out, graphferry_error *error) {
  tensor_view tensor;
  TRY(tensor_decode(memory, proto, &tensor, error));
  span content = span_of_bytes(proto->tensor_content);
  *out = proto;
  if (!content.size && tensor_list_length(proto) < tensor.count) return GRAPHFERRY_OK;
  if (!content.size) {
    ProtobufCBinaryData *messages = ARENA_ARRAY(memory, ProtobufCBinaryData, tensor.count);
    TRY_ALLOC(error, messages);
    for (size_t i = 0; i < tensor.count; i++) {
      writer message = {0};
      graphferry_status status =
          wire_encode(proto->dtype == DT(VARIANT) ? &proto->variant_val[i]->base
                                                  : &proto->resource_handle_val[i]->base,
                      &message, error);
      messages[i].len = message.size;
      messages[i].data = (uint8_t *)writer_take(&message, memory);
      TRY(status);
      TRY_ALLOC(error, messages[i].data);
    }
    tensor_view strings = {DT(STRING), tensor.shape, tensor.count, tensor.count,
                           .strings = messages};
    TRY_ALLOC(error, tensor_content(memory, &strings, &content));
  }
  TensorProto *encoded = tensor_encode_list(memory, &tensor, 0);
  TRY_ALLOC(error, *out = encoded);
  encoded->tensor_content = bytes_of_span(content);
  return GRAPHFERRY_OK;
}

graphferry_status encode_handle_constants(graphferry_graph *graph, graphferry_error *error) {
  for (size_t id = 0; id < graph->functions.count; id++) {
    const node_list *nodes = &graph->functions.items[id]->nodes;
    for (size_t i = 0; i < nodes->count; i++) {
      graph_node *node = nodes->items[i];
      const dtype_info *type = node->output_count ? dtype_describe(node->outputs->dtype) : NULL;
      const TensorProto *value = type && type->family == DTYPE_HANDLE
                                     ? attr_as_tensor(attr_find(node->attrs, "value"))
                                     : NULL;
      if (!value || value->dtype != type->dtype) continue;
      TRY(encode_as_content(graph->memory, value, &value, error));
      TRY_ALLOC(error,
                attr_set(graph->memory, &node->attrs, "value", attr_tensor(graph->memory, value)));
    }
  }
  return GRAPHFERRY_OK;
}
