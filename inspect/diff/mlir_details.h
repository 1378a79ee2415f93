/* What a function had in MLIR that a GraphDef has no place for, to compare modules by. */
#ifndef INSPECT_DIFF_MLIR_DETAILS_H
#define INSPECT_DIFF_MLIR_DETAILS_H

#include "support/vector.h"

typedef struct unmapped_attribute {
  const char *name;
  const char *text; /* With its name and its owner. */
} unmapped_attribute;

#define TFG_FORM "TFG"

typedef struct mlir_details {
  const char *form;                    /* Such as "plain tf ops". */
  VECTOR(unmapped_attribute) unmapped; /* The main function has those of the module too. */
} mlir_details;

#endif
