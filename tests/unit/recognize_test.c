#include "tests/support/messages.h"

#include "formats/recognize.h"

#define NODE "\x0A\x07\x0A\x01x\x12\x02Op"

static void assert_format(arena *memory, span input, graphferry_format format, bool is_text) {
  recognized found;
  assert_ok(recognize(exact_copy(memory, input), &found, &error));
  if (found.format != format || found.is_text != is_text)
    fail_msg("format %d, text %d for: %.*s", found.format, found.is_text, SPAN_FORMAT(input));
}

static void knows_binary_formats(void **state) {
  const struct {
    span input;
    graphferry_format format;
  } rows[] = {
      {BYTES(NODE), GRAPHFERRY_FORMAT_GRAPH_BINARY},
      {BYTES("\x0A\x7F\x0A\x01x\x12\x02Op"), GRAPHFERRY_FORMAT_GRAPH_BINARY},
      {BYTES("\xA0\x06\x01" NODE), GRAPHFERRY_FORMAT_GRAPH_BINARY},
      {BYTES("\x22\x02\x08\x1B"), GRAPHFERRY_FORMAT_GRAPH_BINARY},
      {BYTES("\x22\x02\x08\x1B\xA0\x06\x01"), GRAPHFERRY_FORMAT_GRAPH_BINARY},
      {BYTES("\x12\x07\x0A\x05\x0A\x03\x0A\x01g"), GRAPHFERRY_FORMAT_GRAPH_BINARY},
      {BYTES("\x0A\x0C\x0A\x0Anode {long"), GRAPHFERRY_FORMAT_GRAPH_BINARY},
      {BYTES("\x0A\x0A\x0A\x04TFL3\x12\x02Op"), GRAPHFERRY_FORMAT_GRAPH_BINARY},
      {BYTES("\x12\x09" NODE), GRAPHFERRY_FORMAT_META_GRAPH},
      {BYTES("\x0A\x07\x22\x05serve\x12\x09" NODE), GRAPHFERRY_FORMAT_META_GRAPH},
      {BYTES("\x0A\x7F\x12\x70\x0A\x04\x0A\x02Op"), GRAPHFERRY_FORMAT_META_GRAPH},
      {BYTES("\x08\x01\x12\x0B\x12\x09" NODE), GRAPHFERRY_FORMAT_SAVED_MODEL},
      {BYTES("\x12\x0B\x12\x09" NODE), GRAPHFERRY_FORMAT_SAVED_MODEL},
      {BYTES("ML\xEFR\x0D"), GRAPHFERRY_FORMAT_MLIR_BYTECODE},
  };
  for (size_t i = 0; i < COUNT_OF(rows); i++)
    assert_format(*state, rows[i].input, rows[i].format, false);
}

static void knows_text_formats(void **state) {
  static const struct {
    const char *input;
    graphferry_format format;
  } rows[] = {
      {"node{", GRAPHFERRY_FORMAT_GRAPH_TEXT},
      {"\xEF\xBB\xBF\r\n# module {\r\n#a = b\r\nversions: <", GRAPHFERRY_FORMAT_GRAPH_TEXT},
      {"\n\nnode { name: '\x01' }", GRAPHFERRY_FORMAT_GRAPH_TEXT},
      {"# note\rnode {", GRAPHFERRY_FORMAT_GRAPH_TEXT},
      {"nodes { }", GRAPHFERRY_FORMAT_GRAPH_TEXT},
      {"saved_model_schema_version: 1", GRAPHFERRY_FORMAT_SAVED_MODEL},
      {"meta_graphs {", GRAPHFERRY_FORMAT_SAVED_MODEL},
      {"# note\nmeta_info_def {", GRAPHFERRY_FORMAT_META_GRAPH},
      {"module {", GRAPHFERRY_FORMAT_MLIR_TEXT},
      {"// node {\nfunc.func @main()", GRAPHFERRY_FORMAT_MLIR_TEXT},
      {"\"builtin.module\"() ({", GRAPHFERRY_FORMAT_MLIR_TEXT},
      {"#loc1 = loc(unknown) module {}", GRAPHFERRY_FORMAT_MLIR_TEXT},
      {"#list = [\n[1]]\nmodule {}", GRAPHFERRY_FORMAT_MLIR_TEXT},
      {"!t = tensor<f32>\nmodule {}", GRAPHFERRY_FORMAT_MLIR_TEXT},
      {"{-# dialect_resources: {} #-}", GRAPHFERRY_FORMAT_MLIR_TEXT},
  };
  for (size_t i = 0; i < COUNT_OF(rows); i++)
    assert_format(*state, span_of(rows[i].input), rows[i].format, true);
}

static void refuses_other_files_by_name(void **state) {
  char tar[512] = "node{";
  memcpy(tar + 257, "ustar", sizeof "ustar");
  const struct {
    span input;
    const char *name;
  } rows[] = {
      {BYTES(""), "empty"},
      {BYTES("\xEF\xBB\xBF \r\n"), "empty"},
      {BYTES("# note\n"), "empty but for comments"},
      {BYTES("\xFF\xFEn\0o\0"), "UTF-16"},
      {BYTES("\0n\0o\0d\0e\0 \0{"), "UTF-16"},
      {BYTES("\n\0n\0o\0d\0e\0 \0{\0"), "UTF-16"},
      {BYTES("\n\n<!DOCTYPE html>"), "HTML"},
      {BYTES("{\"format\": \"graph-model\"}"), "JSON"},
      {BYTES("version https://git-lfs.github.com/spec/v1\r\noid sha256:00\r\nsize 1234\r\n"),
       "Git LFS pointer, which stands for a file of 1234 bytes; fetch that with 'git lfs pull'"},
      {BYTES("\x08\x07\x12\x07pytorch\x3A\x7F\x0A"), "ONNX"},
      {BYTES("ir_version: 7"), "ONNX"},
      {BYTES("\x1C\0\0\0TFL3"), "TFLite"},
      {BYTES("\x18\0\0\0TFL3"), "TFLite"},
      {BYTES("\x89HDF\r\n\x1A\n\0"), "HDF5"},
      {BYTES("PK\x03\x04..........................metadata.json"), "Keras"},
      {BYTES("PK\x03\x04\x14\0"), "zip"},
      {{tar, sizeof tar}, "tar archive"},
      {BYTES("\0\0\x06\x57\xFB\x80\x8B\x24\x75\x47\xDB"), "checkpoint"},
      {BYTES("model_checkpoint_path: \"m\""), "checkpoints"},
      {BYTES("\x83\xAF\x70\xD1\x0D\x88\x4A\x3F\0"), "chunked SavedModel"},
      {BYTES("\x08\x05\x10\x06"), "fingerprint"},
      {BYTES("\x0A\x06\x1A\x04root"), "Keras metadata"},
      {BYTES("\x0A\x03\x0A\x01P\x0A\x08\x0A\x01Q\x12\x03\x0A\x01x"), "`op_files`"},
      {BYTES("op { name: 'P' }"), "`op_files`"},
      {BYTES("\x1B[32mnode {"), "colour codes"},
      {BYTES("Not Found"), "not a GraphDef"},
      {BYTES("\0\0\x80\x3F"), "only weights"},
      {BYTES("\xA0\x06\x01"), "has no nodes, and starts with an unknown field (number 100)"},
      {BYTES("\x25\0\0\x80\x3F"), "only weights"},
  };
  for (size_t i = 0; i < COUNT_OF(rows); i++) {
    recognized found;
    graphferry_error error = {0};
    graphferry_status status = recognize(exact_copy(*state, rows[i].input), &found, &error);
    assert_contains(error.message, rows[i].name);
    assert_int_equal(status, GRAPHFERRY_MALFORMED);
  }
}

/* As the lengths vary, the file starts like a comment, a string, a tag, JSON and so on. */
static void no_length_of_name_makes_a_binary_graph_pass_for_text(void **state) {
  for (int length = 1; length < 1300; length++) {
    const char *text = arena_format(*state, "node { name: '%-*s' op: 'NoOp' }", length, "node {");
    span bytes = message_wire(*state, graph_def_of_text(*state, span_of(text)));
    assert_format(*state, bytes, GRAPHFERRY_FORMAT_GRAPH_BINARY, false);
  }
}

static void no_opening_makes_text_pass_for_binary(void **state) {
  static const char *const pieces[] = {"\n", "\n", "\r\n", " ", "\t", "#\n", "# some words\n"};
  uint64_t seed = 1;
  for (int round = 0; round < 20000; round++) {
    writer text = {0};
    for (size_t left = test_random(&seed, 40); left; left--)
      writer_text(&text, pieces[test_random(&seed, COUNT_OF(pieces))]);
    writer_text(&text, "node {\n  name: \"x\"\n}\n");
    assert_format(*state, writer_contents(&text), GRAPHFERRY_FORMAT_GRAPH_TEXT, true);
    writer_release(&text);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      arena_test(knows_binary_formats),
      arena_test(knows_text_formats),
      arena_test(refuses_other_files_by_name),
      arena_test(no_length_of_name_makes_a_binary_graph_pass_for_text),
      arena_test(no_opening_makes_text_pass_for_binary),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
