/* For tests of modules as text. */
#ifndef TESTS_SUPPORT_MLIR_TEXT_H
#define TESTS_SUPPORT_MLIR_TEXT_H

#include "dialect/verify.h"
#include "tests/support/test.h"

/* The state of a test that is listed with MLIR_TEST. Its modules are destroyed when it ends. */
typedef struct mlir_test {
  arena *memory;
  MlirContext context;
  side_tables tables;
  graphferry_error error;
} mlir_test;

int mlir_test_start(void **state);
int mlir_test_end(void **state);
#define MLIR_TEST(test) cmocka_unit_test_setup_teardown(test, mlir_test_start, mlir_test_end)

void mlir_test_keep(mlir_test *t, MlirModule module);

/* Reads from a copy that no NUL follows, into `t->tables`. A failure is left in `t->error`. */
graphferry_status mlir_test_try(mlir_test *t, span input, MlirModule *out);
MlirModule mlir_test_read(mlir_test *t, const char *text);

const char *mlir_test_print(mlir_test *t, MlirModule module, module_print_options options);

/* `before`, `count` times `open`, `middle`, `count` times `close`, and `after`. */
const char *mlir_test_nest(mlir_test *t, const char *before, const char *open, const char *middle,
                           const char *close, const char *after, size_t count);

#endif
