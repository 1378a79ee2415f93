/* The fused batch normalizations, which gained a version, an axis and running averages. */
#include "transforms/decompose/builders.h"
#include "versions/rewrite_steps.h"

enum { MEAN = 3, VARIANCE, RESERVE_SPACE }; /* Inputs. The last is an output of V3 too. */
enum { BATCH_MEAN = 1, BATCH_VARIANCE = 2, OUTPUT_LIMIT = 6 };

static const char factor_key[] = "exponential_avg_factor";

static bool has_four_dimensions(const graph_node *node) {
  return attr_as_string(node_attr(node, "data_format")).size == strlen("NHWC");
}

static float averaging_factor(const graph_node *node) {
  const AttrValue *factor = node_attr(node, factor_key);
  bool is_training = attr_as_bool(node_attr(node, "is_training"), true);
  return is_training && factor->value_case == ATTR_KIND(F) ? factor->f : 1;
}

/* The node gives what `copy` does, but with these statistics. */
static bool forward_with(rewriter *rewrite, graph_edge copy, const graph_edge statistics[2]) {
  graph_edge results[OUTPUT_LIMIT];
  for (uint32_t port = 0; port < OUTPUT_LIMIT; port++) results[port] = sibling_output(copy, port);
  results[BATCH_MEAN] = statistics[0];
  results[BATCH_VARIANCE] = statistics[1];
  rewrite_forward(rewrite, (edge_list){results, rewrite->node->output_count});
  return true;
}

bool pass_statistics(rewriter *rewrite) {
  return forward_with(rewrite, rewrite_copy(rewrite), &rewrite->node->inputs.items[MEAN]);
}

bool spell_out_running_averages(rewriter *rewrite) {
  float factor = averaging_factor(rewrite->node);
  if (factor == 1) return false;
  rewrite_unset(rewrite, factor_key);
  graph_edge copy = rewrite_copy(rewrite), averages[2];
  for (uint32_t i = 0; i < 2; i++) {
    graph_edge old = rewrite_input(rewrite, MEAN + i), now = sibling_output(copy, BATCH_MEAN + i);
    DataType dtype = dtype_base(edge_type(old).dtype);
    old = EMIT(rewrite, "Mul", old, rewrite_number(rewrite, 1 - factor, dtype));
    now = EMIT(rewrite, "Mul", now, rewrite_number(rewrite, factor, dtype));
    averages[i] = EMIT(rewrite, "Add", old, now);
  }
  return forward_with(rewrite, copy, averages);
}

/* Until they had running averages to update, these ops took no statistics in training. */
bool clear_statistics(rewriter *rewrite) {
  if (averaging_factor(rewrite->node) != 1) return false;
  graph_edge *in = rewrite->node->inputs.items;
  DataType dtype = dtype_base(edge_type(in[MEAN]).dtype);
  in[MEAN] = in[VARIANCE] = rewrite_cast(rewrite, rewrite_vector(rewrite, NULL, 0), dtype);
  return true;
}

/* Two of the spatial axes become one. */
static bool drop_fifth_axis(rewriter *rewrite, size_t images) {
  span given = attr_as_string(node_attr(rewrite->node, "data_format"));
  if (!span_is(given, "NDHWC") && !span_is(given, "NCDHW")) return false;
  graph_edge *in = rewrite->node->inputs.items, sizes = EMIT(rewrite, "Shape", in[0]);
  graph_edge area =
      EMIT(rewrite, "Pack", rewrite_product(rewrite, rewrite_slice(rewrite, sizes, 2, 4)));
  graph_edge before = rewrite_slice(rewrite, sizes, 0, 2),
             after = rewrite_slice(rewrite, sizes, 4, 5);
  graph_edge joined = rewrite_concat(rewrite, 0, EDGES(before, area, after));
  for (size_t i = 0; i < images; i++) in[i] = EMIT(rewrite, "Reshape", in[i], joined);
  graph_edge copy = rewrite_copy(rewrite);
  span format = span_of(node_has_channels_first(rewrite->node) ? "NCHW" : "NHWC");
  rewrite_set_on(rewrite, copy, "data_format", attr_string(rewrite->graph->memory, format));
  rewrite_forward_copy(rewrite, EMIT(rewrite, "Reshape", copy, sizes), copy);
  return true;
}

bool downgrade_batch_norm(rewriter *rewrite) {
  if (!has_four_dimensions(rewrite->node)) return drop_fifth_axis(rewrite, 1);
  if (spell_out_running_averages(rewrite)) return true;
  rewrite_rename(rewrite, "FusedBatchNormV2");
  return true;
}

/* For a node whose output 5 is read. Only a GPU puts anything there. */
bool downgrade_batch_norm_with_reserve(rewriter *rewrite) {
  graph_edge results[OUTPUT_LIMIT], copy = rewrite_copy(rewrite);
  for (uint32_t port = 0; port < RESERVE_SPACE; port++) results[port] = sibling_output(copy, port);
  results[RESERVE_SPACE] =
      rewrite_cast(rewrite, rewrite_vector(rewrite, NULL, 0), edge_type(results[MEAN]).dtype);
  rewrite_forward(rewrite, (edge_list){results, OUTPUT_LIMIT});
  return true;
}

bool downgrade_batch_norm_gradient(rewriter *rewrite) {
  if (!has_four_dimensions(rewrite->node)) return drop_fifth_axis(rewrite, 2);
  rewrite->node->inputs.count = RESERVE_SPACE;
  rewrite_rename(rewrite, "FusedBatchNormGradV2");
  return true;
}
