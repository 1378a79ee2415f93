/* How facts flow. shape_rules_test.c holds the rules of single ops against TensorFlow. */
#include "tests/support/test.h"
#include "transforms/shapes/shapes.h"

// clang-format off
#define ATTR(key, value) "attr { key: '" key "' value { " value " } } "
#define FLOAT(key) ATTR(key, "type: DT_FLOAT")
#define INT(key) ATTR(key, "type: DT_INT32")
#define FLOATS(key) ATTR(key, "list { type: DT_FLOAT }")
#define FUNC(key, name) ATTR(key, "func { name: '" name "' }")
#define DIM(size) "dim { size: " #size " } "
#define SHAPES(dims) ATTR("_output_shapes", "list { shape { " dims " } }")
#define FIELDS(name, op, inputs, attrs) "{ name: '" name "' op: '" op "' input: [" inputs "] " attrs "} "
#define NODE(...) "node " FIELDS(__VA_ARGS__)
#define INNER(...) "node_def " FIELDS(__VA_ARGS__)

#define INPUT(name, dims) NODE(name, "Placeholder", "", FLOAT("dtype") ATTR("shape", "shape { " dims " }"))
#define FLAG NODE("flag", "Placeholder", "", ATTR("dtype", "type: DT_BOOL"))
#define INTS(dims, values) INT("dtype") \
  ATTR("value", "tensor { dtype: DT_INT32 tensor_shape { " dims " } int_val: [" values "] }")
#define CONCAT FLOAT("T") ATTR("N", "i: 2")
#define CALL(name, input, callee) \
  NODE(name, "PartitionedCall", input, FLOATS("Tin") FLOATS("Tout") FUNC("f", callee))
#define FUNCTION(name, result_type, body, result) \
  "function { signature { name: '" name "' input_arg { name: 'a' type: DT_FLOAT } " \
  "output_arg { name: 'r' type: " result_type " } } " body "ret { key: 'r' value: '" result "' } } "
#define SAME FUNCTION("same", "DT_FLOAT", "", "a")
#define DOUBLE FUNCTION("double", "DT_FLOAT", INNER("axis", "Const", "", INTS("", "0")) \
  INNER("both", "ConcatV2", "'a', 'a', 'axis:output:0'", CONCAT), "both:output:0")
#define SQUARE FUNCTION("square", "DT_FLOAT", INNER("product", "MatMul", "'a', 'a'", FLOAT("T")), \
  "product:product:0")
#define GO_ON FUNCTION("go_on", "DT_BOOL", \
  INNER("flag", "Placeholder", "", ATTR("dtype", "type: DT_BOOL")), "flag:output:0")
#define LIBRARY(functions) "library { " functions "} versions { producer: 2129 }"
#define CHOICE(then, otherwise) FLAG NODE("choice", "If", "'flag', 'x'", \
  ATTR("Tcond", "type: DT_BOOL") FLOATS("Tin") FLOATS("Tout") \
  FUNC("then_branch", then) FUNC("else_branch", otherwise))
#define V1_LOOP(step) INPUT("x", DIM(2) DIM(3)) FLAG NODE("axis", "Const", "", INTS("", "0")) \
  NODE("enter", "Enter", "'x'", FLOAT("T") ATTR("frame_name", "s: 'loop'")) \
  NODE("merge", "Merge", "'enter', 'next'", FLOAT("T") ATTR("N", "i: 2")) \
  NODE("switch", "Switch", "'merge', 'flag'", FLOAT("T")) step \
  NODE("next", "NextIteration", "'step'", FLOAT("T")) NODE("exit", "Exit", "'switch'", FLOAT("T"))

static const char flatten[] =
  INPUT("x", DIM(-1) DIM(3) DIM(4))
  NODE("shape", "Shape", "'x'", FLOAT("T"))
  NODE("sizes", "Unpack", "'shape'", INT("T") ATTR("num", "i: 3"))
  NODE("area", "Mul", "'sizes:1', 'sizes:2'", INT("T"))
  NODE("target", "Pack", "'sizes', 'area'", INT("T") ATTR("N", "i: 2"))
  NODE("y", "Reshape", "'x', 'target'", FLOAT("T"));
static const char steady_loop[] = V1_LOOP(NODE("step", "Tanh", "'switch:1'", FLOAT("T")));
static const char growing_loop[] =
  V1_LOOP(NODE("step", "ConcatV2", "'switch:1', 'switch:1', 'axis'", CONCAT));
static const char two_calls[] = INPUT("x", DIM(2) DIM(3))
  CALL("once", "'x'", "double") NODE("twice", "double", "'once'", "") LIBRARY(DOUBLE);
static const char called_by_a_dataset_too[] = INPUT("x", DIM(2) DIM(3)) CALL("once", "'x'", "double")
  NODE("other", "NoOp", "", FUNC("_callback", "double")) LIBRARY(DOUBLE);
static const char growing_while[] = INPUT("x", DIM(2) DIM(3))
  NODE("loop", "While", "'x'", FLOATS("T") FUNC("cond", "go_on") FUNC("body", "double")
    ATTR("output_shapes", "list { shape { " DIM(2) DIM(3) " } }")) LIBRARY(GO_ON DOUBLE);
#define UNRANKED NODE("x", "Placeholder", "", FLOAT("dtype") ATTR("shape", "shape { unknown_rank: true }"))
#define DECLARING(name, body, result) \
  "function { signature { name: '" name "' input_arg { name: 'a' type: DT_FLOAT } " \
  "output_arg { name: 'r' type: DT_FLOAT } } " body "ret { key: 'r' value: '" result "' } " \
  "arg_attr { key: 0 value { " SHAPES(DIM(2)) "} } } "
static const char declaring_callee[] = UNRANKED CALL("y", "'x'", "f") LIBRARY(DECLARING("f", "", "a"));
static const char declaring_recursion[] = INPUT("x", DIM(2)) CALL("y", "'x'", "f")
  LIBRARY(DECLARING("f", INNER("grown", "double", "'a'", "") INNER("rest", "f", "'grown:r:0'", ""), "a") DOUBLE);
static const char declaring_callback[] = NODE("other", "NoOp", "", FUNC("_callback", "f"))
  LIBRARY(DECLARING("f", "", "a"));
static const char fake_branch[] = INPUT("x", DIM(2)) CHOICE("same", "fake")
  LIBRARY(SAME FUNCTION("fake", "DT_FLOAT", INNER("dummy", "FakeParam", "",
    FLOAT("dtype") ATTR("shape", "shape { unknown_rank: true }")), "dummy:output:0"));
static const char two_branches[] = INPUT("x", DIM(2) DIM(3)) CHOICE("same", "double") LIBRARY(SAME DOUBLE);
static const char unfit_branch[] = INPUT("x", DIM(2) DIM(3)) CHOICE("same", "square") LIBRARY(SAME SQUARE);
static const char unfit_v1_branch[] = INPUT("x", DIM(2) DIM(3)) FLAG
  NODE("switch", "Switch", "'x', 'flag'", FLOAT("T"))
  NODE("product", "MatMul", "'switch:1', 'switch:1'", FLOAT("T"));
static const char unfit_call[] = INPUT("x", DIM(2) DIM(3)) CALL("y", "'x'", "square") LIBRARY(SQUARE);
static const char recursion[] = INPUT("x", DIM(2)) CALL("y", "'x'", "again")
  LIBRARY(FUNCTION("again", "DT_FLOAT", INNER("grown", "double", "'a'", "")
    INNER("rest", "again", "'grown:r:0'", ""), "rest:r:0") DOUBLE);
static const char reshaped_variable[] = INPUT("x", DIM(5))
  NODE("v", "VariableV2", "", FLOAT("dtype") ATTR("shape", "shape { " DIM(2) " }"))
  NODE("assign", "Assign", "'v', 'x'", FLOAT("T") ATTR("validate_shape", "b: false"))
  NODE("read", "Identity", "'v'", FLOAT("T"));
#define SHARED_VARIABLE(name) NODE(name, "VariableV2", "", \
  FLOAT("dtype") ATTR("shape", "shape { " DIM(2) " }") ATTR("shared_name", "s: 'both'"))
static const char reshaped_in_branch[] = INPUT("x", DIM(5)) FLAG
  SHARED_VARIABLE("v") SHARED_VARIABLE("alias") NODE("switch", "RefSwitch", "'v', 'flag'", FLOAT("T"))
  NODE("assign", "Assign", "'switch:1', 'x'", FLOAT("T") ATTR("validate_shape", "b: false"));
static const char annotated[] = INPUT("x", DIM(-1) DIM(3))
  NODE("sharper", "Neg", "'x'", FLOAT("T") SHAPES(DIM(8) DIM(3)))
  NODE("stale", "Neg", "'sharper'", FLOAT("T") SHAPES(DIM(8) DIM(4)))
  NODE("broken", "MatMul", "'x', 'missing'", FLOAT("T"));
static const char two_faults[] = INPUT("x", DIM(2)) INPUT("y", DIM(3))
  NODE("sum", "AddV2", "'x', 'y'", FLOAT("T")) NODE("after", "AddV2", "'sum', 'y'", FLOAT("T"))
  NODE("product", "MatMul", "'x', 'after'", FLOAT("T"));
// clang-format on

static graphferry_graph *inferred(const char *text, bool as_tensorflow) {
  graphferry_graph *graph = test_graph(text);
  assert_ok(as_tensorflow ? shapes_infer_like_tensorflow(graph, false, &error)
                          : shapes_infer(graph, &error));
  return graph;
}

/* Of a node of the main function if `function` is NULL. */
static const char *shape_of(graphferry_graph *graph, const char *function, const char *node) {
  const graph_function *home = function ? graph_find_function(graph, function) : graph_main(graph);
  return arena_format(graph->memory, "%s",
                      shape_label_of(test_node(home, node)->outputs->shape).text);
}

static void test_facts_flow(void **state) {
  (void)state;
  static const struct {
    const char *graph, *function, *node, *ours, *tensorflows;
  } cases[] = {
      {flatten, NULL, "y", "[?,12]", "[?,12]"},
      {steady_loop, NULL, "exit", "[2,3]", "[*]"},
      {growing_loop, NULL, "exit", "[?,3]", "[*]"},
      {growing_loop, NULL, "step", "[?,3]", "[*]"},
      {two_calls, NULL, "twice", "[8,3]", "[8,3]"},
      {two_calls, "double", "a", "[?,3]", "[*]"},
      {called_by_a_dataset_too, NULL, "once", "[4,3]", "[4,3]"},
      {called_by_a_dataset_too, "double", "a", "[*]", "[*]"},
      {growing_while, NULL, "loop", "[?,3]", "[2,3]"},
      {growing_while, "go_on", "a", "[?,3]", "[*]"},
      {declaring_callee, NULL, "y", "[*]", "[*]"},
      {declaring_callee, "f", "a", "[*]", "[2]"},
      {declaring_recursion, "f", "a", "[*]", "[2]"},
      {declaring_callback, "f", "a", "[2]", "[2]"},
      {fake_branch, NULL, "choice", "[*]", "[*]"},
      {two_branches, NULL, "choice", "[?,3]", "[*]"},
      {two_branches, "double", "both", "[4,3]", "[*]"},
      {unfit_branch, "square", "product", "[?,?]", "[?,?]"},
      {recursion, "again", "a", "[*]", "[*]"},
      {recursion, "double", "a", "[*]", "[*]"},
      {reshaped_variable, NULL, "read", "[*]", "[2]"},
      {reshaped_in_branch, NULL, "alias", "[*]", "[2]"},
      {annotated, NULL, "stale", "[?,3]", "[?,3]"},
  };
  for (size_t i = 0; i < 2 * COUNT_OF(cases); i++) {
    bool as_tensorflow = i % 2;
    graphferry_graph *graph = inferred(cases[i / 2].graph, as_tensorflow);
    const char *actual = shape_of(graph, cases[i / 2].function, cases[i / 2].node);
    if (!text_equal(actual, as_tensorflow ? cases[i / 2].tensorflows : cases[i / 2].ours)) {
      fail_msg("case %zu gives %s%s", i / 2, actual, as_tensorflow ? " as TensorFlow" : "");
    }
    graphferry_graph_destroy(graph);
  }
}

static void test_a_contradiction_names_the_node_and_changes_nothing(void **state) {
  (void)state;
  graphferry_graph *graph = test_graph(unfit_call);
  graphferry_error error;
  assert_int_equal(shapes_infer(graph, &error), GRAPHFERRY_INVALID_GRAPH);
  assert_contains(error.message, "function 'square': node 'product' (MatMul): sizes 3 and 2 must "
                                 "be equal; its inputs are 'a' [2,3], 'a' [2,3]");
  assert_string_equal(shape_of(graph, "square", "a"), "[*]");
  graphferry_graph_destroy(graph);
}

static void test_a_v1_branch_may_be_unfit_for_what_its_condition_keeps_away(void **state) {
  (void)state;
  graphferry_graph *graph = inferred(unfit_v1_branch, false);
  assert_string_equal(shape_of(graph, NULL, "switch"), "[*]");
  assert_string_equal(shape_of(graph, NULL, "product"), "[?,?]");
  graphferry_graph_destroy(graph);
}

static void test_output_shapes_count_only_when_trusted(void **state) {
  (void)state;
  graphferry_graph *graph = test_graph(annotated);
  assert_ok(shapes_infer_like_tensorflow(graph, true, &error));
  assert_string_equal(shape_of(graph, NULL, "sharper"), "[8,3]");
  graphferry_graph_destroy(graph);
}

static graphferry_status list_fault(void *user, graph_function *function, graph_node *node,
                                    const char *reason) {
  (void)function;
  writer_format(user, "%s: %s\n", node->name, reason);
  return GRAPHFERRY_OK;
}

static void test_only_impossible_output_shapes_are_stale(void **state) {
  (void)state;
  graphferry_graph *graph = test_graph(annotated);
  writer heard = {0};
  assert_ok(shapes_find_stale_output_shapes(graph, list_fault, &heard, &error));
  assert_string_equal(writer_take(&heard, graph->memory),
                      "stale: _output_shapes gives output 0 the shape [8,4], but it has [?,3]\n");
  assert_string_equal(shape_of(graph, NULL, "stale"), "[*]");
  graphferry_graph_destroy(graph);
}

static void test_all_contradictions_are_found_but_not_what_follows_from_them(void **state) {
  (void)state;
  graphferry_graph *graph = test_graph(two_faults);
  writer heard = {0};
  assert_ok(shapes_find_contradictions(graph, list_fault, &heard, &error));
  assert_string_equal(writer_take(&heard, graph->memory),
                      "sum: shapes [2] and [3] do not broadcast; its inputs are 'x' [2], 'y' [3]\n"
                      "product: input 0 must have rank 2; its inputs are 'x' [2], 'after' [*]\n");
  graphferry_graph_destroy(graph);
}

/* Each function calls the next twice, with different shapes: 2^2000 calls in all. */
static void test_work_is_bounded_however_calls_multiply(void **state) {
  (void)state;
  writer text = {0};
  writer_text(&text, INPUT("x", DIM(1)) CALL("y", "'x'", "f0") "library { " DOUBLE);
  for (int i = 0; i < 2000; i++) {
    writer_format(&text,
                  FUNCTION("f%d", "DT_FLOAT",
                           INNER("left", "f%d", "'a'", "") INNER("more", "double", "'a'", "")
                               INNER("right", "f%d", "'more:r:0'", ""),
                           "a"),
                  i, i + 1, i + 1);
  }
  writer_text(&text, FUNCTION("f2000", "DT_FLOAT", "", "a") "}");
  arena *memory = arena_create();
  graphferry_graph *graph = inferred(writer_take(&text, memory), false);
  assert_string_equal(shape_of(graph, NULL, "y"), "[1]");
  graphferry_graph_destroy(graph);
  arena_destroy(memory);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_facts_flow),
      cmocka_unit_test(test_a_contradiction_names_the_node_and_changes_nothing),
      cmocka_unit_test(test_a_v1_branch_may_be_unfit_for_what_its_condition_keeps_away),
      cmocka_unit_test(test_output_shapes_count_only_when_trusted),
      cmocka_unit_test(test_only_impossible_output_shapes_are_stale),
      cmocka_unit_test(test_all_contradictions_are_found_but_not_what_follows_from_them),
      cmocka_unit_test(test_work_is_bounded_however_calls_multiply),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
