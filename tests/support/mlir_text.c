#include "tests/support/mlir_text.h"

#include <stdlib.h>

int mlir_test_start(void **state) {
  arena *memory = arena_create();
  assert_non_null(memory);
  mlir_test *t = *state = ARENA_NEW(memory, mlir_test);
  assert_non_null(t);
  *t = (mlir_test){.memory = memory, .context = module_create_context()};
  t->tables = side_tables_make(t->context, memory, memory);
  return 0;
}

int mlir_test_end(void **state) {
  const mlir_test *t = *state;
  MlirContext context = t->context;
  arena_destroy(t->memory);
  mlirContextDestroy(context);
  return 0;
}

static void destroy_module(void *module) {
  mlirModuleDestroy((MlirModule){module});
}

void mlir_test_keep(mlir_test *t, MlirModule module) {
  assert_non_null(module.ptr);
  assert_true(arena_on_destroy(t->memory, destroy_module, (void *)module.ptr));
}

graphferry_status mlir_test_try(mlir_test *t, span input, MlirModule *out) {
  char *copy = malloc(input.size ? input.size : 1);
  assert_non_null(copy);
  memcpy(copy, input.data, input.size);
  assert_true(arena_on_destroy(t->memory, free, copy));
  /* Only the last module that was read has its names in the table. */
  t->tables.sources = side_tables_make(t->context, t->memory, NULL).sources;
  module_read_options options = {.tables = &t->tables};
  graphferry_status status =
      module_read(t->context, (span){copy, input.size}, &options, out, &t->error);

  if (status == GRAPHFERRY_OK) mlir_test_keep(t, *out);
  return status;
}

MlirModule mlir_test_read(mlir_test *t, const char *text) {
  MlirModule module;
  if (mlir_test_try(t, span_of(text), &module) != GRAPHFERRY_OK)
    fail_msg("%u:%u: %s\n%s", t->error.position.line, t->error.position.column, t->error.message,
             t->error.excerpt);
  return module;
}

const char *mlir_test_print(mlir_test *t, MlirModule module, module_print_options options) {
  writer out = {0};
  options.tables = &t->tables;
  assert_ok(module_print(module, &options, &out, &error));
  return writer_take(&out, t->memory);
}

const char *mlir_test_nest(mlir_test *t, const char *before, const char *open, const char *middle,
                           const char *close, const char *after, size_t count) {
  writer out = {0};
  writer_text(&out, before);
  for (size_t i = 0; i < count; i++) writer_text(&out, open);
  writer_text(&out, middle);
  for (size_t i = 0; i < count; i++) writer_text(&out, close);
  writer_text(&out, after);
  return writer_take(&out, t->memory);
}
