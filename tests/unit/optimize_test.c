/* What the optimizer rewrites and what it leaves. testdata/optimize/ has the cases, in the notation
 * of tests/support/listing.h. tests/interop/test_optimize.py holds the values against TensorFlow.
 */
#include "graph/validate.h"
#include "support/input.h"
#include "tests/support/listing.h"
#include "tests/support/test.h"
#include "transforms/optimize/optimize.h"

typedef graphferry_status pass(graphferry_graph *graph, graphferry_error *error);

static graphferry_status optimize(graphferry_graph *graph, graphferry_error *error) {
  return graph_optimize(graph, NULL, error);
}

/* The result must be valid, and be left as it is by a second run. */
static bool gives(pass *run, const char *title, const char *given, const char *expected) {
  graphferry_graph *graph = listing_read(given);
  if (!expected) expected = listing_write(graph);
  bool is_right = true;
  for (int round = 0; round < 2 && is_right; round++) {
    assert_ok(run(graph, &error));
    graph->validated = false;
    assert_ok(graph_validate(graph, NULL, &error));
    is_right = text_equal(listing_write(graph), expected);
    if (!is_right) print_error("%s\nrun %d gives\n%s\n", title, round + 1, listing_write(graph));
  }
  graphferry_graph_destroy(graph);
  return is_right;
}

/* A case is a title, a graph, "=>" and the result, with no "=>" if nothing changes. A blank line
 * follows it. */
static void check_cases(pass *run, const char *path) {
  arena *memory = arena_create();
  span file;
  assert_ok(input_read(memory, path, &file, &error));
  size_t wrong = 0;
  for (char *title = arena_text(memory, file), *next; title; title = next) {
    if ((next = strstr(title, "\n\n"))) {
      next[1] = '\0';
      next += 2;
    }
    char *given = strchr(title, '\n'), *expected = strstr(given, "=>\n");
    *given++ = '\0';
    if (expected) *expected = '\0';
    wrong += !gives(run, title, given, expected ? expected + strlen("=>\n") : NULL);
  }
  assert_int_equal(wrong, 0);
  arena_destroy(memory);
}

static void test_cases(void **path) {
  check_cases(optimize, *path);
}

static void test_removing_dead_branches_changes_nothing_else(void **state) {
  (void)state;
  check_cases(graph_remove_dead_branches, "testdata/optimize/only-branches.txt");
}

static void test_a_dilated_convolution_gets_its_rates_and_padding(void **state) {
  (void)state;
  graphferry_graph *graph = listing_read(
      "x = float32 ?,8,9,1\n"
      "blocks = SpaceToBatchND x [2,3] 2x2[2,2,3,3]\n"
      "conv = Conv2D blocks 3x3x1x1[1.] | strides list{i:[1,1,1,1]} | padding s:'VALID'\n"
      "y = BatchToSpaceND conv [2,3] 2x2[0]\n");
  assert_ok(optimize(graph, &error));
  const graph_node *conv = test_node(graph_main(graph), "y");
  assert_string_equal(listing_write(graph), "y = Conv2D x 3x3x1x1[1.,1.,1.,1.,1.,1.,1.,1.,1.]\n");
  assert_true(span_is(attr_as_string(node_attr(conv, "padding")), "SAME"));
  assert_memory_equal(attr_as_list(node_attr(conv, "dilations"))->i, ((int64_t[]){1, 2, 3, 1}),
                      sizeof(int64_t[4]));
  graphferry_graph_destroy(graph);
}

/* `link` is a format that makes the value `n%2$d` from `n%1$d`. */
static void check_chain(const char *start, const char *link, int length, const char *expected) {
  writer text = {0};
  writer_text(&text, start);
  for (int i = 0; i < length; i++) writer_format(&text, link, i, i + 1);
  writer_format(&text, "return n%d\n", length);
  arena *memory = arena_create();
  assert_true(gives(optimize, link, writer_take(&text, memory), expected));
  arena_destroy(memory);
}

/* The first three are too long to finish with a round for each link. */
static void test_a_long_chain_folds_whole(void **state) {
  (void)state;
#define BRANCHES "function f\na = float32\nb = AddV2 a 1.\nreturn b\nmain\n"
#define CHOICE                                                                                     \
  "n%2$d = StatelessIf p%2$d n%1$d | Tout list{type:DT_FLOAT} | then_branch func{name:'f'} "       \
  "| else_branch func{name:'f'}\n"
  check_chain("n0 = 100[0.]\n", "n%2$d = AddV2 n%1$d 1.\n", 2000, "return 100[2000.]\n");
  check_chain("x = float32\nn0 = 100[3]\n",
              "m%2$d = Max n%1$d 0\ns%2$d = Pack m%2$d\nf%2$d = Fill s%2$d x\n"
              "z%2$d = Size f%2$d\nn%2$d = Minimum n0 z%2$d\n",
              1000, "return 100[3]\n");
  check_chain(BRANCHES "n0 = 0.\n", "p%2$d = Less n%1$d 0.\n" CHOICE, 1500, "return 1500.\n");
  check_chain(BRANCHES "n0 = 100[0.]\n", "s%2$d = Sum n%1$d 0\np%2$d = Less s%2$d 0.\n" CHOICE, 100,
              "return 100[100.]\n");
}

#define CASES(name) {name, test_cases, .initial_state = "testdata/optimize/" name ".txt"}

int main(void) {
  const struct CMUnitTest tests[] = {
      CASES("constants"),
      CASES("simplifying"),
      CASES("weights"),
      CASES("control-flow"),
      CASES("state"),
      cmocka_unit_test(test_removing_dead_branches_changes_nothing_else),
      cmocka_unit_test(test_a_dilated_convolution_gets_its_rates_and_padding),
      cmocka_unit_test(test_a_long_chain_folds_whole),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
