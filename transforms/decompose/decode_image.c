/* DecodeImage as a choice between the decoders of each format. */
#include "transforms/decompose/builders.h"

static graph_edge with_channels(rewriter *rewrite, const char *op, graph_edge file) {
  return rewrite_emit_with(rewrite, op, "channels", node_attr(rewrite->node, "channels"),
                           EDGES(file));
}

static graph_edge decode_png(rewriter *rewrite, graph_edge file) {
  graph_edge image = with_channels(rewrite, "DecodePng", file);
  if (rewrite->node->outputs->dtype != DT(UINT8))
    rewrite_set_on(rewrite, image, "dtype", attr_type(rewrite->graph->memory, DT(UINT16)));
  return image;
}

static graph_edge decode_gif(rewriter *rewrite, graph_edge file) {
  graph_edge frames = EMIT(rewrite, "DecodeGif", file);
  bool gives_all = attr_as_bool(node_attr(rewrite->node, "expand_animations"), true);
  return gives_all ? frames : rewrite_item(rewrite, frames, 0);
}

/* Old releases refuse to change the number of channels, so grey is repeated and alpha dropped. */
static graph_edge decode_bmp(rewriter *rewrite, graph_edge file) {
  if (attr_as_int(node_attr(rewrite->node, "channels"), 0) != 3)
    return with_channels(rewrite, "DecodeBmp", file);
  graph_edge image = EMIT(rewrite, "DecodeBmp", file);
  graph_edge count = rewrite_item(rewrite, EMIT(rewrite, "Shape", image), 2);
  graph_edge picks = EMIT(rewrite, "FloorMod", INTS(rewrite, 0, 1, 2), count);
  return EMIT(rewrite, "GatherV2", image, picks, rewrite_int(rewrite, 2));
}

static graph_edge decode_jpeg(rewriter *rewrite, graph_edge file) {
  return with_channels(rewrite, "DecodeJpeg", file);
}

static const struct {
  const char *signature; /* NULL for any other file. */
  graph_edge (*decode)(rewriter *rewrite, graph_edge file);
} formats[] = {
    {"\x89PNG", decode_png}, {"GIF8", decode_gif}, {"BM", decode_bmp}, {NULL, decode_jpeg}};

static graph_edge scale_to_one(rewriter *rewrite, graph_edge image) {
  float largest = edge_type(image).dtype == DT(UINT8) ? UINT8_MAX : UINT16_MAX;
  image = rewrite_cast(rewrite, image, DT(FLOAT));
  return EMIT(rewrite, "Mul", image, rewrite_number(rewrite, 1 / largest, DT(FLOAT)));
}

bool expand_decode_image(rewriter *rewrite) {
  DataType dtype = rewrite->node->outputs->dtype;
  if (dtype != DT(UINT8) && dtype != DT(FLOAT)) return false;
  graph_edge rest = rewrite_input(rewrite, 0), images[COUNT_OF(formats)];
  for (size_t i = 0; i < COUNT_OF(formats); i++) {
    graph_edge file = rest;
    if (formats[i].signature) {
      span signature = span_of(formats[i].signature);
      graph_edge start = rewrite_int(rewrite, 0);
      start = EMIT(rewrite, "Substr", rest, start, rewrite_int(rewrite, (int64_t)signature.size));
      graph_edge matches = EMIT(rewrite, "Equal", start, rewrite_string(rewrite, signature));
      rest = EMIT(rewrite, "Switch", rest, matches);
      file = sibling_output(rest, 1);
    }
    images[i] = formats[i].decode(rewrite, file);
    if (dtype == DT(FLOAT)) images[i] = scale_to_one(rewrite, images[i]);
  }
  /* In pairs, as a functional If is made of. */
  graph_edge image = images[COUNT_OF(images) - 1];
  for (size_t i = COUNT_OF(images) - 1; i-- > 0;) image = EMIT(rewrite, "Merge", image, images[i]);
  rewrite_forward(rewrite, EDGES(image));
  return true;
}
