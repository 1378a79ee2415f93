#include "ops/registry.h"
#include "proto/text.h"
#include "support/embed.h"
#include "tests/support/test.h"
#include "transforms/shapes/rules.h"

EMBED_FILE(table_text, "ops/op_table.txt")

static int make_registry(void **state) {
  arena *memory = arena_create();
  op_registry *registry = ARENA_NEW(memory, op_registry);
  registry->memory = memory;
  *state = registry;
  return 0;
}

static int destroy_registry(void **state) {
  arena_destroy(((op_registry *)*state)->memory);
  return 0;
}

static const op_info *find(op_registry *registry, const char *name) {
  const op_info *op = NULL;
  assert_ok(op_registry_find(registry, span_of(name), &op, &error));
  return op;
}

static graphferry_status add(op_registry *registry, const char *text, graphferry_error *failure) {
  ProtobufCMessage *list = NULL;
  assert_ok(
      text_decode(registry->memory, &op_list__descriptor, span_of(text), NULL, &list, &error));
  return op_registry_add(registry, (const OpList *)list, failure);
}

static void test_every_line_is_found_by_its_name(void **state) {
  op_registry *registry = *state;
  size_t count = 0;
  for (span lines = table_text(); lines.size > 0; count++) {
    span line = span_take(&lines, '\n');
    (void)span_take(&line, '"');
    const char *name = arena_text(registry->memory, span_take(&line, '"'));
    const op_info *op = find(registry, name);
    assert_non_null(op);
    assert_string_equal(op->def->name, name);
    assert_ptr_equal(find(registry, name), op);
  }
  assert_true(count > 1700);
}

static void test_near_misses_are_unknown(void **state) {
  const char *names[] = {"", "A", "Ad", "AddV", "AddV22", "add", "zzz", "Add\"", "IntOutput"};
  for (size_t i = 0; i < COUNT_OF(names); i++) assert_null(find(*state, names[i]));
  arena *memory = ((op_registry *)*state)->memory;
  assert_string_equal(op_registry_suggest(memory, span_of("Matmul")), "MatMul");
  assert_null(op_registry_suggest(memory, span_of("NothingLikeAnyOp")));
}

static void test_the_dialect_derives_and_declares_attributes(void **state) {
  const op_info *cast = find(*state, "Cast");
  assert_true(op_attr_is_derived(cast, "SrcT"));
  assert_true(op_attr_is_property(cast, span_of("Truncate")));
  const op_info *top = find(*state, "TopK"); /* The dialect does not have it. */
  assert_false(op_attr_is_derived(top, "T"));
  assert_false(op_attr_is_property(top, span_of("k")));
  assert_false(op_attr_is_property(find(*state, "Placeholder"), span_of("shape")));
  assert_true(find(*state, "ParseExampleV2")->record->result_segments);
}

static void test_an_added_op_replaces_a_miss_but_no_definition(void **state) {
  assert_null(find(*state, "Mine"));
  assert_ok(add(*state, "op { name: 'Mine' is_stateful: true } op { name: 'Neg' }", &error));
  assert_ok(add(*state, "op { name: 'Mine' }", &error));
  assert_true(find(*state, "Mine")->def->is_stateful);
  assert_null(find(*state, "Mine")->record);
  assert_int_equal(find(*state, "Neg")->def->n_input_arg, 1);
}

static void test_an_op_that_does_not_fit_together_is_refused(void **state) {
  static const char *const cases[][2] = {
      {"op { }", "op 1 of the op list has no name"},
      {"op { name: 'X' input_arg { name: 'a' } }", "'a' needs exactly one of"},
      {"op { name: 'X' output_arg { name: 'a' type_attr: 'T' } }", "op 'X': argument 'a' uses"},
      {"op { name: 'X' input_arg { name: 'a' type_attr: 'T' } attr { name: 'T' type: 'int' } }",
       "of type 'type', not 'int'"},
      {"op { name: 'X' attr { name: 'T' } attr { name: 'T' } }", "'T' is declared twice"},
  };
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    graphferry_error failure;
    assert_int_equal(add(*state, cases[i][0], &failure), GRAPHFERRY_INVALID_GRAPH);
    assert_contains(failure.message, cases[i][1]);
  }
}

static void test_each_shape_rule_names_an_op_once(void **state) {
  op_registry *registry = *state;
  string_map rules = {0};
  assert_true(rules_index(registry->memory, &rules));
  size_t named = 0;
  for (span lines = table_text(); lines.size > 0;) {
    span line = span_take(&lines, '\n');
    (void)span_take(&line, '"');
    span name = span_take(&line, '"');
    const op_rule *row = string_map_get(&rules, name);
    named += row != NULL;
    /* Had one of the row's ops a later row too, this one would have lost it. */
    for (span others = span_of(row ? row->ops : ""); others.size > 0;) {
      span other = span_take(&others, ' ');
      if (!find(registry, arena_text(registry->memory, other)) ||
          string_map_get(&rules, other) != row) {
        fail_msg("%.*s is no op, or has two rules", SPAN_FORMAT(other));
      }
    }
  }
  assert_int_equal(named, rules.count);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, make_registry, destroy_registry)

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(test_every_line_is_found_by_its_name),
      TEST(test_near_misses_are_unknown),
      TEST(test_the_dialect_derives_and_declares_attributes),
      TEST(test_an_added_op_replaces_a_miss_but_no_definition),
      TEST(test_an_op_that_does_not_fit_together_is_refused),
      TEST(test_each_shape_rule_names_an_op_once),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
