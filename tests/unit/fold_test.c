/* The evaluator against TensorFlow's stored answers. tests/interop/store_kernels.py wrote them, and
 * describes their format. */
#include <math.h>

#include "tests/support/test.h"
#include "transforms/fold/number.h"
#include "transforms/optimize/optimize.h"
#include "transforms/shapes/infer_op.h"

enum { INPUT_LIMIT = 6 };

static graphferry_graph *load_cases(void) {
  graphferry_graph *graph;
  assert_ok(graphferry_graph_load("testdata/fold/cases.pb.gz", NULL, &graph, &error));
  return graph;
}

static tensor_view decoded(arena *memory, const TensorProto *proto) {
  tensor_view view;
  assert_ok(tensor_decode(memory, proto, &view, &error));
  return view;
}

static const AttrValue__ListValue *answers_of(const graph_node *node) {
  return attr_as_list(attr_find(node->attrs, "_expected"));
}

/* How far a float may be off, relatively. Ops that IEEE 754 defines must be exact. */
static double tolerance_of(const graph_node *node, const dtype_info *type) {
  static const char exact[] = "Abs Neg Sign Square Floor Ceil Rint Round AddV2 Sub Mul Div RealDiv "
                              "TruncateDiv FloorDiv Mod TruncateMod FloorMod Maximum Minimum Cast";
  if (type->family == DTYPE_FLOAT && word_list_has(exact, node->op)) return 0;
  size_t size = type->family == DTYPE_COMPLEX ? type->size / 2 : type->size;
  return size == sizeof(double) ? 1e-14 : size == sizeof(float) ? 1e-6 : 1e-2;
}

static bool is_close(double ours, double theirs, double tolerance, bool has_signed_zero) {
  if (isnan(ours) || isnan(theirs)) return isnan(ours) && isnan(theirs);
  if (ours == theirs) return !has_signed_zero || !signbit(ours) == !signbit(theirs);
  return isfinite(theirs) && fabs(ours - theirs) <= tolerance * fabs(theirs);
}

/* Counts the elements that are wrong, and prints them. */
static size_t count_wrong(const graph_node *node, const tensor_view *ours,
                          const tensor_view *theirs, uint64_t first) {
  const dtype_info *type = dtype_describe(theirs->dtype);
  double tolerance = tolerance_of(node, type);
  size_t wrong = 0;
  assert_int_equal(ours->dtype, theirs->dtype);
  for (uint64_t i = 0; i < ours->count; i++) {
    number a = number_at(ours, i), b = number_at(theirs, first + i);
    if (a.integer == b.integer &&
        is_close(a.real, b.real, tolerance, type->family == DTYPE_FLOAT) &&
        is_close(a.imaginary, b.imaginary, tolerance, false))
      continue;
    print_error("%s: %s element %d is %.17g, and for TensorFlow %.17g\n", node->name, type->name,
                (int)(first + i), tensor_number(ours, i, 0), tensor_number(theirs, first + i, 0));
    wrong++;
  }
  return wrong;
}

/* Runs the node's kernel on one element of each input. NULL if it declines. */
static const tensor_view *evaluate_element(arena *memory, const op_tables *tables,
                                           const graph_node *node, uint64_t index) {
  partial_tensor *values = ARENA_ARRAY(memory, partial_tensor, node->inputs.count);
  fact inputs[INPUT_LIMIT], output = {.type.dtype = node->outputs->dtype};
  for (size_t i = 0; i < node->inputs.count; i++) {
    tensor_view all =
        decoded(memory, attr_as_tensor(node_attr(node->inputs.items[i].node, "value")));
    values[i].view = (tensor_view){all.dtype, SCALAR_SHAPE, .count = 1, .stored = 1,
                                   .bytes = tensor_element(&all, index).data};
    inputs[i] = (fact){.type = {.dtype = all.dtype, .shape = SCALAR_SHAPE}, .value = &values[i]};
  }
  fact_store store = {.memory = memory};
  infer_op(tables,
           &(rule_context){.store = &store, .node = node, .inputs = inputs, .outputs = &output});
  return output.value ? &output.value->view : NULL;
}

static void test_each_edge_element_is_tensorflows_or_declined(void **state) {
  (void)state;
  graphferry_graph *graph = load_cases();
  op_tables tables = {0};
  assert_true(op_tables_index(graph->memory, &tables));
  size_t wrong = 0, declined = 0, total = 0;
  for (size_t n = 0; n < graph_main(graph)->nodes.count; n++) {
    const graph_node *node = graph_main(graph)->nodes.items[n];
    if (!attr_find(node->attrs, "_edges") || !answers_of(node)->n_tensor) continue;
    tensor_view theirs = decoded(graph->memory, answers_of(node)->tensor[0]);
    for (uint64_t i = 0; i < theirs.count; i++, total++) {
      const tensor_view *ours = evaluate_element(graph->memory, &tables, node, i);
      if (ours)
        wrong += count_wrong(node, ours, &theirs, i);
      else
        declined++;
    }
  }
  assert_int_equal(wrong, 0);
  assert_true(total > 20000 && declined < total / 8);
  graphferry_graph_destroy(graph);
}

/* The value of an output that has become a Const, or NULL. */
static const TensorProto *folded_output(const graph_node *node, size_t port) {
  if (node_has_trait(node, TRAIT_IDENTITY_N)) node = node->inputs.items[port].node;
  if (node_has_trait(node, TRAIT_IDENTITY)) node = node->inputs.items[0].node;
  return node_has_trait(node, TRAIT_CONSTANT) ? attr_as_tensor(node_attr(node, "value")) : NULL;
}

static size_t count_faults(arena *memory, const graph_node *before, const graph_node *after) {
  const AttrValue__ListValue *answers = answers_of(before);
  bool is_folded = folded_output(after, 0);
  if (!is_folded && attr_find(before->attrs, "_edges")) return 0;
  if (is_folded != (answers->n_tensor > 0)) {
    print_error("%s: %s\n", before->name,
                is_folded ? "folded, but TensorFlow fails" : "not folded");
    return 1;
  }
  size_t wrong = 0;
  for (size_t port = 0; port < answers->n_tensor; port++) {
    tensor_view ours = decoded(memory, folded_output(after, port));
    tensor_view theirs = decoded(memory, answers->tensor[port]);
    if (!shape_equal(ours.shape, theirs.shape)) fail_msg("%s has the wrong shape", before->name);
    wrong += count_wrong(before, &ours, &theirs, 0);
  }
  return wrong;
}

static void test_an_op_folds_to_tensorflows_result_unless_that_fails(void **state) {
  (void)state;
  graphferry_graph *before = load_cases(), *after = load_cases();
  assert_ok(graph_optimize(after, NULL, &error));
  string_map nodes;
  assert_true(function_index_names(after->memory, graph_main(after), &nodes));
  size_t faults = 0, cases = 0;
  for (size_t n = 0; n < graph_main(before)->nodes.count; n++) {
    const graph_node *node = graph_main(before)->nodes.items[n];
    if (node_has_trait(node, TRAIT_CONSTANT)) continue;
    faults += count_faults(after->memory, node, string_map_get(&nodes, span_of(node->name)));
    cases++;
  }
  assert_int_equal(faults, 0);
  assert_true(cases > 1000);
  graphferry_graph_destroy(before);
  graphferry_graph_destroy(after);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_each_edge_element_is_tensorflows_or_declined),
      cmocka_unit_test(test_an_op_folds_to_tensorflows_result_unless_that_fails),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
