/* The public calls on whole models. testdata/models/make_models.py says what the models hold. */
#include "graphferry/model.h"
#include "tests/support/test.h"

static graphferry_model *load(const char *path) {
  graphferry_model *model;
  assert_ok(graphferry_model_load(path, NULL, &model, &error));
  return model;
}

static size_t variable_index(const graphferry_model *model, const char *name) {
  graphferry_variable variable;
  size_t index = 0;
  for (;; index++) {
    assert_true(graphferry_model_variable(model, index, &variable));
    if (text_equal(variable.name, name)) return index;
  }
}

static graphferry_tensor read_variable(graphferry_model *model, const char *name) {
  graphferry_tensor value;
  assert_ok(graphferry_model_read_variable(model, variable_index(model, name), &value, &error));
  return value;
}

static void lists_signatures_and_assets(void **state) {
  (void)state;
  graphferry_model *model = load("testdata/models/module");
  assert_string_equal(graphferry_model_tags(model).items[0], "serve");
  graphferry_signature signature;
  assert_true(graphferry_model_signature(model, 3, &signature));
  assert_string_equal(signature.name, "serving_default");
  assert_string_equal(signature.method, "tensorflow/serving/predict");
  assert_int_equal(signature.input_count, 1);
  assert_false(graphferry_model_signature(model, 4, &signature));

  graphferry_signature_tensor tensor;
  assert_true(graphferry_model_input(model, 3, 0, &tensor));
  assert_string_equal(tensor.tensor, "serving_default_x:0");
  assert_int_equal(tensor.type.dtype, DT(INT32));
  assert_int_equal(tensor.type.rank, 1);
  assert_int_equal(tensor.type.dims[0], 2);
  assert_true(graphferry_model_output(model, 3, 0, &tensor));
  assert_string_equal(tensor.key, "y");
  assert_false(graphferry_model_output(model, 3, 1, &tensor));
  assert_false(graphferry_model_input(model, 4, 0, &tensor));

  graphferry_asset asset;
  assert_true(graphferry_model_asset(model, 0, &asset));
  assert_string_equal(asset.file, "words.txt");
  assert_false(graphferry_model_asset(model, 1, &asset));
  graphferry_model_destroy(model);
}

static void reads_variables_by_way_of_the_restore_op(void **state) {
  (void)state;
  graphferry_model *model = load("testdata/models/module");
  graphferry_tensor scale = read_variable(model, "scale");
  assert_int_equal(scale.count, 2);
  assert_memory_equal(scale.data, ((int32_t[]){2, 3}), 8);
  assert_ptr_equal(read_variable(model, "scale").data, scale.data);

  /* TensorFlow keeps the path of an asset in a variable that it does not save. */
  graphferry_error error;
  assert_int_equal(
      graphferry_model_read_variable(model, variable_index(model, "Variable"), &scale, &error),
      GRAPHFERRY_UNSUPPORTED);
  assert_contains(error.message, "variable 'Variable': it has no value");
  assert_int_equal(graphferry_model_read_variable(model, 3, &scale, NULL),
                   GRAPHFERRY_INVALID_ARGUMENT);
  graphferry_model_destroy(model);
}

static void reads_partitions_and_strings(void **state) {
  (void)state;
  graphferry_model *model = load("testdata/models/session/model.meta");
  graphferry_tensor part = read_variable(model, "grid/part_1");
  assert_int_equal(part.type.dims[1], 75);
  assert_memory_equal(part.data, ((int32_t[]){75, 76}), 8);
  graphferry_tensor words = read_variable(model, "words");
  assert_int_equal(words.strings[0].size, 5);
  assert_memory_equal(words.strings[0].data, "ferry", 5);
  assert_int_equal(words.strings[2].size, 200);
  graphferry_model_destroy(model);
}

static void freezing_leaves_the_model_whole(void **state) {
  (void)state;
  graphferry_model *model = load("testdata/models/module");
  graphferry_graph *whole = (graphferry_graph *)graphferry_model_graph(model), *frozen, *direct;
  span before = test_write(whole, GRAPHFERRY_FORMAT_GRAPH_BINARY);
  graphferry_read_options options = {.model.signature = "count"};
  assert_int_equal(graphferry_model_freeze(model, &options, &frozen, NULL), GRAPHFERRY_UNSUPPORTED);
  assert_null(frozen);
  options.model.signature = "repeat";
  assert_ok(graphferry_model_freeze(model, &options, &frozen, &error));
  assert_true(span_equal(test_write(whole, GRAPHFERRY_FORMAT_GRAPH_BINARY), before));
  graphferry_model_destroy(model);

  assert_ok(graphferry_graph_load("testdata/models/module", &options, &direct, &error));
  assert_true(span_equal(test_write(frozen, GRAPHFERRY_FORMAT_GRAPH_BINARY),
                         test_write(direct, GRAPHFERRY_FORMAT_GRAPH_BINARY)));
  graphferry_graph_destroy(frozen);
  graphferry_graph_destroy(direct);
}

static void a_graph_is_no_model(void **state) {
  (void)state;
  graphferry_model *model;
  graphferry_error error;
  assert_int_equal(graphferry_model_load("examples/stripes.pb", NULL, &model, &error),
                   GRAPHFERRY_INVALID_ARGUMENT);
  assert_contains(error.message, "not a SavedModel");
  assert_null(model);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(lists_signatures_and_assets),
      cmocka_unit_test(reads_variables_by_way_of_the_restore_op),
      cmocka_unit_test(reads_partitions_and_strings),
      cmocka_unit_test(freezing_leaves_the_model_whole),
      cmocka_unit_test(a_graph_is_no_model),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
