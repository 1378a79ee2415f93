/* Rules for ops that decode examples, images and checkpoints, and for ragged tensors. */
#include "graph/tensor.h"
#include "transforms/shapes/rules.h"

void infer_decode_image(rule_context *c) {
  int64_t channels = int_attr(c, "channels", 0); /* 0 leaves it to the file. */
  set_output(c, 0, SHAPE(c, UNKNOWN_SIZE, UNKNOWN_SIZE, channels ? channels : UNKNOWN_SIZE));
}

static size_t type_count(const rule_context *c, const char *name) {
  return attr_as_list(node_attr(c->node, name))->n_type;
}

/* The outputs are the indices, the values and the shapes of the sparse features, the dense
 * features, and then the values and the splits of the ragged ones. */
void infer_parse_example(rule_context *c) {
  shape batch = input(c, 0);
  if (text_equal(c->node->op, "ParseExample")) batch = input_of_rank(c, 0, 1);
  if (text_equal(c->node->op, "ParseSingleExample")) batch = input_of_rank(c, 0, 0);
  int64_t sparse_rank = size_add(rank_of(batch), 1);
  shape vector = shape_of_rank(c, 1);
  shape sparse[] = {SHAPE(c, UNKNOWN_SIZE, sparse_rank), vector, SHAPE(c, sparse_rank)};
  size_t output = 0;
  for (size_t part = 0; part < COUNT_OF(sparse); part++) {
    for (size_t i = type_count(c, "sparse_types"); i > 0; i--)
      set_output(c, output++, sparse[part]);
  }
  for (size_t i = 0, count = type_count(c, "Tdense"); i < count; i++) {
    set_output(c, output++, shape_concat(c, batch, shape_attr(c, "dense_shapes", i)));
  }
  size_t ragged = type_count(c, "ragged_value_types");
  shape splits = SHAPE(c, size_add(dim(batch, 0), 1));
  for (size_t i = 0; i < 2 * ragged; i++) set_output(c, output++, i < ragged ? vector : splits);
}

/* The splits are followed by the values, both among the inputs and among the outputs. */
void infer_ragged_gather(rule_context *c) {
  shape vector = shape_of_rank(c, 1);
  shape row = dims_from(input(c, c->node->inputs.count - 2), 1);
  set_outputs(c, vector);
  set_output(c, c->node->output_count - 1, shape_concat(c, vector, row));
}

/* Reads a size from the front of `*text`, and skips one separator. */
static int64_t take_size(span *text) {
  int64_t size = UNKNOWN_SIZE;
  for (size_t digits = 0; text->size > 0; digits++) {
    char next = text->data[0];
    *text = span_after(*text, 1);
    if (next < '0' || next > '9') break;
    size = size_add(size_multiply(digits ? size : 0, 10), next - '0');
  }
  return size;
}

/* "10 4 2,5:-" is 5 rows from row 2, and all columns, of a 10 by 4 tensor. */
static shape shape_of_slice_spec(rule_context *c, span spec) {
  int64_t sizes[RANK_LIMIT];
  size_t rank = 0;
  while (span_find(spec, ' ') < spec.size && rank < RANK_LIMIT) sizes[rank++] = take_size(&spec);
  for (size_t axis = 0; axis < rank; axis++) {
    span extent = take_part(&spec, ':');
    if (span_is(extent, "-")) continue;
    (void)take_size(&extent);
    sizes[axis] = take_size(&extent);
  }
  return rank ? shape_of_sizes(c, sizes, rank) : UNRANKED_SHAPE;
}

/* Only a part of a variable has its shape in the graph, in input 2. */
void infer_restore(rule_context *c) {
  if (c->node->inputs.count < 3) return;
  const graph_node *source = c->node->inputs.items[2].node;
  const TensorProto *proto = attr_as_tensor(attr_find(source->attrs, "value"));
  tensor_view specs;
  if (!text_equal(source->op, "Const") || !proto || proto->dtype != DT(STRING) ||
      element_count(input(c, 2)) != (int64_t)c->node->output_count ||
      tensor_decode(c->store->memory, proto, &specs, NULL) != GRAPHFERRY_OK) {
    return;
  }
  for (size_t i = 0; i < c->node->output_count && i < specs.count; i++) {
    set_output(c, i, shape_of_slice_spec(c, tensor_element(&specs, i)));
  }
}
