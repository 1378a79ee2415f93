#include "tests/support/messages.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "proto/text_real.h"

static const char *normal_form(arena *memory, const ProtobufCMessageDescriptor *type,
                               const char *text) {
  ProtobufCMessage *message = NULL;
  assert_ok(text_decode(memory, type, exact_copy(memory, span_of(text)), NULL, &message, &error));
  return message_text(memory, message, TEXT_ONE_LINE).data;
}

static void reads_every_spelling_of_a_value(void **state) {
  static const char *const rows[][2] = {
      {"i: [0x1F, 017, -0X10, - 5, 0]", "i: 31 i: 15 i: -16 i: -5 i: 0"},
      {"i: -9223372036854775808; i: 9223372036854775807,",
       "i: -9223372036854775808 i: 9223372036854775807"},
      {"i: []", ""},
      {"i: 1 # note\ri: 2", "i: 1 i: 2"},
      {"f: [1, 1., .5, 1.5f, 2F, 1e3, 1E-2f, 1e+2]",
       "f: 1 f: 1 f: 0.5 f: 1.5 f: 2 f: 1000 f: 0.01 f: 100"},
      {"f: [inf, -Infinity, NaN, -nan, -0, 1e39]", "f: inf f: -inf f: nan f: -nan f: -0 f: inf"},
      {"b: [t, True, true, 1, f, False, 0]",
       "b: true b: true b: true b: true b: false b: false b: false"},
      {"type: [DT_HALF, 3, 99, -1]", "type: DT_HALF type: DT_INT32 type: 99 type: -1"},
      {"s: 'a\"' # note\n \"b'\" ''", "s: \"a\\\"b\\'\""},
      {"s: '\\a\\b\\f\\n\\r\\t\\v\\?\\'\\\\'", "s: \"\\007\\010\\014\\n\\r\\t\\013?\\'\\\\\""},
      {"s: '\\0\\18\\1011\\377\\x4\\x414'", "s: \"\\000\\0018A1\\377\\004A4\""},
      {"s: '\\u00e9\\U0001F600\\ud83d\\ude00'",
       "s: \"\\303\\251\\360\\237\\230\\200\\360\\237\\230\\200\""},
      {"shape <dim: {size: 1}> shape: [{}, <>]", "shape { dim { size: 1 } } shape { } shape { }"},
      {"\xEF\xBB\xBF# note\r\ni: 1\r\n\f\v# last", "i: 1"},
      {"func { attr { key: 'b' } attr { key: 'a' value { i: 1 } } attr { value { i: 2 } key: 'a' } "
       "}",
       "func { attr { key: \"a\" value { i: 2 } } attr { key: \"b\" value { } } }"},
  };
  for (size_t i = 0; i < COUNT_OF(rows); i++)
    assert_string_equal(normal_form(*state, &attr_value__list_value__descriptor, rows[i][0]),
                        rows[i][1]);
}

/* The spellings are those of TensorFlow 2.19's translator. */
static void spells_numbers_as_tensorflow_does(void **state) {
  assert_string_equal(
      normal_form(*state, &tensor_proto__descriptor,
                  "float_val: [1e-45, 0.1, 1e10, 123456789, 100000, 1000000, 3.4028235e38, 1e-5,"
                  "0.0001, 0.3333333333] double_val: [0.1, 5e-324, 0.30000000000000004]"),
      "float_val: 1.40129846e-45 float_val: 0.1 float_val: 1e+10 float_val: 123456792 "
      "float_val: 100000 float_val: 1e+06 float_val: 3.40282347e+38 float_val: 1e-05 "
      "float_val: 0.0001 float_val: 0.333333343 double_val: 0.1 "
      "double_val: 4.94065645841247e-324 double_val: 0.30000000000000004");
}

static void shortcuts_for_floats_agree_with_the_c_library(void **state) {
  (void)state;
  uint64_t seed = 1;
  for (int round = 0; round < 100000; round++) {
    double digits = (double)test_random(&seed, round % 2 ? 1 << 24 : 1000) + 1;
    float value = (float)(digits / pow(round % 3 ? 10 : 2, (double)test_random(&seed, 13)));
    char expected[32];
    (void)snprintf(expected, sizeof expected, "%.6g", value);
    if (strtof(expected, NULL) != value) (void)snprintf(expected, sizeof expected, "%.9g", value);
    writer out = {0};
    real_print(&out, value, true);
    assert_span_equal(writer_contents(&out), span_of(expected));
    writer_release(&out);
    double read;
    assert_true(real_parse(span_of(expected), &read) && read == strtod(expected, NULL));
  }
}

static void indents_as_protobuf_does(void **state) {
  const GraphDef *def = graph_def_of_text(*state, span_of("library{function{ret{}}} version:3"));
  assert_string_equal(message_text(*state, def, TEXT_INDENTED).data,
                      "library {\n  function {\n    ret {\n      key: \"\"\n      value: \"\"\n"
                      "    }\n  }\n}\nversion: 3\n");
}

static void says_where_and_why_text_is_wrong(void **state) {
  static const struct {
    const char *text;
    uint32_t line, column;
    const char *why;
  } rows[] = {
      {"node { name: 'y'\r\n  rank: 3 }", 2, 3, "node 'y': NodeDef has no field 'rank'"},
      {"node { nmae: 'y' }", 1, 8, "did you mean 'name'?"},
      {"node { [a.b/c.D] {} }", 1, 8, "NodeDef has no field '[a.b/c.D]'"},
      {"node { attr { value { type: DT_FLOT", 1, 29, "did you mean 'DT_FLOAT'?"},
      {"node { op: 'a' op: 'b' }", 1, 16, "'op' is given twice"},
      {"node { attr { value { i: 0 b: t", 1, 28, "only one of 'i' and 'b'"},
      {"node { attr { value { b: yes", 1, 26, "expected true or false, found 'yes'"},
      {"node { attr { value { f: 0x10", 1, 26, "expected a decimal number"},
      {"node { attr { value { f: 1e", 1, 26, "expected a decimal number"},
      {"version: 2147483648", 1, 10, "out of range, which is -2147483648 to 2147483647"},
      {"version: 99999999999999999999", 1, 10, "out of range"},
      {"version: 1.5", 1, 10, "expected an integer, found '1.5'"},
      {"version: 08", 1, 10, "expected an integer"},
      {"version: [1]", 1, 10, "expected an integer, found '['"},
      {"version 1", 1, 9, "expected ':'"},
      {"node { op: 'a\nb' }", 1, 12, "not closed on its line"},
      {"node { op: 'a\\'", 1, 12, "truncated"},
      {"node { op: 'a\\q' }", 1, 14, "'\\q' is not a valid escape"},
      {"node { op: '\\400' }", 1, 13, "not a valid escape"},
      {"node { op: 'a\\0' }", 1, 12, "'op' has a NUL"},
      {"node { op: Const }", 1, 12, "expected a quoted string"},
      {"node { input: ['a' 1] }", 1, 20, "expected ',' or ']'"},
      {"node < }", 1, 8, "expected a field name or '>', found '}'"},
      {"node {\n", 2, 1, "truncated"},
      {"// note", 1, 1, "comments start with '#'"},
  };
  for (size_t i = 0; i < COUNT_OF(rows); i++) {
    ProtobufCMessage *message;
    graphferry_error error;
    span text = exact_copy(*state, span_of(rows[i].text));
    assert_int_not_equal(text_decode(*state, &graph_def__descriptor, text, NULL, &message, &error),
                         GRAPHFERRY_OK);
    assert_contains(error.message, rows[i].why);
    assert_int_equal(error.position.line, rows[i].line);
    assert_int_equal(error.position.column, rows[i].column);
  }
}

static void bounds_nesting(void **state) {
  writer text = {0};
  for (int depth = 0; depth <= MESSAGE_DEPTH_LIMIT; depth++) writer_text(&text, "args {");
  ProtobufCMessage *message;
  assert_int_equal(
      text_decode(*state, &full_type_def__descriptor, writer_contents(&text), NULL, &message, NULL),
      GRAPHFERRY_TOO_LARGE);
  writer_release(&text);
}

static ProtobufCMessageDescriptor graph_part;

static void init_graph_part(ProtobufCMessage *message) {
  message->descriptor = &graph_part;
}

static void skips_what_a_part_does_not_declare(void **state) {
  graph_part = graph_def__descriptor;
  graph_part.short_name = "GraphPart";
  graph_part.message_init = init_graph_part;
  assert_string_equal(normal_form(*state, &graph_part,
                                  "a { b: -1e-3 c: '}' \"{\" d: [X, 2] e [{}, <f: -inf>] }"
                                  "[host.name/p.Other] { g: 1 } version: 4 h: 5;"
                                  "[host.name/p.VersionDef] { producer: 6 }"),
                      "version: 4 versions { producer: 6 }");
}

static void notes_where_nodes_and_functions_start(void **state) {
  pointer_map positions = {0};
  ProtobufCMessage *message;
  span text = span_of("# note\n  node {}\nlibrary { function {\nnode_def: [{},\n {}] } }");
  assert_ok(text_decode(*state, &graph_def__descriptor, text, &positions, &message, &error));
  const GraphDef *def = (GraphDef *)message;
  const FunctionDef *function = def->library->function[0];
  const void *messages[] = {def->node[0], function, function->node_def[1]};
  const graphferry_position expected[] = {{2, 3}, {3, 11}, {5, 2}};
  for (size_t i = 0; i < COUNT_OF(messages); i++)
    assert_memory_equal(pointer_map_get(&positions, messages[i]), &expected[i], sizeof *expected);
}

static void assert_text_refuses(const GraphDef *def, const char *why) {
  writer out = {0};
  graphferry_error error;
  assert_int_equal(text_encode(&def->base, TEXT_INDENTED, &out, &error), GRAPHFERRY_UNSUPPORTED);
  assert_contains(error.message, why);
  assert_contains(error.message, ".pb");
  writer_release(&out);
}

static void refuses_what_text_would_lose(void **state) {
  assert_text_refuses(graph_def_of_wire(*state, BYTES("\x0A\x05\x0A\x01x\x78\x01")),
                      "node 'x': text format cannot hold the unknown field 15 of NodeDef");
  assert_text_refuses(
      graph_def_of_wire(*state,
                        BYTES("\x0A\x0F\x0A\x01x\x2A\x0A\x0A\x01k\x12\x05\x25\x01\0\x80\x7F")),
      "node 'x': attr 'k': value: f: text format cannot spell the NaN 0x7F800001");
}

static void random_graphs_come_back(void **state) {
  uint64_t seed = 3;
  for (int round = 0; round < 500; round++) {
    const GraphDef *def = random_graph_def(*state, &seed);
    span text = message_text(*state, def, round % 2 ? TEXT_INDENTED : TEXT_ONE_LINE);
    assert_true(message_equal(&graph_def_of_text(*state, text)->base, &def->base));
  }
}

static void damaged_text_is_refused_or_comes_back(void **state) {
  uint64_t seed = 4;
  for (int round = 0; round < 2000; round++) {
    span text = message_text(*state, random_graph_def(*state, &seed), TEXT_ONE_LINE);
    span damaged = random_damage(*state, text, &seed);
    ProtobufCMessage *read;
    graphferry_error error;
    if (text_decode(*state, &graph_def__descriptor, damaged, NULL, &read, &error)) {
      assert_true(error.position.line);
    } else {
      span again = message_text(*state, read, TEXT_ONE_LINE);
      assert_true(message_equal(&graph_def_of_text(*state, again)->base, read));
    }
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      arena_test(reads_every_spelling_of_a_value),
      arena_test(spells_numbers_as_tensorflow_does),
      arena_test(shortcuts_for_floats_agree_with_the_c_library),
      arena_test(indents_as_protobuf_does),
      arena_test(says_where_and_why_text_is_wrong),
      arena_test(bounds_nesting),
      arena_test(skips_what_a_part_does_not_declare),
      arena_test(notes_where_nodes_and_functions_start),
      arena_test(refuses_what_text_would_lose),
      arena_test(random_graphs_come_back),
      arena_test(damaged_text_is_refused_or_comes_back),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
